"""Turns an order into what an inpainting pipeline needs: a region, and a description of what fills it."""

from collections.abc import Callable

import cv2
import numpy as np

from veredit.core.arrays import Mask, Rgb
from veredit.editors.base import FinalEditError, Task
from veredit.language import Change, read
from veredit.vision import boxes, shapes
from veredit.vision.boxes import Box

MaskFinder = Callable[[Task], Mask]
"""The step's target, with some room round it. It raises FinalEditError if it finds none."""

_BEYOND_IT = {
    "move": "move things",
    "resize": "resize things",
    "adjust": "adjust light, colour or sharpness",
    "reframe": "reframe the picture",
}
_NOTHING = "empty background, continuing the surroundings"
_CONTEXT = 2.5  # times the region's size


def why_not(task: Task, can_find: bool) -> str | None:
    """The end of a sentence about the editor, or None if inpainting can do the step."""
    changes = read(task.instruction).changes
    for change in changes:
        if change.action in _BEYOND_IT:
            return f"paints a region anew, and cannot {_BEYOND_IT[change.action]}."
    if task.mask is not None or (can_find and _has_target(task)):
        return None
    unnamed = ", and this step names no one thing to find" if can_find else ""
    return f"paints inside a mask{unnamed}. Give --mask."


def description(task: Task) -> dict[str, str]:
    """As `prompt`, and perhaps `negative_prompt`. Told to "remove the dog", such a model paints a dog."""
    changes = read(task.instruction).changes
    words = {"prompt": ", ".join(dict.fromkeys(map(_outcome, changes))) or task.instruction}
    going = [it.target.name for it in changes if it.target and it.action in ("remove", "replace")]
    if going := [name for name in going if name not in words["prompt"].split()]:
        words["negative_prompt"] = ", ".join(going)
    return words


def region(task: Task, find_mask: MaskFinder | None) -> Mask:
    """What is to be painted. It never leaves the user's mask."""
    mask = task.mask
    if find_mask and (mask is None or (not task.mask_is_target and _has_target(task))):
        found = find_mask(task)
        mask = found if mask is None else found & mask
    if mask is None or not mask.any():
        raise FinalEditError("There is no region to paint. Give a --mask that is white where to edit.")
    return mask


def surroundings(mask: Mask, side_px: int) -> Box:
    """What the model is shown. A small region of a large photo would otherwise shrink to a few pixels."""
    return boxes.square_around(shapes.box(mask), _CONTEXT, side_px, mask.shape)


def put_back(rgb: Rgb, painted: Rgb, mask: Mask, box_xyxy: Box) -> Rgb:
    """The whole picture, with the region taken from what was painted for the box, at any resolution."""
    result, window = rgb.copy(), boxes.window(box_xyxy)
    inside = mask[window]
    fitted = cv2.resize(painted, inside.shape[::-1], interpolation=cv2.INTER_CUBIC)
    fade_px = 4 * len(inside) / len(painted)
    share = np.clip(1 - shapes.distance_to(inside) / fade_px, 0, 1).astype(np.float32)
    result[window] = cv2.blendLinear(fitted, rgb[window], share, 1 - share)
    return result


def _has_target(task: Task) -> bool:
    changes = read(task.instruction).changes
    return len(changes) == 1 and changes[0].target is not None


def _outcome(change: Change) -> str:
    return _NOTHING if change.action == "remove" else change.outcome or change.text
