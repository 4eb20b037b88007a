"""Single-precision arithmetic on triples, for compiled code."""

from typing import TypeAlias

import numpy as np

from veredit.core.arrays import Floats
from veredit.robots.render.jit import helper

f32: TypeAlias = np.float32
Vector: TypeAlias = tuple[f32, f32, f32]
Affine: TypeAlias = tuple[Vector, Vector, Vector, Vector]
"""A matrix's three rows, then its offset."""

# A bare literal would turn the arithmetic around it into double precision.
ZERO, HALF, ONE, TWO = f32(0), f32(0.5), f32(1), f32(2)


@helper
def clamp(value: f32, low: f32, high: f32) -> f32:
    return min(max(value, low), high)


@helper
def dot(a: Vector, b: Vector) -> f32:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@helper
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@helper
def plus(a: Vector, b: Vector, times: f32) -> Vector:
    """`a + b * times`."""
    return a[0] + b[0] * times, a[1] + b[1] * times, a[2] + b[2] * times


@helper
def scaled(a: Vector, times: f32) -> Vector:
    return a[0] * times, a[1] * times, a[2] * times


@helper
def unit(a: Vector) -> Vector:
    return scaled(a, ONE / np.sqrt(dot(a, a) + f32(1e-30)))


@helper
def affine(m: Floats) -> Affine:
    """A (3, 4) matrix as values, which a loop can keep in registers."""
    return (
        (m[0, 0], m[0, 1], m[0, 2]),
        (m[1, 0], m[1, 1], m[1, 2]),
        (m[2, 0], m[2, 1], m[2, 2]),
        (m[0, 3], m[1, 3], m[2, 3]),
    )


@helper
def turned(m: Affine, a: Vector) -> Vector:
    return dot(m[0], a), dot(m[1], a), dot(m[2], a)


@helper
def moved(m: Affine, a: Vector) -> Vector:
    return plus(turned(m, a), m[3], ONE)
