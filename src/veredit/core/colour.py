"""Between sRGB bytes and linear light, in which shading and blending are right."""

import cv2
import numpy as np
from numpy.typing import NDArray

from veredit.core.arrays import Floats

STEPS = 65535  # one sRGB level spans 20 of these steps at its narrowest


def _decode(encoded: Floats) -> Floats:
    return np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)


LINEAR_OF_LEVEL = _decode(np.arange(256) / 255).astype(np.float32)
LEVEL_OF_STEP = np.searchsorted(_decode(np.arange(0.5, 255) / 255), np.arange(STEPS + 1) / STEPS).astype(
    np.uint8
)


def to_linear(rgb: NDArray[np.uint8]) -> NDArray[np.float32]:
    """sRGB bytes of any shape as linear light from 0 to 1."""
    if rgb.dtype == np.uint8 and rgb.ndim == 3 and rgb.shape[2] == 3 and rgb.size:
        return cv2.LUT(rgb, LINEAR_OF_LEVEL)
    return LINEAR_OF_LEVEL[rgb]


def to_srgb(linear: Floats) -> NDArray[np.uint8]:
    """Linear light of any shape as sRGB bytes. Values outside 0 to 1 are clipped, and NaN is black."""
    steps = np.fmax(linear, 0, dtype=np.float32)
    np.minimum(steps, 1, out=steps)
    steps *= STEPS
    steps += 0.5
    return LEVEL_OF_STEP[steps.astype(np.uint16)]
