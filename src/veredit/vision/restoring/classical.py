"""The restorer that needs no model: denoise, deconvolve, enlarge, and hold edges within their own colours."""

import math

import cv2
import numpy as np
from scipy import fft

from veredit.core.arrays import Floats, Rgb
from veredit.vision.restoring.base import check_request


class Classical:
    name = "classical"

    def __call__(
        self, rgb: Rgb, size_wh: tuple[int, int], *, blur_px: float = 0.0, noise: float = 0.0
    ) -> Rgb:
        check_request(rgb, size_wh, blur_px, noise)
        clean = cv2.fastNlMeansDenoising(rgb, None, 0.7 * noise, 5, 11) if noise >= 1 else rgb
        values = clean.astype(np.float32)
        if blur_px:
            rows, columns = (np.pi * np.arange(n, dtype=np.float32) / n for n in rgb.shape[:2])
            squared = (rows[:, None] ** 2 + columns**2)[..., None]
            kept = np.exp(-0.5 * blur_px**2 * squared)
            gain = kept / (kept**2 + (0.002 + 0.002 * noise) * squared)
            values = fft.idctn(fft.dctn(values, axes=(0, 1)) * gain, axes=(0, 1))
        reach = np.ones((2 * math.ceil(1 + 2 * blur_px) + 1,) * 2, np.uint8)
        low, high = (cv2.resize(it(clean, reach), size_wh) for it in (cv2.erode, cv2.dilate))
        large: Floats = cv2.resize(values, size_wh, interpolation=cv2.INTER_LANCZOS4)
        return np.clip(large, low, high).round().astype(np.uint8)
