"""The marks that an encoder or a coarse grid leaves in one picture, read in its own pixels."""

from dataclasses import dataclass

import cv2
import numpy as np

from veredit.core.arrays import Floats, Rgb
from veredit.verify.pixels.planes import grey

_WINDOW_PX = 1024
_QUALITIES = np.array([*range(2, 20), *range(20, 40, 2), *range(40, 75, 3)])
# The start of the luminance table of ITU-T T.81, annex K, which nearly every JPEG encoder scales.
_STEPS_AT_50 = np.array([[16, 11, 10], [12, 12, 14], [14, 13, 16]]).ravel()
_COSINES = (
    np.cos(np.outer(np.arange(3), np.arange(8) + 0.5) * np.pi / 8) * [[8**-0.5], [0.5], [0.5]]
).astype(np.float32)


@dataclass(frozen=True)
class Encoding:
    jpeg_quality: int
    """100 where no JPEG of a quality under 75 shows."""
    level_step: float
    """The gap between the values that a channel takes: 1, or 16 for a picture of 4 bits."""
    block_px: float
    """The side of the squares of one colour that it is made of: 1 unless it is pixelated."""


def read_encoding(rgb: Rgb) -> Encoding:
    top, left = (max(size - _WINDOW_PX, 0) // 32 * 16 for size in rgb.shape[:2])  # on the encoder's grid
    rgb = np.ascontiguousarray(rgb[top : top + _WINDOW_PX, left : left + _WINDOW_PX])
    plane = grey(rgb)
    return Encoding(_jpeg_quality(plane), _level_step(rgb), block_px(plane))


def _jpeg_quality(plane: Floats) -> int:
    """The lowest quality on whose steps the blocks' cosine coefficients lie."""
    rows, columns = (size // 8 for size in plane.shape)
    if rows * columns < 32:
        return 100
    grid = plane[: rows * 8, : columns * 8].reshape(rows, 8, columns, 8).transpose(0, 2, 1, 3)
    blocks = grid[:: max(rows // 24, 1), :: max(columns // 32, 1)].reshape(-1, 8, 8)
    coefficients = (_COSINES @ blocks @ _COSINES.T).reshape(-1, 9)[:, 1:]
    percent = np.where(_QUALITIES < 50, 5000 // _QUALITIES, 200 - 2 * _QUALITIES)
    steps = np.clip((percent[:, None] * _STEPS_AT_50[1:] + 50) // 100, 1, 255).astype(np.float32)
    block, which = np.nonzero(np.abs(coefficients) > 4)
    multiples = coefficients[block, which] / steps[:, which]
    counted = np.abs(multiples) > 0.5
    fit = (np.cos(2 * np.pi * multiples) * counted).sum(axis=1) / (counted.sum(axis=1) + 30)
    fit[counted.sum(axis=1) < 0.4 * len(block)] = 0
    if fit.max() < 0.5:
        return 100
    return int(_QUALITIES[fit.argmax()])


def _level_step(rgb: Rgb) -> float:
    """How many more values a smoothed histogram holds than the true one."""
    steps = []
    for channel in range(3):
        counts = cv2.calcHist([rgb], [channel], None, [256], [0, 256]).ravel()
        counts = np.sqrt(counts) * (
            counts > 1e-4 * counts.sum()
        )  # so that one large flat area does not decide
        steps.append(_variety(np.convolve(counts, np.hanning(41), "same")) / _variety(counts))
    return float(np.median(steps))


def _variety(counts: Floats) -> float:
    shares = counts[counts > 0] / counts.sum()
    return float(np.exp(-np.sum(shares * np.log(shares))))


def block_px(plane: Floats) -> float:
    """Pixelation puts nearly all of a picture's steps into a few evenly spaced columns and rows."""
    periods = []
    for rows in (plane, plane.T):
        if min(rows.shape) < 24:
            return 1.0
        steps = np.minimum(np.abs(np.diff(rows[::2], axis=1)), 30).mean(axis=0)
        padded = np.pad(steps, 1, mode="edge")
        peaks = np.flatnonzero(steps > 2.5 * np.maximum(padded[:-2], padded[2:]) + 0.3)
        if len(peaks) < 4:
            return 1.0
        gaps = np.diff(peaks)
        period = float(np.median(gaps))
        if np.mean(np.abs(gaps - period) <= 1) < 0.7 or steps[peaks].sum() < 0.4 * steps.sum():
            return 1.0
        periods.append(period)
    return min(periods)
