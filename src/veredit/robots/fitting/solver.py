"""Levenberg-Marquardt over a rig's motors and the pose of its palm, within joint limits.

The unknowns are the motors, then the palm's shift, then its turn as a rotation vector, both in the
camera's frame. The cost is a sum of terms. Each compares the vector between two points of the rig with
a target, and weighs the error `e` differently along one direction `d` and across it:

    across * |e|^2 + (along - across) * (e . d)^2

Two more sums hold each motor near its rest, and near where it was in the previous frame.
"""

import math
from typing import NamedTuple

import numpy as np

from veredit.core.arrays import Floats, Ints
from veredit.robots.fitting.jit import helper, kernel
from veredit.robots.fitting.rig import Rig
from veredit.robots.fitting.vectors import Vector, cross, dot, length, minus, plus, put, row, scaled, unit

_MAX_STEPS = 60


class Terms(NamedTuple):
    """One row a term."""

    ends: Ints
    """(T, 2) the vector runs to the first point from the second, where -1 is the camera."""
    unknowns: Ints
    """(T, U) the unknowns that move the vector, in rising order and ending with -1."""
    one_sided: Ints
    """(T,) 1 where the term counts only while the vector falls short of its target along `direction`."""
    target: Floats
    direction: Floats
    weight: Floats
    """(T, 2) across and along."""


class Motors(NamedTuple):
    """One value a motor."""

    lower: Floats
    upper: Floats
    rest: Floats
    stiffness: Floats
    """The weight of the squared distance from `rest`."""
    previous: Floats
    drag: Floats
    """The weight of the squared distance from `previous`. It softens jumps."""
    friction: Floats
    """The weight of the plain distance from `previous`. It holds a joint still against a tracker's noise."""
    creep: Floats
    """Within this distance friction is rounded off to a square, so that the cost stays smooth."""


@helper
def place(rig: Rig, q: Floats, frames: Floats, rates: Floats, points: Floats) -> None:
    """From the palm in `frames[0]`, fill in the other frames, each joint's d(value)/d(motor), and points."""
    for node in range(1, len(rig.parent)):
        steps = (q[rig.motor[node]] - rig.curve[node, 0]) / rig.curve[node, 1]
        knot = min(max(int(steps), 0), rig.curve.shape[1] - 4)
        rise = rig.curve[node, knot + 3] - rig.curve[node, knot + 2]
        value = rig.curve[node, knot + 2] + (steps - knot) * rise
        rates[node] = rise / rig.curve[node, 1]

        parent, local = rig.parent[node], rig.frame
        angle, travel = (0.0, value) if rig.slides[node] else (value, 0.0)
        cos, sin = math.cos(angle), math.sin(angle)
        for i in range(3):
            a, b, c = frames[parent, 0, i], frames[parent, 1, i], frames[parent, 2, i]
            x = a * local[node, 0, 0] + b * local[node, 0, 1] + c * local[node, 0, 2]
            y = a * local[node, 1, 0] + b * local[node, 1, 1] + c * local[node, 1, 2]
            z = a * local[node, 2, 0] + b * local[node, 2, 1] + c * local[node, 2, 2]
            shift = a * local[node, 3, 0] + b * local[node, 3, 1] + c * local[node, 3, 2]
            frames[node, 0, i] = cos * x + sin * y
            frames[node, 1, i] = cos * y - sin * x
            frames[node, 2, i] = z
            frames[node, 3, i] = frames[parent, 3, i] + shift + travel * z

    for point in range(len(rig.point_node)):
        node = rig.point_node[point]
        a, b, c = row(rig.point_m, point)
        for i in range(3):
            turned = a * frames[node, 0, i] + b * frames[node, 1, i] + c * frames[node, 2, i]
            points[point, i] = frames[node, 3, i] + turned


@helper
def differentiate(rig: Rig, frames: Floats, rates: Floats, points: Floats, jacobian: Floats) -> None:
    """Fill `jacobian[point, unknown]` with how fast the point moves with the unknown."""
    shift = jacobian.shape[1] - 6
    jacobian.fill(0.0)
    for point in range(len(rig.point_node)):
        position, node = row(points, point), rig.point_node[point]
        while node > 0:
            velocity = (frames[node, 2, 0], frames[node, 2, 1], frames[node, 2, 2])
            if not rig.slides[node]:
                origin = (frames[node, 3, 0], frames[node, 3, 1], frames[node, 3, 2])
                velocity = cross(velocity, minus(position, origin))
            for i in range(3):
                jacobian[point, rig.motor[node], i] += rates[node] * velocity[i]
            node = rig.parent[node]
        for i in range(3):
            jacobian[point, shift + i, i] = 1.0
            lever = position[i] - frames[0, 3, i]
            jacobian[point, shift + 3 + (i + 2) % 3, (i + 1) % 3] = lever
            jacobian[point, shift + 3 + (i + 1) % 3, (i + 2) % 3] = -lever


@helper
def measure(terms: Terms, motors: Motors, q: Floats, points: Floats, pulls: Floats) -> float:
    """Return the cost. A term's row of `pulls` gets its weighted error and a 1, or zeros if it is idle."""
    cost = 0.0
    for term in range(len(terms.ends)):
        vector = minus(row(points, terms.ends[term, 0]), row(points, terms.ends[term, 1]))
        error, direction = minus(vector, row(terms.target, term)), row(terms.direction, term)
        across, along, ahead = terms.weight[term, 0], terms.weight[term, 1], dot(error, direction)
        pull = plus(scaled(error, across), direction, (along - across) * ahead)
        active = 0.0 if across + along == 0 or (terms.one_sided[term] and ahead > 0) else 1.0
        put(pulls, term, scaled(pull, active))
        pulls[term, 3] = active
        cost += active * dot(pull, error)
    for i in range(len(q)):
        bent, moved, creep = q[i] - motors.rest[i], q[i] - motors.previous[i], motors.creep[i]
        cost += motors.stiffness[i] * bent * bent + motors.drag[i] * moved * moved
        cost += 2 * motors.friction[i] * (math.sqrt(creep * creep + moved * moved) - creep)
    return cost


@helper
def _column(jacobian: Floats, head: int, tail: int, unknown: int) -> Vector:
    return (
        jacobian[head, unknown, 0] - jacobian[tail, unknown, 0],
        jacobian[head, unknown, 1] - jacobian[tail, unknown, 1],
        jacobian[head, unknown, 2] - jacobian[tail, unknown, 2],
    )


@helper
def linearise(
    terms: Terms, motors: Motors, q: Floats, jacobian: Floats, pulls: Floats, hessian: Floats, slope: Floats
) -> None:
    """Fill in half the cost's gradient, and the lower triangle of half its Gauss-Newton Hessian."""
    hessian.fill(0.0)
    slope.fill(0.0)
    for term in range(len(terms.ends)):
        if not pulls[term, 3]:
            continue
        across, along, pull = terms.weight[term, 0], terms.weight[term, 1], row(pulls, term)
        head, tail, direction = terms.ends[term, 0], terms.ends[term, 1], row(terms.direction, term)
        for k in range(terms.unknowns.shape[1]):
            unknown = terms.unknowns[term, k]
            if unknown < 0:
                break
            column = _column(jacobian, head, tail, unknown)
            weighted = plus(scaled(column, across), direction, (along - across) * dot(column, direction))
            slope[unknown] += dot(column, pull)
            for j in range(k + 1):
                other = terms.unknowns[term, j]
                hessian[unknown, other] += dot(weighted, _column(jacobian, head, tail, other))
    for i in range(len(q)):
        bent, moved, creep = q[i] - motors.rest[i], q[i] - motors.previous[i], motors.creep[i]
        square = creep * creep + moved * moved
        grip = motors.friction[i] / math.sqrt(square)
        hessian[i, i] += motors.stiffness[i] + motors.drag[i] + grip * creep * creep / square
        slope[i] += motors.stiffness[i] * bent + (motors.drag[i] + grip) * moved


@helper
def _descend(
    motors: Motors, q: Floats, hessian: Floats, slope: Floats, damping: float, factor: Floats, step: Floats
) -> None:
    """Solve the damped normal equations by Cholesky's method, holding motors that press on a limit.

    `factor` is scratch space. Its diagonal takes the reciprocals, where 0 holds an unknown still.
    """
    size = len(slope)
    for i in range(size):
        for j in range(i):
            total = hessian[i, j]
            for k in range(j):
                total -= factor[i, k] * factor[j, k]
            factor[i, j] = total * factor[j, j]
        pivot, total = hessian[i, i] * (1 + damping), -slope[i]
        for k in range(i):
            pivot -= factor[i, k] * factor[i, k]
            total -= factor[i, k] * step[k]
        held = i < len(q) and (q[i] <= motors.lower[i] if slope[i] > 0 else q[i] >= motors.upper[i])
        factor[i, i] = 0.0 if held or pivot <= 0 else 1 / math.sqrt(pivot)
        step[i] = total * factor[i, i]
    for i in range(size - 1, -1, -1):
        step[i] *= factor[i, i]
        for k in range(i):
            step[k] -= factor[i, k] * step[i]


@helper
def move(motors: Motors, step: Floats, q: Floats, palm: Floats, new_q: Floats, new_palm: Floats) -> None:
    """Apply a step in the unknowns."""
    count = len(q)
    for i in range(count):
        new_q[i] = min(max(q[i] + step[i], motors.lower[i]), motors.upper[i])
        # Friction changes sign at the previous position, which a step from afar cannot foresee.
        if motors.friction[i] > 0 and (q[i] - motors.previous[i]) * (new_q[i] - motors.previous[i]) < 0:
            new_q[i] = motors.previous[i]
    turn = (step[count + 3], step[count + 4], step[count + 5])
    axis, cos, sin = unit(turn), math.cos(length(turn)), math.sin(length(turn))
    for i in range(3):
        old = row(palm, i)
        put(
            new_palm, i, plus(plus(scaled(old, cos), cross(axis, old), sin), axis, (1 - cos) * dot(axis, old))
        )
        new_palm[3, i] = palm[3, i] + step[count + i]


@kernel
def minimise(
    rig: Rig, terms: Terms, motors: Motors, q: Floats, frames: Floats, points: Floats, tolerance: float
) -> float:
    """Improve `q` and the palm in `frames[0]` until a step gains less than `tolerance` of the cost.

    Returns the cost, and leaves `frames` and `points` at the result. `points` has one more row than the
    rig has points, which stays zero and stands for the camera.
    """
    size = len(q) + 6
    rates, pulls = np.empty(len(frames)), np.empty((len(terms.ends), 4))
    jacobian, hessian, factor = (
        np.empty((len(points), size, 3)),
        np.empty((size, size)),
        np.empty((size, size)),
    )
    slope, step, best_q, best_palm = np.empty(size), np.empty(size), np.empty(len(q)), np.empty((4, 3))
    best, damping, palm = math.inf, 1e-3, frames[0]
    for steps in range(_MAX_STEPS + 1):
        place(rig, q, frames, rates, points)
        cost = measure(terms, motors, q, points, pulls)
        if cost <= best or steps == 0:
            # The first step only finds out which motors break free of their friction.
            settled = steps > 1 and best - cost <= tolerance * cost
            if settled or steps == _MAX_STEPS or not math.isfinite(cost):
                return cost
            best, damping = cost, max(damping / 5, 1e-6)
            for i in range(len(q)):
                best_q[i] = q[i]
            for i in range(4):
                put(best_palm, i, row(palm, i))
            differentiate(rig, frames, rates, points, jacobian)
            linearise(terms, motors, q, jacobian, pulls, hessian, slope)
        else:
            damping = max(damping * 8, 1e-2)
        _descend(motors, best_q, hessian, slope, damping, factor, step)
        if steps == _MAX_STEPS - 1:
            step.fill(0.0)  # finish on the best pose, and not on an untried one
        move(motors, step, best_q, best_palm, q, palm)
    return best


@kernel
def read_pose(frames: Floats, node: int, T_node_body: Floats) -> Floats:
    """The (4, 4) pose in the camera's frame of a body that is fixed to the node."""
    pose = np.empty((4, 4))
    for j in range(4):
        pose[3, j] = T_node_body[3, j]
        for i in range(3):
            pose[i, j] = 0.0
            for k in range(4):
                pose[i, j] += frames[node, k, i] * T_node_body[k, j]
    return pose
