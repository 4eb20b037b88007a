"""Hide the step in colour where a fill meets the picture."""

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.vision.fill.grids import box_of, enlarge, spread

# Larger steps than these are an object's outline, which must not be smeared into the hole.
_OTHER_COLOUR = 30.0
_OTHER_BRIGHTNESS = 45.0
_FADE = 0.85


def rim_correction(step: Floats, rim: Mask) -> Floats:
    """What to add to a fill, given the (H, W, 3) picture minus fill on a rim just outside the hole.

    It fades inward, so the arm's shadow on the rim does not darken the whole hole.
    """
    on_rim = step[rim]
    brightness = on_rim.mean(axis=1, keepdims=True)
    size = np.sum(((on_rim - brightness) / _OTHER_COLOUR) ** 2, axis=1, keepdims=True)
    likely = 1 / (1 + (size + (brightness / _OTHER_BRIGHTNESS) ** 2) ** 3)
    values, weight = np.zeros_like(step), np.zeros(rim.shape, np.float32)
    values[rim], weight[rim] = on_rim * likely, likely[:, 0]
    return spread(values, weight, _FADE)


def add_correction(rgb: Rgb, hole: Mask, correction: Floats, factor: int) -> None:
    """Add a correction that is `factor` times smaller than the picture to the hole, in place."""
    rows, columns = box_of(hole, factor)
    top, left = rows.start // factor, columns.start // factor
    box = slice(top * factor, rows.stop), slice(left * factor, columns.stop)
    part = correction[top : rows.stop // factor + 1, left : columns.stop // factor + 1]
    amount = enlarge(np.rint(part).astype(np.int16), factor, hole[box].shape)
    cv2.add(rgb[box], amount, dst=rgb[box], mask=hole[box].view(np.uint8), dtype=cv2.CV_8U)
