"""How much light reaches a point, read from height maps of the meshes.

One map looks along the key light. Twelve coarser ones look along axes spread over the sphere, each
holding both the highest and the lowest surface, and so cover the ambient light from 24 directions.
All lie in space and not on the screen, so they do not depend on the picture's size or on its bands.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from veredit.core.arrays import Floats
from veredit.robots.render.batch import SIZE, Batch, new_batch
from veredit.robots.render.directions import disc, frame_along, hemisphere
from veredit.robots.render.jit import helper, kernel
from veredit.robots.render.light import Light
from veredit.robots.render.raster import Triangles, draw, move, new_buffers
from veredit.robots.render.surface import Placed
from veredit.robots.render.vectors import HALF, ONE, TWO, ZERO, affine, clamp, f32, moved, plus, turned

AXES = 12
_KEY_TEXEL_M, _KEY_MOST_TEXELS = 0.0015, 640
_AMBIENT_TEXEL_M, _AMBIENT_MOST_TEXELS = 0.003, 300
_FINGER_GAP_M = 0.02  # sets how soft the shadow of one part on another is
_AMBIENT_FRAMES = np.array([frame_along(axis) for axis in hemisphere(AXES)])
_TAPS = disc(12)


class Maps(NamedTuple):
    """Heights are in texels and positive; 0 is empty. Each map has an empty border."""

    key: Floats
    """(H, W)."""
    key_matrix: Floats
    """(3, 4) from the camera's frame to (column, row, height)."""
    key_texel_m: np.float32
    ambient: Floats
    """(AXES, 2, N, N): the height along the axis, and N minus the least such height."""
    ambient_matrices: Floats
    """(AXES, 3, 4)."""
    ambient_texel_m: np.float32


def build_maps(meshes: Sequence[Placed], others: Sequence[Placed], light: Light, coarseness: int = 1) -> Maps:
    """Maps of `meshes`, with texels `coarseness` times the finest. `others` block the key light only."""
    cloud = np.concatenate([_cloud(placed, coarseness) for placed in meshes])
    outline = cloud[:: len(cloud) // 2000 + 1].astype(float) if len(cloud) else np.zeros((1, 3))

    frame = frame_along(np.array(light.direction))
    low, high = _extent(outline, frame)
    key_texel = _texel_m(coarseness * _KEY_TEXEL_M, (high - low)[:2].max() / _KEY_MOST_TEXELS)
    key_matrix = _matrix(frame, low, key_texel)
    width, height = (np.ceil((high - low)[:2] / key_texel).astype(int) + 4).tolist()
    key, unused = new_buffers(height, width)
    for placed in (*meshes, *others):
        to_key = key_matrix[:, :3] @ placed.matrices
        to_key[:, :, 3] += key_matrix[:, 3]
        blocker = placed.surface.blocker
        screen = move(blocker.vertices_m, blocker.vertex_link, to_key)
        shown = Triangles.among(
            screen, blocker.faces, int(placed.is_one_sided), (width, height), np.zeros(4, f32)
        )
        draw(*shown, 0, 0, 0, key, unused)
    key[[0, -1]] = key[:, [0, -1]] = 0

    low, high = _extent(outline, _AMBIENT_FRAMES)
    texel = _texel_m(coarseness * _AMBIENT_TEXEL_M, (high - low).max() / _AMBIENT_MOST_TEXELS)
    matrices = _matrix(_AMBIENT_FRAMES, low, texel)
    size = int((high - low).max() / texel) + 4
    ambient = np.zeros((AXES, 2, size, size), f32)
    _splat(cloud, matrices, ambient, new_batch())
    return Maps(key, key_matrix, f32(key_texel), ambient, matrices, f32(texel))


def _cloud(placed: Placed, coarseness: int) -> Floats:
    blocker = placed.surface.blocker
    count = len(blocker.points_m) if coarseness == 1 else int(blocker.sparse_count[0])
    return move(blocker.points_m[:count], blocker.point_link[:count], placed.matrices)


def _texel_m(wanted_m: float, least_m: float) -> float:
    """It grows in steps, since a grid that changes in every frame makes shadows shimmer."""
    return float(wanted_m * 1.2 ** max(np.ceil(np.log(least_m / wanted_m) / np.log(1.2)), 0))


def _extent(outline: Floats, frames: Floats) -> tuple[Floats, Floats]:
    local = frames @ outline.T
    low, high = local.min(axis=-1), local.max(axis=-1)
    margin = 0.01 + 0.03 * (high - low)  # the outline is only a sample of the surface
    return low - margin, high + margin


def _matrix(frames: Floats, low: Floats, texel_m: float) -> Floats:
    """Whole texels of offset keep the grid still from frame to frame, so that shadows do not shimmer."""
    return np.concatenate([frames / texel_m, 1 - np.floor(low / texel_m)[..., None]], axis=-1).astype(f32)


@kernel
def _splat(cloud: Floats, matrices: Floats, ambient: Floats, batch: Batch) -> None:
    size = ambient.shape[2]
    last = f32(size - 2)
    for start in range(0, len(cloud), SIZE):
        count = min(SIZE, len(cloud) - start)
        for i in range(count):
            batch.x[i], batch.y[i], batch.z[i] = cloud[start + i, 0], cloud[start + i, 1], cloud[start + i, 2]
        for k in range(AXES):
            matrix, highest, lowest = affine(matrices[k]), ambient[k, 0].flat, ambient[k, 1].flat
            for i in range(count):
                u, v, batch.height[i] = moved(matrix, (batch.x[i], batch.y[i], batch.z[i]))
                batch.texel[i] = np.int32(
                    np.floor(clamp(v, ONE, last)) * f32(size) + np.floor(clamp(u, ONE, last))
                )
            for i in range(count):
                texel, height = batch.texel[i], batch.height[i]
                highest[texel], lowest[texel] = (
                    max(highest[texel], height),
                    max(lowest[texel], f32(size) - height),
                )


@helper
def _aim(batch: Batch, i: int, u: f32, v: f32, first_row: f32, width: f32, height: f32) -> None:
    """Point a look-up at the four texels around (u, v), in a map that starts at `first_row` of its array."""
    u, v = clamp(u - HALF, ZERO, width - f32(1.001)), clamp(v - HALF, ZERO, height - f32(1.001))
    column, row = np.floor(u), np.floor(v)
    batch.du[i], batch.dv[i] = u - column, v - row
    batch.texel[i] = np.int32((first_row + row) * width + column)


@helper
def _fetch(batch: Batch, count: int, heights: Floats) -> None:
    """The one step of a look-up that cannot be SIMD code, and so has a loop to itself."""
    flat, below = heights.flat, np.uint64(heights.shape[-1])
    for i in range(count):
        left = np.uint64(batch.texel[i])
        right = left + np.uint64(1)
        batch.h00[i], batch.h01[i] = flat[left], flat[right]
        batch.h10[i], batch.h11[i] = flat[left + below], flat[right + below]


@helper
def _share_above(batch: Batch, i: int) -> f32:
    level = max(batch.level[i], ZERO)
    a, b = clamp(batch.h00[i] - level, ZERO, ONE), clamp(batch.h01[i] - level, ZERO, ONE)
    c, d = clamp(batch.h10[i] - level, ZERO, ONE), clamp(batch.h11[i] - level, ZERO, ONE)
    upper, lower = a + (b - a) * batch.du[i], c + (d - c) * batch.du[i]
    return upper + (lower - upper) * batch.dv[i]


@helper
def find_key_blocked(batch: Batch, count: int, maps: Maps, softness: f32) -> None:
    """Set `key_blocked`: the share of the key light that other parts of the meshes take away."""
    matrix, texel_m = affine(maps.key_matrix), maps.key_texel_m
    rows, columns = f32(maps.key.shape[0]), f32(maps.key.shape[1])
    for i in range(count):
        normal = (batch.nx[i], batch.ny[i], batch.nz[i])
        lifted = plus((batch.x[i], batch.y[i], batch.z[i]), normal, f32(1.5) * texel_m)
        batch.u[i], batch.v[i], batch.height[i] = moved(matrix, lifted)
        nu, nv, nh = turned(matrix, normal)
        run = -ONE / max(nh, f32(0.2) / texel_m)
        batch.slope_u[i], batch.slope_v[i], batch.key_blocked[i] = nu * run, nv * run, ZERO

    radius = ONE + softness * f32(_FINGER_GAP_M) / texel_m
    for tap in range(len(_TAPS)):
        du, dv = _TAPS[tap, 0] * radius, _TAPS[tap, 1] * radius
        for i in range(count):
            _aim(batch, i, batch.u[i] + du, batch.v[i] + dv, ZERO, columns, rows)
            # The taps follow the surface's own plane, so that a slope does not shadow itself.
            rise = batch.slope_u[i] * du + batch.slope_v[i] * dv
            batch.level[i] = batch.height[i] + max(rise, HALF * rise) + HALF
        _fetch(batch, count, maps.key)
        for i in range(count):
            batch.key_blocked[i] += _share_above(batch, i) / f32(len(_TAPS))


@helper
def find_sky_blocked(batch: Batch, count: int, maps: Maps) -> None:
    """Set `sky_blocked`: the cosine-weighted share of each point's hemisphere that the meshes hide."""
    size, lift_m = f32(maps.ambient.shape[2]), f32(1.3) * maps.ambient_texel_m
    for i in range(count):
        batch.sky_blocked[i] = batch.sky_weight[i] = ZERO
    for k in range(AXES):
        matrix = affine(maps.ambient_matrices[k])
        for i in range(count):
            normal = (batch.nx[i], batch.ny[i], batch.nz[i])
            u, v, height = moved(matrix, plus((batch.x[i], batch.y[i], batch.z[i]), normal, lift_m))
            facing = turned(matrix, normal)[2]
            side = ONE if facing < ZERO else ZERO
            _aim(batch, i, u, v, (TWO * f32(k) + side) * size, size, size)
            batch.level[i], batch.weight[i] = height + side * (size - TWO * height), abs(facing)
        _fetch(batch, count, maps.ambient)
        for i in range(count):
            batch.sky_blocked[i] += batch.weight[i] * _share_above(batch, i)
            batch.sky_weight[i] += batch.weight[i]
    for i in range(count):
        batch.sky_blocked[i] /= batch.sky_weight[i] + f32(1e-12)
