"""Known faults, and harmless changes, to plant in real photos. Sizes are shares of the shorter side."""

from collections.abc import Callable
from functools import partial

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image, ImageEnhance

from veredit.core.arrays import Rgb

Plant = Callable[[Rgb, Generator], Rgb]


def _rgb(values: object) -> Rgb:
    return np.clip(np.rint(np.asarray(values, np.float32)), 0, 255).astype(np.uint8)


def saved(rgb: Rgb, quality: int = 88) -> Rgb:
    return _rgb(cv2.imdecode(cv2.imencode(".jpg", rgb, [cv2.IMWRITE_JPEG_QUALITY, quality])[1], 1))


def scaled(factor: float, rgb: Rgb, rng: Generator) -> Rgb:
    method = cv2.INTER_AREA if factor < 1 else cv2.INTER_LANCZOS4
    return _rgb(cv2.resize(rgb, None, fx=factor, fy=factor, interpolation=method))


def _grainy(rgb: Rgb, rng: Generator) -> Rgb:
    return _rgb(rgb + rng.normal(0, 2, (*rgb.shape[:2], 1)))


def defocused(width: float, rgb: Rgb, rng: Generator) -> Rgb:
    radius = width * min(rgb.shape[:2]) / 2
    reach = np.arange(-int(radius) - 1, int(radius) + 2)
    disc = np.clip(radius + 0.5 - np.hypot(*np.meshgrid(reach, reach)), 0, 1)
    return _grainy(_rgb(cv2.filter2D(rgb, -1, disc / disc.sum())), rng)


def shaken(length: float, rgb: Rgb, rng: Generator) -> Rgb:
    side = round(length * min(rgb.shape[:2])) | 1
    line = np.zeros((side, side), np.float32)
    line[side // 2] = 1
    turn = cv2.getRotationMatrix2D((side // 2, side // 2), rng.uniform(0, 180), 1)
    path = cv2.warpAffine(line, turn, (side, side))
    return _grainy(_rgb(cv2.filter2D(rgb, -1, path / path.sum())), rng)


def soft_background(rgb: Rgb, rng: Generator) -> Rgb:
    """A disc of an eighth of the picture stays sharp. Its rim fades, so that it is no edge itself."""
    y, x = np.meshgrid(*(np.linspace(-0.5, 0.5, it) for it in rgb.shape[:2]), indexing="ij")
    sharp = np.clip((0.22 - np.hypot(x, y)) / 0.04, 0, 1)[..., None]
    return _rgb(sharp * rgb + (1 - sharp) * defocused(0.04, rgb, rng))


def emptied(rgb: Rgb, rng: Generator) -> Rgb:
    """Only the photo's light and colours are left, as of a wall or a sky."""
    wash = cv2.resize(rgb, (3, 3), interpolation=cv2.INTER_AREA)
    return _grainy(_rgb(cv2.resize(wash, rgb.shape[1::-1], interpolation=cv2.INTER_CUBIC)), rng)


def cropped(share: float, rgb: Rgb, rng: Generator) -> Rgb:
    """The width and the height each lose `share`, split at random between their two ends."""
    top, left = (round(rng.uniform(0, share) * it) for it in rgb.shape[:2])
    height, width = (round((1 - share) * it) for it in rgb.shape[:2])
    return rgb[top : top + height, left : left + width]


def recoloured(rgb: Rgb, rng: Generator) -> Rgb:
    toned = 255 * (rgb / 255) ** rng.choice([0.65, 1.5]) * rng.uniform(0.8, 1.2, 3)
    return _rgb(ImageEnhance.Color(Image.fromarray(_rgb(toned))).enhance(rng.uniform(0.5, 1.6)))


BLURS: dict[str, Plant] = {
    **{f"defocused by {it:.1%}": partial(defocused, it) for it in (0.01, 0.015, 0.025)},
    **{f"shaken by {it:.1%}": partial(shaken, it) for it in (0.02, 0.04)},
}
HARMLESS: dict[str, Plant] = {
    "untouched": lambda rgb, rng: rgb,
    "sharp subject, soft background": soft_background,
    "a third of the contrast": lambda rgb, rng: _rgb(rgb / 3 + 85),
}
COPIES: dict[str, Plant] = {
    "scaled to 40%": partial(scaled, 0.4),
    "JPEG quality 20": lambda rgb, rng: saved(rgb, 20),
    **{f"cropped by {it:.0%}": partial(cropped, it) for it in (0.1, 0.2, 0.3)},
    "cut to 4:3": lambda rgb, rng: rgb[rgb.shape[0] // 8 : -rgb.shape[0] // 8],
    "recoloured": recoloured,
    "black and white": lambda rgb, rng: _rgb(Image.fromarray(rgb).convert("L").convert("RGB")),
    "scaled, cropped by 10%, recoloured, quality 40": lambda rgb, rng: saved(
        scaled(0.6, recoloured(cropped(0.1, rgb, rng), rng), rng), 40
    ),
}
