"""Take the whole picture's drift out of an edit: a small shift, turn or zoom, and a change of tone."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.metrics.miniature import lab_distance, to_lab
from veredit.metrics.replacement import VISIBLE_CHANGE
from veredit.vision import shapes

_MARGIN_PX = 4
_SAMPLES, _LEAST_SAMPLES = 600, 30
_CORNERS, _LEAST_CORNERS = 24, 6
_LEAST_SIDE_PX = 32
_LEAST_SHIFT_PX, _MOST_SHIFT = 0.3, 0.06
_RIDGE = np.diag([20.0, 20, 20, 0])  # in squared levels. Colours that the scene lacks are left as they are.
_MOST_NOISE = 6.0


@dataclass(frozen=True, eq=False)
class Undrifted:
    lab: Rgb
    from_source: Floats
    """(H, W) in CIE76."""
    noise: float = 0
    """How far the scene still lies from the source's, as after re-encoding."""
    is_scene_lost: bool = False
    """Whether it shows another scene, or none."""
    motion: Floats | None = None
    """(2, 3) from the source's pixels to those of the picture as it came, if it had moved."""

    def moved_back(self, mask: Mask) -> Mask:
        """A mask of the picture as it came, laid over the source."""
        return mask if self.motion is None else _warped(mask * np.uint8(255), self.motion) > 127


@dataclass(frozen=True, eq=False)
class Edit:
    """Miniatures, in the 8-bit CIELAB of `to_lab`."""

    source: Rgb
    result: Undrifted
    truth: Undrifted | None

    @cached_property
    def from_truth(self) -> Floats | None:
        return None if self.truth is None else lab_distance(self.truth.lab, self.result.lab)


def undrift(source: Rgb, result: Rgb, truth: Rgb | None, subjects: Mask) -> Edit:
    """Drift is read from outside `subjects`. A ground truth can have some too."""
    scene = _Scene(source, ~shapes.grown(subjects, _MARGIN_PX))
    return Edit(scene.lab, scene.undrifted(result), None if truth is None else scene.undrifted(truth))


class _Scene:
    def __init__(self, source: Rgb, shown: Mask) -> None:
        self._source, self._shown, self.lab = source, shown.view(np.uint8), to_lab(source)
        places = np.flatnonzero(shown)
        self._picked = places[np.linspace(0, len(places) - 1, min(len(places), _SAMPLES)).astype(int)]
        self._colours = self._sampled(source)

    def undrifted(self, rgb: Rgb) -> Undrifted:
        if (
            len(self._picked) < _LEAST_SAMPLES
            or (cv2.absdiff(self._colours, self._sampled(rgb)) <= 1).mean() > 0.97
        ):
            lab = to_lab(rgb)
            return Undrifted(lab, lab_distance(self.lab, lab))
        motion = self._motion(rgb)
        rgb = rgb if motion is None else _warped(rgb, motion)
        lab = to_lab(cv2.transform(rgb, _tone(self._sampled(rgb), self._colours)))
        from_source = lab_distance(self.lab, lab)
        errors = from_source.ravel()[self._picked]
        return Undrifted(lab, from_source, min(_middle(errors), _MOST_NOISE), self._is_lost(errors), motion)

    def _sampled(self, picture: Rgb) -> Rgb:
        return picture.reshape(-1, 3).take(self._picked, axis=0)

    def _is_lost(self, errors: Floats) -> bool:
        """Whether a plain sheet of the scene's mean colour would be nearly as like the scene."""
        colours = self._sampled(self.lab)[None]
        spread = lab_distance(colours, np.full_like(colours, cv2.mean(colours)[:3]))[0]
        striking = np.argsort(spread)[-len(spread) // 4 :]
        least = max(VISIBLE_CHANGE, 0.5 * _middle(spread[striking]))
        return bool(_middle(errors[striking]) > least and errors.mean() > 0.6 * spread.mean())

    @cached_property
    def _grey(self) -> Rgb:
        return cv2.cvtColor(self._source, cv2.COLOR_RGB2GRAY)

    @cached_property
    def _corners(self) -> Floats:
        half, shown = (np.ascontiguousarray(plane[::2, ::2]) for plane in (self._grey, self._shown))
        corners = cv2.goodFeaturesToTrack(half, _CORNERS, 0.003, 8, mask=shown)
        return np.empty(0) if corners is None else 2 * corners

    def _motion(self, rgb: Rgb) -> Floats | None:
        height, width = rgb.shape[:2]
        if min(height, width) < _LEAST_SIDE_PX or len(starts := self._corners) < _LEAST_CORNERS:
            return None
        grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
        ours, theirs = (plane.ravel()[self._picked] for plane in (self._grey, grey))
        gain = (ours.std() + 1) / (theirs.std() + 1)
        grey = cv2.addWeighted(grey, gain, grey, 0, ours.mean() - gain * theirs.mean())
        stop = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.03)
        ends = cv2.calcOpticalFlowPyrLK(
            self._grey, grey, starts, None, winSize=(9, 9), maxLevel=2, criteria=stop
        )[0]
        motion, agreeing = cv2.estimateAffinePartial2D(starts, ends, ransacReprojThreshold=0.7, maxIters=50)
        if motion is None or agreeing.sum() < max(_LEAST_CORNERS, 0.4 * len(starts)):
            return None
        frame = np.array([[0, 0, 1], [width, 0, 1], [0, height, 1], [width, height, 1]])
        shift_px = np.abs(frame @ motion.T - frame[:, :2]).max()
        return motion if _LEAST_SHIFT_PX < shift_px < _MOST_SHIFT * math.hypot(width, height) else None


def _warped(plane: Rgb, motion: Floats) -> Rgb:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(plane, motion, plane.shape[1::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE)


def _tone(given: Rgb, wanted: Rgb) -> Floats:
    """(3, 4) the affine map of colours that turns most of (N, 3) `given` into `wanted`."""
    inputs = np.column_stack([given, np.ones(len(given))])
    change = wanted - inputs[:, :3]
    errors = change - [_middle(channel) for channel in change.T]
    for _ in range(3):
        squares = np.einsum("ij,ij->i", errors, errors)
        weighted = inputs.T / (1 + squares / (4 * _middle(squares) + 1)) ** 2
        fit = np.linalg.solve(weighted @ inputs + _RIDGE * weighted[3].sum(), weighted @ change)
        errors = change - inputs @ fit
    return np.eye(3, 4) + fit.T


def _middle(values: Floats) -> float:
    return float(np.partition(values, len(values) // 2)[len(values) // 2])
