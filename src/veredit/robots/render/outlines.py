"""Anti-aliasing for a layer of one sample a pixel, at a small share of the cost of more samples.

An outline, where the depth jumps, is a staircase. The true edge crosses the middle of each riser, so the
pixels along a tread are mixed with those across it by how far that line lies from the tread.
"""

import numpy as np

from veredit.core.arrays import Floats
from veredit.robots.render.jit import helper, kernel
from veredit.robots.render.vectors import HALF, ZERO, f32

_JUMP = f32(1.012)


@helper
def _is_edge(nearness: Floats, u: int, v: int, out_u: int, out_v: int) -> bool:
    """Whether the pixel lies in front of its neighbour in that direction."""
    height, width = nearness.shape
    if min(u, v, u + out_u, v + out_v) < 0 or max(u, u + out_u) >= width or max(v, v + out_v) >= height:
        return False
    return nearness[np.uint32(v), np.uint32(u)] > _JUMP * nearness[np.uint32(v + out_v), np.uint32(u + out_u)]


@helper
def _riser(nearness: Floats, u: int, v: int, out_u: int, out_v: int) -> f32:
    """Half a pixel outward or inward, as the outline goes on at the pixel past a tread's end."""
    if _is_edge(nearness, u + out_u, v + out_v, out_u, out_v):
        return HALF
    return -HALF if _is_edge(nearness, u - out_u, v - out_v, out_u, out_v) else ZERO


@kernel
def _smooth_tread(rgba: Floats, nearness: Floats, u: int, v: int, out_u: int, out_v: int) -> None:
    """If one starts at this pixel."""
    du, dv = abs(out_v), abs(out_u)
    if _is_edge(nearness, u - du, v - dv, out_u, out_v):
        return
    length = 1
    while _is_edge(nearness, u + length * du, v + length * dv, out_u, out_v):
        length += 1
    first = _riser(nearness, u - du, v - dv, out_u, out_v)
    last = _riser(nearness, u + length * du, v + length * dv, out_u, out_v)
    for i in range(length):
        along = f32(2 * i + 1 - length) / f32(length)
        shift = last * along if along > 0 else -first * along
        inner, outer = rgba[v + i * dv, u + i * du], rgba[v + i * dv + out_v, u + i * du + out_u]
        changed, other = (outer, inner) if shift > 0 else (inner, outer)
        for k in range(4):
            changed[k] += abs(shift) * (other[k] - changed[k])


@kernel
def smooth_outlines(rgba: Floats, nearness: Floats) -> None:
    """In place. The colours are multiplied by alpha."""
    height, width = nearness.shape
    for v in range(height - 1):
        row, below = nearness[v], nearness[v + 1]
        for u in range(width - 1):
            here, right, down = row[np.uint32(u)], row[np.uint32(u + 1)], below[np.uint32(u)]
            if max(here, right, down) <= _JUMP * min(here, right, down):
                continue
            if here > _JUMP * right:
                _smooth_tread(rgba, nearness, u, v, 1, 0)
            elif right > _JUMP * here:
                _smooth_tread(rgba, nearness, u + 1, v, -1, 0)
            if here > _JUMP * down:
                _smooth_tread(rgba, nearness, u, v, 0, 1)
            elif down > _JUMP * here:
                _smooth_tread(rgba, nearness, u, v + 1, 0, -1)
