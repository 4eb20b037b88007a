"""The shadow that meshes cast on a scene of which only the depth is known."""

from collections.abc import Sequence

import cv2
import numpy as np

from veredit.core.arrays import Floats
from veredit.core.camera import Camera
from veredit.core.errors import UsageError
from veredit.robots.mesh import PosedMesh
from veredit.robots.render.jit import helper, kernel
from veredit.robots.render.light import Light
from veredit.robots.render.occlusion import Maps, ambient_blocked, apply, blocked_at, build_maps, clamp, disc
from veredit.robots.render.raster import Box, camera_points
from veredit.robots.render.surface import surface_of

f32 = np.float32

KEY_REACH_M = 0.3
"""The key light's shadow has faded to nothing at this distance from what casts it."""
AMBIENT_REACH_M = 0.07
_STEP_M = 0.002  # the shadow is worked out on a grid this fine on the receiver
_MOST_POINTS = 250_000
_WIDEST_PENUMBRA_M = 0.05
_TAPS = disc(24)
_TURNS = np.array([0, 4, 7, 5, 8, 2, 6, 1, 3], f32) * f32(2 * np.pi / 9)
_COS, _SIN = np.cos(_TURNS), np.sin(_TURNS)


def shadow(
    meshes: Sequence[PosedMesh], camera: Camera, light: Light, box_xyxy: Box, receiver_depth_m: Floats
) -> Floats:
    """The share of its light that each pixel of `box_xyxy` loses: (h, w) float32, from 0 to 1.

    `receiver_depth_m` is (h, w): z of the scene at those pixels. Where it is not finite and positive,
    nothing receives a shadow. The shadow is dark and sharp at contact, and blurs and fades with distance.
    To apply it, multiply linear light by `1 - strength * shadow`.
    """
    x0, y0, x1, y1 = box_xyxy
    height, width = y1 - y0, x1 - x0
    if receiver_depth_m.shape != (height, width):
        raise UsageError(
            f"The depth for the box {box_xyxy} must be {(height, width)}, not {receiver_depth_m.shape}."
        )
    for posed in meshes:
        surface_of(posed)
    receives = np.isfinite(receiver_depth_m) & (receiver_depth_m > 0)
    if not meshes or not receives.any():
        return np.zeros((height, width), f32)

    points = [camera_points(posed) for posed in meshes]
    distance_m = max(0.1, *(float(np.median(p[:: len(p) // 200 + 1, 2])) for p in points if len(p)), 0.1)
    step = max(1.0, _STEP_M * camera.fx / distance_m, (width * height / _MOST_POINTS) ** 0.5)
    columns, rows = (_centres(length, step) for length in (width, height))
    grid = np.ix_(rows.astype(int), columns.astype(int))
    depth_m = np.where(receives[grid], receiver_depth_m[grid], 0).astype(f32)
    rays_x, rays_y = (columns + x0 - camera.cx) / camera.fx, (rows + y0 - camera.cy) / camera.fy

    key, ambient = np.zeros_like(depth_m), np.zeros_like(depth_m)
    maps = build_maps(meshes, points, light)
    _cast(maps, f32(light.softness), rays_x.astype(f32), rays_y.astype(f32), depth_m, key, ambient)
    # The taps turn in a 3 by 3 pattern, which a box filter of that size evens out.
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
def _key_blocked(
    key: Floats,
    u: np.float32,
    v: np.float32,
    level: np.float32,
    widest: np.float32,
    softness: np.float32,
    fade: np.float32,
    turn: int,
) -> np.float32:
    """Percentage-closer soft shadows: find how far away the blockers are, then filter that widely."""
    cos, sin = _COS[turn], _SIN[turn]
    last_u, last_v = f32(key.shape[1] - 1), f32(key.shape[0] - 1)
    if u < -widest or v < -widest or u > last_u + widest or v > last_v + widest:
        return f32(0)
    gaps = weights = f32(0)
    for i in range(len(_TAPS)):
        # Squaring the radius crowds the search toward the middle, where a blocker in contact would be.
        radius = np.sqrt(_TAPS[i, 0] * _TAPS[i, 0] + _TAPS[i, 1] * _TAPS[i, 1]) * widest * f32(i > 0)
        du, dv = (
            (_TAPS[i, 0] * cos - _TAPS[i, 1] * sin) * radius,
            (_TAPS[i, 0] * sin + _TAPS[i, 1] * cos) * radius,
        )
        height = key[np.uint32(clamp(v + dv, f32(0), last_v)), np.uint32(clamp(u + du, f32(0), last_u))]
        gap = height - level
        cone = gap * softness + f32(2)
        if height > 0 and gap > 0 and du * du + dv * dv < f32(1.5) * cone * cone:
            weight = f32(1) / (gap + f32(4))
            gaps, weights = gaps + gap * weight, weights + weight
    if weights == 0:
        return f32(0)
    radius = min(gaps / weights * softness, widest)
    blocked = f32(0)
    for i in range(len(_TAPS)):
        du, dv = _TAPS[i, 0] * cos - _TAPS[i, 1] * sin, _TAPS[i, 0] * sin + _TAPS[i, 1] * cos
        blocked += blocked_at(key, u + du * radius, v + dv * radius, level, fade)
    return blocked / f32(len(_TAPS))


@kernel
def _cast(
    maps: Maps,
    softness: np.float32,
    rays_x: Floats,
    rays_y: Floats,
    depth_m: Floats,
    out_key: Floats,
    out_ambient: Floats,
) -> None:
    key, key_matrix, key_texel_m, ambient, ambient_matrices, ambient_texel_m = maps
    widest = min(softness * f32(KEY_REACH_M), f32(_WIDEST_PENUMBRA_M)) / key_texel_m
    key_fade, ambient_fade = key_texel_m / f32(KEY_REACH_M), ambient_texel_m / f32(AMBIENT_REACH_M)
    for row in range(len(rays_y)):
        for column in range(len(rays_x)):
            z = depth_m[row, column]
            if z == 0:
                continue
            point = (rays_x[column] * z, rays_y[row] * z, z)
            u, v, level = apply(key_matrix, point[0], point[1], z)
            turn = row % 3 * 3 + column % 3
            out_key[row, column] = _key_blocked(key, u, v, level, widest, softness, key_fade, turn)
            # A depth map's slopes are too rough to trust, so every receiver is taken to face the camera.
            toward_camera = (-point[0], -point[1], -z)
            out_ambient[row, column] = ambient_blocked(
                ambient, ambient_matrices, point, toward_camera, ambient_fade
            )
