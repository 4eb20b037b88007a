"""Taking things out of a picture."""

from collections.abc import Sequence

import numpy as np

from veredit.core.arrays import Mask, Rgb
from veredit.editors.base import FinalEditError
from veredit.editors.local.finding import kept
from veredit.editors.local.neighbours import neighbours
from veredit.editors.local.shadows import shadow
from veredit.editors.local.workbench import Workbench
from veredit.vision import boxes, shapes

_MARGINS = (1.0, 1.8, 1.3, 2.6)  # try by try, in multiples of the usual
_WITH_SHADOW = (True, True, False, True)
_MARGIN_OF_PICTURE, _MARGIN_OF_THING = 0.005, 0.02  # of the longer side, and of the root of the area
_CONTEXT, _LEAST_CONTEXT = 3.0, 0.4  # what is copied from: times the hole's size, and of the picture's
_LARGEST_HOLE = 0.45

TRIES = len(_MARGINS)
"""How many different ways there are."""


def erased(bench: Workbench, masks: Sequence[Mask], *, avoid: Mask | None = None) -> Rgb:
    """The task's picture with background in place of these things. `avoid` is neither changed nor copied.

    Raises:
        FinalEditError: They cover too much of the picture.
    """
    task, way = bench.task, bench.task.attempt % TRIES
    things = shapes.union(masks, task.rgb.shape)
    if things.mean() > _LARGEST_HOLE:
        raise FinalEditError(
            f"That is {things.mean():.0%} of the picture, and too little is left to fill it in from. "
            "Use an editor that can draw what lies behind."
        )
    spared = kept(bench) if avoid is None else kept(bench) | avoid
    others = neighbours(bench, things) & ~things
    hole = np.zeros_like(things)
    for mask in filter(np.any, masks):
        margin_px = _MARGINS[way] * (
            _MARGIN_OF_PICTURE * max(mask.shape) + _MARGIN_OF_THING * mask.sum() ** 0.5
        )
        cast = shadow(task.rgb, mask, others | spared | things) if _WITH_SHADOW[way] else mask
        hole |= shapes.closed(shapes.grown(mask | cast, margin_px), margin_px) & ~others
        hole |= shapes.grown(mask, margin_px / 3)  # its blurred rim lies on a neighbour too
    hole &= ~spared
    if task.mask is not None and not (things & ~task.mask).any():
        hole &= task.mask
    return _filled(bench, hole, (others | spared) & ~hole)


def _filled(bench: Workbench, hole: Mask, avoid: Mask) -> Rgb:
    """From its own surroundings, so that a small hole in a large picture is filled in fine detail."""
    rgb = bench.task.rgb.copy()
    if hole.any():
        window = boxes.window(
            boxes.square_around(shapes.box(hole), _CONTEXT, _LEAST_CONTEXT * max(hole.shape), hole.shape)
        )
        part, gap, shunned = (np.ascontiguousarray(it[window]) for it in (rgb, hole, avoid))
        rgb[window] = bench.inpainter(part, gap, avoid=shunned, seed=bench.task.seed)
    return rgb
