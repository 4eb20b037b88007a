"""The filters at full size, in one pass over the pixels, with the guard that keeps skin's colour out."""

from typing import TypeAlias

import numba
import numpy as np
from numpy.typing import NDArray

from veredit.core.arrays import Floats, Rgb
from veredit.vision.harmonizer.arguments import LOG_GAINS, LUMA, PIVOT

Patch: TypeAlias = tuple[tuple[int, int, int, int], Floats]
"""A `box_xyxy` inside the picture, and the alpha of each of its pixels."""

_F = np.float32
_FAINTEST = _F(0.01)
_ZERO, _HALF, _ONE, _FULL, _LEVEL = _F(0), _F(0.5), _F(1), _F(255), _F(1 / 255)
_PIVOT, _RED, _GREEN, _BLUE = _F(PIVOT), *map(_F, LUMA)
# Skin is red by a saturation of 0.2 or more, and has a value of 51 or more.
_LEAST_GREEN, _LEAST_BLUE, _BLACK = _F(0.95), _F(0.85), _F(50)
_ALMOST_ONE = _F(0.999)
_RUN_PX = 64

_compiled = numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy", forceinline=True)


def grade(rgb: Rgb, patch: Patch, arguments: Floats, *, is_guarded: bool) -> None:
    """Filter the patch's pixels in place, each in proportion to its alpha.

    Under the guard, and whatever the arguments, a pixel with no channel above 50 keeps to that, and none
    gets redder than it was, or than a warm white.
    """
    (left, top, right, bottom), alpha = patch
    height, width = rgb.shape[:2]
    if alpha.shape != (bottom - top, right - left) or min(left, top, width - right, height - bottom) < 0:
        raise ValueError(f"An alpha of shape {alpha.shape} does not fit {patch[0]} in {width} x {height}.")
    settings = np.concatenate([np.exp(arguments[:3] @ LOG_GAINS), arguments[3:]]).astype(_F)
    packed = np.ascontiguousarray(rgb)
    _grade(packed.reshape(height, -1), left, top, np.asarray(alpha, _F), settings, is_guarded)
    if packed is not rgb:
        rgb[top:bottom, left:right] = packed[top:bottom, left:right]


@_compiled
def _toned(level: _F, gain: _F, contrast: _F, highlights: _F, shadows: _F) -> _F:
    value = level * _LEVEL * gain
    value = min(max(value + contrast * (value - _PIVOT), _ZERO), _ONE)
    return value + value * (_ONE - value) * (highlights * value + shadows * (_ONE - value))


@_compiled
def _mixed(level: _F, value: _F, grey: _F, saturation: _F, alpha: _F) -> _F:
    value = min(max(value + saturation * (value - grey), _ZERO), _ONE)
    return np.floor(level + alpha * (value * _FULL - level) + _HALF)


@_compiled
def _grade_run(pixels: NDArray[np.uint8], alphas: Floats, settings: Floats, is_guarded: bool) -> None:
    """It has no branch, so that the compiler takes several pixels at a time."""
    gain_r, gain_g, gain_b = settings[0], settings[1], settings[2]
    contrast, highlights, shadows, saturation = settings[3], settings[4], settings[5], settings[6]
    guard = _ONE if is_guarded else _ZERO
    for x in range(len(alphas)):
        alpha = min(alphas[x], _ONE) if alphas[x] > _FAINTEST else _ZERO
        was_r, was_g, was_b = _F(pixels[3 * x]), _F(pixels[3 * x + 1]), _F(pixels[3 * x + 2])
        r = _toned(was_r, gain_r, contrast, highlights, shadows)
        g = _toned(was_g, gain_g, contrast, highlights, shadows)
        b = _toned(was_b, gain_b, contrast, highlights, shadows)
        grey = _RED * r + _GREEN * g + _BLUE * b
        over = max(max(was_r, was_g, was_b) - _BLACK, _ZERO)
        ceiling = _BLACK + over + over + (_ONE - guard) * _FULL
        r = min(_mixed(was_r, r, grey, saturation, alpha), ceiling)
        g = min(_mixed(was_g, g, grey, saturation, alpha), ceiling)
        b = min(_mixed(was_b, b, grey, saturation, alpha), ceiling)
        scale = guard * r / max(was_r, _HALF)
        least_g = min(was_g * scale, _LEAST_GREEN * r) if was_r > _ZERO else guard * _LEAST_GREEN * r
        least_b = min(was_b * scale, _LEAST_BLUE * r) if was_r > _ZERO else guard * _LEAST_BLUE * r
        pixels[3 * x] = np.int32(r)
        pixels[3 * x + 1] = np.int32(max(g, least_g + _ALMOST_ONE))
        pixels[3 * x + 2] = np.int32(max(b, least_b + _ALMOST_ONE))


@numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _grade(
    rows: NDArray[np.uint8], left: int, top: int, alpha: Floats, settings: Floats, is_guarded: bool
) -> None:
    height, width = alpha.shape
    run = np.empty(_RUN_PX, _F)  # `alpha` may be one channel of several
    for y in range(height):
        for start in range(0, width, _RUN_PX):
            count, covered = min(_RUN_PX, width - start), np.int32(0)
            alphas = alpha[y, start:]
            for x in range(count):
                run[x] = alphas[x]
                covered |= np.int32(alphas[x] > _FAINTEST)
            if covered:
                _grade_run(rows[top + y, 3 * (left + start) :], run[:count], settings, is_guarded)
