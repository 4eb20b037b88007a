"""Known changes to real portraits. All but the smile, which is a second photograph, are painted."""

from collections.abc import Callable
from functools import partial
from io import BytesIO

import cv2
import numpy as np
from PIL import Image

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.formats.faces.parts import FACE, Part, Parts
from veredit.vision import shapes

Painter = Callable[[Rgb, Parts, np.random.Generator], Rgb]

_DYES = {
    "blond": (215, 180, 115),
    "grey": (160, 160, 162),
    "red": (160, 35, 25),
    "blue": (40, 85, 190),
    "pink": (235, 110, 175),
    "green": (45, 140, 65),
    "purple": (125, 65, 185),
}


def _blend(rgb: Rgb, paint: Floats | tuple[int, ...], cover: Floats | Mask, softness_px: float) -> Rgb:
    alpha = cv2.GaussianBlur(cover.astype(np.float32), (0, 0), softness_px)[..., None]
    return np.clip(rgb + alpha * (np.asarray(paint, np.float32) - rgb), 0, 255).astype(np.uint8)


def _dyed(rgb: Rgb, where: Mask, colour: str, rng: np.random.Generator) -> Rgb:
    """The shading stays."""
    light = np.log(rgb.mean(axis=2) + 10)
    shading = np.clip(1 + 0.35 * (light - np.median(light[where])), 0.5, 1.3)[..., None]
    return _blend(rgb, shading * _DYES[colour] * rng.uniform(0.85, 1.1), where * rng.uniform(0.85, 1), 1)


def _hair(colour: str, rgb: Rgb, parts: Parts, rng: np.random.Generator) -> Rgb:
    return _dyed(rgb, parts.of(Part.HAIR), colour, rng)


def _eye_centres(parts: Parts) -> list[Floats]:
    sides = (parts.grid[0] < 0, parts.grid[0] > 0)
    return [shapes.positions(parts.of(Part.EYE) & side).mean(axis=0) for side in sides]


def _eyes(colour: str, rgb: Rgb, parts: Parts, rng: np.random.Generator) -> Rgb:
    iris, pupil = (
        shapes.union(
            [shapes.disc(it, size * parts.span_px, rgb.shape) for it in _eye_centres(parts)], rgb.shape
        )
        for size in (0.09, 0.03)
    )
    return _dyed(rgb, iris & ~pupil & parts.of(Part.EYE), colour, rng)


def _glasses(darkness: float, rgb: Rgb, parts: Parts, rng: np.random.Generator) -> Rgb:
    (across, down), squareness, width = parts.grid, rng.uniform(2, 4), rng.uniform(0.06, 0.14)
    lens = (abs((abs(across) - 0.48) / 0.37) ** squareness + abs((down - 0.04) / 0.26) ** squareness) ** (
        1 / squareness
    )
    bars = (lens > 1) & (abs(down + 0.05) < 0.022) & shapes.grown(parts.of(*FACE), 0.05 * parts.span_px)
    rgb = _blend(rgb, (15, 15, 20), darkness * (lens < 1), 0.7)
    return _blend(rgb, tuple(rng.integers(10, 45, 3)), bars | (abs(lens - 1) < width), 0.7)


def _whiskers(is_full: bool, rgb: Rgb, parts: Parts, rng: np.random.Generator) -> Rgb:
    (across, down), span = parts.grid, parts.span_px
    roots = (abs(across) < 0.45) & (abs(down - 0.77 - 0.7 * across**2) < 0.07)
    if is_full:
        roots |= parts.of(Part.SKIN) & (down > 1.2 - 1.1 * np.maximum(abs(across) - 0.3, 0))
    starts = rng.permutation(shapes.positions(roots & parts.of(Part.SKIN)))
    painted = _blend(rgb, (30, 24, 20), 0.6 * (roots & parts.of(Part.SKIN)), 0.04 * span)
    for start in starts[: len(starts) // 4]:
        lean = across[int(start[1]), int(start[0])]
        end = start + span * rng.uniform(0.03, 0.1) * np.array(
            [rng.normal(0, 0.3) + (0.2 - is_full / 2) * lean, 1]
        )
        shade = rng.gamma(3, 12) * np.array([1, 0.8, 0.65])
        cv2.line(painted, start.astype(int), end.astype(int), shade.tolist(), 1, cv2.LINE_AA)
    return _blend(painted, rgb, parts.of(Part.MOUTH, Part.LIP) & (down > 0.95), 1)


def _freckles(rgb: Rgb, parts: Parts, rng: np.random.Generator) -> Rgb:
    across, down = parts.grid
    chance = (
        0.035 * np.exp(-((across / 0.8) ** 4) - ((down - 0.4) / 0.3) ** 2) * parts.of(Part.SKIN, Part.NOSE)
    )
    spots = cv2.GaussianBlur((rng.random(chance.shape) < chance) * 6.0, (0, 0), 1).clip(0, 0.8)
    return _blend(rgb, rgb * (0.68, 0.52, 0.42), spots, 0.3)


def _blush(rgb: Rgb, parts: Parts, rng: np.random.Generator) -> Rgb:
    across, down = parts.grid
    glow = np.exp(-((np.hypot(abs(across) - 0.58, down - 0.52) / 0.3) ** 2)) * parts.of(Part.SKIN)
    return _blend(rgb, rgb * (1.08, 0.68, 0.8), glow * rng.uniform(0.6, 1), 2)


PAINTERS: dict[str, Painter] = {
    "rosy cheeks": _blush,
    "freckles": _freckles,
    **{f"{it} hair": partial(_hair, it) for it in _DYES if it != "purple"},
    **{f"{it} eyes": partial(_eyes, it) for it in ("blue", "green", "purple")},
    "full beard": partial(_whiskers, True),
    "moustache": partial(_whiskers, False),
    "eyeglasses": partial(_glasses, 0.05),
    "sunglasses": partial(_glasses, 0.92),
}
"""By trait, in the order of painting."""


def botched_eyes(colour: str, rgb: Rgb, parts: Parts, rng: np.random.Generator, *, one: bool) -> Rgb:
    """Only one is recoloured, or both are smeared over with their lids."""
    if one:
        return np.where(parts.grid[0][..., None] < 0, _eyes(colour, rgb, parts, rng), rgb)
    return _dyed(rgb, shapes.grown(parts.of(Part.EYE), 0.06 * parts.span_px), colour, rng)


def redrawn(rgb: Rgb, rng: np.random.Generator) -> Rgb:
    """As an editor that draws the whole picture anew leaves it: moved, tinted, softened and compressed."""
    size_wh = rgb.shape[1::-1]
    motion = cv2.getRotationMatrix2D(
        np.divide(size_wh, 2).tolist(), rng.normal(0, 1), rng.uniform(0.97, 1.05)
    )
    motion[:, 2] += rng.normal(0, 4, 2)
    moved = cv2.warpAffine(rgb, motion, size_wh, borderMode=cv2.BORDER_REPLICATE)
    tinted = moved * rng.uniform(0.95, 1.05, 3) + rng.normal(0, 2, rgb.shape)
    Image.fromarray(tinted.clip(0, 255).astype(np.uint8)).save(file := BytesIO(), "JPEG", quality=80)
    return np.array(Image.open(file))
