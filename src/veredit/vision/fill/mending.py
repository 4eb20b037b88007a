"""Continue a moving object from itself where fingers lie over it, since no plate of a clip has it."""

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask
from veredit.vision import shapes
from veredit.vision.fill.evidence import unlikeness
from veredit.vision.fill.grids import box_of, grow, spread

_F = np.float32
_REACH = 0.05  # of the longer side: no finger hides more


def mending(
    frame: Floats, behind: Floats, held: Mask, touched: Mask, hole: Mask, side: int
) -> tuple[Mask, Floats, Floats]:
    """All is in cells: the tones of the frame and its fill, and the cells that held things cover and touch.

    Returns the held cells that the fill does not show, how far they go on into the hole, and with what tone.
    """
    astray, cover, tone = np.zeros_like(hole), np.zeros(hole.shape, np.float32), np.zeros_like(frame)
    wrong, reach = unlikeness(frame, behind), round(_REACH * side)
    count, things = cv2.connectedComponents(touched.view(np.uint8))
    seen = held & ~hole
    sizes, misses = (np.bincount(things[seen], weights, count) for weights in (None, wrong[seen]))
    beside = np.bincount(things[grow(hole, 1) & touched], minlength=count) > 0
    moving = beside & (misses > 0.15 * sizes) & (sizes >= 4)
    if not moving.any():
        return astray, cover, tone
    astray = moving[things]
    box = box_of(astray, reach + 2)
    closed = shapes.distance_to(shapes.distance_to(astray[box]) > reach) > reach + 0.5
    weight = (astray & seen)[box].astype(np.float32)
    onward = spread(np.dstack([frame[box], wrong[box]]), weight)
    tone[box] = onward[..., :3]
    # Where the fill has the thing's colour, it shows the thing itself, and in detail.
    needed = np.clip(4 * unlikeness(tone[box], behind[box]) * np.minimum(3 * onward[..., 3], 1), 0, 1)
    cover[box] = cv2.blur((closed | held[box] & astray[box]).astype(np.float32), (3, 3))
    cover[box] = np.clip(2 * cover[box] - _F(0.5), 0, 1) * needed
    return astray, cover * (cover > 0.05), tone
