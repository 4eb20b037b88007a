"""What the fill knows of a pixel: its colour, its grain, and how ordinary it is in the picture."""

import cv2
import numpy as np
from scipy import ndimage

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.vision.fill.grids import grow, spread

OPPONENT_FROM_RGB = np.array([[1, 1, 1], [1.6, -1.6, 0], [0.8, 0.8, -1.6]], np.float32) / np.float32(3**0.5)
"""Brightness and two colour differences. Colour counts extra, since a shadow changes it least."""

RGB_FROM_OPPONENT = np.linalg.inv(OPPONENT_FROM_RGB)

_GRAIN_WEIGHT = 24.0
_BIN_SIZES = np.array([20.0, 7.0, 7.0], np.float32)
_ORDINARY_SHARE = 0.1  # a colour that covers this much of the picture is background


def describe(rgb: Rgb, unknown: Mask) -> Floats:
    """(H, W, 4) float32: opponent colour and the strength of the grain, from known pixels only."""
    colour = cv2.transform(rgb.astype(np.float32), OPPONENT_FROM_RGB)
    colour[unknown] = 0
    brightness = np.ascontiguousarray(colour[..., 0])
    energy = cv2.blur(np.abs(brightness - cv2.blur(brightness, (3, 3))), (3, 3))
    energy[grow(unknown, 2)] = 30
    # An erosion drops edges and the rim of the hole, and keeps what is rough all over.
    energy = cv2.blur(cv2.erode(energy, np.ones((7, 7), np.uint8)), (5, 5))
    return np.dstack([colour, _GRAIN_WEIGHT * np.log1p(energy)])


def prefill(features: Floats, unknown: Mask) -> Floats:
    """Replace unknown pixels with a blur of the known ones."""
    return np.where(unknown[..., None], spread(features, (~unknown).astype(np.float32)), features)


def ordinariness(features: Floats, unknown: Mask) -> Floats:
    """(H, W) from 0 for a colour that only a small object has, to 1 for the colour of a large surface."""
    bins = features[..., :3] / _BIN_SIZES
    bins = (bins - bins.min(axis=(0, 1))).astype(np.intp)
    shape = tuple(bins.max(axis=(0, 1)) + 1)
    index = np.ravel_multi_index(tuple(np.moveaxis(bins, 2, 0)), shape)
    share = np.bincount(index[~unknown], minlength=np.prod(shape)).reshape(shape) / np.sum(~unknown)
    for axis in range(3):
        share = ndimage.convolve1d(share, [0.25, 0.8, 1, 0.8, 0.25], axis=axis, mode="constant")
    ordinary = np.minimum(share.ravel()[index] / _ORDINARY_SHARE, 1).astype(np.float32)
    # The mixed pixels along an edge have rare colours, but are no object.
    return cv2.morphologyEx(ordinary, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
