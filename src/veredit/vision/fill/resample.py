"""Compiled warps between a frame and the plate, which touch only the pixels that they change.

Both walk the squares between the centres of four cells. In so small a square a homography is affine, and
what is given for each cell is interpolated.
"""

import numpy as np
from numba import njit

from veredit.core.arrays import Floats, Mask, Rgb

_F = np.float32
_U = np.uint64  # an unsigned index spares the test for a negative one


@njit(cache=True, nogil=True, fastmath=True)
def _locally(h: Floats, x: int, y: int) -> tuple[_F, _F, _F, _F, _F, _F]:
    """Where the homography takes (x, y), and how that moves with x and then with y."""
    w = 1 / max(h[2, 0] * x + h[2, 1] * y + h[2, 2], 1e-6)
    u, v = (h[0, 0] * x + h[0, 1] * y + h[0, 2]) * w, (h[1, 0] * x + h[1, 1] * y + h[1, 2]) * w
    u_x, v_x = (h[0, 0] - u * h[2, 0]) * w, (h[1, 0] - v * h[2, 0]) * w
    u_y, v_y = (h[0, 1] - u * h[2, 1]) * w, (h[1, 1] - v * h[2, 1]) * w
    return _F(u), _F(v), _F(u_x), _F(v_x), _F(u_y), _F(v_y)


@njit(cache=True, nogil=True, fastmath=True)
def _mix(a: _F, b: _F, t: _F) -> _F:
    return a + t * (b - a)


@njit(cache=True, nogil=True, fastmath=True)
def _cubic(t: _F) -> tuple[_F, _F, _F, _F]:
    """Cubic convolution weights, sharp enough to win back some of what `write` blurs."""
    s = _F(1) - t
    bend = _F(-0.85) * t * s
    before, after = bend * s, bend * t
    near = s * s * (_F(1) + _F(2) * t) - after
    return before, near, _F(1) - before - near - after, after


@njit(cache=True, nogil=True, fastmath=True)
def write(canvas: Rgb, rgb: Rgb, frame_from_canvas: Floats, alpha: Floats, gain: Floats, cell: int) -> None:
    """Lay the frame times `gain` over the canvas, with an `alpha` for each cell that is 0 at its border."""
    source, target = rgb.reshape(-1), canvas.reshape(-1)
    pitch = _U(3 * rgb.shape[1])
    last_u, last_v = _F(rgb.shape[1] - 1.01), _F(rgb.shape[0] - 1.01)
    ramp = ((np.arange(cell) + 0.5) / cell).astype(np.float32)
    for i in range(alpha.shape[0] - 1):
        for j in range(alpha.shape[1] - 1):
            if alpha[i, j] + alpha[i, j + 1] + alpha[i + 1, j] + alpha[i + 1, j + 1] == 0:
                continue
            top, left = i * cell + cell // 2, j * cell + cell // 2
            u0, v0, u_x, v_x, u_y, v_y = _locally(frame_from_canvas, left, top)
            for y in range(cell):
                first = _mix(alpha[i, j], alpha[i + 1, j], ramp[y])
                last = _mix(alpha[i, j + 1], alpha[i + 1, j + 1], ramp[y])
                for x in range(cell):
                    u = min(max(u0 + _F(x) * u_x + _F(y) * u_y, _F(0)), last_u)
                    v = min(max(v0 + _F(x) * v_x + _F(y) * v_y, _F(0)), last_v)
                    a, b, weight = u - _F(int(u)), v - _F(int(v)), _mix(first, last, ramp[_U(x)])
                    at, to = _U(int(v)) * pitch + _U(3 * int(u)), 3 * ((top + y) * canvas.shape[1] + left + x)
                    for c in range(3):
                        k = at + _U(c)
                        upper = _mix(_F(source[k]), _F(source[k + _U(3)]), a)
                        lower = _mix(_F(source[k + pitch]), _F(source[k + pitch + _U(3)]), a)
                        value = _mix(_F(target[_U(to + c)]), _mix(upper, lower, b) * gain[c], weight)
                        target[_U(to + c)] = int(min(value + _F(0.5), _F(255)))


@njit(cache=True, nogil=True, fastmath=True)
def read(
    canvas: Rgb, rgb: Rgb, hole: Mask, canvas_from_frame: Floats, bias: Floats, gain: Floats, cell: int
) -> None:
    """Set the frame's hole to the canvas times `gain`, plus a `bias` for each cell of the frame."""
    source = canvas.reshape(-1)
    pitch = 3 * canvas.shape[1]
    last_u, last_v = _F(canvas.shape[1] - 3), _F(canvas.shape[0] - 3)
    ramp = ((np.arange(cell) + 0.5) / cell).astype(np.float32)
    column, ends = np.empty(12, np.float32), np.empty((2, 3), np.float32)
    for i in range(-1, bias.shape[0]):
        for j in range(-1, bias.shape[1]):
            top, left = i * cell + cell // 2, j * cell + cell // 2
            i0, i1, j0, j1 = (
                max(i, 0),
                min(i + 1, bias.shape[0] - 1),
                max(j, 0),
                min(j + 1, bias.shape[1] - 1),
            )
            u0, v0, u_x, v_x, u_y, v_y = _locally(canvas_from_frame, left, top)
            for y in range(max(-top, 0), min(cell, hole.shape[0] - top)):
                for c in range(3):
                    ends[0, c] = _mix(bias[i0, j0, c], bias[i1, j0, c], ramp[y]) + _F(0.5)
                    ends[1, c] = _mix(bias[i0, j1, c], bias[i1, j1, c], ramp[y]) + _F(0.5)
                for x in range(max(-left, 0), min(cell, hole.shape[1] - left)):
                    if not hole[_U(top + y), _U(left + x)]:
                        continue
                    u = min(max(u0 + _F(x) * u_x + _F(y) * u_y, _F(1)), last_u)
                    v = min(max(v0 + _F(x) * v_x + _F(y) * v_y, _F(1)), last_v)
                    across, down = _cubic(u - _F(int(u))), _cubic(v - _F(int(v)))
                    at = _U((int(v) - 1) * pitch + 3 * (int(u) - 1))
                    for k in range(12):
                        column[k] = (
                            down[0] * source[at + _U(k)]
                            + down[1] * source[at + _U(pitch + k)]
                            + down[2] * source[at + _U(2 * pitch + k)]
                            + down[3] * source[at + _U(3 * pitch + k)]
                        )
                    for c in range(3):
                        value = (
                            across[0] * column[c]
                            + across[1] * column[c + 3]
                            + across[2] * column[c + 6]
                            + across[3] * column[c + 9]
                        )
                        value = value * gain[c] + _mix(ends[0, c], ends[1, c], ramp[_U(x)])
                        rgb[_U(top + y), _U(left + x), c] = np.int32(min(max(value, _F(0)), _F(255)))
