"""Smooth fields over the cells, by multigrid."""

import cv2
import numpy as np
from numba import njit

from veredit.core.arrays import Floats

_F = np.float32


def membrane(
    values: Floats, weight: Floats, push: Floats | None = None, slack: float = 1e-6, cycles: int = 3
) -> Floats:
    """The (H, W, 3) field u that solves `weight * (u - values) + slack * u - laplacian(u) = push`.

    It follows `values` where `weight` is large, and is as smooth as it can be elsewhere.
    """
    load = values * cv2.merge([weight] * 3)
    if push is not None:
        load += push
    weights = [weight + _F(slack)]
    while max(weights[-1].shape) > 2:
        weights.append(_gathered(weights[-1][..., None])[..., 0])
    field = np.zeros_like(load)
    for _ in range(cycles):
        _cycle(field, load, weights)
    return field


def _cycle(field: Floats, load: Floats, weights: list[Floats]) -> None:
    if len(weights) > 1:
        rest = _gathered(_residual(field, load, weights[0]))
        change = np.zeros_like(rest)
        _cycle(change, rest, weights[1:])
        _spread_back(field, cv2.resize(change, None, fx=2, fy=2))
    _relax(field, load, weights[0], 3 if len(weights) > 1 else 20)


@njit(cache=True, nogil=True, fastmath=True)
def _gathered(plane: Floats) -> Floats:
    """Sums over blocks of two cells a side."""
    height, width, channels = plane.shape
    sums = np.zeros(((height + 1) // 2, (width + 1) // 2, channels), np.float32)
    for y in range(height):
        for x in range(width):
            for c in range(channels):
                sums[y >> 1, x >> 1, c] += plane[y, x, c]
    return sums


@njit(cache=True, nogil=True, fastmath=True)
def _spread_back(field: Floats, change: Floats) -> None:
    for y in range(field.shape[0]):
        row, more = field[y].reshape(-1), change[y].reshape(-1)
        for k in range(len(row)):
            row[k] += more[k]


@njit(cache=True, nogil=True, fastmath=True)
def _residual(field: Floats, load: Floats, weight: Floats) -> Floats:
    height, width = weight.shape
    rest = np.empty_like(field)
    for y in range(height):
        above, row, below = field[max(y - 1, 0)], field[y], field[min(y + 1, height - 1)]
        for x in range(width):
            left, right = max(x - 1, 0), min(x + 1, width - 1)
            for c in range(3):
                around = above[x, c] + below[x, c] + row[left, c] + row[right, c]
                rest[y, x, c] = load[y, x, c] + around - (_F(4) + weight[y, x]) * row[x, c]
    return rest


@njit(cache=True, nogil=True, fastmath=True)
def _relax(field: Floats, load: Floats, weight: Floats, sweeps: int) -> None:
    """Gauss-Seidel on a chessboard. A cell at the border is its own missing neighbour."""
    height, width = weight.shape
    for half in range(2 * sweeps):
        for y in range(height):
            above, row, below = field[max(y - 1, 0)], field[y], field[min(y + 1, height - 1)]
            for x in range((y + half) & 1, width, 2):
                left, right = max(x - 1, 0), min(x + 1, width - 1)
                share = _F(1) / (_F(4) + weight[y, x])
                for c in range(3):
                    around = above[x, c] + below[x, c] + row[left, c] + row[right, c]
                    row[x, c] = (load[y, x, c] + around) * share
