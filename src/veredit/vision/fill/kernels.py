"""The compiled loops of the patch search.

Targets are square patches on a grid: cell (i, j) has its top left corner at (i, j) * stride in a picture
padded by `PATCH`. `offsets[i, j]` is the (dy, dx) from a target to its source. `means[y, x]` and
`penalty[y, x]` belong to the patch whose corner is (y, x); the penalty is infinite where it is no source.
"""

import numpy as np
from numba import njit

from veredit.core.arrays import Floats, Ints, Mask, Rgb

PATCH = 8
FINAL_STRIDE = PATCH // 2

_ROW = 4 * PATCH
_FREE_SHIFT = (0.9, 0.7, 0.7, 0.0)  # by channel, the share of a difference in means that is forgiven
_MAX_SHIFT = (45.0, 20.0, 20.0, 1000.0)
_COHERENCE = 0.8  # the discount for going on with a neighbour's source, which keeps texture whole


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"}, inline="always")
def _difference(flat: Floats, target: int, source: int, pitch: int) -> float:
    total = np.float32(0)
    for row in range(PATCH):
        a, b = np.uint64(target + row * pitch), np.uint64(source + row * pitch)
        for k in range(_ROW):
            step = flat[a + np.uint64(k)] - flat[b + np.uint64(k)]
            total += step * step
    return float(total) / PATCH**2


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def search(
    image: Floats,
    means: Floats,
    penalty: Floats,
    cells: Ints,
    offsets: Ints,
    costs: Floats,
    stride: int,
    radius: int,
    distance_cost: float,
    seed: int,
) -> None:
    """One PatchMatch sweep over `cells`, in their order: try the neighbours' sources, then random ones."""
    height, width = penalty.shape
    flat = image.reshape(-1)
    state = seed
    for n in range(len(cells)):
        i, j = cells[n, 0], cells[n, 1]
        y, x = i * stride, j * stride
        best, best_dy, best_dx = np.inf, np.int64(offsets[i, j, 0]), np.int64(offsets[i, j, 1])
        reach, trial = radius, -1
        while reach >= 1:
            trial += 1
            if trial < 5:
                near_i = min(max(i + (trial == 1) - (trial == 2), 0), offsets.shape[0] - 1)
                near_j = min(max(j + (trial == 3) - (trial == 4), 0), offsets.shape[1] - 1)
                dy, dx = np.int64(offsets[near_i, near_j, 0]), np.int64(offsets[near_i, near_j, 1])
            else:
                state = (state * 48271) % 2147483647
                dy = best_dy + (state & 0x7FFF) % (2 * reach + 1) - reach
                dx = best_dx + (state >> 15) % (2 * reach + 1) - reach
                reach //= 2
            v, u = y + dy, x + dx
            if v < 0 or u < 0 or v >= height or u >= width or penalty[v, u] == np.inf:
                continue
            if trial > 0 and dy == best_dy and dx == best_dx:
                continue
            cost = _difference(flat, 4 * (y * width + x), 4 * (v * width + u), 4 * width)
            for c in range(3):
                shift = min(abs(means[y, x, c] - means[v, u, c]), _MAX_SHIFT[c])
                cost -= _FREE_SHIFT[c] * shift * shift
            cost = (cost + 4) * (1 + penalty[v, u] + distance_cost * np.sqrt(dy * dy + dx * dx))
            for side in range(4):
                near_i = min(max(i + (side == 0) - (side == 1), 0), offsets.shape[0] - 1)
                near_j = min(max(j + (side == 2) - (side == 3), 0), offsets.shape[1] - 1)
                if offsets[near_i, near_j, 0] == dy and offsets[near_i, near_j, 1] == dx:
                    cost *= _COHERENCE**0.5
            if cost < best:
                best, best_dy, best_dx = cost, dy, dx
        offsets[i, j, 0], offsets[i, j, 1], costs[i, j] = best_dy, best_dx, best


@njit(cache=True, nogil=True)
def vote(
    image: Floats, means: Floats, unknown: Mask, cells: Ints, offsets: Ints, weights: Floats, stride: int
) -> None:
    """Set unknown pixels to the weighted mean of the sources over them, each shifted to its target's mean."""
    total = np.zeros(image.shape, np.float32)
    for n in range(len(cells)):
        i, j = cells[n, 0], cells[n, 1]
        y, x = i * stride, j * stride
        v, u = y + offsets[i, j, 0], x + offsets[i, j, 1]
        weight = weights[i, j]
        for c in range(3):
            shift = np.float32(min(max(means[y, x, c] - means[v, u, c], -_MAX_SHIFT[c]), _MAX_SHIFT[c]))
            for row in range(PATCH):
                for column in range(PATCH):
                    total[y + row, x + column, c] += weight * (image[v + row, u + column, c] + shift)
        for row in range(PATCH):
            for column in range(PATCH):
                total[y + row, x + column, 3] += weight
    for y in range(image.shape[0]):
        for x in range(image.shape[1]):
            if unknown[y, x] and total[y, x, 3] > 0:
                for c in range(3):
                    image[y, x, c] = total[y, x, c] / total[y, x, 3]


@njit(cache=True, nogil=True)
def paste(rgb: Rgb, where: Mask, offsets: Ints, shifts: Floats, factor: int, out: Rgb) -> None:
    """Copy the sources of a field at `FINAL_STRIDE` into `out`, in a picture `factor` times the field's.

    Four patches cover each pixel. The nearest has nearly all the weight, so grain is not averaged away.
    """
    height, width = where.shape
    step = FINAL_STRIDE * factor
    even = (np.arange(step) + 0.5) / step
    sharp = even**2 / (even**2 + (1 - even) ** 2)
    colour = np.empty(3)
    for y in range(height):
        for x in range(width):
            if not where[y, x]:
                continue
            colour[:] = 0.5
            for corner in range(4):
                down, right = corner // 2, corner % 2
                i, j = y // step + 1 + down, x // step + 1 + right
                a, b = sharp[y % step], sharp[x % step]
                weight = (a if down else 1 - a) * (b if right else 1 - b)
                v = min(y + factor * offsets[i, j, 0], height - 1)
                u = min(x + factor * offsets[i, j, 1], width - 1)
                for c in range(3):
                    colour[c] += weight * (rgb[v, u, c] + shifts[i, j, c])
            for c in range(3):
                out[y, x, c] = min(max(colour[c], 0), 255)
