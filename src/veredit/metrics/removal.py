"""How much of a human is gone from an edit. It looks for the source's own hand, not for a skin colour."""

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.metrics.hidden_scene import HiddenScene
from veredit.metrics.miniature import LEAST_MASK_PX, lab_distance
from veredit.metrics.undrifting import Edit
from veredit.vision import boxes, shapes

_SAME_COLOUR = 9.0
_SAME_AS_TRUTH = 3.0
_LIKE_SCENE = 8.0
_SLACK_PX = 4
_FAINT_SLOPE = 6.0  # of Sobel's, which reads 8 for a level a pixel
_WINDOW = (15, 15)
_AGREEMENT_IF_SAME, _AGREEMENT_IF_RECOLOURED = 0.25, 0.6
_PRIOR = 0.03
_SHIFT_PX = 3
_SHIFT_SAMPLES = 400


def remaining(edit: Edit, human: Mask) -> Mask:
    """The pixels of `human` where the result still shows the human.

    Those keep their colour and some of their shading, or have another colour and nearly all their shading.
    """
    kept = np.zeros_like(human)
    if not human.any():
        return kept
    window = boxes.window(boxes.whole(np.add(shapes.box(human), [-4, -4, 4, 4]), human.shape))
    source, result, limb = edit.source[window], edit.result.lab[window], np.ascontiguousarray(human[window])
    inner = shapes.eroded(limb, 1.5)
    before, after = _slopes(source), _slopes(result)
    distance = edit.result.from_source[window]
    if any(shift := _shift(before, after, inner)):
        after, result = _shifted(after, shift), _shifted(result, shift)
        distance = np.minimum(distance, lab_distance(source, result))
    is_same = distance < _SAME_COLOUR + edit.result.noise
    shared = _summed(before * after)
    energy = _summed(before * before + after * after) / 2
    as_it_was = _agreement(shared, energy, inner & is_same, 1.0) > _AGREEMENT_IF_SAME
    recoloured = _agreement(shared, energy, inner & ~is_same, 0.0) > _AGREEMENT_IF_RECOLOURED
    shows = (is_same & as_it_was) | recoloured
    # Resampling and JPEG mix the scene into a limb's edge, so that goes with what lies just inside it.
    kept[window] = limb & (shows | (~inner & shapes.grown(shows & inner, 1.5)))
    if edit.from_truth is not None:
        from_truth, from_source = (
            cv2.blur(it[window], (3, 3)) for it in (edit.from_truth, edit.result.from_source)
        )
        kept[window] &= from_truth >= np.minimum(from_source, _SAME_AS_TRUTH + edit.result.noise)
    return kept


def removed_share(edit: Edit, human: Mask, kept: Mask, behind: HiddenScene) -> float:
    """From 0 to 1, and higher is better. `human` is not empty, and `kept` is the result of `remaining`."""
    if edit.is_scene_lost:
        return 0.0
    # A mask often takes in some of the scene, which no editor should be asked to change.
    if edit.truth is None:
        from_scene, _ = behind.distances(edit.source, np.zeros_like(edit.result.from_source))
        is_slack = ~shapes.eroded(human, _SLACK_PX) & (from_scene < _LIKE_SCENE)
    else:
        is_slack = cv2.blur(edit.truth.from_source, (3, 3)) < _SAME_AS_TRUTH
    counted = human & ~is_slack & ~edit.result.cropped_off
    if np.count_nonzero(counted) < LEAST_MASK_PX:
        counted = human
    return 1 - float(kept[counted].mean())


def _slopes(lab: Rgb) -> Floats:
    """(H, W, 2) which way the lightness rises. Any clear slope has a length near 1, whatever the contrast."""
    lightness = cv2.GaussianBlur(cv2.extractChannel(lab, 0).astype(np.float32), (3, 3), 0)
    across, down = cv2.Sobel(lightness, -1, 1, 0), cv2.Sobel(lightness, -1, 0, 1)
    length = cv2.magnitude(across, down) + _FAINT_SLOPE
    return cv2.merge([across / length, down / length])


def _summed(pairs: Floats) -> Floats:
    return pairs[..., 0] + pairs[..., 1]


def _agreement(shared: Floats, energy: Floats, among: Mask, if_flat: float) -> Floats:
    """From -1 to 1: how alike the slopes are around each pixel. A flat patch follows the rest of `among`."""
    shared, energy = shared * among, energy * among
    doubt = _PRIOR * max(int(np.count_nonzero(among)), _WINDOW[0] * _WINDOW[1]) / 10
    overall = (float(shared.sum()) + if_flat * doubt) / (float(energy.sum()) + doubt)
    return (cv2.blur(shared, _WINDOW) + _PRIOR * overall) / (cv2.blur(energy, _WINDOW) + _PRIOR)


def _shift(before: Floats, after: Floats, inner: Mask) -> tuple[int, int]:
    """The rows and columns by which the limb alone has moved, if it clearly has."""
    reach, width = _SHIFT_PX, inner.shape[1]
    away_from_border = np.zeros_like(inner)
    away_from_border[reach:-reach, reach:-reach] = inner[reach:-reach, reach:-reach]
    picked = np.flatnonzero(away_from_border)
    if len(picked) < _SHIFT_SAMPLES / 10:
        return 0, 0
    picked = picked[:: max(len(picked) // _SHIFT_SAMPLES, 1)]
    steps = np.arange(-reach, reach + 1)
    ours = before.reshape(-1, 2).take(picked, axis=0).ravel()
    theirs = after.reshape(-1, 2).take((steps[:, None] * width + steps).reshape(-1, 1) + picked, axis=0)
    matches = theirs.reshape(len(theirs), -1) @ ours / (ours @ ours + 1)
    best = int(matches.argmax())
    if matches[best] < max(0.4, matches[len(matches) // 2] + 0.1):
        return 0, 0
    return best // len(steps) - reach, best % len(steps) - reach


def _shifted(plane: shapes.Plane, shift: tuple[int, int]) -> shapes.Plane:
    padded = cv2.copyMakeBorder(plane, *[_SHIFT_PX] * 4, cv2.BORDER_REPLICATE)
    top, left = _SHIFT_PX + shift[0], _SHIFT_PX + shift[1]
    return padded[top : top + plane.shape[0], left : left + plane.shape[1]]
