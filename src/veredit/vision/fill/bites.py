"""Continue a held object where fingers lay over it, in a still."""

import cv2
import numpy as np

from veredit.core.arrays import Mask, Rgb
from veredit.vision import shapes
from veredit.vision.fill.grids import box_of

_MENDING_PX = 256
_MOST_CONTACT = 0.4


def apart_from_backdrop(held: Mask, hole: Mask) -> Mask:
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


def mend(rgb: Rgb, held: Mask, bites: Mask, hole: Mask) -> None:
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
