"""Guesses how a held object goes on behind the fingers."""

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask
from veredit.vision import shapes

_MAP_PX = 480
_REACH = 0.05  # of the longer side: no finger hides more
_CLOSE_FIT = 0.035  # of the object's radius


def completed(held: Mask, hole: Mask) -> Mask:
    """The part of `hole` where the object probably goes on.

    An object whose free outline is an ellipse's or a rectangle's is completed as one. Any other gets its hull.
    """
    if not held.any():
        return held
    height, width = held.shape
    size_wh = shapes.shrunk_size(width, height, _MAP_PX)
    small, covered = (shapes.resized_mask(mask, *size_wh) for mask in (held, hole))
    reach_px = _REACH * max(size_wh)
    open_air = shapes.distance_to(covered) > 0.15 * reach_px
    whole = np.zeros_like(small)
    for piece in shapes.pieces(shapes.closed(small, reach_px / 3), 20, most=4):
        whole |= _simple_shape(piece, open_air) & shapes.grown(piece, reach_px)
    return shapes.resized_mask(whole, width, height) & hole


def _simple_shape(piece: Mask, open_air: Mask) -> Mask:
    contours, _ = cv2.findContours(piece.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    outline = np.concatenate(contours)[:, 0]
    free = outline[shapes.sample(open_air & ~shapes.rim(piece.shape), outline) > 0]
    hull = _filled(cv2.convexHull(outline), piece.shape) & shapes.closed(piece, _REACH * max(piece.shape))
    hull = shapes.grown(hull, 2)
    if len(free) < max(0.35 * len(outline), 12):
        return hull

    centre, axes, angle = cv2.fitEllipse(free)
    polygons = [cv2.boxPoints(cv2.minAreaRect(outline))]
    if np.isfinite([*centre, *axes]).all() and max(axes) < 2 * max(piece.shape):
        halves = round(axes[0] / 2), round(axes[1] / 2)
        polygons.insert(
            0, cv2.ellipse2Poly((round(centre[0]), round(centre[1])), halves, round(angle), 0, 360, 6)
        )
    tolerance_px = 0.7 + _CLOSE_FIT * np.sqrt(piece.sum() / np.pi)
    for polygon in polygons:
        shape = _filled(polygon, piece.shape)
        misses = [abs(cv2.pointPolygonTest(polygon, point, True)) for point in free[::3].tolist()]
        if np.mean(misses) < tolerance_px and shape.sum() < 2 * hull.sum():
            return shape | hull
    return hull


def _filled(polygon: Floats, shape: tuple[int, ...]) -> Mask:
    canvas = np.zeros(shape, np.uint8)
    cv2.fillConvexPoly(canvas, np.round(polygon).astype(np.int32), 1)
    return canvas > 0
