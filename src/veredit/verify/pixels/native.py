"""Sharpness and noise at full resolution, which shrinking a large photo to working size hides."""

from dataclasses import dataclass

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.verify.pixels.geometry import Geometry, fitting, moved, pulled, size_of
from veredit.verify.pixels.optics import Optics, fit_optics
from veredit.verify.pixels.planes import cells, cells_inside, grey, resized, slope, ycc
from veredit.verify.pixels.source import SourcePixels
from veredit.verify.pixels.tone import Tone

_TILE_PX = 128
_TILES = 16
_RIM_PX = 16


@dataclass(frozen=True)
class Closeup:
    optics: Optics
    magnification: float
    """The tiles' pixels for each working pixel, along a side."""


def look_closely(
    source: SourcePixels, result: Rgb, geometry: Geometry, tone: Tone, kept: Mask
) -> Closeup | None:
    """From busy and smooth tiles of the unedited part, at the lower of the two pictures' resolutions."""
    to_native = fitting(size_of(source.rgb), size_of(source.native))
    magnification = min(float(to_native[0, 0]), geometry.sampling)
    if magnification < 1.25:
        return None
    side = int(np.ceil(_TILE_PX / magnification)) + 2
    rows, columns = np.nonzero(cells_inside(kept, side))
    if len(rows) < 2 or side > min(kept.shape):
        return None
    order = np.argsort(-cells(slope(source.planes[0]), side)[rows, columns])
    picks = order[np.unique((np.linspace(0, 0.95, _TILES) ** 2 * len(order)).astype(int))]
    olds, news = [], []
    for centre in (np.stack([columns[picks], rows[picks]], axis=1) + 0.5) * side:
        corner = np.round(moved(to_native, centre) - _TILE_PX / 2 * to_native[0, 0] / magnification)
        step = to_native[0, 0] / magnification
        T_native_tile = np.array([[step, 0, corner[0]], [0, step, corner[1]], [0, 0, 1]])
        T_result_tile = geometry.T_result_source @ np.linalg.inv(to_native) @ T_native_tile
        olds.append(_tile(source.native, T_native_tile))
        news.append(_tile(result, T_result_tile))
    old, new = np.vstack(olds), np.vstack(news)
    if tone.forward:
        old = _matched(old, new)
    inner = np.pad(np.ones((_TILE_PX - 2 * _RIM_PX,) * 2, bool), _RIM_PX)
    return Closeup(fit_optics(ycc(old), ycc(new), np.tile(inner, (len(olds), 1)))[0], magnification)


def _tile(rgb: Rgb, transform: Floats) -> Rgb:
    times = max(round(float(np.sqrt(abs(np.linalg.det(transform[:2, :2]))))), 1)
    finer = transform @ np.diag([1 / times, 1 / times, 1])
    corners = moved(transform, np.array([[0, 0], [1, 0], [0, 1], [1, 1]]) * float(_TILE_PX))
    left, top = np.clip(corners.min(axis=0) - 3, 0, np.array(size_of(rgb)) - 1).astype(int)
    right, bottom = np.maximum(corners.max(axis=0) + 4, (left + 1, top + 1)).astype(int)
    finer[:2, 2] -= (left, top)  # OpenCV warps no picture of over 32767 px
    tile = pulled(rgb[top:bottom, left:right], finer, (times * _TILE_PX,) * 2, cv2.INTER_CUBIC)
    return resized(tile, _TILE_PX, _TILE_PX)


def _matched(old: Rgb, new: Rgb) -> Rgb:
    """`old` under the tone curve that takes it to `new`."""
    coarse_old, coarse_new = (cells(grey(rgb), 16).ravel() for rgb in (old, new))
    terms = np.vander(coarse_old / 255, 3)
    curve = np.linalg.solve(terms.T @ terms + 1e-3 * np.eye(3), terms.T @ (coarse_new - coarse_old))
    levels = np.arange(256)
    return cv2.LUT(old, np.clip(levels + np.polyval(curve, levels / 255) + 0.5, 0, 255).astype(np.uint8))
