"""Light, colour and detail, changed as a photo editor changes them: hues stay, and nothing clips."""

from collections.abc import Callable

import cv2
import numpy as np

from veredit.core.arrays import Floats, Rgb
from veredit.core.colour import to_linear, to_srgb

GAMMA = 2.2
_LUMINANCE = np.array([0.2126, 0.7152, 0.0722], np.float32)
_WARM_LOG_GAINS = np.array([0.16, 0.0, -0.3], np.float32)
_STRIP_PIXELS = 200_000  # few enough to stay in the processor's cache


def luminance(linear: Floats) -> Floats:
    return linear @ _LUMINANCE


def brightened(rgb: Rgb, stops: float) -> Rgb:
    """An exposure, with a shoulder on the way up, so that white stays white and keeps its detail."""
    gain = 2**stops

    def exposed(linear: Floats) -> Floats:
        light = luminance(linear)
        return _lit(linear, gain * light / (1 + max(gain - 1, 0) * light))

    return _in_strips(rgb, exposed)


def contrasted(rgb: Rgb, slope: float, pivot: float) -> Rgb:
    """An S-curve that has this slope at `pivot`, a grey from 0 to 1. Less contrast is a straight line."""

    def curved(linear: Floats) -> Floats:
        grey = np.minimum(luminance(linear), 1) ** (1 / GAMMA)
        if slope < 1:
            return _lit(linear, (pivot + slope * (grey - pivot)) ** GAMMA)
        dark, light = pivot * (grey / pivot) ** slope, 1 - (1 - pivot) * ((1 - grey) / (1 - pivot)) ** slope
        return _lit(linear, np.where(grey < pivot, dark, light) ** GAMMA)

    return _in_strips(rgb, curved)


def saturated(rgb: Rgb, gain: float) -> Rgb:
    """Colours that are near their limit gain least. A gain of 0 gives greys of the same luminance."""

    def spread(linear: Floats) -> Floats:
        light = luminance(linear)
        grey, colour = np.sqrt(light), np.sqrt(linear)
        reach = np.full_like(grey, gain)
        if gain > 1:
            low, high = _extremes(colour)
            room = np.minimum((1 - high) / (high - grey + 1e-4), low / (grey - low + 1e-4))
            reach = 1 + room * np.tanh((gain - 1) / (np.abs(room) + 1e-4))
        return _lit(np.square(grey[..., None] + reach[..., None] * (colour - grey[..., None])), light)

    return _in_strips(rgb, spread)


def filtered(rgb: Rgb, gains: Floats) -> Rgb:
    """As through a coloured filter, with the exposure made up."""
    return _in_strips(rgb, lambda linear: _lit(linear * gains.astype(np.float32), luminance(linear)))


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
    strength = amount * max(1.6 * sigma_levels, 3)
    return cv2.fastNlMeansDenoising(np.ascontiguousarray(rgb), None, strength, 5, 9)


def _shifted(rgb: Rgb, levels: Floats) -> Rgb:
    return cv2.add(rgb, cv2.merge([np.rint(levels).astype(np.int16)] * 3), dtype=cv2.CV_8U)


def _extremes(colours: Floats) -> tuple[Floats, Floats]:
    red, green, blue = np.moveaxis(colours, -1, 0)
    return np.minimum(np.minimum(red, green), blue), np.maximum(np.maximum(red, green), blue)


def _lit(linear: Floats, light: Floats) -> Floats:
    """The same hues at another luminance. What would pass white is paled, and not clipped."""
    lifted = linear + np.float32(1e-3) * (light > 4 * luminance(linear))[..., None]  # black has no hue
    scaled = lifted * (light / np.maximum(luminance(lifted), 1e-9))[..., None]
    kept = np.clip((1 - light) / np.maximum(_extremes(scaled)[1] - light, 1e-6), 0, 1)
    return light[..., None] + kept[..., None] * (scaled - light[..., None])


def _in_strips(rgb: Rgb, grade: Callable[[Floats], Floats]) -> Rgb:
    graded, rows = np.empty(rgb.shape, np.uint8), _STRIP_PIXELS // rgb.shape[1] + 1
    for top in range(0, len(rgb), rows):
        graded[top : top + rows] = to_srgb(grade(to_linear(rgb[top : top + rows])))
    return graded
