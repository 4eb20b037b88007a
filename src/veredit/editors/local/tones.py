"""Light, colour and detail, changed as a photo editor changes them: hues stay, and nothing clips."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.typing import NDArray

from veredit.core.arrays import Floats, Rgb
from veredit.core.colour import LINEAR_OF_LEVEL, to_linear, to_srgb

GAMMA = 2.2
_LUMINANCE = np.array([0.2126, 0.7152, 0.0722], np.float32)
_WARM_LOG_GAINS = np.array([0.24, 0.0, -0.3], np.float32)
_STRIP_PIXELS = 200_000  # few enough to stay in the processor's cache


def luminance(linear: Floats) -> Floats:
    return linear @ _LUMINANCE


def brightened(rgb: Rgb, stops: float) -> Rgb:
    return _curved(rgb, to_srgb(_exposed(LINEAR_OF_LEVEL, np.float32(2**stops))))


def contrasted(rgb: Rgb, slope: float, pivot: float) -> Rgb:
    """An S-curve that has this slope at `pivot`, a grey from 0 to 1. Less contrast is a straight line."""
    grey = np.linspace(0, 1, 256)
    dark, light = pivot * (grey / pivot) ** slope, 1 - (1 - pivot) * ((1 - grey) / (1 - pivot)) ** slope
    curve = pivot + slope * (grey - pivot) if slope < 1 else np.where(grey < pivot, dark, light)
    return _curved(rgb, np.rint(255 * curve).astype(np.uint8))


def saturated(rgb: Rgb, gain: float) -> Rgb:
    """Colours that are near their limit gain least. A gain of 0 gives greys of the same luminance."""

    def spread(strip: Rgb) -> Rgb:
        grey = to_srgb(luminance(to_linear(strip))).astype(np.float32)
        reach = np.full_like(grey, gain)
        if gain > 1:
            low, high = (it.astype(np.float32) for it in _extremes(strip))
            room = np.minimum((255 - high) / (np.abs(high - grey) + 0.1), low / (np.abs(grey - low) + 0.1))
            reach = 1 + room * np.tanh((gain - 1) / (room + 1e-4))
        greys = cv2.merge([grey] * 3)
        return cv2.convertScaleAbs(greys + cv2.merge([reach] * 3) * (strip - greys))

    return _in_strips(rgb, spread)


def filtered(rgb: Rgb, gains: Floats) -> Rgb:
    """As through a coloured filter with these gains in linear light, and with the exposure made up."""
    return cv2.LUT(rgb, to_srgb(_exposed(LINEAR_OF_LEVEL[:, None, None], gains / luminance(gains))))


def warmed(rgb: Rgb, amount: float) -> Rgb:
    """1 is a plain step from daylight towards lamplight, and -1 one towards shade."""
    return filtered(rgb, np.exp(amount * _WARM_LOG_GAINS))


def sharpened(rgb: Rgb, amount: float) -> Rgb:
    """An unsharp mask on the greys alone, held near each pixel's neighbours so that edges get no halo."""
    radius_px = max(max(rgb.shape) / 1000, 1.0)
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY).astype(np.float32)
    sharp = grey + amount * (grey - cv2.GaussianBlur(grey, (0, 0), radius_px))
    near = np.ones((2 * round(radius_px) + 1,) * 2, np.uint8)
    held = np.clip(sharp, cv2.erode(grey, near), cv2.dilate(grey, near))
    return _shifted(rgb, 0.7 * held + 0.3 * sharp - grey)


def grained(rgb: Rgb, sigma_levels: float, seed: int) -> Rgb:
    """Film grain: colourless, strongest in the middle tones, and coarse enough to show at any size."""
    height, width = rgb.shape[:2]
    size_px = max(max(height, width) / 1200, 1)
    coarse = (int(height / size_px) + 1, int(width / size_px) + 1)
    grain = np.random.default_rng(seed).standard_normal(coarse, np.float32)
    grain = cv2.resize(grain, (width, height), interpolation=cv2.INTER_CUBIC)
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY) / np.float32(255)
    return _shifted(rgb, grain * sigma_levels * (0.5 + 2.4 * grey * (1 - grey)))


def denoised(rgb: Rgb, amount: float) -> Rgb:
    """Non-local means, at a strength set by the noise that the finest detail shows."""
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    curvature = np.array([1, -2, 1], np.float32)
    finest = cv2.sepFilter2D(grey, cv2.CV_32F, curvature, curvature)[::3, ::3]
    sigma_levels = 1.4826 * float(np.median(np.abs(finest))) / 6
    strength = amount * max(1.6 * sigma_levels, 5)
    return cv2.fastNlMeansDenoising(np.ascontiguousarray(rgb), None, strength, 5, 9)


def _shifted(rgb: Rgb, levels: Floats) -> Rgb:
    return cv2.add(rgb, cv2.merge([np.rint(levels).astype(np.int16)] * 3), dtype=cv2.CV_8U)


def _exposed(linear: Floats, gain: Floats | np.float32) -> Floats:
    """With a shoulder on the way up, so that white stays white and highlights keep their detail."""
    return gain * linear / (1 + np.maximum(gain - 1, 0) * linear)


def _curved(rgb: Rgb, levels: NDArray[np.uint8]) -> Rgb:
    """The strongest and the weakest channel follow the curve. The third keeps its place, and so the hue."""

    def curved(strip: Rgb) -> Rgb:
        low, high = _extremes(strip)
        new_low, new_high = (cv2.LUT(it, levels).astype(np.float32) for it in (low, high))
        stretch = (new_high - new_low) / np.maximum(high - low, 1)
        return cv2.merge([cv2.convertScaleAbs(new_low + stretch * (it - low)) for it in cv2.split(strip)])

    return _in_strips(rgb, curved)


def _extremes(rgb: Rgb) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    red, green, blue = cv2.split(rgb)
    return np.minimum(np.minimum(red, green), blue), np.maximum(np.maximum(red, green), blue)


def _in_strips(rgb: Rgb, grade: Callable[[Rgb], Rgb]) -> Rgb:
    rows = _STRIP_PIXELS // rgb.shape[1] + 1
    return np.vstack([grade(rgb[top : top + rows]) for top in range(0, len(rgb), rows)])
