"""Where the robot is in an edit and in its ground truth, with masks or without."""

import cv2
import numpy as np

from veredit.core.arrays import Mask
from veredit.metrics.hidden_scene import HiddenScene
from veredit.metrics.replacement import VISIBLE_CHANGE
from veredit.metrics.undrifting import Edit, Undrifted

_UNLIKE_SCENE = 12.0
_SAME_AS_TRUTH = 6.0
_LEAST_DRAWN = 0.25
_SMALLEST_PIECE = 0.001
"""As a share of the picture."""
_SQUARE = np.ones((3, 3), np.uint8)
_BINS, _RANGES, _COMMON = [16, 16, 16], [0, 256, 8, 264, 8, 264], 0.05  # grey lies in the middle of a bin


def robots(
    edit: Edit, kept: Mask, behind: HiddenScene, true_mask: Mask | None, predicted_mask: Mask | None
) -> tuple[Mask, Mask | None]:
    """The result's robot and the wanted one: both from masks or both from pixels, where that can be.

    `kept` is the human that the result still shows. Only `predicted_mask` may have drifted.
    """
    seen = _true_robot(edit, behind, true_mask)
    if predicted_mask is None:
        found, wanted = _found_robot(edit, kept, behind, seen), true_mask if seen is None else seen
    else:
        found = _if_drawn(edit, edit.result.moved_back(predicted_mask), kept)
        wanted = seen if true_mask is None else true_mask
    return np.zeros_like(found) if edit.is_scene_lost else found, wanted


def _if_drawn(edit: Edit, claimed: Mask, kept: Mask) -> Mask:
    """A mask over pixels that were left alone is no robot."""
    is_new = claimed & ~kept & (edit.result.from_source > VISIBLE_CHANGE)
    return claimed & (np.count_nonzero(is_new) >= _LEAST_DRAWN * np.count_nonzero(claimed))


def _true_robot(edit: Edit, behind: HiddenScene, robot: Mask | None) -> Mask | None:
    """The part of the ground truth's robot that stands out from the scene. None without a ground truth."""
    if edit.truth is None:
        return None
    allowed = np.ones(edit.source.shape[:2], bool) if robot is None else robot
    seen = _unlike_scene(edit.truth, behind, _UNLIKE_SCENE, allowed)
    # A piece that is only just large enough would be lost from a good edit by chance.
    return _large(_opened(seen), 2 * _SMALLEST_PIECE)


def _found_robot(edit: Edit, kept: Mask, behind: HiddenScene, wanted: Mask | None) -> Mask:
    """What is neither the scene nor the `kept` human. `wanted` is the result of `_true_robot`."""
    found = _unlike_scene(edit.result, behind, _UNLIKE_SCENE + edit.result.noise, ~kept)
    if edit.from_truth is not None and wanted is not None:
        # What looks more like the ground truth than like the source is what it is in the ground truth.
        is_true = (edit.from_truth < _SAME_AS_TRUTH + edit.result.noise) & (
            edit.from_truth <= edit.result.from_source
        )
        found = (is_true & wanted & ~kept) | (found & ~is_true)
    return _large(_opened(found), _SMALLEST_PIECE)


def _unlike_scene(picture: Undrifted, behind: HiddenScene, least: float, allowed: Mask) -> Mask:
    """A black robot beside a black thing is like one guess at the scene. Its own colours claim it back."""
    to_likest, to_blend = behind.distances(picture.lab, picture.from_source)
    sure = _opened(allowed & (to_likest > least))
    count = np.count_nonzero(sure)
    if count < _SMALLEST_PIECE * sure.size:
        return sure
    unsure = np.flatnonzero(allowed & (to_blend > least) & (to_likest <= least))
    counts = cv2.calcHist([picture.lab], [0, 1, 2], sure.view(np.uint8), _BINS, _RANGES)
    bins = np.maximum(picture.lab.reshape(-1, 3).take(unsure, axis=0).astype(int) - _RANGES[::2], 0) // 16
    sure.ravel()[unsure] = counts[tuple(bins.T)] > _COMMON * count
    return sure


def _opened(mask: Mask) -> Mask:
    """Without the thin lines that resampling leaves along edges."""
    return cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, _SQUARE).view(bool)


def _large(mask: Mask, least_share: float) -> Mask:
    outlines, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    large = [it for it in outlines if cv2.contourArea(it) >= least_share * mask.size]
    return cv2.drawContours(np.zeros(mask.shape, np.uint8), large, -1, 1, cv2.FILLED).view(bool) & mask
