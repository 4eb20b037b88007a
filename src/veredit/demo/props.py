"""The sleeve and the apple. Lengths are in millimetres."""

from functools import cache, lru_cache

import numpy as np

from veredit.demo.flesh import ELBOW_MM, forearm_half_axes
from veredit.demo.modelling import Colour, bell, linear, noise, ramp, solid, tube_faces
from veredit.robots.mesh import Mesh

CUFF_MM = -30.0
"""Where the sleeve begins, along the forearm."""
APPLE_RADIUS_MM = 37.0


@lru_cache(maxsize=4)
def sleeve(colour: Colour) -> Mesh:
    """A knitted sleeve with a ribbed cuff, in the forearm's frame."""
    down = np.concatenate([[3, 0.3], np.arange(0, 150, 1.3), np.arange(150, CUFF_MM - ELBOW_MM, 6)])[:, None]
    angle = np.linspace(0, 2 * np.pi, 192, endpoint=False)
    y = CUFF_MM - down + 0 * angle
    wide, thick = forearm_half_axes(y)
    on_arm = np.stack([wide * np.cos(angle), y, thick * np.sin(angle)], axis=-1)

    loose = ramp(down, 33, 52)
    ribs = np.cos(48 * angle) * ramp(down, 38, 33)
    gathers = bell(down - 46, 16) * loose * noise(on_arm, (6, 40, 6), seed=11)
    slanted = on_arm + np.array([0, 1, 0]) * (
        0.7 * on_arm[..., :1] + 3 * noise(on_arm, 35, seed=12)[..., None]
    )
    folds = loose * (1 - np.hypot(noise(slanted, (48, 13, 48), seed=13), 0.25).clip(0, 2))
    gap = (
        2.6
        + 1.2 * ramp(down, 0, 2.5)
        + 0.4 * ribs
        + 5.5 * loose
        + 1.2 * gathers
        + 3.4 * folds
        - 1.2 * bell(down - 36, 1.8)
    )
    gap[0], gap[1] = -1, 1.2  # the hem turns in to meet the wrist
    points = np.stack([(wide + gap) * np.cos(angle), y, (thick + gap) * np.sin(angle) - 1], axis=-1)

    yarn = 0.1 * noise(points, (1.1, 2.4, 1.1), seed=14) + 0.035 * noise(points, 7, seed=15) + 0.14 * ribs
    return solid(points, tube_faces(*y.shape), linear(colour) * (1 + yarn[..., None]), roughness=0.95)


@cache
def apple() -> Mesh:
    """A green apple about its centre, with its stalk along z."""
    polar, angle = np.linspace(0.045, np.pi, 70)[:, None], np.linspace(0, 2 * np.pi, 110, endpoint=False)
    shape = 1 + 0.035 * np.cos(polar) * np.sin(polar) + 0.012 * np.cos(5 * angle) * np.cos(polar) ** 2
    across = APPLE_RADIUS_MM * shape * np.sin(polar)
    height = APPLE_RADIUS_MM * (np.cos(polar) - 0.36 * bell(polar, 0.36) + 0.25 * bell(np.pi - polar, 0.4))
    fruit = np.stack([across * np.cos(angle), across * np.sin(angle), height + 0 * angle], axis=-1)
    fruit *= 1 + 0.008 * noise(fruit, 24, seed=16)[..., None]

    ripe = np.clip(0.4 + 0.2 * noise(fruit, 30, seed=17) + 0.12 * noise(fruit, (3.5, 3.5, 30), seed=18), 0, 1)
    peel = linear((108, 158, 40)) + ripe[..., None] * (linear((178, 196, 72)) - linear((108, 158, 40)))
    peel += 0.16 * ramp(noise(fruit, 1.2, seed=19), 1.9, 2.8)[..., None]
    peel += bell(polar, 0.24)[..., None] * (linear((104, 92, 36)) - peel)

    rise = np.array([17, 17, 15, 11, 7, 3])[:, None]
    girth = np.array([0, 2.0, 1.5, 1.2, 1.2, 1.3])[:, None]
    stalk = np.stack(
        [girth * np.cos(angle) - 0.018 * rise**2, girth * np.sin(angle), height[0] + rise + 0 * angle],
        axis=-1,
    )
    points = np.concatenate([stalk, fruit])
    albedo = np.concatenate([np.broadcast_to(linear((84, 58, 34)), stalk.shape), peel])
    return solid(points, tube_faces(*points.shape[:2]), albedo, roughness=0.33, translucency=0.15)
