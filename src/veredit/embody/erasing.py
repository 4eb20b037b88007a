"""Step 3: take the human out. What is held is mended from itself, and the rest from the background."""

from dataclasses import dataclass

import cv2
import numpy as np

from veredit.core.arrays import Mask, Rgb
from veredit.embody.observation import Observation
from veredit.vision import shapes
from veredit.vision.completion import completed
from veredit.vision.fill import ClipFiller, fill
from veredit.vision.fill.grids import box_of

# How far the hole reaches past the mask, as a share of the longer side. It takes in blur and stray hairs.
_STILL_MARGIN = 0.010
_CLIP_MARGIN = 0.012
_MENDING_PX = 256
_MOST_CONTACT = 0.4


@dataclass(frozen=True, eq=False)
class Erased:
    """A frame without its human, at full size."""

    rgb: Rgb
    human: Mask
    hole: Mask
    """All that changed."""


class Eraser:
    """Takes the frames of one clip in order, or one still."""

    def __init__(self, is_clip: bool, seed: int) -> None:
        self._filler = ClipFiller(seed) if is_clip else None
        self._seed = seed

    def erase(self, rgb: Rgb, seen: Observation) -> Erased:
        height, width = rgb.shape[:2]
        margin_px = (_CLIP_MARGIN if self._filler else _STILL_MARGIN) * max(seen.human.shape)
        small_hole = shapes.distance_to(seen.human) <= np.where(seen.held, margin_px / 2, margin_px)
        small_held = _apart_from_backdrop(seen.held, small_hole)
        human, hole, held = (
            shapes.resized_mask(it, width, height) for it in (seen.human, small_hole, small_held)
        )
        held = held & ~hole
        if self._filler:
            filled = self._filler.next(rgb, hole, avoid=held)
        else:
            filled = fill(rgb, hole, avoid=held, seed=self._seed)
        if held.any():
            bites = shapes.resized_mask(completed(small_held, small_hole), width, height) & hole
            _mend(filled, held, bites, hole)
        return Erased(filled, human, hole)


def _apart_from_backdrop(held: Mask, hole: Mask) -> Mask:
    """Without the things that lie round much of a limb. They are its background, and must be filled from."""
    if not held.any():
        return held
    size_wh = shapes.shrunk_size(held.shape[1], held.shape[0], _MENDING_PX)
    things, limbs = (shapes.resized_mask(mask, *size_wh) for mask in (held, hole))
    backdrop = np.zeros_like(things)
    for limb in shapes.pieces(limbs, most=3):
        edge = shapes.grown(limb, 3) & ~limbs
        for thing in shapes.pieces(things, most=4):
            if (edge & thing).sum() > _MOST_CONTACT * edge.sum():
                backdrop |= thing
    return held & ~shapes.resized_mask(shapes.grown(backdrop, 1.5), *held.shape[::-1])


def _mend(rgb: Rgb, held: Mask, bites: Mask, hole: Mask) -> None:
    """Continue the object into `bites`, in place. They are finger-sized, and the robot covers most."""
    if not bites.any():
        return
    window = box_of(bites, max(rgb.shape) // 50 + 2)
    small = shapes.shrunk(rgb[window], _MENDING_PX).astype(np.float32)
    known = shapes.eroded(shapes.resized_mask(held[window], *small.shape[1::-1]), 1.5)
    if not known.any():
        return
    colours = weights = np.float32(0)
    for sigma in (1.5, 4, 12, 40):  # each wider blur counts only where the narrower ones do not reach
        weights = weights + cv2.GaussianBlur(known.astype(np.float32), (0, 0), sigma)[..., None] / sigma**3
        colours = colours + cv2.GaussianBlur(small * known[..., None], (0, 0), sigma) / sigma**3
    spread = np.where(weights > 0, colours / np.maximum(weights, 1e-30), small)
    mended = cv2.resize(spread.round().astype(np.uint8), rgb[window].shape[1::-1])
    cover = cv2.GaussianBlur(
        (bites | held)[window].astype(np.float32), (0, 0), max(max(rgb.shape) / 900, 0.7)
    )
    cover *= hole[window]
    rgb[window] = cv2.blendLinear(mended, rgb[window], cover, 1 - cover)
