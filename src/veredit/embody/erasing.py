"""Step 3: take the human out. What is held is mended from itself, and the rest from the background."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.core.camera import Camera
from veredit.core.video import Clip
from veredit.embody.observation import Observation
from veredit.vision import shapes
from veredit.vision.completion import completed
from veredit.vision.fill import ClipFiller, Inpainter, fill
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
    synthesised: float = 1.0
    """The share of the hole that no frame showed."""
    seam: float | None = None
    """The share of the hole's rim at which the fill visibly fails to meet the frame."""


def erase_still(
    rgb: Rgb, human: Mask, held: Mask, *, seed: int = 0, inpainter: Inpainter | None = None
) -> Erased:
    return _erase(rgb, human, held, _STILL_MARGIN, partial(inpainter or fill, seed=seed))


def erase_with(rgb: Rgb, human: Mask, held: Mask, background: Rgb) -> Erased:
    behind = cv2.resize(background, rgb.shape[1::-1], interpolation=cv2.INTER_CUBIC)
    return _erase(
        rgb, human, held, _CLIP_MARGIN, lambda rgb, hole, avoid: np.where(hole[..., None], behind, rgb)
    )


class ClipEraser:
    def __init__(
        self,
        clip: Clip,
        masks: Callable[[int], tuple[Mask, Mask]],
        *,
        seed: int,
        inpainter: Inpainter | None,
        scratch: Path,
    ) -> None:
        self._clip, self._masks, self._filler = clip, masks, ClipFiller(seed)

    def study(self) -> None:
        """The wrapped filler looks at earlier frames only."""

    def erase(self, index: int, rgb: Rgb) -> Erased:
        return _erase(rgb, *self._masks(index), _CLIP_MARGIN, self._filler.next)

    def T_first_camera(self, camera: Camera) -> Floats:
        return np.tile(np.eye(4), (self._clip.frame_count, 1, 1))


class Eraser:
    """Takes the frames of one clip in order, or one still."""

    def __init__(self, is_clip: bool, seed: int) -> None:
        self._filler = ClipFiller(seed) if is_clip else None
        self._seed = seed

    def erase(self, rgb: Rgb, seen: Observation) -> Erased:
        if self._filler:
            return _erase(rgb, seen.human, seen.held, _CLIP_MARGIN, self._filler.next)
        return erase_still(rgb, seen.human, seen.held, seed=self._seed)


def _erase(rgb: Rgb, small_human: Mask, seen_held: Mask, margin: float, filler: Callable[..., Rgb]) -> Erased:
    height, width = rgb.shape[:2]
    margin_px = margin * max(small_human.shape)
    small_hole = shapes.distance_to(small_human) <= np.where(seen_held, margin_px / 2, margin_px)
    small_held = _apart_from_backdrop(seen_held, small_hole)
    human, hole, held = (
        shapes.resized_mask(it, width, height) for it in (small_human, small_hole, small_held)
    )
    held = held & ~hole
    filled = filler(rgb, hole, avoid=held)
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
