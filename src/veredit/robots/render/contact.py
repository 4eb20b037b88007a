"""The shadow that meshes cast on a scene of which only the depth is known."""

import cv2
import numpy as np

from veredit.core.arrays import Floats
from veredit.core.camera import Camera
from veredit.core.errors import UsageError
from veredit.robots.render.directions import disc
from veredit.robots.render.jit import helper, kernel
from veredit.robots.render.light import Light
from veredit.robots.render.occlusion import AXES, Maps
from veredit.robots.render.raster import Box
from veredit.robots.render.vectors import ONE, TWO, ZERO, Vector, affine, clamp, dot, f32, moved

KEY_REACH_M = 0.3
"""The key light's shadow has faded to nothing at this distance from what casts it."""
AMBIENT_REACH_M = 0.08
_STEP_M = 0.0024  # the shadow is worked out on a grid this fine on the receiver
_MOST_POINTS = 250_000
_WIDEST_PENUMBRA_M = 0.05

# Each point of a 3 by 3 block takes its own share of one dense disc, and a box filter joins the shares.
_TAPS = np.ascontiguousarray(disc(9 * 20).reshape(20, 9, 2).transpose(1, 0, 2)[[0, 4, 7, 5, 8, 2, 6, 1, 3]])
# The search is densest in the middle, where a blocker in contact would be.
_SEARCH = _TAPS * np.linalg.norm(_TAPS, axis=2, keepdims=True) * (np.arange(20) > 0)[:, None]


def cast_shadow(
    maps: Maps | None, camera: Camera, light: Light, box_xyxy: Box, receiver_depth_m: Floats
) -> Floats:
    """See `Stage.shadow`. There are no maps where there are no meshes."""
    x0, y0, x1, y1 = box_xyxy
    height, width = y1 - y0, x1 - x0
    if receiver_depth_m.shape != (height, width):
        raise UsageError(
            f"The depth for the box {box_xyxy} must be {(height, width)}, not {receiver_depth_m.shape}."
        )
    receives = np.isfinite(receiver_depth_m) & (receiver_depth_m > 0)
    if maps is None or not receives.any():
        return np.zeros((height, width), f32)

    distance_m = max(0.1, float(np.median(receiver_depth_m[receives][::97])))
    step = max(1.0, _STEP_M * camera.fx / distance_m, (width * height / _MOST_POINTS) ** 0.5)
    columns, rows = (_centres(length, step) for length in (width, height))
    grid = np.ix_(rows.astype(int), columns.astype(int))
    depth_m = np.where(receives[grid], receiver_depth_m[grid], 0).astype(f32)
    rays_x, rays_y = (columns + x0 - camera.cx) / camera.fx, (rows + y0 - camera.cy) / camera.fy

    key, ambient = np.zeros_like(depth_m), np.zeros_like(depth_m)
    _cast(maps, f32(light.softness), rays_x.astype(f32), rays_y.astype(f32), depth_m, key, ambient)
    key, ambient = cv2.blur(key, (3, 3)), cv2.GaussianBlur(ambient, (0, 0), 1.3)
    key_share = sum(light.key) / max(sum(light.key) + sum(light.sky), 1e-9)
    lost = cv2.resize(
        key_share * key + (1 - key_share) * ambient, (width, height), interpolation=cv2.INTER_LINEAR
    )
    lost *= receives
    return np.clip(lost, 0, 1, out=lost)


def _centres(length: int, step: float) -> Floats:
    count = max(1, round(length / step))
    return (np.arange(count) + 0.5) * length / count


@helper
def _height(heights: Floats, u: f32, v: f32) -> f32:
    last_u, last_v = f32(heights.shape[1] - 1), f32(heights.shape[0] - 1)
    return heights[np.uint32(clamp(v, ZERO, last_v)), np.uint32(clamp(u, ZERO, last_u))]


@helper
def _key_blocked(maps: Maps, point: Vector, softness: f32, share: int) -> f32:
    """Percentage-closer soft shadows: find how far away the blockers are, then filter that widely."""
    key, texel_m = maps.key, maps.key_texel_m
    u, v, level = moved(affine(maps.key_matrix), point)
    widest = min(softness * f32(KEY_REACH_M), f32(_WIDEST_PENUMBRA_M)) / texel_m
    if min(u, v, f32(key.shape[1]) - u, f32(key.shape[0]) - v) < -widest:
        return ZERO
    gaps = weights = ZERO
    for i in range(_SEARCH.shape[1]):
        du, dv = _SEARCH[share, i, 0] * widest, _SEARCH[share, i, 1] * widest
        height = _height(key, u + du, v + dv)
        gap = height - level
        cone = gap * softness + TWO
        if min(height, gap, f32(1.5) * cone * cone - du * du - dv * dv) > 0:
            weight = ONE / (gap + f32(4))
            gaps, weights = gaps + gap * weight, weights + weight
    if weights == 0:
        return ZERO
    radius, blocked = clamp(gaps / weights * softness, ONE, max(widest, ONE)), ZERO
    for i in range(_TAPS.shape[1]):
        height = _height(key, u + _TAPS[share, i, 0] * radius, v + _TAPS[share, i, 1] * radius)
        gap = height - level
        far = gap * texel_m / f32(KEY_REACH_M)
        blocked += clamp(min(height, gap, ONE - far * far), ZERO, ONE)
    return blocked / f32(_TAPS.shape[1])


@helper
def _ambient_blocked(maps: Maps, point: Vector) -> f32:
    """A depth map's slopes are too rough to trust, so every receiver is taken to face the camera."""
    size, fade = f32(maps.ambient.shape[2]), maps.ambient_texel_m / f32(AMBIENT_REACH_M)
    blocked = total = ZERO
    for k in range(AXES):
        matrix = affine(maps.ambient_matrices[k])
        u, v, height = moved(matrix, point)
        facing = -dot(matrix[2], point)
        total += abs(facing)
        if min(u, v, size - u, size - v) > 0:
            side, level = (0, height) if facing > 0 else (1, size - height)
            top = _height(maps.ambient[k, side], u, v)
            underside = size - _height(maps.ambient[k, 1 - side], u, v)
            blocked += abs(facing) * clamp(min(top, top - level, ONE - (underside - level) * fade), ZERO, ONE)
    return blocked / total


@kernel
def _cast(
    maps: Maps, softness: f32, rays_x: Floats, rays_y: Floats, depth_m: Floats, key: Floats, ambient: Floats
) -> None:
    for row in range(len(rays_y)):
        for column in range(len(rays_x)):
            z = depth_m[row, column]
            if z > 0:
                point = (rays_x[column] * z, rays_y[row] * z, z)
                key[row, column] = _key_blocked(maps, point, softness, row % 3 * 3 + column % 3)
                ambient[row, column] = _ambient_blocked(maps, point)
