"""Small copies of pictures, and an edit brought back to its source's position and tone."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.metrics.replacement import VISIBLE_CHANGE
from veredit.vision import shapes

AREA_PX = 42_000
_LAB_WEIGHTS = np.array([[(100 / 255) ** 2, 1, 1]], np.float32)
_SAMPLES = 1000
_LEAST_SAMPLES = 30
_CORNERS, _LEAST_CORNERS = 40, 6
_LEAST_SHIFT_PX, _MOST_SHIFT = 0.25, 0.06
_RIDGE = 20.0  # in squared levels. Colours that the scene lacks are left as they are.
_MOST_NOISE = 6.0
_SCENE_MARGIN_PX = 4


class Scale:
    """Shrinks pictures of one size to a fixed area, at a cost that does not depend on that size."""

    def __init__(self, shape: tuple[int, ...], area_px: int = AREA_PX) -> None:
        self._full_wh = shape[1], shape[0]
        ratio = min(math.sqrt(area_px / (shape[0] * shape[1])), 1)
        if 0.5 <= ratio < 0.55:  # halving is much the quickest
            ratio = 0.5
        self.size_wh = max(round(shape[1] * ratio), 1), max(round(shape[0] * ratio), 1)

    def picture(self, rgb: Rgb) -> Rgb:
        width, height = self.size_wh
        if self._full_wh[0] > 2 * width:
            rgb = cv2.resize(rgb, (2 * width, 2 * height))
        return cv2.resize(rgb, self.size_wh)

    def mask(self, mask: Mask) -> Mask:
        levels = np.ascontiguousarray(mask).view(np.uint8)
        return cv2.resize(levels, self.size_wh, interpolation=cv2.INTER_NEAREST_EXACT) > 0

    def points(self, points_px: Floats) -> Floats:
        return points_px * np.divide(self.size_wh, self._full_wh)


def to_lab(rgb: Rgb) -> Rgb:
    """OpenCV's 8-bit CIELAB, which is several times quicker than its floats."""
    return cv2.cvtColor(rgb, cv2.COLOR_RGB2Lab)


def lab_distance(one: Rgb, other: Rgb) -> Floats:
    """(H, W) CIE76 between two results of `to_lab`."""
    apart = cv2.absdiff(one, other)
    return cv2.sqrt(cv2.transform(cv2.multiply(apart, apart, dtype=cv2.CV_32F), _LAB_WEIGHTS))


@dataclass(frozen=True, eq=False)
class Edit:
    """An edit and what it is compared with, in 8-bit CIELAB, with the whole picture's drift taken out."""

    source: Rgb
    result: Rgb
    truth: Rgb | None
    from_source: Floats
    """(H, W) the result's distance from the source."""
    from_truth: Floats | None
    noise: float
    """How far the untouched scene still lies from the source, as after re-encoding."""
    is_scene_lost: bool
    """Whether the result shows another scene, or none."""
    motion: Floats | None
    """(2, 3) from the source's pixels to those of the result as it came, if it had moved."""

    def moved_back(self, mask: Mask) -> Mask:
        """A mask of the result as it came, laid over the source."""
        return mask if self.motion is None else _warped(mask * np.uint8(255), self.motion) > 127


def settle(source: Rgb, result: Rgb, truth: Rgb | None, subjects: Mask) -> Edit:
    """Undo a small shift, turn or zoom, and a change of tone. Both are read from outside `subjects`."""
    scene = ~shapes.grown(subjects, _SCENE_MARGIN_PX)
    picked = np.flatnonzero(scene)
    picked = picked[np.linspace(0, len(picked) - 1, min(len(picked), _SAMPLES)).astype(int)]
    motion = None
    if len(picked) >= _LEAST_SAMPLES and not _is_untouched(_at(source, picked), _at(result, picked)):
        motion = _motion(source, result, scene)
        if motion is not None:
            result = _warped(result, motion)
        result = cv2.transform(result, _tone(_at(result, picked), _at(source, picked)))
    source, result = to_lab(source), to_lab(result)
    truth = None if truth is None else to_lab(truth)
    from_source = lab_distance(source, result)
    noise, is_lost = 0.0, False
    if len(picked) >= _LEAST_SAMPLES:
        colours, errors = _at(source, picked), from_source.ravel()[picked]
        noise = float(np.median(errors))
        spread = lab_distance(colours[None], np.full_like(colours, colours.mean(axis=0))[None])
        is_lost = noise > VISIBLE_CHANGE and errors.mean() > 0.7 * spread.mean()
    from_truth = None if truth is None else lab_distance(truth, result)
    return Edit(source, result, truth, from_source, from_truth, min(noise, _MOST_NOISE), is_lost, motion)


def _at(rgb: Rgb, picked: np.ndarray) -> Rgb:
    return rgb.reshape(-1, 3).take(picked, axis=0)


def _is_untouched(before: Rgb, after: Rgb) -> bool:
    return bool((cv2.absdiff(before, after) <= 1).mean() > 0.97)


def _warped(plane: Rgb, motion: Floats) -> Rgb:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(plane, motion, plane.shape[1::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE)


def _motion(source: Rgb, result: Rgb, scene: Mask) -> Floats | None:
    height, width = scene.shape
    if min(height, width) < 32:
        return None
    before, after = (cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY) for rgb in (source, result))
    inside = scene.view(np.uint8)
    (mean, deviation), (other_mean, other_deviation) = (
        (part.item() for part in cv2.meanStdDev(grey, mask=inside)) for grey in (before, after)
    )
    gain = (deviation + 1) / (other_deviation + 1)
    after = cv2.addWeighted(after, gain, after, 0, mean - gain * other_mean)
    half = np.ascontiguousarray(before[::2, ::2])
    corners = cv2.goodFeaturesToTrack(half, _CORNERS, 0.003, 6, mask=np.ascontiguousarray(inside[::2, ::2]))
    if corners is None or len(corners) < _LEAST_CORNERS:
        return None
    starts = 2 * corners
    stop = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.03)
    ends, _, _ = cv2.calcOpticalFlowPyrLK(
        before, after, starts, None, winSize=(9, 9), maxLevel=2, criteria=stop
    )
    motion, agreeing = cv2.estimateAffinePartial2D(starts, ends, ransacReprojThreshold=0.7, maxIters=50)
    if motion is None or agreeing.sum() < max(_LEAST_CORNERS, 0.4 * len(starts)):
        return None
    frame = np.array([[0, 0, 1], [width, 0, 1], [0, height, 1], [width, height, 1]])
    shift_px = np.abs(frame @ motion.T - frame[:, :2]).max()
    return motion if _LEAST_SHIFT_PX < shift_px < _MOST_SHIFT * math.hypot(width, height) else None


def _tone(given: Rgb, wanted: Rgb) -> Floats:
    """(3, 4) the affine map of colours that turns most of (N, 3) `given` into `wanted`."""
    inputs = np.column_stack([given, np.ones(len(given))])
    change = wanted - inputs[:, :3]
    errors = change - np.median(change, axis=0)
    for _ in range(3):
        squares = np.einsum("ij,ij->i", errors, errors)
        weighted = inputs.T / (1 + squares / (4 * np.median(squares) + 1)) ** 2
        ridge = np.diag([_RIDGE, _RIDGE, _RIDGE, 0]) * weighted[3].sum()
        fit = np.linalg.solve(weighted @ inputs + ridge, weighted @ change)
        errors = change - inputs @ fit
    return np.eye(3, 4) + fit.T
