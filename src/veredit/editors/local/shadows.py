"""The shadow that a thing casts on the ground at its foot."""

import cv2
import numpy as np

from veredit.core.arrays import Mask, Rgb
from veredit.vision import shapes
from veredit.vision.colour_model import shade_and_hue

_FOOT, _REACH, _CONTACT = 0.4, 0.9, 0.06  # of the thing's height, longer side and longer side
_DARKER, _DARKEST = 0.16, 1.15  # natural logarithms of sRGB levels, against the lit ground
_HUE_SLACK, _HUE_WITH_DEPTH = 0.07, 0.3  # skylight tints a deep shadow more
_LEAST_PLAIN_GROUND = 0.45
_LARGEST = 1.3  # of the thing's area


def shadow(rgb: Rgb, thing: Mask, others: Mask) -> Mask:
    """Empty where it cannot be told: on mottled ground, or where the dark runs on out of sight.

    Args:
        others: Things that are no ground, and no shadow however dark.
    """
    left, top, right, bottom = shapes.box(thing)
    size, rows = max(right - left, bottom - top), np.arange(len(thing))[:, None]
    # What is wider than it is tall may be lying down, and have its shadow on any side.
    foot = thing & (rows >= bottom - (_FOOT if bottom - top > 1.2 * (right - left) else 0.7) * (bottom - top))
    distance = shapes.distance_to(foot)
    zone = (distance < _REACH * size) & (rows >= shapes.box(foot)[1])
    ground = zone & ~shapes.grown(thing | others, 1.5)
    near = ground & (distance < 0.35 * size)
    if not near.any():
        return near
    logs = np.log(cv2.GaussianBlur(rgb, (0, 0), max(size / 120, 0.8)).astype(np.float32) + 12)
    brightness = logs[near].mean(axis=1)
    lit = np.median(logs[near][brightness >= np.percentile(brightness, 25)], axis=0)
    lighter, hue = shade_and_hue(logs - lit)
    is_ground = hue < _HUE_SLACK + _HUE_WITH_DEPTH * abs(lighter)
    dark = ground & is_ground & (lighter < -_DARKER)
    if (is_ground & (abs(lighter) < _DARKER))[near].mean() < _LEAST_PLAIN_GROUND:
        return np.zeros_like(thing)
    attached = shapes.touching(shapes.opened(dark, 1), distance < 4)
    beyond = shapes.grown(~zone & ~shapes.grown(thing, 0.15 * size), 1.5)
    bounded = [
        it
        for it in shapes.pieces(attached, most=12)
        if (it & beyond).sum() < 0.1 * size
        and it.sum() < _LARGEST * thing.sum()
        and np.median(lighter[it]) > -_DARKEST
    ]
    return shapes.union(bounded, thing.shape) | attached & (distance < _CONTACT * size)
