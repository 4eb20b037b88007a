"""How much of each pixel on an outline belongs to the thing, from the colours on either side."""

from dataclasses import dataclass

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.vision import shapes
from veredit.vision.fill.grids import spread

_TELLING_LEVELS = 30.0  # two sides that differ by less say little about where the edge is


@dataclass(frozen=True, eq=False)
class Matte:
    alpha: Floats
    """(H, W) from 0 to 1."""
    core: Mask
    """Where it is surely the thing alone."""
    band: Floats
    """(H, W) 1 on the edge, and falling to 0 where it is surely not the thing."""
    behind: Floats
    """(H, W, 3) the colours round the thing, continued under its edge."""


def matte(rgb: Rgb, mask: Mask, band_px: float) -> Matte:
    """The true edge is taken to lie within `band_px` of the mask's."""
    depth = shapes.distance_to(~mask)
    # What is thinner than the band, such as a leg or a tail, keeps its middle.
    core = mask & (depth > np.minimum(band_px, 0.7 * _widest_nearby(depth, band_px)))
    gap = shapes.distance_to(mask)
    clear = gap > np.minimum(band_px, 0.7 * _widest_nearby(gap, band_px))
    colours = rgb.astype(np.float32)
    if not (core.any() and clear.any()):
        return Matte(mask.astype(np.float32), mask, np.zeros_like(gap), colours)
    front, behind = continued(colours, core), continued(colours, clear)
    across = front - behind
    contrast = _dot(across, across)
    share = np.clip(_dot(colours - behind, across) / (contrast + 1), 0, 1)
    misfit = colours - behind - share[..., None] * across
    trust = contrast / (contrast + _TELLING_LEVELS**2 + 4 * _dot(misfit, misfit))
    prior = cv2.GaussianBlur(mask.astype(np.float32), (0, 0), max(band_px / 4, 0.6))
    alpha = prior + trust * (np.clip(1.2 * share - 0.1, 0, 1) - prior)
    alpha[core], alpha[clear] = 1, 0
    return Matte(alpha, core, np.clip(2 - 2 * gap / (band_px + 1), 0, 1) * ~clear, behind)


def continued(colours: Floats, known: Mask) -> Floats:
    """(H, W, 3) colours, carried smoothly from where they are known to everywhere else."""
    return spread(colours, known.astype(np.float32))


def guided(values: Floats, guide: Floats, radius_px: int, edge: float) -> Floats:
    """He's guided filter of one plane: it smooths `values`, but not over steps of `edge` in `guide`."""

    def mean(plane: Floats) -> Floats:
        return cv2.blur(plane, (2 * radius_px + 1,) * 2)

    level, middle = mean(guide), mean(values)
    slope = (mean(guide * values) - level * middle) / (mean(guide * guide) - level**2 + edge**2)
    return mean(slope) * guide + mean(middle - slope * level)


def _widest_nearby(depth: Floats, radius_px: float) -> Floats:
    return cv2.dilate(depth, np.ones((2 * int(radius_px) + 3,) * 2, np.uint8))


def _dot(first: Floats, second: Floats) -> Floats:
    return np.einsum("ijk,ijk->ij", first, second)
