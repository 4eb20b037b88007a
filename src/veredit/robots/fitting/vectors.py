"""Three-vectors as tuples, which compiled code keeps in registers."""

import math

from veredit.core.arrays import Floats
from veredit.robots.fitting.jit import helper

Vector = tuple[float, float, float]


@helper
def row(array: Floats, index: int) -> Vector:
    return array[index, 0], array[index, 1], array[index, 2]


@helper
def put(array: Floats, index: int, a: Vector) -> None:
    array[index, 0], array[index, 1], array[index, 2] = a


@helper
def plus(a: Vector, b: Vector, times: float) -> Vector:
    """`a + b * times`."""
    return a[0] + b[0] * times, a[1] + b[1] * times, a[2] + b[2] * times


@helper
def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@helper
def scaled(a: Vector, factor: float) -> Vector:
    return a[0] * factor, a[1] * factor, a[2] * factor


@helper
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@helper
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@helper
def length(a: Vector) -> float:
    return math.sqrt(dot(a, a))


@helper
def unit(a: Vector) -> Vector:
    """The zero vector stays zero."""
    return scaled(a, 1.0 / (length(a) + 1e-300))
