"""Tell what only passes by with an arm from a lasting change of the scene."""

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask
from veredit.vision.fill.grids import grow

_CHANGED = 30.0  # RGB distance
_MOVING = 10.0  # and from one frame to the next


def shadow(now: Floats, before: Floats) -> Mask:
    """Broad areas that have become darker and kept their hue."""
    red, green, blue = cv2.split((now + 8) / (before + 8))
    ratio = (red + green + blue) / 3
    same_hue = np.abs(red - green) + np.abs(blue - green) < 0.05 + 0.6 * (1 - ratio)
    darker = (same_hue & (ratio > 0.4) & (ratio < 0.97)).view(np.uint8)
    # A thin dark band is an edge slightly out of place, which must be renewed.
    return cv2.morphologyEx(darker, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8)).view(np.bool_)


def carried(now: Floats, before: Floats, comparable: Mask, arms: Mask) -> Mask:
    """Changed areas that touch an arm: skin that the mask missed, or an object that nobody named.

    A change toward the colour of the surroundings is not one: there, something has been taken away.
    """
    side = max(comparable.shape) // 6 + 1
    weight = comparable.astype(np.float32)
    surroundings = cv2.blur(before * weight[..., None], (side, side))
    surroundings /= cv2.blur(weight, (side, side))[..., None] + 1e-6
    stands_out = squared_distance(now, surroundings) > squared_distance(before, surroundings)
    changed = (squared_distance(now, before) > _CHANGED**2) & comparable & stands_out
    count, labels = cv2.connectedComponents(changed.view(np.uint8))
    touching = np.zeros(count, np.bool_)
    touching[labels[grow(arms, 3)]] = True
    return touching[labels] & changed


def at_rest(now: Floats, last: Floats) -> Mask:
    """Where nothing has moved since the last frame."""
    return squared_distance(now, last) < _MOVING**2


def squared_distance(a: Floats, b: Floats) -> Floats:
    """Between the colours of two (H, W, 3) pictures."""
    return cv2.transform(np.square(a - b), np.ones((1, 3), np.float32))
