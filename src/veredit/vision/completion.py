"""Guesses how a held object goes on behind the fingers."""

from collections.abc import Sequence

import cv2
import numpy as np

from veredit.core.arrays import Floats, Ints, Mask
from veredit.vision import shapes

_MAP_PX = 480
_REACH = 0.05  # of the longer side: no finger hides more
_CLOSE_FIT = 0.035  # of the object's radius


def completed(held: Mask, hole: Mask) -> Mask:
    """The part of `hole` where the object probably goes on.

    An object whose free outline is round or rectangular is completed so. Any other gets its hull.
    """
    if not held.any():
        return held
    height, width = held.shape
    size_wh = shapes.shrunk_size(width, height, _MAP_PX)
    small, covered = (shapes.resized_mask(mask, *size_wh) for mask in (held, hole))
    reach_px = _REACH * max(size_wh)
    if not small.any():
        return np.zeros_like(held)
    left, top, right, bottom = shapes.box(small)
    margin = round(1.5 * reach_px)
    window = np.s_[max(top - margin, 0) : bottom + margin, max(left - margin, 0) : right + margin]
    near_cover = shapes.grown(covered[window].copy(), 2) | shapes.rim(small.shape)[window]
    whole = np.zeros_like(small)
    for piece in shapes.pieces(shapes.closed(small[window].copy(), reach_px / 3), 20, most=4):
        whole[window] |= _simple_shape(piece, near_cover, reach_px) & shapes.grown(piece, reach_px)
    return shapes.resized_mask(whole, width, height) & hole


def _simple_shape(piece: Mask, near_cover: Mask, reach_px: float) -> Mask:
    contours, _ = cv2.findContours(piece.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    outline = np.concatenate(contours)[:, 0]
    free = outline[shapes.sample(near_cover, outline) == 0]
    hull = _filled(cv2.convexHull(outline), piece.shape) & shapes.closed(piece, reach_px)
    tolerance_px = 0.6 + _CLOSE_FIT * np.sqrt(piece.sum() / np.pi)
    for polygon in _simple_outlines(free, outline) if len(free) > max(0.2 * len(outline), 12) else []:
        misses = [abs(cv2.pointPolygonTest(polygon, point, True)) for point in free[::3].tolist()]
        if np.mean(misses) >= tolerance_px or cv2.contourArea(polygon) >= 2.2 * hull.sum():
            continue
        shape = _filled(polygon, piece.shape)
        wrong = (shape & ~shapes.grown(piece, 1) & ~near_cover) | (piece & ~shapes.grown(shape, 1))
        if wrong.sum() < 0.08 * piece.sum():
            return shape | hull
    return shapes.grown(hull, 2)


def _simple_outlines(free: Ints, outline: Ints) -> list[Floats]:
    """A circle, a rectangle and an ellipse, as polygons."""
    points = free.astype(float)
    *centre, offset = np.linalg.lstsq(
        np.column_stack([2 * points, np.ones(len(points))]), (points**2).sum(axis=1)
    )[0]
    diameter = 2 * np.sqrt(max(offset + np.dot(centre, centre), 0))
    polygons = [_oval(centre, (diameter, diameter), 0), cv2.boxPoints(cv2.minAreaRect(outline))]
    polygons.append(_oval(*cv2.fitEllipse(free)))
    return [polygon for polygon in polygons if (np.abs(polygon) < 10 * _MAP_PX).all()]


def _oval(centre: Sequence[float], axes: Sequence[float], angle_deg: float) -> Floats:
    turns = np.exp(2j * np.pi * np.arange(60) / 60)
    points = (axes[0] * turns.real + 1j * axes[1] * turns.imag) / 2 * np.exp(1j * np.radians(angle_deg))
    return (np.column_stack([points.real, points.imag]) + centre).astype(np.float32)


def _filled(polygon: Floats, shape: tuple[int, ...]) -> Mask:
    canvas = np.zeros(shape, np.uint8)
    cv2.fillConvexPoly(canvas, np.round(polygon).astype(np.int32), 1)
    return canvas > 0
