"""How blurred a photo is, and how much it shows. Both are measured at a fixed size, whatever the photo's."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from veredit.core.arrays import Rgb

SIDE = 384
"""The shorter side at which blur is measured. A smaller photo is not enlarged, since that would blur it."""

_LONGEST = 4 * SIDE
_TILE = 24
_REACH = 8
_DIRECTIONS = 8
_SHARPEST_TILES = 4
_FAINTEST_EDGE = 12
_CONTENT_SIDE, _CONTENT_TILE = 128, 8
_FAINTEST_DETAIL = 4

_Plane = NDArray[np.float32]


def reduced(rgb: Rgb) -> Rgb:
    """At the size that the measures use. A panorama is squeezed."""
    height, width = rgb.shape[:2]
    scale = min(1, SIDE / min(width, height))
    size_wh = [min(_LONGEST, round(it * scale)) for it in (width, height)]
    return np.asarray(cv2.resize(rgb, size_wh, interpolation=cv2.INTER_AREA), np.uint8)


def blur(rgb: Rgb) -> float | None:
    """The width of the sharpest edges, in pixels at `SIDE`, in the direction in which that is widest.

    The sharpest edges alone count, so that a sharp subject may have a soft background. Directions are taken
    apart because a shaken camera leaves the edges along its path sharp. None if there are no edges to go by.
    """
    grey = cv2.cvtColor(reduced(rgb), cv2.COLOR_RGB2GRAY).astype(np.float32)
    if min(grey.shape) < _TILE + 2 * _REACH:
        return None
    grey = np.asarray(cv2.GaussianBlur(grey, (0, 0), 0.6), np.float32)  # or grain would pass for edges
    angles = [math.pi * it / _DIRECTIONS for it in range(_DIRECTIONS)]
    return max(filter(None, (_edge_width(grey, angle) for angle in angles)), default=None)


def content(rgb: Rgb) -> float:
    """The share of the picture, 0 to 1, in which something can be made out. Smooth shading does not count."""
    size_wh = (_CONTENT_SIDE, _CONTENT_SIDE)
    small = cv2.resize(rgb, size_wh, interpolation=cv2.INTER_AREA).astype(np.float32)
    detail = cv2.absdiff(cv2.GaussianBlur(small, (0, 0), 0.7), cv2.GaussianBlur(small, (0, 0), 2.5))
    return float((_tile_peaks(detail.max(axis=2), _CONTENT_TILE) > _FAINTEST_DETAIL).mean())


def _edge_width(grey: _Plane, angle: float) -> float | None:
    """An edge's width is its whole rise, divided by its steepest rise over one pixel."""
    rise, slope = _steps(grey, angle, _REACH), _steps(grey, angle, 1)
    has_edge = rise > max(_FAINTEST_EDGE, rise.max() / 5)
    widths = np.sort(rise[has_edge] / np.maximum(slope[has_edge], 0.1))
    return float(widths[:_SHARPEST_TILES].mean()) if widths.size else None


def _steps(grey: _Plane, angle: float, length: int) -> _Plane:
    """For each tile, the greatest difference between two points that lie `length` apart."""
    height, width = grey.shape
    inner_wh = (width - 2 * _REACH, height - 2 * _REACH)
    x, y = (width - 1) / 2, (height - 1) / 2
    dx, dy = length / 2 * math.cos(angle), length / 2 * math.sin(angle)
    ahead, behind = (cv2.getRectSubPix(grey, inner_wh, (x + it * dx, y + it * dy)) for it in (1, -1))
    return _tile_peaks(np.asarray(cv2.absdiff(ahead, behind), np.float32), _TILE)


def _tile_peaks(plane: _Plane, tile: int) -> _Plane:
    rows, columns = plane.shape[0] // tile, plane.shape[1] // tile
    strips = plane[: rows * tile, : columns * tile].reshape(rows, tile, -1).max(axis=1)
    return strips.reshape(rows, columns, tile).max(axis=2)
