"""The normal and the material at a point of a face."""

from typing import NamedTuple

import numpy as np

from veredit.core.arrays import Floats
from veredit.robots.render.batch import Batch
from veredit.robots.render.bevels import WIDTH_M
from veredit.robots.render.jit import helper
from veredit.robots.render.surface import Look
from veredit.robots.render.vectors import (
    ONE,
    ZERO,
    Vector,
    affine,
    clamp,
    cross,
    dot,
    f32,
    plus,
    scaled,
    turned,
)

_ROUGHEST = f32(0.75)


class Model(NamedTuple):
    """A posed mesh as compiled code takes it."""

    look: Look
    points_m: Floats
    """The vertices in the camera's frame."""
    matrices: Floats
    translucency: f32
    first_face: int


@helper
def _row(array: Floats, i: np.uint32) -> Vector:
    return array[i, 0], array[i, 1], array[i, 2]


@helper
def _blend(array: Floats, a: np.uint32, b: np.uint32, c: np.uint32, weights: Vector) -> Vector:
    return plus(
        plus(scaled(_row(array, a), weights[0]), _row(array, b), weights[1]), _row(array, c), weights[2]
    )


@helper
def add_point(batch: Batch, i: np.uint32, model: Model, face: np.uint32, point: Vector, width_m: f32) -> None:
    """Write point `i` of the batch. Its normal faces the camera, and is not of unit length.

    A surface that curves within the sample's `width_m` is made rougher, or its highlights would sparkle.
    """
    look = model.look
    a, b, c = np.uint32(look.faces[face, 0]), np.uint32(look.faces[face, 1]), np.uint32(look.faces[face, 2])
    # Weights found in space, not on the screen, are perspective-correct and need no clipping.
    corner = _row(model.points_m, a)
    ab, ac = plus(_row(model.points_m, b), corner, -ONE), plus(_row(model.points_m, c), corner, -ONE)
    plane, offset = cross(ab, ac), plus(point, corner, -ONE)
    per_area = ONE / (dot(plane, plane) + f32(1e-30))
    wb = clamp(dot(cross(offset, ac), plane) * per_area, ZERO, ONE)
    wc = clamp(dot(cross(ab, offset), plane) * per_area, ZERO, ONE - wb)
    weights = (ONE - wb - wc, wb, wc)

    normal, curvature = _blend(look.normals, a, b, c, weights), look.curvatures[face]
    row = look.bevel_of_face[face]
    if row >= 0:
        edges = look.bevels[np.uint32(row)]
        nearest, clear = np.uint32(0), f32(1e6)
        for k in range(3):
            widths = dot((edges[k, 3], edges[k, 4], edges[k, 5]), weights)
            if widths - ONE < clear:
                nearest, clear = np.uint32(k), widths - ONE
        normal = plus(normal, _row(edges, nearest), max(-clear, ZERO))
        curvature = max(curvature, min(f32(-3) * clear, ONE) / f32(WIDTH_M))
    normal = turned(affine(model.matrices[np.uint32(look.link[a])]), normal)
    from_behind = dot(normal, plane) * dot(point, plane) > ZERO
    batch.x[i], batch.y[i], batch.z[i] = point
    batch.nx[i], batch.ny[i], batch.nz[i] = scaled(normal, -ONE if from_behind else ONE)
    batch.red[i], batch.green[i], batch.blue[i] = _blend(look.albedo, a, b, c, weights)
    roughness = dot((look.roughness[a], look.roughness[b], look.roughness[c]), weights)
    batch.roughness[i] = max(roughness, min(f32(1.3) * curvature * width_m + f32(0.2) * roughness, _ROUGHEST))
    batch.metallic[i] = dot((look.metallic[a], look.metallic[b], look.metallic[c]), weights)
