"""Small copies of pictures, on which a measure costs the same at any resolution."""

import math

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask, Rgb

LEAST_MASK_PX = 16
"""A mask with fewer pixels in miniature is as good as absent."""
_AREA_PX = 36_000
_LAB_WEIGHTS = np.array([[(100 / 255) ** 2, 1, 1]], np.float32)


class Scale:
    """Shrinks pictures of one size to about 250 x 140."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._full_wh = shape[1], shape[0]
        ratio = min(math.sqrt(_AREA_PX / (shape[0] * shape[1])), 1)
        halved = 2.0 ** round(math.log2(ratio))
        if 0.85 < halved / ratio < 1.12:  # halving is much the quickest
            ratio = halved
        self.size_wh = max(round(shape[1] * ratio), 1), max(round(shape[0] * ratio), 1)

    def picture(self, rgb: Rgb) -> Rgb:
        width, height = self.size_wh
        if self._full_wh[0] > 2 * width:
            rgb = cv2.resize(rgb, (2 * width, 2 * height))
        return cv2.resize(rgb, self.size_wh)

    def mask(self, mask: Mask) -> Mask:
        levels = np.ascontiguousarray(mask).view(np.uint8)
        return cv2.resize(levels, self.size_wh, interpolation=cv2.INTER_NEAREST_EXACT) > 0

    def usable_mask(self, mask: Mask | None) -> Mask | None:
        small = None if mask is None else self.mask(mask)
        return small if small is not None and np.count_nonzero(small) >= LEAST_MASK_PX else None

    def points(self, points_px: Floats) -> Floats:
        return points_px * np.divide(self.size_wh, self._full_wh)


def to_lab(rgb: Rgb) -> Rgb:
    """OpenCV's 8-bit CIELAB, which is several times quicker than its floats."""
    return cv2.cvtColor(rgb, cv2.COLOR_RGB2Lab)


def lab_distance(one: Rgb, other: Rgb) -> Floats:
    """(H, W) CIE76 between two results of `to_lab`."""
    apart = cv2.absdiff(one, other)
    return cv2.sqrt(cv2.transform(cv2.multiply(apart, apart, dtype=cv2.CV_32F), _LAB_WEIGHTS))
