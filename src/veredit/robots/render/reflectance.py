"""How a material answers the light."""

from typing import NamedTuple

import numpy as np

from veredit.robots.render.batch import Batch
from veredit.robots.render.jit import helper
from veredit.robots.render.light import Light
from veredit.robots.render.vectors import HALF, ONE, TWO, ZERO, Vector, clamp, dot, f32, plus, scaled, unit

_PLASTIC_REFLECTANCE = f32(0.045)
_KNEE = f32(0.72)  # brighter values bend toward 1, as they do in a camera
_SEEP = (f32(0.42), f32(0.2), f32(0.14))  # how far red, green and blue creep into the shade of flesh


class Lamp(NamedTuple):
    """A `Light` as compiled code takes it."""

    direction: Vector
    key: Vector
    sky: Vector
    ground: Vector
    up: Vector
    rim: Vector
    """Toward a second, dim window across the room from the key, which shows only in reflections."""
    softness: f32

    @classmethod
    def of(cls, light: Light) -> "Lamp":
        toward, upward = np.array(light.direction), np.array(light.up)
        across = 0.7 * upward - toward + (toward @ upward) * upward + 0.6 * np.cross(upward, toward)
        triples = (toward, light.key, light.sky, light.ground, upward, across / np.linalg.norm(across))
        direction, key, sky, ground, up, rim = ((f32(x), f32(y), f32(z)) for x, y, z in triples)
        return cls(direction, key, sky, ground, up, rim, f32(light.softness))


class _Geometry(NamedTuple):
    """The terms of the lighting that are the same for red, green and blue."""

    to_light: f32
    key_seen: f32
    open_sky: f32
    upward: f32
    highlight: f32
    highlight_fresnel: f32
    skyward: f32
    mirrored: f32
    sheen: f32


@helper
def _smoothstep(value: f32) -> f32:
    t = clamp(value, ZERO, ONE)
    return t * t * (f32(3) - TWO * t)


@helper
def _geometry(
    lamp: Lamp, normal: Vector, view: Vector, roughness: f32, key_seen: f32, open_sky: f32
) -> _Geometry:
    to_light, to_view = dot(normal, lamp.direction), clamp(dot(normal, view), f32(0.02), ONE)
    lit = max(to_light, ZERO)

    # A GGX highlight, which a wide light blurs as roughness does.
    spread = roughness * roughness
    spread2 = min(spread * spread + f32(0.12) * lamp.softness * lamp.softness + f32(0.001), ONE)
    halfway = unit(plus(view, lamp.direction, ONE))
    aligned, glancing = dot(normal, halfway), ONE - dot(view, halfway)
    lobe = aligned * aligned * (spread2 - ONE) + ONE
    masking = TWO * lit * to_view * (ONE - spread) + (lit + to_view) * spread

    # The mirrored room: a horizon as sharp as the surface is smooth, and a bright band above it, like
    # windows and walls. Without these, black plastic and metal show no form outside the highlight.
    bounce = plus(scaled(normal, TWO * to_view), view, -ONE)
    elevation = dot(bounce, lamp.up)
    window = _smoothstep(ONE - (ONE - dot(bounce, lamp.rim)) / (f32(0.12) + roughness))
    band = _smoothstep(ONE - abs(elevation - f32(0.4)) * f32(2.2)) - f32(0.2)
    edge = ONE - to_view
    return _Geometry(
        to_light=to_light,
        key_seen=key_seen,
        open_sky=open_sky,
        upward=HALF + HALF * dot(normal, lamp.up),
        highlight=HALF * spread2 * lit * key_seen / (lobe * lobe * masking + f32(1e-12)),
        highlight_fresnel=glancing * glancing * glancing * glancing * glancing,
        skyward=_smoothstep(HALF + elevation / (f32(0.3) + f32(3) * roughness)),
        mirrored=(ONE + (f32(1.6) * band + f32(2.5) * window) * (ONE - roughness))
        * open_sky
        * (HALF + HALF * open_sky),
        sheen=edge * edge * edge * edge * (ONE - spread) * (ONE - HALF * roughness),
    )


@helper
def _radiance(lamp: Lamp, channel: int, at: _Geometry, albedo: f32, metallic: f32, translucency: f32) -> f32:
    key, sky, ground = lamp.key[channel], lamp.sky[channel], lamp.ground[channel]
    seep = translucency * _SEEP[channel]
    wrap = f32(0.6) * lamp.softness + seep + f32(1e-3)
    wrapped = clamp(at.to_light + wrap, ZERO, TWO * wrap)
    direct = (
        max(at.to_light, wrapped * wrapped / (f32(4) * wrap))
        * at.key_seen
        * (ONE + seep * (ONE - at.key_seen))
    )
    # What hides the sky also bounces light back, the more so the paler it is.
    bounced = at.open_sky / (ONE - min(f32(0.55) * albedo + seep, f32(0.9)) * (ONE - at.open_sky))
    diffuse = albedo * (ONE - metallic) * (key * direct + (ground + (sky - ground) * at.upward) * bounced)

    dielectric = _PLASTIC_REFLECTANCE * (ONE - f32(0.6) * translucency)
    head_on = dielectric + (albedo - dielectric) * metallic
    reflectance = head_on + (ONE - head_on) * at.sheen
    room = (ground + (sky + f32(0.25) * key - ground) * at.skyward) * at.mirrored
    highlight = key * at.highlight * (head_on + (ONE - head_on) * at.highlight_fresnel)

    value = diffuse * (ONE - reflectance) + room * reflectance + highlight
    over = max(value - _KNEE, ZERO)
    return clamp(value, ZERO, _KNEE) + over * (ONE - _KNEE) / (over + ONE - _KNEE)


@helper
def reflect(batch: Batch, count: int, lamp: Lamp, translucency: f32) -> None:
    """Replace each point's albedo with the light that it sends to the camera."""
    for i in range(count):
        view = unit((-batch.x[i], -batch.y[i], -batch.z[i]))
        key_seen, open_sky = max(ONE - batch.key_blocked[i], ZERO), ONE - f32(0.9) * batch.sky_blocked[i]
        at = _geometry(
            lamp, (batch.nx[i], batch.ny[i], batch.nz[i]), view, batch.roughness[i], key_seen, open_sky
        )
        batch.red[i] = _radiance(lamp, 0, at, batch.red[i], batch.metallic[i], translucency)
        batch.green[i] = _radiance(lamp, 1, at, batch.green[i], batch.metallic[i], translucency)
        batch.blue[i] = _radiance(lamp, 2, at, batch.blue[i], batch.metallic[i], translucency)
