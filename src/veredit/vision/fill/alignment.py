"""Make up for the parallax and drift that a homography misses, with a stiff mesh."""

import cv2
import numpy as np
from numba import njit

from veredit.core.arrays import Floats, Mask

_F = np.float32
_BLOCK = 8  # cells a side for each node of the mesh, at each level of the pyramid
_ROUNDS = (1, 2, 3)  # from the finest level
_STIFFNESS = 3.0  # about as much as a short edge pulls
_HOMING = 0.01
_HIDDEN = -1e20
_FAINT = 0.015**2  # squared tone per cell: weaker gradients count less, and stronger ones no more


def relief(tone: Floats, shown: Mask) -> Floats:
    """What views are aligned by: brightness, which is far below zero where nothing is shown.

    It can be resampled, since a cell that takes anything from a hidden one is below zero too.
    """
    return np.where(shown, cv2.transform(tone, np.array([[0.3, 0.4, 0.3]], np.float32)), _F(_HIDDEN))


class Aligner:
    """Aligns other views to one. Each is the `relief` of the same window."""

    def __init__(self, ours: Floats) -> None:
        self._levels = _pyramid(ours)

    def shifts(self, other: Floats) -> Floats:
        """(H, W, 2): how far from each cell the other view has its content. It goes on smoothly in holes."""
        mesh = None
        levels = zip(self._levels, _pyramid(other), _ROUNDS, strict=True)
        for ours, theirs, rounds in reversed(list(levels)):
            rows, columns = (-(-side // _BLOCK) for side in ours.shape[:2])
            if mesh is None:
                mesh = np.zeros((rows, columns, 2), np.float32)
            else:
                mesh = 2 * cv2.resize(mesh, None, fx=2, fy=2)[:rows, :columns]
            for _ in range(rounds):
                _settle(mesh, _pulls(ours, theirs, cv2.resize(mesh, None, fx=_BLOCK, fy=_BLOCK)))
        return cv2.resize(mesh, None, fx=_BLOCK, fy=_BLOCK)[: other.shape[0], : other.shape[1]]


def _pyramid(view: Floats) -> list[Floats]:
    weight = (view > 0).astype(np.float32)
    grey, levels = view * weight, [view]
    for _ in _ROUNDS[1:]:
        grey, weight = cv2.pyrDown(grey), cv2.pyrDown(weight)
        levels.append(np.where(weight > 0.7, grey / (weight + _F(1e-9)), _F(_HIDDEN)))
    return levels


@njit(cache=True, nogil=True, fastmath=True)
def _pulls(ours: Floats, theirs: Floats, shifts: Floats) -> Floats:
    """Each block's Lucas-Kanade equations (xx, xy, yy, xt, yt), blind to a change of light."""
    height, width = ours.shape
    moved = np.full_like(ours, _HIDDEN)
    for y in range(height):
        for x in range(width):
            u, v = _F(x) + shifts[y, x, 0], _F(y) + shifts[y, x, 1]
            if ours[y, x] > 0 and 0 <= u < width - 1 and 0 <= v < height - 1:
                row, left = np.uint64(v), np.uint64(u)
                a, b, upper, lower = u - _F(left), v - _F(row), theirs[row], theirs[row + np.uint64(1)]
                right = left + np.uint64(1)
                if min(upper[left], upper[right], lower[left], lower[right]) > 0:
                    top = upper[left] + a * (upper[right] - upper[left])
                    moved[y, x] = top + b * (lower[left] + a * (lower[right] - lower[left]) - top)
    pulls = np.zeros((shifts.shape[0] // _BLOCK, shifts.shape[1] // _BLOCK, 5), np.float32)
    for i in range(pulls.shape[0]):
        for j in range(pulls.shape[1]):
            n = sx = sy = st = xx = xy = yy = xt = yt = tt = _F(0)
            for y in range(max(i * _BLOCK, 1), min((i + 1) * _BLOCK, height - 1)):
                for x in range(max(j * _BLOCK, 1), min((j + 1) * _BLOCK, width - 1)):
                    if (
                        min(moved[y, x], moved[y, x - 1], moved[y, x + 1], moved[y - 1, x], moved[y + 1, x])
                        < 0
                    ):
                        continue
                    ax, ay = ours[y, x + 1] - ours[y, x - 1], ours[y + 1, x] - ours[y - 1, x]
                    bx, by = moved[y, x + 1] - moved[y, x - 1], moved[y + 1, x] - moved[y - 1, x]
                    gx, gy, t = (ax + bx) / _F(4), (ay + by) / _F(4), moved[y, x] - ours[y, x]
                    # An edge that only one view has is a moved thing, and must not pull.
                    unlike = ((ax - bx) ** 2 + (ay - by) ** 2) / _F(4)
                    w = _F(1) / (_F(_FAINT) + gx * gx + gy * gy + _F(4) * unlike)
                    n, sx, sy, st = n + w, sx + w * gx, sy + w * gy, st + w * t
                    xx, xy, yy = xx + w * gx * gx, xy + w * gx * gy, yy + w * gy * gy
                    xt, yt, tt = xt + w * gx * t, yt + w * gy * t, tt + w * t * t
            if n > 0:
                xx, xy, yy = xx - sx * sx / n, xy - sx * sy / n, yy - sy * sy / n
                xt, yt, tt = xt - sx * st / n, yt - sy * st / n, tt - st * st / n
                trust = _F(1) / (_F(1) + tt / (xx + yy + _F(1))) ** 2
                for k, value in enumerate((xx, xy, yy, xt, yt)):
                    pulls[i, j, k] = trust * value
    return pulls


@njit(cache=True, nogil=True, fastmath=True)
def _settle(mesh: Floats, pulls: Floats) -> None:
    """Move the nodes to where the pulls and the mesh's own tension balance."""
    rows, columns = mesh.shape[:2]
    start = mesh.copy()
    for _ in range(16):
        for i in range(rows):
            for j in range(columns):
                xx, xy, yy, xt, yt = (
                    pulls[i, j, 0],
                    pulls[i, j, 1],
                    pulls[i, j, 2],
                    pulls[i, j, 3],
                    pulls[i, j, 4],
                )
                bx = xx * start[i, j, 0] + xy * start[i, j, 1] - xt
                by = xy * start[i, j, 0] + yy * start[i, j, 1] - yt
                tension = _F(_HOMING)
                for y, x in ((i - 1, j), (i + 1, j), (i, j - 1), (i, j + 1)):
                    if 0 <= y < rows and 0 <= x < columns:
                        bx, by = bx + _F(_STIFFNESS) * mesh[y, x, 0], by + _F(_STIFFNESS) * mesh[y, x, 1]
                        tension += _F(_STIFFNESS)
                xx, yy = xx + tension, yy + tension
                inverse = _F(1) / (xx * yy - xy * xy)
                mesh[i, j, 0] += _F(1.5) * ((yy * bx - xy * by) * inverse - mesh[i, j, 0])
                mesh[i, j, 1] += _F(1.5) * ((xx * by - xy * bx) * inverse - mesh[i, j, 1])
