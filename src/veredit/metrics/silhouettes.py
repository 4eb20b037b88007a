"""Where a robot is in an edit that came without a mask."""

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask
from veredit.metrics.hidden_scene import HiddenScene
from veredit.metrics.miniature import Edit, lab_distance

_UNLIKE_SCENE = 12.0
_SAME_AS_TRUTH = 6.0
_SMALLEST_PIECE = 0.001
"""As a share of the picture."""


def true_robot(edit: Edit, human: Mask, behind: HiddenScene, robot: Mask | None) -> Mask | None:
    """The part of the ground truth's robot that stands out from the scene. None without a ground truth."""
    if edit.truth is None:
        return None
    distance = np.where(human, behind.distance(edit.truth), lab_distance(edit.source, edit.truth))
    seen = _tidied(distance > _UNLIKE_SCENE)
    return seen if robot is None else _large(seen & robot)


def found_robot(edit: Edit, human: Mask, kept: Mask, behind: HiddenScene, wanted: Mask | None) -> Mask:
    """What is neither the scene nor the `kept` human. `wanted` is the result of `true_robot`."""
    distance: Floats = np.where(human, behind.distance(edit.result), edit.from_source)
    found = (distance > _UNLIKE_SCENE + edit.noise) & ~kept
    if edit.from_truth is None or wanted is None:
        return _tidied(found)
    # What looks like the ground truth is what it is there.
    is_true = (edit.from_truth < _SAME_AS_TRUTH + edit.noise) & ~kept
    confirmed = is_true & wanted
    return _large(confirmed | (_tidied(confirmed | (found & ~is_true)) & ~is_true))


def _tidied(mask: Mask) -> Mask:
    """Without the thin lines that resampling leaves along edges, and without specks."""
    square = np.ones((3, 3), np.uint8)
    return _large(cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, square).view(bool))


def _large(mask: Mask) -> Mask:
    canvas = np.zeros(mask.shape, np.uint8)
    outlines, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    large = [it for it in outlines if cv2.contourArea(it) >= _SMALLEST_PIECE * mask.size]
    return cv2.drawContours(canvas, large, -1, 1, cv2.FILLED).view(bool) & mask
