"""The grain of an edited region, beside that of its surroundings and of what it replaced."""

from dataclasses import dataclass

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask
from veredit.verify.pixels.encoding import block_px, jpeg_quality
from veredit.verify.pixels.planes import Ycc, local_mean, local_rms, quantile, smooth
from veredit.vision import shapes

_RING_PX = 28
_FEWEST_PX = 150


@dataclass(frozen=True)
class Texture:
    """Of one part of a picture, in grey levels."""

    fine: float
    """The strength of detail about 3 px across, where it is strong."""
    faint: float
    """The same where it is weak."""
    coarse: float
    """The strength of detail about 12 px across, where it is strong."""
    grain: float
    """The sigma of white noise that would explain the finest detail where it is weak."""
    whiteness: float
    """The finest detail there over the next coarser, as a share of what white noise gives."""
    colour: tuple[float, ...]
    """The median luma and colour differences."""
    flat_share: float
    """How much of it has that colour, and no detail at all."""

    @property
    def crispness(self) -> float:
        return (self.fine + 0.05) / (self.coarse + 0.3)


@dataclass(frozen=True)
class Patch:
    new: Texture
    old: Texture
    ring: Texture
    """Of the unedited part round it. The same as `old` if there is none."""
    block_px: float
    """Above 1 if the region is newly pixelated."""
    jpeg_quality: int
    """Under 100 if the region alone shows a poor JPEG's blocks."""
    outlined: bool
    """Whether it has a new, crisp edge all round, as a smooth thing in focus has."""
    continues: float
    """The share of the surroundings that has the region's colour."""


def read_patch(old: Ycc, new: Ycc, region: Mask, unedited: Mask) -> Patch | None:
    """None for a region too thin to have a texture."""
    left, top, right, bottom = shapes.box(region)
    window = np.s_[max(top - _RING_PX, 0) : bottom + _RING_PX, max(left - _RING_PX, 0) : right + _RING_PX]
    depth = shapes.distance_to(~region[window])
    inside = depth > np.clip(0.3 * depth.max(), 4, 9)
    if inside.sum() < _FEWEST_PX:
        return None
    ring = shapes.grown(region[window], _RING_PX) & shapes.eroded(unedited[window], 3)
    before, after = (
        _Maps([np.ascontiguousarray(plane[window]) for plane in planes]) for planes in (old, new)
    )
    was = before.texture(inside)
    left, top, right, bottom = shapes.box(inside)
    blocks = [
        block_px(maps.planes[0][top:bottom, left:right], inside[top:bottom, left:right])
        for maps in (before, after)
    ]
    quality = jpeg_quality(new[0], shapes.eroded(region, 2))
    if quality < 100 and min(jpeg_quality(new[0], unedited), jpeg_quality(old[0], region)) < 2 * quality:
        quality = 100
    edge = (depth > 0) & (depth < 3)
    outlined = quantile(after.fine[edge], 0.4) > max(2.5, 1.3 * quantile(before.fine[edge], 0.4))
    now, surroundings, continues = after.texture(inside), was, 0.0
    if ring.sum() >= _FEWEST_PX:
        surroundings = after.texture(ring)
        apart = np.abs(np.stack([plane[ring][::4] for plane in after.planes], axis=1) - now.colour)
        continues = float(np.mean(apart.max(axis=1) < 8))
    return Patch(now, was, surroundings, blocks[1] if blocks[0] == 1 else 1.0, quality, outlined, continues)


class _Maps:
    def __init__(self, planes: list[Floats]) -> None:
        self.planes, luma = planes, planes[0]
        soft, softer = smooth(luma, 0.8), smooth(luma, 2.0)
        self.fine, self.middle = local_rms(luma - soft, 5), local_rms(soft - softer, 7)
        self.coarse = local_rms(softer - local_mean(local_mean(luma, 9), 9), 7)
        # Curvature both ways at once, which straight edges and most textures lack and noise has.
        second = np.array([1, -2, 1], np.float32)
        self.speckle = local_rms(cv2.sepFilter2D(luma, -1, second, second / 6), 7)

    def texture(self, where: Mask) -> Texture:
        pixels = np.flatnonzero(where)
        pixels = pixels[:: len(pixels) // 4000 + 1]
        fine, middle, coarse, speckle = (
            p.ravel()[pixels] for p in (self.fine, self.middle, self.coarse, self.speckle)
        )
        values = np.stack([plane.ravel()[pixels] for plane in self.planes], axis=1)
        colour = np.median(values, axis=0)
        flat = (np.abs(values - colour).max(axis=1) < 3) & (middle < 0.5)
        whiteness = quantile(speckle / (middle + 0.1), 0.5) / 3.6
        return Texture(
            quantile(fine, 0.85),
            quantile(fine, 0.3),
            quantile(coarse, 0.85),
            quantile(speckle, 0.25),
            whiteness,
            tuple(colour.tolist()),
            float(flat.mean()),
        )
