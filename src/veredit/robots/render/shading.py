"""Turns the z-buffer's samples into pixels: materials, highlights, reflections and self-shadowing."""

from typing import NamedTuple, TypeAlias

import numpy as np

from veredit.core.arrays import Floats, Ints
from veredit.robots.render.jit import helper, kernel
from veredit.robots.render.light import Light
from veredit.robots.render.occlusion import Maps, ambient_blocked, apply, blocked_at, clamp, disc

f32 = np.float32
Vector: TypeAlias = tuple[np.float32, np.float32, np.float32]

_ZERO, _HALF, _ONE, _TWO = f32(0), f32(0.5), f32(1), f32(2)
_TAPS = disc(10)
_FINGER_GAP_M = 0.02  # sets how soft the shadow of one part on another is
_SAME_SURFACE_M = f32(0.002)
_PLASTIC_REFLECTANCE = f32(0.045)
_KNEE = f32(0.72)  # brighter values bend toward 1, as they do in a camera
_SEEP = (f32(0.42), f32(0.2), f32(0.14))  # how far each colour creeps into the shade of flesh


class Lamp(NamedTuple):
    """A `Light` as compiled code takes it."""

    direction: Vector
    key: Vector
    sky: Vector
    ground: Vector
    up: Vector
    softness: np.float32

    @classmethod
    def of(cls, light: Light) -> "Lamp":
        triples = (light.direction, light.key, light.sky, light.ground, light.up)
        direction, key, sky, ground, up = ((f32(x), f32(y), f32(z)) for x, y, z in triples)
        return cls(direction, key, sky, ground, up, f32(light.softness))


class Model(NamedTuple):
    """A posed mesh as compiled code takes it."""

    points_m: Floats
    normals: Floats
    faces: Ints
    albedo: Floats
    roughness: Floats
    metallic: Floats
    link: Ints
    matrices: Floats
    translucency: np.float32
    first_face: int
    instance: int


class Pixels(NamedTuple):
    """One band of a layer. `rgb` is the mean of the covered samples; the rest describe the nearest one."""

    rgb: Floats
    alpha: Floats
    depth_m: Floats
    instance: Ints
    link: Ints


@helper
def _dot(a: Vector, b: Vector) -> np.float32:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@helper
def _cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@helper
def _plus(a: Vector, b: Vector, times: np.float32) -> Vector:
    return a[0] + b[0] * times, a[1] + b[1] * times, a[2] + b[2] * times


@helper
def _scaled(a: Vector, times: np.float32) -> Vector:
    return a[0] * times, a[1] * times, a[2] * times


@helper
def _unit(a: Vector) -> Vector:
    return _scaled(a, _ONE / np.sqrt(_dot(a, a) + f32(1e-30)))


@helper
def _row(array: Floats, i: np.uint32) -> Vector:
    return array[i, 0], array[i, 1], array[i, 2]


@helper
def _blend(array: Floats, a: np.uint32, b: np.uint32, c: np.uint32, weights: Vector) -> Vector:
    return _plus(
        _plus(_scaled(_row(array, a), weights[0]), _row(array, b), weights[1]), _row(array, c), weights[2]
    )


@helper
def _smoothstep(value: np.float32) -> np.float32:
    t = clamp(value, _ZERO, _ONE)
    return t * t * (f32(3) - _TWO * t)


@helper
def _key_seen(
    key: Floats, matrix: Floats, texel_m: np.float32, point: Vector, normal: Vector, softness: np.float32
) -> np.float32:
    """The share of the key light that reaches a point of the meshes themselves."""
    x, y, z = _plus(point, normal, f32(1.5) * texel_m)
    u, v, height = apply(matrix, x, y, z)
    # The taps lie in the surface's own plane, so that a slope does not shadow itself.
    nu, nv, nh = (
        _dot(_row(matrix, np.uint32(0)), normal),
        _dot(_row(matrix, np.uint32(1)), normal),
        _dot(_row(matrix, np.uint32(2)), normal),
    )
    tilt = _ONE / max(nh, f32(0.2) / texel_m)
    radius = _ONE + softness * f32(_FINGER_GAP_M) / texel_m
    blocked = _ZERO
    for i in range(len(_TAPS)):
        du, dv = _TAPS[i, 0] * radius, _TAPS[i, 1] * radius
        rise = -(nu * du + nv * dv) * tilt
        blocked += blocked_at(key, u + du, v + dv, height + max(rise, _HALF * rise) + _HALF, _ZERO)
    return _ONE - blocked / f32(len(_TAPS))


@helper
def _roll_off(value: np.float32) -> np.float32:
    over = max(value - _KNEE, _ZERO)
    return min(value, _KNEE) + over * (_ONE - _KNEE) / (over + _ONE - _KNEE)


@helper
def _radiance(
    lamp: Lamp,
    normal: Vector,
    view: Vector,
    albedo: Vector,
    roughness: np.float32,
    metallic: np.float32,
    translucency: np.float32,
    key_seen: np.float32,
    open_sky: np.float32,
) -> Vector:
    """Lambert's diffuse term, a GGX highlight, and a reflection of the ambient light with Fresnel's sheen."""
    to_light, to_view = _dot(normal, lamp.direction), clamp(_dot(normal, view), f32(0.02), _ONE)
    lit = max(to_light, _ZERO)

    # A wide light blurs its highlight as roughness does.
    spread = roughness * roughness
    spread2 = min(spread * spread + f32(0.12) * lamp.softness * lamp.softness + f32(0.001), _ONE)
    halfway = _unit(_plus(view, lamp.direction, _ONE))
    aligned = _dot(normal, halfway)
    lobe = aligned * aligned * (spread2 - _ONE) + _ONE
    masking = _TWO * lit * to_view * (_ONE - spread) + (lit + to_view) * spread
    highlight = _HALF * spread2 * lit * key_seen / (lobe * lobe * masking + f32(1e-12))
    glancing = _ONE - _dot(view, halfway)
    highlight_fresnel = glancing * glancing * glancing * glancing * glancing

    # The mirrored room: a horizon as sharp as the surface is smooth, and a bright band above it, like
    # windows and walls. Without these, black plastic and metal show no form outside the highlight.
    elevation = _dot(_plus(_scaled(normal, _TWO * to_view), view, -_ONE), lamp.up)
    skyward = _smoothstep(_HALF + elevation / (f32(0.3) + f32(3) * roughness))
    band = _smoothstep(_ONE - abs(elevation - f32(0.4)) * f32(2.2)) - f32(0.2)
    mirrored = (_ONE + f32(1.6) * band * (_ONE - roughness)) * open_sky * (_HALF + _HALF * open_sky)
    edge = _ONE - to_view
    sheen = edge * edge * edge * edge * (_ONE - spread) * (_ONE - _HALF * roughness)
    upward = _HALF + _HALF * _dot(normal, lamp.up)

    red = green = blue = _ZERO
    for channel in range(3):
        colour, key = albedo[channel], lamp.key[channel]
        ground, sky = lamp.ground[channel], lamp.sky[channel]
        seep = translucency * _SEEP[channel]
        wrap = f32(0.6) * lamp.softness + seep + f32(1e-3)
        wrapped = clamp(to_light + wrap, _ZERO, _TWO * wrap)
        direct = (
            max(to_light, wrapped * wrapped / (f32(4) * wrap)) * key_seen * (_ONE + seep * (_ONE - key_seen))
        )
        # What hides the sky also bounces light back, the more so the paler it is.
        bounced = open_sky / (_ONE - min(f32(0.55) * colour + seep, f32(0.9)) * (_ONE - open_sky))
        diffuse = colour * (_ONE - metallic) * (key * direct + (ground + (sky - ground) * upward) * bounced)

        head_on = _PLASTIC_REFLECTANCE + (colour - _PLASTIC_REFLECTANCE) * metallic
        reflectance = head_on + (_ONE - head_on) * sheen
        room = (ground + (sky + f32(0.25) * key - ground) * skyward) * mirrored
        specular = key * highlight * (head_on + (_ONE - head_on) * highlight_fresnel) + room * reflectance
        red, green, blue = green, blue, _roll_off(diffuse * (_ONE - reflectance) + specular)
    return red, green, blue


@kernel
def shade(
    model: Model,
    lamp: Lamp,
    maps: Maps,
    rays: tuple[np.float32, np.float32, np.float32, np.float32],
    nearness: Floats,
    face: Ints,
    out: Pixels,
) -> None:
    """Add one mesh's samples to `out`.

    The ray of the sample in column `u` and row `v` is `(rays[0] + u * rays[1], rays[2] + v * rays[3], 1)`.
    A pixel's samples share their colour while they see one face, and their shadows while they see
    one surface.
    """
    (
        points,
        normals,
        faces,
        albedos,
        roughnesses,
        metallics,
        links,
        matrices,
        translucency,
        first,
        instance,
    ) = model
    key, key_matrix, key_texel_m, ambient, ambient_matrices, ambient_texel_m = maps
    rgb, alpha, depth_m, instances, out_links = out
    samples = nearness.shape[0] // alpha.shape[0]
    share = _ONE / f32(samples * samples)
    for row in range(alpha.shape[0]):
        for column in range(alpha.shape[1]):
            shaded_face, shadowed_z, shadowed_normal = -1, -_ONE, (_ZERO, _ZERO, _ZERO)
            key_seen = open_sky = count = _ZERO
            colour = total = (_ZERO, _ZERO, _ZERO)
            for v in range(row * samples, (row + 1) * samples):
                for u in range(column * samples, (column + 1) * samples):
                    if nearness[np.uint32(v), np.uint32(u)] == 0:
                        continue
                    index = face[np.uint32(v), np.uint32(u)] - first
                    if index < 0 or index >= len(faces):
                        continue
                    z = _ONE / nearness[np.uint32(v), np.uint32(u)]
                    a, b, c = (
                        np.uint32(faces[index, 0]),
                        np.uint32(faces[index, 1]),
                        np.uint32(faces[index, 2]),
                    )
                    if z < depth_m[row, column]:
                        depth_m[row, column], instances[row, column] = z, instance
                        out_links[row, column] = links[a]
                    count += _ONE
                    if index == shaded_face:
                        total = _plus(total, colour, _ONE)
                        continue
                    shaded_face = index

                    # Weights found in space, not on the screen, are perspective-correct and need no clipping.
                    ray = (rays[0] + f32(u) * rays[1], rays[2] + f32(v) * rays[3], _ONE)
                    point, corner = _scaled(ray, z), _row(points, a)
                    ab, ac = _plus(_row(points, b), corner, -_ONE), _plus(_row(points, c), corner, -_ONE)
                    plane, offset = _cross(ab, ac), _plus(point, corner, -_ONE)
                    per_area = _ONE / (_dot(plane, plane) + f32(1e-30))
                    wb = clamp(_dot(_cross(offset, ac), plane) * per_area, _ZERO, _ONE)
                    wc = clamp(_dot(_cross(ab, offset), plane) * per_area, _ZERO, _ONE - wb)
                    weights = (_ONE - wb - wc, wb, wc)

                    matrix, local = matrices[links[a]], _blend(normals, a, b, c, weights)
                    normal = (
                        _dot(_row(matrix, np.uint32(0)), local),
                        _dot(_row(matrix, np.uint32(1)), local),
                        _dot(_row(matrix, np.uint32(2)), local),
                    )
                    view = _unit(_scaled(ray, -_ONE))
                    if _dot(normal, normal) < f32(1e-8):
                        normal = view
                    elif _dot(normal, plane) * _dot(view, plane) < 0:
                        normal = _scaled(normal, -_ONE)
                    normal = _unit(normal)

                    if abs(z - shadowed_z) > _SAME_SURFACE_M or _dot(normal, shadowed_normal) < _HALF:
                        shadowed_z, shadowed_normal = z, normal
                        key_seen = _key_seen(key, key_matrix, key_texel_m, point, normal, lamp.softness)
                        lifted = _plus(point, normal, f32(1.3) * ambient_texel_m)
                        open_sky = _ONE - f32(0.9) * ambient_blocked(
                            ambient, ambient_matrices, lifted, normal, _ZERO
                        )

                    albedo = _blend(albedos, a, b, c, weights)
                    roughness = _dot((roughnesses[a], roughnesses[b], roughnesses[c]), weights)
                    metallic = _dot((metallics[a], metallics[b], metallics[c]), weights)
                    colour = _radiance(
                        lamp, normal, view, albedo, roughness, metallic, translucency, key_seen, open_sky
                    )
                    total = _plus(total, colour, _ONE)
            if count:
                before = np.rint(alpha[row, column] / share)
                for channel in range(3):
                    rgb[row, column, channel] = (rgb[row, column, channel] * before + total[channel]) / (
                        before + count
                    )
                alpha[row, column] = _ONE if before + count == samples * samples else (before + count) * share
