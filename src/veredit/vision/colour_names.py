"""Which pixels people would call by a colour's name. The ranges overlap, as the words do."""

from typing import NamedTuple

import cv2
import numpy as np

from veredit.core.arrays import Floats, Rgb

_SOFTNESS = (4.0, 0.05, 4.0, 3.0)  # how far past each limit a colour still counts in part


class _Range(NamedTuple):
    hue_deg: tuple[float, float] = (-180, 540)
    saturation: tuple[float, float] = (-1, 2)
    """These two are HSV's, which follow everyday words better than CIELAB's do."""
    lightness: tuple[float, float] = (-10, 110)
    chroma: tuple[float, float] = (11, 200)


_BASIC = {
    "red": _Range((340, 374), (0.45, 2), (8, 66), (16, 200)),
    "orange": _Range((13, 42), (0.5, 2), (42, 90), (28, 200)),
    "yellow": _Range((41, 70), (0.3, 2), (45, 110), (20, 200)),
    "green": _Range((66, 175)),
    "blue": _Range((182, 256), chroma=(9, 200)),
    "purple": _Range((254, 312)),
    "pink": _Range((302, 368), (0.12, 0.85), (46, 110)),
    "brown": _Range((6, 46), (0.22, 2), (8, 52), (8, 55)),
    "black": _Range(lightness=(-10, 26), chroma=(-10, 13)),
    "white": _Range(lightness=(68, 110), chroma=(-10, 14)),
    "grey": _Range(lightness=(25, 76), chroma=(-10, 9)),
    "beige": _Range((18, 60), (0.1, 0.45), (54, 95), (9, 32)),
}
_RANGES = _BASIC | {
    "teal": _Range((155, 192)),
    "gold": _Range((30, 58), (0.35, 2), (35, 95), (20, 200)),
    "silver": _Range(lightness=(42, 94), chroma=(-10, 11)),
    "blond": _Range((20, 60), (0.15, 0.8), (45, 110), (10, 70)),
}


def membership(pixels: Rgb, name: str) -> Floats:
    """For (N, 3) sRGB pixels: from 0 to 1, how well the name fits each."""
    return _fit(_coordinates(pixels), _RANGES[name])


def share(pixels: Rgb, name: str) -> float:
    return float(membership(pixels, name).mean()) if len(pixels) else 0.0


def commonest(pixels: Rgb) -> str:
    """The basic name that fits most of (N, 3) pixels."""
    coordinates = _coordinates(pixels)
    return max(_BASIC, key=lambda name: _fit(coordinates, _BASIC[name]).sum())


def _coordinates(pixels: Rgb) -> Floats:
    if not len(pixels):
        return np.empty((4, 0))
    row = pixels[None].astype(np.float32) / 255
    hsv, lab = (cv2.cvtColor(row, code)[0] for code in (cv2.COLOR_RGB2HSV, cv2.COLOR_RGB2Lab))
    return np.stack([hsv[:, 0], hsv[:, 1], lab[:, 0], np.hypot(lab[:, 1], lab[:, 2])])


def _fit(coordinates: Floats, limits: _Range) -> Floats:
    start = sum(limits.hue_deg) / 2 - 180
    hue = (coordinates[0] - start) % 360 + start
    margins = [
        np.minimum(values - low, high - values) / softness
        for values, (low, high), softness in zip((hue, *coordinates[1:]), limits, _SOFTNESS, strict=True)
    ]
    return np.clip(0.5 + np.min(margins, axis=0) / 2, 0, 1)
