"""Whether a thing's outline can still be seen where it stood, as after fading it or painting over it."""

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.vision import shapes

_SLACK_PX, _ASIDE_PX = 3, (10, 16)
_LEAST_STEP, _LEAST_POINTS = 3.0, 20  # grey levels a pixel, in the source
_FLOOR = 1.2
_GHOST, _CUT_OUT = 0.11, 2.0
_HIDDEN = 0.25  # of the outline. Its neighbours keep their own edges, so nearly all of it must show


def trace(before: Rgb, after: Rgb, outline: Mask) -> float:
    """Over 1 where most of the outline is still there: as a copy of the old edge, or as any clear one."""
    old, new = _gradients(before), _gradients(after)
    old_size, new_size = np.linalg.norm(old, axis=2), np.linalg.norm(new, axis=2)
    depth = np.where(outline, shapes.distance_to(~outline), shapes.distance_to(outline))
    edge, aside = (depth <= 1.5) & (old_size > _LEAST_STEP), (depth >= _ASIDE_PX[0]) & (depth <= _ASIDE_PX[1])
    if edge.sum() < _LEAST_POINTS or not (aside & ~outline).any():
        return 0.0
    copied = np.quantile((old[edge] * new[edge]).sum(axis=1) / old_size[edge] ** 2, _HIDDEN)
    new_size = cv2.dilate(new_size, np.ones((_SLACK_PX * 2 + 1,) * 2, np.uint8))  # paint overshoots
    around = max(float(np.median(new_size[aside & ~outline])), _FLOOR)
    standing_out = np.quantile(new_size[edge], _HIDDEN) / around
    return float(max(copied / _GHOST, standing_out / _CUT_OUT))


def _gradients(rgb: Rgb) -> Floats:
    smooth = cv2.GaussianBlur(rgb.astype(np.float32), (0, 0), 1)
    return np.dstack([cv2.Sobel(smooth, -1, *order, scale=1 / 8) for order in ((1, 0), (0, 1))])
