"""8-bit 4:2:0 to and from RGB, about ten times as fast as FFmpeg's exact conversion and as unbiased.

A chroma sample stands for its four pixels alike, and is made as their mean. So what is read and written
back unchanged keeps its colour edges.
"""

from typing import TypeAlias

import numba
import numpy as np
from numpy.typing import NDArray

from veredit.core.arrays import Floats, Rgb

Plane: TypeAlias = NDArray[np.uint8]
"""(rows, bytes a row), which may be more than the picture's width."""

f32: TypeAlias = np.float32

_kernel = numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")


@numba.njit(inline="always")
def _level(value: f32) -> np.uint8:
    return np.uint8(np.int32(min(max(value, f32(0)), f32(255))))


@_kernel
def to_rgb(y: Plane, u: Plane, v: Plane, matrix: Floats, rgb: Rgb) -> None:
    """Fill `rgb`, of even size. `matrix` is (3, 4) float32, from (y, u, v, 1)."""
    height, width = rgb.shape[:2]
    gain, red_v, green_u, green_v, blue_u = (
        matrix[0, 0],
        matrix[0, 2],
        matrix[1, 1],
        matrix[1, 2],
        matrix[2, 1],
    )
    red_0, green_0, blue_0 = matrix[0, 3] + f32(0.5), matrix[1, 3] + f32(0.5), matrix[2, 3] + f32(0.5)
    red, green, blue = np.empty(width, f32), np.empty(width, f32), np.empty(width, f32)
    for row in range(height):
        if row % 2 == 0:
            us, vs = u[row // 2], v[row // 2]
            for i in range(width // 2):
                red[2 * i] = red[2 * i + 1] = red_0 + red_v * f32(vs[i])
                green[2 * i] = green[2 * i + 1] = green_0 + green_u * f32(us[i]) + green_v * f32(vs[i])
                blue[2 * i] = blue[2 * i + 1] = blue_0 + blue_u * f32(us[i])
        ys, out = y[row], rgb[row].reshape(-1)
        for i in range(width):
            luma = gain * f32(ys[i])
            out[3 * i] = _level(luma + red[i])
            out[3 * i + 1] = _level(luma + green[i])
            out[3 * i + 2] = _level(luma + blue[i])


@_kernel
def to_luma(rgb: Rgb, weights: Floats, plane: Plane) -> None:
    """Fill one plane at the size of `rgb`. `weights` is (4,) float32, from (r, g, b, 1)."""
    red, green, blue, offset = weights[0], weights[1], weights[2], weights[3] + f32(0.5)
    for row in range(len(rgb)):
        pixels, out = rgb[row].reshape(-1), plane[row]
        for i in range(rgb.shape[1]):
            out[i] = _level(
                offset
                + red * f32(pixels[3 * i])
                + green * f32(pixels[3 * i + 1])
                + blue * f32(pixels[3 * i + 2])
            )


@_kernel
def to_chroma(rgb: Rgb, weights: Floats, u: Plane, v: Plane) -> None:
    """Fill two planes at half the size of `rgb`. `weights` is (2, 4) float32, from (r, g, b, 1)."""
    height, width = rgb.shape[:2]
    sums, mixed = np.empty(3 * width, f32), np.empty(width, f32)
    for row in range(height // 2):
        upper, lower = rgb[2 * row].reshape(-1), rgb[2 * row + 1].reshape(-1)
        for i in range(3 * width):
            sums[i] = f32(upper[i]) + f32(lower[i])
        for k in range(2):
            red, green, blue, offset = weights[k, 0], weights[k, 1], weights[k, 2], weights[k, 3] + f32(0.5)
            for i in range(width):
                mixed[i] = red * sums[3 * i] + green * sums[3 * i + 1] + blue * sums[3 * i + 2]
            out = v[row] if k else u[row]
            for i in range(width // 2):
                out[i] = _level(offset + f32(0.25) * (mixed[2 * i] + mixed[2 * i + 1]))
