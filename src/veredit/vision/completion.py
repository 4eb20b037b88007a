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
    whole = np.zeros_like(small)
    for piece in shapes.pieces(shapes.closed(small, reach_px / 3), 20, most=4):
        whole |= _simple_shape(piece, covered) & shapes.grown(piece, reach_px)
    return shapes.resized_mask(whole, width, height) & hole


def _simple_shape(piece: Mask, covered: Mask) -> Mask:
    contours, _ = cv2.findContours(piece.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    outline = np.concatenate(contours)[:, 0]
    near_cover = shapes.grown(covered, 2) | shapes.rim(piece.shape)
    free = outline[shapes.sample(near_cover, outline) == 0]
    hull = _filled(cv2.convexHull(outline), piece.shape) & shapes.closed(piece, _REACH * max(piece.shape))
    tolerance_px = 0.6 + _CLOSE_FIT * np.sqrt(piece.sum() / np.pi)
    for polygon in _simple_outlines(free, outline) if len(free) > max(0.2 * len(outline), 12) else []:
        shape = _filled(polygon, piece.shape)
        misses = [abs(cv2.pointPolygonTest(polygon, point, True)) for point in free[::3].tolist()]
        wrong = (shape & ~shapes.grown(piece, 1) & ~near_cover) | (piece & ~shapes.grown(shape, 1))
        if (
            np.mean(misses) < tolerance_px
            and wrong.sum() < 0.08 * piece.sum()
            and shape.sum() < 2.2 * hull.sum()
        ):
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
