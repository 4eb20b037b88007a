"""Fill a hole in one picture."""

import math

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.vision.fill import kernels
from veredit.vision.fill.appearance import RGB_FROM_OPPONENT, describe, ordinariness, prefill
from veredit.vision.fill.bars import inside_black_bars
from veredit.vision.fill.edges import hidden_edges
from veredit.vision.fill.grids import check_inputs, enlarge, grow, shrink, shrink_mask
from veredit.vision.fill.guess import guess
from veredit.vision.fill.patches import Field, Level
from veredit.vision.fill.seams import add_correction, rim_correction

_WORK_PIXELS = 600_000
_EDGE_PIXELS = 250_000  # the most that edges are looked for in
_GUESS_PIXELS = 60_000  # and that the first guess is made in
_GREY = 128


def fill(
    rgb: Rgb, hole: Mask, *, avoid: Mask | None = None, seed: int = 0, search_px: int = _WORK_PIXELS
) -> Rgb:
    """Return a copy of the picture with background in the hole, bit-identical outside it.

    Args:
        rgb: The picture. What it holds inside the hole has no effect on the result.
        hole: The pixels to replace. If it leaves nothing to copy from, it becomes mid-grey.
        avoid: Pixels that stay, but are neither copied nor continued into the hole, such as a held object.
        seed: The same seed gives the same result.
        search_px: The most pixels that patches are searched in. Fewer are faster, and follow edges less well.
    """
    check_inputs(rgb, hole, avoid)
    result = rgb.copy()
    if not hole.any():
        return result
    result[hole] = 0
    unknown = hole if avoid is None else hole | grow(avoid, 1 + max(hole.shape) // 500)
    inside = inside_black_bars(result, unknown)
    if hole[inside].any():
        part = np.ascontiguousarray(result[inside])
        rng = np.random.default_rng(seed)
        result[inside] = _fill(part, hole[inside].copy(), unknown[inside].copy(), search_px, rng)
    return result


def _fill(rgb: Rgb, hole: Mask, unknown: Mask, search_px: int, rng: np.random.Generator) -> Rgb:
    """Solve at a bounded size, then copy the patches at full size. Changes `rgb` and returns it."""
    factor = math.ceil(math.sqrt(hole.size / search_px))
    small, small_unknown = shrink(rgb, factor), shrink_mask(unknown, factor)
    if small_unknown.all():
        rgb[hole] = _GREY if unknown.all() else np.median(rgb[~unknown], axis=0)
        return rgb
    small_hole = shrink_mask(hole, factor)
    covered = grow(small_hole, 2)
    level = _solve(describe(small, small_unknown), small_unknown, covered, rng)
    if not level.has_sources:
        smooth = np.clip(level.features[..., :3] @ RGB_FROM_OPPONENT.T + 0.5, 0, 255).astype(np.uint8)
        rgb[hole] = enlarge(smooth, factor, hole.shape)[hole]
        return rgb

    offsets, shifts = level.field.offsets, level.shifts()
    rim = covered & ~small_unknown
    pasted = small.copy()
    kernels.paste(small, rim, offsets, shifts, 1, pasted)
    kernels.paste(rgb, hole, offsets, shifts, factor, rgb)
    add_correction(rgb, hole, rim_correction(small.astype(np.float32) - pasted, rim), factor)
    return rgb


def _solve(features: Floats, unknown: Mask, hole: Mask, rng: np.random.Generator) -> Level:
    """Guess at the coarsest size, and refine with patches at each size up to that of the arguments."""
    pyramid = [(features, unknown, hole)]
    while hole.size > _GUESS_PIXELS and not shrink_mask(unknown, 2).all():
        features, unknown, hole = shrink(features, 2), shrink_mask(unknown, 2), shrink_mask(hole, 2)
        pyramid.append((features, unknown, hole))

    features = prefill(features, unknown)
    ordinary = ordinariness(features, unknown)
    wanted = unknown & grow(hole, 2 * kernels.PATCH)
    estimate = guess(features, unknown, wanted, ordinary, _edges(pyramid, ordinary))

    field: Field | None = None
    for depth, (features, unknown, hole) in reversed(list(enumerate(pyramid))):
        coarsest = depth == len(pyramid) - 1
        if not coarsest:
            estimate, ordinary = enlarge(estimate, 2, hole.shape), enlarge(ordinary, 2, hole.shape)
        cv2.copyTo(estimate, unknown.view(np.uint8), features)
        level = Level(features, unknown, hole, ordinary, 2 if depth else kernels.FINAL_STRIDE)
        if level.has_sources:
            level.solve(field, 4 if coarsest else 2, rng)
            field = level.field
        estimate = level.features
    return level


def _edges(pyramid: list[tuple[Floats, Mask, Mask]], ordinary: Floats) -> Floats:
    """The hidden edges, in the pixels of the coarsest level."""
    depth = next((n for n, level in enumerate(pyramid) if level[1].size <= _EDGE_PIXELS), len(pyramid) - 1)
    features, unknown, _ = pyramid[depth]
    factor = 2 ** (len(pyramid) - 1 - depth)
    edges = hidden_edges(prefill(features, unknown), unknown, enlarge(ordinary, factor, unknown.shape))
    return (edges + 0.5) / factor - 0.5
