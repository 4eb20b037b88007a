"""A picture of where a result differs from its source, and by how much."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from veredit.core.arrays import Rgb

_LONGEST = 2048
_NOISE, _NOISE_PER_EDGE, _STRONG = 2.5, 0.25, 28.0
_OPAQUE_FROM = 0.15
_BACKDROP = 0.35
_RAMP = np.array([(70, 110, 255), (255, 70, 130), (255, 235, 90)])
"""From a faint change to a strong one. `viewer/painting.js` has the same for clips."""


def change_map(source: Rgb, result: Rgb) -> Rgb:
    """The result in dim grey, coloured where it differs. Sizes that differ are compared at the smaller."""
    (height, width), source_pixels = result.shape[:2], source.shape[0] * source.shape[1]
    scale = min(1, _LONGEST / max(width, height), (source_pixels / (width * height)) ** 0.5)
    size_wh = max(1, round(width * scale)), max(1, round(height * scale))
    before, after = (cv2.resize(it, size_wh, interpolation=cv2.INTER_AREA) for it in (source, result))
    strength = np.clip(_distance_over_noise(before, after) / _STRONG, 0, 1)
    stops = np.linspace(0, 255, len(_RAMP))
    colours = np.stack([np.interp(np.arange(256), stops, channel) for channel in _RAMP.T], axis=1)
    heat = colours.astype(np.float32)[(strength * 255).astype(np.uint8)]
    grey = cv2.cvtColor(after, cv2.COLOR_RGB2GRAY)[..., None] * np.float32(_BACKDROP)
    opacity = np.minimum(strength / _OPAQUE_FROM, 1)[..., None]
    return (grey + (heat - grey) * opacity).astype(np.uint8)


def _distance_over_noise(before: Rgb, after: Rgb) -> NDArray[Any]:
    """In CIELAB. JPEG and resampling err most at edges, and in colour more than in lightness."""
    was, now = (cv2.cvtColor(it.astype(np.float32) / 255, cv2.COLOR_RGB2Lab) for it in (before, after))
    difference = was - now
    lightness, colour = _blurred(difference[..., 0], 1), _blurred(difference[..., 1:], 2)
    edges = _blurred(np.linalg.norm(was - _blurred(was, 2), axis=2), 2)
    return np.hypot(lightness, np.linalg.norm(colour, axis=2)) - _NOISE - _NOISE_PER_EDGE * edges


def _blurred(values: NDArray[Any], sigma_px: float) -> NDArray[Any]:
    return cv2.GaussianBlur(values, (0, 0), sigma_px)
