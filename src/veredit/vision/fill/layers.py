"""The one step of a clip's fill that touches pixels: warp parts of pictures, and blend them.

The kernel walks the squares between the centres of four cells, and interpolates what is given for each cell.
"""

from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np
from numba import njit

from veredit.core.arrays import Floats, Ints, Mask, Rgb
from veredit.vision.fill.bicubic import bicubic
from veredit.vision.fill.cells import FLARE, Window

_F = np.float32
_U = np.uint64  # an unsigned index spares the test for a negative one
_PAD = 3
_WEIGHT = 2  # a node has x, y, weight, the total of the weights so far, and three gains


class Layer(NamedTuple):
    """A picture, and for each cell of a window how to use it."""

    rgb: Rgb
    positions: Floats
    weight: Floats
    lift: Floats
    """What to add to its tone."""

    @classmethod
    def smooth(cls, tone: Floats, weight: Floats, cell: int) -> "Layer":
        """One that has nothing but the cells' tones."""
        colours = cv2.add(cv2.exp(tone), (-FLARE,) * 3, dtype=cv2.CV_8U)
        padded = cv2.copyMakeBorder(colours, *[_PAD] * 4, cv2.BORDER_REPLICATE)
        shift = (_PAD + 0.5) / cell - 0.5
        in_pixels = np.array([[1 / cell, 0, shift], [0, 1 / cell, shift], [0, 0, 1]])
        return cls(padded, Window.of(weight.shape).positions(in_pixels), weight, np.zeros_like(tone))


def lay(target: Rgb, where: Mask, window: Window, layers: Iterable[Layer], cell: int) -> None:
    """Set the pixels `where` to the weighted mean of the layers."""
    total = np.zeros((window.height, window.width), np.float32)
    for rgb, positions, weight, lift in layers:
        total += weight
        nodes = cv2.merge([positions, weight, total, cv2.exp(lift)])
        _lay(target, where, rgb, nodes, window.top * cell, window.left * cell, cell)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _lay(target: Rgb, where: Mask, rgb: Rgb, nodes: Floats, top: int, left: int, cell: int) -> None:
    """Each step has a loop of its own over a long run of pixels, which makes it three times as fast."""
    rows, columns = nodes.shape[:2]
    upper, lower = np.empty(7 * columns * cell, np.float32), np.empty(7 * columns * cell, np.float32)
    floats, starts = np.zeros((5, 3 * columns * cell), np.float32), np.empty(columns * cell, np.int32)
    for i in range(rows - 1):
        # The outermost squares reach on to the window's edge.
        y0 = i * cell + cell // 2 * (i > 0)
        y1 = min((i + 1) * cell + (cell if i == rows - 2 else cell // 2), len(where) - top)
        j = 0
        while j < columns:
            first = j
            while j < columns and nodes[i, j, _WEIGHT] + nodes[i + 1, j, _WEIGHT] > 0:
                j += 1
            x0 = max(first * cell - cell // 2, 0)
            x1 = min(j * cell + cell // 2 * (j < columns), where.shape[1] - left)
            if j > first and x1 > x0:
                _widen(nodes[i], x0, x1, cell, upper)
                _widen(nodes[i + 1], x0, x1, cell, lower)
                for y in range(y0, y1):
                    t = _F((y + 0.5) / cell - 0.5 - i)
                    run, wanted = (
                        target[top + y, left + x0 : left + x1],
                        where[top + y, left + x0 : left + x1],
                    )
                    _lay_run(run.reshape(-1), wanted, rgb, upper, lower, t, floats, starts)
            j += 1


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _widen(nodes: Floats, x0: int, x1: int, cell: int, out: Floats) -> None:
    """A row of nodes at each pixel: all x, all y, all weights, all totals, and then each pixel's gains."""
    count, size = x1 - x0, _F(cell)
    for n in range(count):
        at = (_F(x0 + n) + _F(0.5)) / size - _F(0.5)
        j = min(max(int(at), 0), len(nodes) - 2)
        s, a, b = at - _F(j), _U(j), _U(j + 1)
        for k in range(2):
            out[_U(k * count + n)] = (nodes[a, k] + s * (nodes[b, k] - nodes[a, k]) + _F(0.5)) * size - _F(
                0.5
            )
        s = min(max(s, _F(0.01)), _F(0.99))
        for k in range(2, 4):
            out[_U(k * count + n)] = nodes[a, k] + s * (nodes[b, k] - nodes[a, k])
        for k in range(4, 7):
            out[_U(4 * count + 3 * n + k - 4)] = nodes[a, k] + s * (nodes[b, k] - nodes[a, k])


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _lay_run(
    run: Rgb, wanted: Mask, rgb: Rgb, upper: Floats, lower: Floats, t: _F, floats: Floats, starts: Ints
) -> None:
    count, source, pitch = _U(len(wanted)), rgb.reshape(-1), np.int32(3 * rgb.shape[1])
    right, down, alpha, colours, alphas = floats[0], floats[1], floats[2], floats[3], floats[4]
    last_x, last_y = _F(rgb.shape[1] - 2.01), _F(rgb.shape[0] - 2.01)
    last_start = np.int32(len(source) - 3 * pitch - 18)  # `bicubic` reads ahead
    for n in range(count):
        m = count + n
        x = min(max(upper[n] + t * (lower[n] - upper[n]), _F(1)), last_x)
        y = min(max(upper[m] + t * (lower[m] - upper[m]), _F(1)), last_y)
        right[n], down[n] = x - np.floor(x), y - np.floor(y)
        starts[n] = min(np.int32((np.int32(y) - 1) * pitch + 3 * (np.int32(x) - 1)), last_start)
    t = min(max(t, _F(0.01)), _F(0.99))
    for n in range(count):
        a, b = _U(2) * count + n, _U(3) * count + n
        alpha[n] = (upper[a] + t * (lower[a] - upper[a])) / (upper[b] + t * (lower[b] - upper[b]) + _F(1e-30))
    for n in range(count):
        m = _U(3) * n
        alphas[m] = alphas[m + _U(1)] = alphas[m + _U(2)] = alpha[n] * _F(wanted[n])
        if wanted[n]:
            colours[m], colours[m + _U(1)], colours[m + _U(2)] = bicubic(
                source, starts[n], pitch, right[n], down[n]
            )
    for n in range(_U(3) * count):
        m = _U(4) * count + n
        new = (colours[n] + _F(FLARE)) * (upper[m] + t * (lower[m] - upper[m])) - _F(FLARE)
        run[n] = np.int32(min(max(_F(run[n]) + alphas[n] * (new - _F(run[n])) + _F(0.5), _F(0)), _F(255)))
