"""Tells the human's pixels from their surroundings by colour, as learnt from the picture itself."""

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter

from veredit.core.arrays import Floats, Mask, Rgb

_LEVELS = (16, 4, 4)  # of 8-bit Lab, in one bin
_BINS = (16, 64, 64)
# The density of a colour that a sample lacks. One that both lack is more likely some other thing's.
_UNSEEN_INSIDE, _UNSEEN_OUTSIDE = 1e-4, 3e-4
_SHADE_AND_HUE = np.array([[1, 1, 1], [1, -1, 0], [1, 1, -2]]) / np.sqrt([[9], [2], [6]])


def colour_odds(rgb: Rgb, inside: Mask, outside: Mask) -> Floats:
    """(H, W) the log odds that each pixel's colour comes from the sample `inside`, not from `outside`."""
    lab = cv2.cvtColor(cv2.blur(rgb, (3, 3)), cv2.COLOR_RGB2Lab) // np.array(_LEVELS, np.uint8)
    bins = (lab[..., 0].astype(np.int32) * _BINS[1] + lab[..., 1]) * _BINS[2] + lab[..., 2]

    def density(sample: Mask) -> Floats:
        counts = np.bincount(bins[sample], minlength=int(np.prod(_BINS))).astype(np.float32)
        return gaussian_filter(counts.reshape(_BINS), 0.7).ravel() / max(counts.sum(), 1)

    return np.log((density(inside) + _UNSEEN_INSIDE) / (density(outside) + _UNSEEN_OUTSIDE))[bins]


def shade_and_hue(log_ratios: Floats) -> tuple[Floats, Floats]:
    """From (H, W, 3) logarithms of one colour over another: how much lighter it is, and how unlike in hue."""
    lighter, one, other = cv2.split(cv2.transform(log_ratios, _SHADE_AND_HUE))
    return lighter, cv2.magnitude(one, other)
