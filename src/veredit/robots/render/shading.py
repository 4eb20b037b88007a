"""Turns the z-buffer's samples into pixels."""

from typing import NamedTuple

import numpy as np

from veredit.core.arrays import Floats, Ints
from veredit.robots.render.batch import SIZE, Batch
from veredit.robots.render.bevels import WIDTH_M
from veredit.robots.render.jit import helper, kernel, stage
from veredit.robots.render.occlusion import Maps, find_key_blocked, find_sky_blocked
from veredit.robots.render.reflectance import Lamp, reflect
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
    unit,
)

_SAME_SURFACE_M, _SAME_SURFACE_COSINE = f32(0.003), f32(0.95)


class Model(NamedTuple):
    """A posed mesh as compiled code takes it."""

    points_m: Floats
    normals: Floats
    faces: Ints
    albedo: Floats
    roughness: Floats
    metallic: Floats
    link: Ints
    bevel_of_face: Ints
    bevels: Floats
    matrices: Floats
    translucency: f32
    first_face: int
    instance: int


class Pixels(NamedTuple):
    """One band of a layer. `rgb` is the mean of the covered samples; the last three are of the nearest."""

    rgb: Floats
    alpha: Floats
    depth_m: Floats
    instance: Ints
    link: Ints


@helper
def _row(array: Floats, i: np.uint32) -> Vector:
    return array[i, 0], array[i, 1], array[i, 2]


@helper
def _blend(array: Floats, a: np.uint32, b: np.uint32, c: np.uint32, weights: Vector) -> Vector:
    return plus(
        plus(scaled(_row(array, a), weights[0]), _row(array, b), weights[1]), _row(array, c), weights[2]
    )


@helper
def _add_point(batch: Batch, i: int, model: Model, face: np.uint32, point: Vector) -> f32:
    """Write the normal and the material at a point of a face. Returns how far off a rounded edge is."""
    a, b, c = (
        np.uint32(model.faces[face, 0]),
        np.uint32(model.faces[face, 1]),
        np.uint32(model.faces[face, 2]),
    )
    # Weights found in space, not on the screen, are perspective-correct and need no clipping.
    corner = _row(model.points_m, a)
    ab, ac = plus(_row(model.points_m, b), corner, -ONE), plus(_row(model.points_m, c), corner, -ONE)
    plane, offset = cross(ab, ac), plus(point, corner, -ONE)
    per_area = ONE / (dot(plane, plane) + f32(1e-30))
    wb = clamp(dot(cross(offset, ac), plane) * per_area, ZERO, ONE)
    wc = clamp(dot(cross(ab, offset), plane) * per_area, ZERO, ONE - wb)
    weights = (ONE - wb - wc, wb, wc)

    normal, clear = _blend(model.normals, a, b, c, weights), f32(1e6)
    row = model.bevel_of_face[face]
    if row >= 0:
        edges = model.bevels[np.uint32(row)]
        nearest = np.uint32(0)
        for k in range(3):
            widths = dot((edges[k, 3], edges[k, 4], edges[k, 5]), weights)
            if widths - ONE < clear:
                nearest, clear = np.uint32(k), widths - ONE
        normal = unit(plus(normal, _row(edges, nearest), max(-clear, ZERO)))
    normal = turned(affine(model.matrices[np.uint32(model.link[a])]), normal)
    from_behind = dot(normal, plane) * dot(point, plane) > ZERO
    batch.x[i], batch.y[i], batch.z[i] = point
    batch.nx[i], batch.ny[i], batch.nz[i] = scaled(normal, -ONE if from_behind else ONE)
    batch.red[i], batch.green[i], batch.blue[i] = _blend(model.albedo, a, b, c, weights)
    batch.roughness[i] = dot((model.roughness[a], model.roughness[b], model.roughness[c]), weights)
    batch.metallic[i] = dot((model.metallic[a], model.metallic[b], model.metallic[c]), weights)
    batch.samples[i] = ONE
    return clear * f32(WIDTH_M)


@helper
def _merged(batch: Batch, i: int, j: int) -> bool:
    """Fold point `j` into point `i` if they lie on one smooth surface, so that it is lit only once."""
    normal, other = (batch.nx[i], batch.ny[i], batch.nz[i]), (batch.nx[j], batch.ny[j], batch.nz[j])
    if abs(batch.z[i] - batch.z[j]) > _SAME_SURFACE_M or dot(normal, other) < _SAME_SURFACE_COSINE:
        return False
    batch.samples[i] += ONE
    share = ONE / batch.samples[i]
    batch.nx[i], batch.ny[i], batch.nz[i] = plus(normal, plus(other, normal, -ONE), share)
    batch.red[i] += (batch.red[j] - batch.red[i]) * share
    batch.green[i] += (batch.green[j] - batch.green[i]) * share
    batch.blue[i] += (batch.blue[j] - batch.blue[i]) * share
    return True


@stage
def _gather(
    model: Model,
    rays: tuple[f32, f32, f32, f32],
    nearness: Floats,
    face: Ints,
    out: Pixels,
    start: int,
    batch: Batch,
) -> tuple[int, int]:
    """Fill the batch from the pixel `start` on. Returns the number of points, and the next pixel."""
    height, width = out.alpha.shape
    samples, count = len(nearness) // height, 0
    for row in range(start // width, height):
        for column in range(max(start - row * width, 0), width):
            if count + samples * samples > SIZE:
                return count, row * width + column
            first, last_face = count, -1
            for down in range(samples):
                for across in range(samples):
                    u, v = np.uint32(column * samples + across), np.uint32(row * samples + down)
                    index = face[v, u] - model.first_face
                    if nearness[v, u] == 0 or index < 0 or index >= len(model.faces):
                        continue
                    z = ONE / nearness[v, u]
                    if z < out.depth_m[row, column]:
                        out.depth_m[row, column], out.instance[row, column] = z, model.instance
                        out.link[row, column] = model.link[np.uint32(model.faces[np.uint32(index), 0])]
                    if index == last_face:
                        batch.samples[count - 1] += ONE
                        continue
                    point = ((rays[0] + f32(u) * rays[1]) * z, (rays[2] + f32(v) * rays[3]) * z, z)
                    clear_m = _add_point(batch, count, model, np.uint32(index), point)
                    last_face = index if clear_m > z * rays[1] * f32(samples) else -1
                    batch.pixel[count] = row * width + column
                    if count == first or not _merged(batch, count - 1, count):
                        count += 1
    return count, height * width


@stage
def _light(batch: Batch, count: int, lamp: Lamp, maps: Maps, translucency: f32) -> None:
    for i in range(count):
        # The trace of the view direction stands in where a model has no normal.
        normal = plus(
            (batch.nx[i], batch.ny[i], batch.nz[i]), (batch.x[i], batch.y[i], batch.z[i]), f32(-1e-6)
        )
        batch.nx[i], batch.ny[i], batch.nz[i] = unit(normal)
    find_key_blocked(batch, count, maps, lamp.softness)
    find_sky_blocked(batch, count, maps)
    reflect(batch, count, lamp, translucency)


@kernel
def shade(
    model: Model,
    lamp: Lamp,
    maps: Maps,
    rays: tuple[f32, f32, f32, f32],
    nearness: Floats,
    face: Ints,
    out: Pixels,
    batch: Batch,
) -> None:
    """Add one mesh's samples to `out`, whose `alpha` counts them.

    The ray of the sample in column `u` and row `v` is `(rays[0] + u * rays[1], rays[2] + v * rays[3], 1)`.
    """
    rgb, covered = out.rgb.flat, out.alpha.flat
    start = np.intp(0)
    while start < out.alpha.size:
        count, start = _gather(model, rays, nearness, face, out, start, batch)
        _light(batch, count, lamp, maps, model.translucency)
        for i in range(count):
            pixel = batch.pixel[i]
            covered[pixel] += batch.samples[i]
            share = batch.samples[i] / covered[pixel]
            rgb[3 * pixel] += (batch.red[i] - rgb[3 * pixel]) * share
            rgb[3 * pixel + 1] += (batch.green[i] - rgb[3 * pixel + 1]) * share
            rgb[3 * pixel + 2] += (batch.blue[i] - rgb[3 * pixel + 2]) * share
