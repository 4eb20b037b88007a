"""Lights the z-buffer's samples, at a rate that follows the picture's detail.

Every fourth sample of every fourth row is a node, and is lit in full. A cell between four nodes that shows
one smooth surface is interpolated. In any other, each sample is lit by its own normal and material, and
takes its shadows from the nodes beside it on the surface. Only where there is none does it find its own.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from veredit.core.arrays import Floats, Ints
from veredit.robots.render.batch import SIZE, Batch
from veredit.robots.render.jit import helper, kernel, stage
from veredit.robots.render.occlusion import Maps, find_key_blocked, find_sky_blocked
from veredit.robots.render.points import Model, add_point
from veredit.robots.render.raster import Box
from veredit.robots.render.reflectance import Lamp, reflect
from veredit.robots.render.vectors import ONE, ZERO, Vector, clamp, dot, f32, plus, scaled, unit

CELL = 4
NODE_FIELDS = 9
_COLOUR, _NORMAL, _DEPTH, _KEY, _SKY = 0, 3, 6, 7, 8

_SMOOTH_COSINE = f32(0.96)
_SMOOTH_CONTRAST, _SMOOTH_STEP = f32(0.2), f32(0.002)
_BESIDE_M = f32(0.01)  # a node that is this much nearer or further lends no shadow
_LEAST_TRUST = f32(1e-3)
_NONE: Any = np.intp(0)  # a literal would have each stage that takes a count compiled twice

Rays: TypeAlias = tuple[f32, f32, f32, f32]
"""The sample in column `u` and row `v` looks along `(rays[0] + u * rays[1], rays[2] + v * rays[3], 1)`."""


class Samples(NamedTuple):
    """One band of the picture. The first two go on to the last cell's far nodes."""

    nearness: Floats
    face: Ints
    rgba: Floats
    rays: Rays


@helper
def _own_face(model: Model, samples: Samples, u: int, v: int) -> int:
    """The model's face at a sample, or -1."""
    index = samples.face[np.uint32(v), np.uint32(u)] - model.first_face
    is_own = (samples.nearness[np.uint32(v), np.uint32(u)] > 0) & (np.uint64(index) < len(model.look.faces))
    return index if is_own else -1


@helper
def _add_sample(batch: Batch, i: int, model: Model, samples: Samples, u: int, v: int, face: int) -> None:
    rays, z = samples.rays, ONE / samples.nearness[np.uint32(v), np.uint32(u)]
    point = ((rays[0] + f32(u) * rays[1]) * z, (rays[2] + f32(v) * rays[3]) * z, z)
    add_point(batch, np.uint32(i), model, np.uint32(face), point, rays[1] * z)


@helper
def _triple(node: Floats, first: int) -> Vector:
    return node[first], node[first + 1], node[first + 2]


@helper
def _normalise(batch: Batch, i: int) -> Vector:
    # The trace of the view direction stands in where a model has no normal.
    normal = unit(
        plus((batch.nx[i], batch.ny[i], batch.nz[i]), (batch.x[i], batch.y[i], batch.z[i]), f32(-1e-6))
    )
    batch.nx[i], batch.ny[i], batch.nz[i] = normal
    return normal


@stage
def _find_shadows(batch: Batch, count: int, lamp: Lamp, maps: Maps) -> None:
    for i in range(count):
        _normalise(batch, i)
    find_key_blocked(batch, count, maps, lamp.softness)
    find_sky_blocked(batch, count, maps)


@stage
def _reflect(batch: Batch, count: int, lamp: Lamp, translucency: f32) -> None:
    reflect(batch, count, lamp, translucency)


@stage
def _light_nodes(
    model: Model, lamp: Lamp, maps: Maps, samples: Samples, cells: Box, nodes: Floats, batch: Batch
) -> None:
    left, top, right, bottom = cells
    columns, count = nodes.shape[1], _NONE
    for row in range(top, bottom + 1):
        for column in range(left, right + 1):
            nodes[row, column] = ZERO
            face = _own_face(model, samples, CELL * column, CELL * row)
            if face >= 0:
                _add_sample(batch, count, model, samples, CELL * column, CELL * row, face)
                batch.pixel[count] = row * columns + column
                count += 1
            if count == SIZE or (row == bottom and column == right):
                _find_shadows(batch, count, lamp, maps)
                _reflect(batch, count, lamp, model.translucency)
                for i in range(count):
                    out, at = nodes.flat, batch.pixel[i] * NODE_FIELDS
                    out[at], out[at + 1], out[at + 2] = batch.red[i], batch.green[i], batch.blue[i]
                    out[at + 3], out[at + 4], out[at + 5] = batch.nx[i], batch.ny[i], batch.nz[i]
                    out[at + _DEPTH], out[at + _KEY], out[at + _SKY] = (
                        batch.z[i],
                        batch.key_blocked[i],
                        batch.sky_blocked[i],
                    )
                count = _NONE


@helper
def _is_smooth(model: Model, samples: Samples, nodes: Floats, column: int, row: int) -> bool:
    first = nodes[row, column]
    dimmest, brightest, agreement = f32(np.inf), ZERO, ONE
    for k in range(4):
        node = nodes[row + k // 2, column + k % 2]
        level = node[_COLOUR] + node[_COLOUR + 1] + node[_COLOUR + 2]
        dimmest, brightest = min(dimmest, level), max(brightest, level)
        agreement = min(agreement, dot(_triple(node, _NORMAL), _triple(first, _NORMAL)))
    if agreement < _SMOOTH_COSINE or brightest - dimmest > _SMOOTH_CONTRAST * dimmest + _SMOOTH_STEP:
        return False
    # A groove or a hole can lie between the nodes.
    known = _own_face(model, samples, CELL * column, CELL * row)
    facet = model.look.facets[np.uint32(known)]
    for v in range(CELL * row, CELL * row + CELL):
        for u in range(CELL * column, CELL * column + CELL):
            face = _own_face(model, samples, u, v)
            if face != known:
                if face < 0:
                    return False
                known, other = face, model.look.facets[np.uint32(face)]
                if abs(dot(_triple(facet, 0), _triple(other, 0))) < f32(0.9) or abs(
                    facet[3] - other[3]
                ) > f32(0.02):
                    return False
    return True


@helper
def _interpolate(rgba: Floats, nodes: Floats, column: int, row: int) -> None:
    a, b = _triple(nodes[row, column], _COLOUR), _triple(nodes[row, column + 1], _COLOUR)
    c, d = _triple(nodes[row + 1, column], _COLOUR), _triple(nodes[row + 1, column + 1], _COLOUR)
    for down in range(CELL):
        share = f32(down / CELL)
        left, right = plus(scaled(a, ONE - share), c, share), plus(scaled(b, ONE - share), d, share)
        for across in range(CELL):
            pixel = rgba[np.uint32(CELL * row + down), np.uint32(CELL * column + across)]
            pixel[0], pixel[1], pixel[2] = plus(left, plus(right, left, -ONE), f32(across / CELL))
            pixel[3] = ONE


@stage
def _borrow_shadows(batch: Batch, first: int, nodes: Floats, column: int, row: int) -> None:
    """For a cell's points, whose place in it is (`du`, `dv`). A whole cell's worth makes the loops SIMD."""
    start = np.uint64(first)
    for j in range(CELL * CELL):
        i = start + np.uint64(j)
        _normalise(batch, i)
        batch.trust[i], batch.key_blocked[i], batch.sky_blocked[i] = f32(1e-12), ZERO, ZERO
    for k in range(4):
        node = nodes[row + k // 2, column + k % 2]
        normal, depth, key, sky = _triple(node, _NORMAL), node[_DEPTH], node[_KEY], node[_SKY]
        far_u, far_v = f32(1 - k % 2), f32(1 - k // 2)
        for j in range(CELL * CELL):
            i = start + np.uint64(j)
            alike = max(dot((batch.nx[i], batch.ny[i], batch.nz[i]), normal), f32(0.3))
            beside = clamp(ONE - abs(batch.z[i] - depth) / _BESIDE_M, ZERO, ONE) * alike
            weight = (
                (abs(batch.du[i] - far_u) * abs(batch.dv[i] - far_v) + f32(0.01)) * beside * beside * alike
            )
            batch.trust[i] += weight
            batch.key_blocked[i] += weight * key
            batch.sky_blocked[i] += weight * sky


@stage
def _paint(batch: Batch, count: int, lamp: Lamp, translucency: f32, rgba: Floats) -> None:
    _reflect(batch, count, lamp, translucency)
    out = rgba.flat
    for i in range(count):
        at = np.uint64(batch.pixel[i]) * np.uint64(4)
        out[at], out[at + np.uint64(1)] = batch.red[i], batch.green[i]
        out[at + np.uint64(2)], out[at + np.uint64(3)] = batch.blue[i], ONE


@stage
def _paint_borrowers(
    batch: Batch, count: int, alone: Batch, waiting: int, model: Model, lamp: Lamp, maps: Maps, rgba: Floats
) -> int:
    """Points that found no node are copied to `alone`, to be painted again. Returns how many wait there."""
    if waiting + count > SIZE:
        _find_shadows(alone, waiting, lamp, maps)
        _paint(alone, waiting, lamp, model.translucency, rgba)
        waiting = _NONE
    for i in range(count):
        batch.key_blocked[i] /= batch.trust[i]
        batch.sky_blocked[i] /= batch.trust[i]
    for i in range(count):
        if batch.trust[i] < _LEAST_TRUST:
            j = waiting
            alone.x[j], alone.y[j], alone.z[j] = batch.x[i], batch.y[i], batch.z[i]
            alone.nx[j], alone.ny[j], alone.nz[j] = batch.nx[i], batch.ny[i], batch.nz[i]
            alone.red[j], alone.green[j], alone.blue[j] = batch.red[i], batch.green[i], batch.blue[i]
            alone.roughness[j], alone.metallic[j] = batch.roughness[i], batch.metallic[i]
            alone.pixel[j] = batch.pixel[i]
            waiting += 1
    _paint(batch, count, lamp, model.translucency, rgba)
    return waiting


@kernel
def shade(
    model: Model,
    lamp: Lamp,
    maps: Maps,
    samples: Samples,
    cells: Box,
    nodes: Floats,
    batch: Batch,
    alone: Batch,
) -> None:
    """Paint one mesh's samples within a box of cells. `nodes` is working memory for the whole band's."""
    _light_nodes(model, lamp, maps, samples, cells, nodes, batch)
    height, width = samples.rgba.shape[:2]
    count = waiting = _NONE
    for row in range(cells[1], cells[3]):
        for column in range(cells[0], cells[2]):
            u0, v0 = CELL * column, CELL * row
            nearest = ZERO
            for down in range(CELL):
                for across in range(CELL):
                    nearest += samples.nearness[np.uint32(v0 + down), np.uint32(u0 + across)]
            if nearest == 0:
                continue
            if u0 + CELL <= width and v0 + CELL <= height and _is_smooth(model, samples, nodes, column, row):
                _interpolate(samples.rgba, nodes, column, row)
                continue
            first = count
            for v in range(v0, min(v0 + CELL, height)):
                for u in range(u0, min(u0 + CELL, width)):
                    face = _own_face(model, samples, u, v)
                    if face >= 0:
                        i = np.uint32(count)
                        _add_sample(batch, i, model, samples, u, v, face)
                        batch.pixel[i], batch.du[i], batch.dv[i] = (
                            v * width + u,
                            f32(u - u0) / f32(CELL),
                            f32(v - v0) / f32(CELL),
                        )
                        count += 1
            if count > first:
                _borrow_shadows(batch, first, nodes, column, row)
            if count > SIZE // 2:
                waiting = _paint_borrowers(batch, count, alone, waiting, model, lamp, maps, samples.rgba)
                count = _NONE
    waiting = _paint_borrowers(batch, count, alone, waiting, model, lamp, maps, samples.rgba)
    _find_shadows(alone, waiting, lamp, maps)
    _paint(alone, waiting, lamp, model.translucency, samples.rgba)
