"""The restorer that needs no model: deconvolve, denoise, enlarge, and hold edges within their own colours."""

import math

import cv2
import numpy as np
from scipy import fft

from veredit.core.arrays import Floats, Rgb
from veredit.vision.restoring.base import check_request
from veredit.vision.restoring.denoising import BLOCK_PX, denoised

_CAUTION = 0.001
"""The most that deconvolution will trust: a blur is never known exactly."""
_DETAIL = 60.0
"""In grey levels, how strong a picture's detail is taken to be, against its noise."""
_LEAST_NOISE = 0.5


class Classical:
    name = "classical"

    def __call__(
        self, rgb: Rgb, size_wh: tuple[int, int], *, blur_px: float = 0.0, noise: float = 0.0
    ) -> Rgb:
        check_request(rgb, size_wh, blur_px, noise)
        shrunk = rgb.shape[0] * rgb.shape[1] / math.prod(size_wh)
        variance = blur_px**2 + (1 - shrunk) / 12  # a large pixel is a blur too
        clean = sharp = values = rgb.astype(np.float32)
        if is_noisy := noise >= _LEAST_NOISE:
            clean = sharp = denoised(values, noise)
        if variance:
            gain = _gain(rgb.shape[:2], variance, noise)[..., None]
            sharp = fft.idctn(fft.dctn(values, axes=(0, 1)) * gain, axes=(0, 1))
            if is_noisy:
                sharp = denoised(sharp, noise * np.maximum(_gain((BLOCK_PX, BLOCK_PX), variance, noise), 1))
        large = cv2.resize(sharp, size_wh, interpolation=cv2.INTER_LANCZOS4)
        return _without_halos(large, clean, math.ceil(1 + 2 * blur_px))


def _gain(shape: tuple[int, ...], variance: float, noise: float) -> Floats:
    """Wiener's filter for each cosine, where detail falls off as 1 / frequency."""
    rows, columns = (np.pi * np.arange(side, dtype=np.float32) / side for side in shape)
    squared = rows[:, None] ** 2 + columns**2
    left = np.exp(-variance / 2 * squared)
    return left / (left**2 + (_CAUTION + (noise / _DETAIL) ** 2) * squared)


def _without_halos(large: Floats, clean: Floats, reach_px: int) -> Rgb:
    """No pixel may be darker or lighter than all those near it were."""
    near, rgb = np.ones((2 * reach_px + 1,) * 2, np.uint8), clean.round().clip(0, 255).astype(np.uint8)
    low, high = (cv2.resize(it(rgb, near), large.shape[1::-1]) for it in (cv2.erode, cv2.dilate))
    return np.clip(large, low, high).round().astype(np.uint8)
