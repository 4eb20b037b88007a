"""Tells the human's pixels from their surroundings by colour, as learnt from the picture itself."""

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter

from veredit.core.arrays import Floats, Mask, Rgb

_LEVELS = (16, 4, 4)  # of 8-bit Lab, in one bin
_BINS = (16, 64, 64)
_UNSEEN = 3e-4  # keeps a colour that neither sample shows much of from deciding anything


def colour_odds(rgb: Rgb, inside: Mask, outside: Mask) -> Floats:
    """(H, W) the log odds that each pixel's colour comes from the sample `inside`, not from `outside`."""
    lab = cv2.cvtColor(cv2.blur(rgb, (3, 3)), cv2.COLOR_RGB2Lab) // np.array(_LEVELS, np.uint8)
    bins = (lab[..., 0].astype(np.int32) * _BINS[1] + lab[..., 1]) * _BINS[2] + lab[..., 2]

    def density(sample: Mask) -> Floats:
        counts = np.bincount(bins[sample], minlength=int(np.prod(_BINS))).astype(np.float32)
        return gaussian_filter(counts.reshape(_BINS), 0.7).ravel() / max(counts.sum(), 1) + _UNSEEN

    return np.log(density(inside) / density(outside))[bins]
