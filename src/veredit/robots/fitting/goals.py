"""What a human hand asks of a robot's: the targets and weights of the solver's terms."""

import math
from typing import NamedTuple

from veredit.core.arrays import Floats, Ints
from veredit.robots.fitting.jit import kernel
from veredit.robots.fitting.solver import Terms
from veredit.robots.fitting.vectors import cross, dot, length, minus, plus, put, row, scaled, unit

TIP, BONE, PINCH, GAP, KNUCKLES, PALM_AXIS, PAST_AXIS, FOREARM = range(8)

_PINCH_CLOSED_M, _PINCH_OPEN_M = 0.015, 0.04
"""The distances between a human's thumb tip and fingertip at which a pinch counts fully, and not at all."""
_PINCH_SHRINK = 0.7
"""Tracked tips lie inside the flesh, so those that touch still seem apart. Close this much of the gap."""
_SMALLEST_PALM_M, _LONGEST_HAND_M = 0.01, 1.0


class Goals(NamedTuple):
    """One row for each of the solver's terms."""

    kind: Ints
    human: Ints
    """(T, 2) the human joints that match the term's ends. For a palm's axis, its number."""
    size_m: Floats
    """The length of a bone, or the width of a finger."""
    importance: Floats
    """The square root of the weight."""


@kernel
def find_palm(joints_m: Floats, is_right: bool, palm: Floats) -> bool:
    """Fill `palm` with the human palm's frame. Returns False if the joints are not those of a hand.

    The origin lies amid the knuckles, x leaves the palm and z follows the fingers.
    """
    for joint in range(len(joints_m)):
        if not length(minus(row(joints_m, joint), row(joints_m, 0))) < _LONGEST_HAND_M:  # or not finite
            return False
    index, middle, ring, little = row(joints_m, 5), row(joints_m, 9), row(joints_m, 13), row(joints_m, 17)
    centre = scaled(plus(plus(index, middle, 1.0), ring, 1.0), 1 / 3)
    forward = minus(plus(scaled(centre, 0.75), little, 0.25), row(joints_m, 0))
    z = unit(forward)
    normal = cross(minus(index, little) if is_right else minus(little, index), z)
    put(palm, 0, unit(normal))
    put(palm, 1, cross(z, unit(normal)))
    put(palm, 2, z)
    put(palm, 3, centre)
    return length(forward) > _SMALLEST_PALM_M and length(normal) > _SMALLEST_PALM_M / 5


@kernel
def aim(
    goals: Goals,
    joints_m: Floats,
    palm: Floats,
    past_frames: Floats,
    forearm: Floats,
    memory: float,
    depth_weight: float,
    terms: Terms,
) -> None:
    """Set the target, direction and weight of every term.

    Args:
        palm: The human's, from `find_palm`.
        past_frames: The rig's frames in the previous frame of the clip.
        forearm: (3,) toward the elbow, or zero if that is unknown.
        memory: How much the previous frame counts: 0 for a still, 1 at 30 frames a second.
    """
    for term in range(len(goals.kind)):
        kind, size, weight = goals.kind[term], goals.size_m[term], goals.importance[term]
        first = goals.human[term, 0]
        head = row(joints_m, first)
        vector = minus(head, row(joints_m, goals.human[term, 1]))
        direction, across, along = unit(head), 1.0, depth_weight
        if kind == TIP:
            target = head
        elif kind == BONE:
            target = scaled(unit(vector), size)
            weight *= min(length(vector) / 0.005, 1.0) / size  # a bone without length has no direction
        elif kind == PINCH:
            seen = length(plus(vector, direction, (math.sqrt(depth_weight) - 1) * dot(vector, direction)))
            closed = min(max((_PINCH_OPEN_M - seen) / (_PINCH_OPEN_M - _PINCH_CLOSED_M), 0.0), 1.0)
            closed *= closed * (3 - 2 * closed)
            target = scaled(vector, 1 - _PINCH_SHRINK * closed * closed)
            weight, along = weight * closed, 1.0
        elif kind == GAP:
            # Neighbours need a finger's width side by side, and none once one is curled past the other.
            direction, across, along = row(palm, 1), 0.0, 1.0
            apart = length(cross(vector, direction)) / (2 * size)
            target = scaled(direction, size * max(1 - apart * apart, 0.0))
        elif kind == KNUCKLES:
            # Nearly free along the fingers, so that a larger robot slides back and does not crumple.
            target, direction, along = row(palm, 3), row(palm, 2), 0.3
        elif kind == PALM_AXIS:
            target, along = row(palm, first), 1.0
        elif kind == PAST_AXIS:
            target = (past_frames[0, first, 0], past_frames[0, first, 1], past_frames[0, first, 2])
            weight, along = weight * math.sqrt(memory), 1.0
        else:
            target, along = unit((forearm[0], forearm[1], forearm[2])), 1.0
            weight *= length(target)
        put(terms.target, term, target)
        put(terms.direction, term, direction)
        terms.weight[term, 0] = weight * weight * across * across
        terms.weight[term, 1] = weight * weight * along * along
