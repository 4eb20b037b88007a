"""A picture of where a result differs from its source, and by how much."""

import cv2
import numpy as np

from veredit.core.arrays import Rgb

_LONGEST = 2048
_BLUR_PX = 1.2
# Distances in CIELAB. After the blur, what JPEG and resampling do to a photo stays under the first.
_NOISE, _STRONG = 3.5, 30.0
_OPAQUE_FROM = 0.15
_BACKDROP = 0.35
_RAMP = np.array([(70, 110, 255), (255, 70, 130), (255, 235, 90)])
"""From a faint change to a strong one. `viewer-painting.js` has the same for clips."""


def change_map(source: Rgb, result: Rgb) -> Rgb:
    """The result in dim grey, coloured where it differs. Sizes that differ are compared at the smaller."""
    (height, width), source_pixels = result.shape[:2], source.shape[0] * source.shape[1]
    scale = min(1, _LONGEST / max(width, height), (source_pixels / (width * height)) ** 0.5)
    size_wh = max(1, round(width * scale)), max(1, round(height * scale))
    before, after = (cv2.resize(it, size_wh, interpolation=cv2.INTER_AREA) for it in (source, result))
    distance = np.linalg.norm(_smooth_lab(before) - _smooth_lab(after), axis=2)
    strength = np.clip((distance - _NOISE) / (_STRONG - _NOISE), 0, 1)
    stops = np.linspace(0, 255, len(_RAMP))
    colours = np.stack([np.interp(np.arange(256), stops, channel) for channel in _RAMP.T], axis=1)
    heat = colours.astype(np.float32)[(strength * 255).astype(np.uint8)]
    grey = cv2.cvtColor(after, cv2.COLOR_RGB2GRAY)[..., None] * np.float32(_BACKDROP)
    opacity = np.minimum(strength / _OPAQUE_FROM, 1)[..., None]
    return (grey + (heat - grey) * opacity).astype(np.uint8)


def _smooth_lab(rgb: Rgb) -> np.ndarray:
    return cv2.cvtColor(cv2.GaussianBlur(rgb.astype(np.float32) / 255, (0, 0), _BLUR_PX), cv2.COLOR_RGB2Lab)
