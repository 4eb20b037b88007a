"""The one step of a clip's fill that touches pixels: warp parts of pictures, and blend them.

The kernel walks the squares between the centres of four cells, and interpolates what is given for each cell.
"""

from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np
from numba import njit

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.vision.fill.cells import FLARE, Window

_F = np.float32
_U = np.uint64  # an unsigned index spares the test for a negative one
_U_AT, _V_AT, _WEIGHT, _TOTAL, _GAIN = range(5)


class Layer(NamedTuple):
    """A picture, and for each cell of a window how to use it."""

    rgb: Rgb
    positions: Floats
    weight: Floats
    lift: Floats
    """What to add to its tone."""


def lay(target: Rgb, where: Mask, window: Window, layers: Iterable[Layer], cell: int, kept: Floats) -> None:
    """Set the pixels `where` to the weighted mean of the layers and of themselves, which weigh `kept`."""
    total = kept
    for rgb, positions, weight, lift in layers:
        total = total + weight
        nodes = np.dstack([(positions + _F(0.5)) * _F(cell) - _F(0.5), weight, total, np.exp(lift)])
        nodes = cv2.copyMakeBorder(nodes, 1, 1, 1, 1, cv2.BORDER_REPLICATE)
        _go_on(nodes[..., :_WEIGHT])
        _lay(target, where, rgb, nodes, window.top * cell - cell // 2, window.left * cell - cell // 2, cell)


def _go_on(plane: Floats) -> None:
    """Set the outermost cells so that the slope next to them goes on."""
    plane[0], plane[-1] = 2 * plane[1] - plane[2], 2 * plane[-2] - plane[-3]
    plane[:, 0], plane[:, -1] = 2 * plane[:, 1] - plane[:, 2], 2 * plane[:, -2] - plane[:, -3]


@njit(cache=True, nogil=True, fastmath=True, inline="always")
def _cubic(t: _F) -> tuple[_F, _F, _F, _F]:
    """Cubic convolution weights."""
    s = _F(1) - t
    bend = _F(-0.65) * t * s
    before, after = bend * s, bend * t
    near = s * s * (_F(1) + _F(2) * t) - after
    return before, near, _F(1) - before - near - after, after


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _lay(target: Rgb, where: Mask, rgb: Rgb, nodes: Floats, top: int, left: int, cell: int) -> None:
    source, height, width = rgb.reshape(-1), rgb.shape[0], rgb.shape[1]
    pitch = 3 * width
    first, slope, column = np.empty(7, np.float32), np.empty(7, np.float32), np.empty(12, np.float32)
    for i in range(nodes.shape[0] - 1):
        for j in range(nodes.shape[1] - 1):
            a, b, c, d = nodes[i, j], nodes[i, j + 1], nodes[i + 1, j], nodes[i + 1, j + 1]
            if a[_WEIGHT] + b[_WEIGHT] + c[_WEIGHT] + d[_WEIGHT] == 0:
                continue
            y0, x0 = top + i * cell, left + j * cell
            for y in range(max(y0, 0), min(y0 + cell, where.shape[0])):
                t = (_F(y - y0) + _F(0.5)) / _F(cell)
                for k in range(7):
                    first[k] = a[k] + t * (c[k] - a[k])
                    slope[k] = (b[k] + t * (d[k] - b[k]) - first[k]) / _F(cell)
                for x in range(max(x0, 0), min(x0 + cell, where.shape[1])):
                    if not where[_U(y), _U(x)]:
                        continue
                    s = _F(x - x0) + _F(0.5)
                    u = min(max(first[_U_AT] + s * slope[_U_AT], _F(1)), _F(width - 2.01))
                    v = min(max(first[_V_AT] + s * slope[_V_AT], _F(1)), _F(height - 2.01))
                    alpha = (first[_WEIGHT] + s * slope[_WEIGHT]) / (first[_TOTAL] + s * slope[_TOTAL])
                    across, down = _cubic(u - _F(int(u))), _cubic(v - _F(int(v)))
                    at = _U((int(v) - 1) * pitch + 3 * (int(u) - 1))
                    for k in range(12):
                        column[k] = (
                            down[0] * source[at + _U(k)]
                            + down[1] * source[at + _U(pitch + k)]
                            + down[2] * source[at + _U(2 * pitch + k)]
                            + down[3] * source[at + _U(3 * pitch + k)]
                        )
                    for k in range(3):
                        value = (
                            across[0] * column[k]
                            + across[1] * column[k + 3]
                            + across[2] * column[k + 6]
                            + across[3] * column[k + 9]
                        )
                        value = (value + _F(FLARE)) * (first[_GAIN + k] + s * slope[_GAIN + k]) - _F(FLARE)
                        old = _F(target[_U(y), _U(x), k])
                        value = old + alpha * (value - old) + _F(0.5)
                        target[_U(y), _U(x), k] = np.int32(min(max(value, _F(0)), _F(255)))
