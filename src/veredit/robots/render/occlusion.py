"""How much light reaches a point, read from height maps of the meshes.

One map looks along the key light. Twelve coarser ones look along axes spread over the sphere, each
holding both the highest and the lowest surface, and so cover the ambient light from 24 directions.
All lie in space and not on the screen, so they do not depend on the picture's size or on its bands.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from veredit.core.arrays import Floats
from veredit.robots.mesh import PosedMesh
from veredit.robots.render.jit import helper, kernel
from veredit.robots.render.light import Light
from veredit.robots.render.raster import NO_NAMES, draw, link_matrices, move
from veredit.robots.render.surface import surface_of

f32 = np.float32

AXES = 12
_KEY_TEXEL_M, _KEY_MOST_TEXELS = 0.0015, 640
_AMBIENT_TEXEL_M, _AMBIENT_MOST_TEXELS = 0.003, 300
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


def disc(count: int) -> Floats:
    """(count, 2) points spread evenly over the unit disc."""
    index = np.arange(count)
    radius, angle = np.sqrt((index + 0.5) / count), index * _GOLDEN_ANGLE
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)]).astype(f32)


def _frame(axis: Floats) -> Floats:
    """(3, 3) orthonormal rows, of which the last is `axis`."""
    across = np.cross(axis, np.eye(3)[np.abs(axis).argmin()])
    across /= np.linalg.norm(across)
    return np.array([across, np.cross(axis, across), axis])


def _hemisphere(count: int) -> Floats:
    z = 1 - (np.arange(count) + 0.5) / count
    flat = disc(count).astype(float)
    return np.column_stack([flat * (np.sqrt(1 - z**2) / np.linalg.norm(flat, axis=1))[:, None], -z])


_AMBIENT_FRAMES = np.array([_frame(axis) for axis in _hemisphere(AXES)])


class Maps(NamedTuple):
    """Heights are in texels and positive; 0 is empty. Each map has an empty border."""

    key: Floats
    """(H, W)."""
    key_matrix: Floats
    """(3, 4) from the camera's frame to (column, row, height)."""
    key_texel_m: np.float32
    ambient: Floats
    """(AXES, N, N, 2): the height along the axis, and N minus the least such height."""
    ambient_matrices: Floats
    """(AXES, 3, 4)."""
    ambient_texel_m: np.float32


def build_maps(meshes: Sequence[PosedMesh], points_m: Sequence[Floats], light: Light) -> Maps:
    """`points_m` holds each mesh's vertices in the camera's frame."""
    surfaces = [(surface_of(posed), link_matrices(posed)) for posed in meshes]
    cloud = np.concatenate([move(surface.points_m, surface.link, matrices) for surface, matrices in surfaces])
    outline = cloud[:: len(cloud) // 2000 + 1].astype(float) if len(cloud) else np.zeros((1, 3))

    frame = _frame(np.array(light.direction))
    low, high = _extent(outline, frame)
    key_texel = max(_KEY_TEXEL_M, float((high - low)[:2].max()) / _KEY_MOST_TEXELS)
    key_matrix = _matrix(frame, low, key_texel)
    width, height = np.ceil((high - low)[:2] / key_texel).astype(int) + 4
    key, unused = np.zeros((height, width), f32), np.empty((height, width), np.int32)
    for posed, points in zip(meshes, points_m, strict=True):
        screen = move(points, np.zeros(len(points), np.int32), key_matrix[None])
        draw(screen, posed.mesh.faces, 0, NO_NAMES, 0, 0, key, unused)
    key[[0, -1]] = key[:, [0, -1]] = 0

    low, high = _extent(outline, _AMBIENT_FRAMES)
    texel = max(_AMBIENT_TEXEL_M, float((high - low).max()) / _AMBIENT_MOST_TEXELS)
    matrices = _matrix(_AMBIENT_FRAMES, low, texel)
    size = int((high - low).max() / texel) + 4
    ambient = np.zeros((AXES, size, size, 2), f32)
    _splat(cloud, matrices, ambient)
    return Maps(key, key_matrix, f32(key_texel), ambient, matrices, f32(texel))


def _extent(outline: Floats, frames: Floats) -> tuple[Floats, Floats]:
    local = frames @ outline.T
    low, high = local.min(axis=-1), local.max(axis=-1)
    margin = 0.01 + 0.03 * (high - low)  # the outline is only a sample of the surface
    return low - margin, high + margin


def _matrix(frames: Floats, low: Floats, texel_m: float) -> Floats:
    """Whole texels of offset keep the grid still from frame to frame, so that shadows do not shimmer."""
    return np.concatenate([frames / texel_m, 1 - np.floor(low / texel_m)[..., None]], axis=-1).astype(f32)


@kernel
def _splat(cloud: Floats, matrices: Floats, ambient: Floats) -> None:
    size = f32(ambient.shape[1])
    for k in range(AXES):
        m = matrices[k]
        for i in range(len(cloud)):
            u, v, height = apply(m, cloud[i, 0], cloud[i, 1], cloud[i, 2])
            column, row = (
                np.uint32(clamp(u, f32(1), size - f32(2))),
                np.uint32(clamp(v, f32(1), size - f32(2))),
            )
            ambient[k, row, column, 0] = max(ambient[k, row, column, 0], height)
            ambient[k, row, column, 1] = max(ambient[k, row, column, 1], size - height)


@helper
def clamp(value: np.float32, low: np.float32, high: np.float32) -> np.float32:
    return min(max(value, low), high)


@helper
def apply(
    m: Floats, x: np.float32, y: np.float32, z: np.float32
) -> tuple[np.float32, np.float32, np.float32]:
    return (
        m[0, 0] * x + m[0, 1] * y + m[0, 2] * z + m[0, 3],
        m[1, 0] * x + m[1, 1] * y + m[1, 2] * z + m[1, 3],
        m[2, 0] * x + m[2, 1] * y + m[2, 2] * z + m[2, 3],
    )


@helper
def _blocked(height: np.float32, level: np.float32, fade: np.float32) -> np.float32:
    """1 for a surface just above `level`, and less by `fade` for each texel farther."""
    gap = height - level
    return clamp(min(gap, f32(1) - gap * fade, height), f32(0), f32(1))


@helper
def blocked_at(
    heights: Floats, u: np.float32, v: np.float32, level: np.float32, fade: np.float32
) -> np.float32:
    """The share of the four texels around (u, v) that lie above `level`, weighted bilinearly."""
    u = clamp(u - f32(0.5), f32(0), f32(heights.shape[1]) - f32(1.001))
    v = clamp(v - f32(0.5), f32(0), f32(heights.shape[0]) - f32(1.001))
    u0, v0 = np.uint32(u), np.uint32(v)
    u1, v1 = u0 + np.uint32(1), v0 + np.uint32(1)
    du, dv = u - f32(u0), v - f32(v0)
    a, b = _blocked(heights[v0, u0], level, fade), _blocked(heights[v0, u1], level, fade)
    c, d = _blocked(heights[v1, u0], level, fade), _blocked(heights[v1, u1], level, fade)
    upper = a + (b - a) * du
    return upper + (c + (d - c) * du - upper) * dv


@helper
def ambient_blocked(
    ambient: Floats,
    matrices: Floats,
    point: tuple[np.float32, np.float32, np.float32],
    normal: tuple[np.float32, np.float32, np.float32],
    fade: np.float32,
) -> np.float32:
    """The cosine-weighted share of the hemisphere over `point` that the meshes hide."""
    size = f32(ambient.shape[1])
    blocked, total = f32(0), f32(0)
    for k in range(AXES):
        m = matrices[k]
        facing = m[2, 0] * normal[0] + m[2, 1] * normal[1] + m[2, 2] * normal[2]
        u, v, height = apply(m, point[0], point[1], point[2])
        side = np.uint32(facing < 0)
        level = size - height if side else height
        blocked += abs(facing) * blocked_at(ambient[k, :, :, side], u, v, level, fade)
        total += abs(facing)
    return blocked / total
