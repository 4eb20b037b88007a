"""Inverse kinematics by damped least squares: from cold for one pose, and onward along a path."""

import math
from typing import NamedTuple

import numpy as np

from veredit.core.arrays import Floats
from veredit.robots.arms.chain import Chain, fill_jacobian, measure_miss, place_frames
from veredit.robots.fitting.jit import helper, kernel

LEAST_GAP_S = 0.2
"""A shorter pause gives an arm no time to change its posture."""
_LEVER_M = 0.12
"""A radian counts as this much distance."""
_DAMPING_M = 0.015
_LONGEST_STEP_RAD = 0.7
_LIMIT_ZONE_RAD, _LIMIT_PUSH_M = 0.35, 0.012
_SETTLED_M = 1e-3
_LOST_M = 0.015


class _Work(NamedTuple):
    frames: Floats
    miss: Floats
    jacobian: Floats
    normal: Floats
    step: Floats


@kernel
def solve_from(
    chain: Chain, T_base: Floats, goal: Floats, seeds: Floats, twists: Floats
) -> tuple[Floats, Floats, Floats]:
    """Solve for one pose from each of (S, C) seeds.

    Returns:
        (S, C) joint values, what each still misses by in metres, and the share of its speed limit that its
        busiest joint needs for the (6, 6) `twists`, whose squares add.
    """
    count, joints = seeds.shape
    work = _new_work(joints)
    q, missed_m, strain = seeds.copy(), np.empty(count), np.zeros(count)
    for s in range(count):
        _descend(chain, T_base, goal, q[s], work, 14, False)
        for j in range(joints):
            middle = (chain.lower[j] + chain.upper[j]) / 2
            turns = math.floor((q[s, j] - middle) / math.tau + 0.5)
            q[s, j] = min(max(q[s, j] - turns * math.tau, chain.lower[j]), chain.upper[j])
        missed_m[s] = _descend(chain, T_base, goal, q[s], work, 10, True)

        fill_jacobian(work.frames, work.jacobian)
        squares = np.zeros(joints)
        for twist in twists:
            _set_up(chain, twist, work)
            _solve(work.normal, work.step)
            for j in range(joints):
                squares[j] += (work.step[j] / chain.speed_rad_s[j]) ** 2
                strain[s] = max(strain[s], math.sqrt(squares[j]))
    return q, missed_m, strain


@kernel
def follow(
    chain: Chain, T_base: Floats, goals: Floats, pauses_s: Floats, anchor: int, start: Floats
) -> Floats:
    """(N, C) from `start` at the frame `anchor`, both ways, each frame begun from its neighbour.

    `pauses_s` is (N,): for how long before each frame the hand was not seen.
    """
    joints = len(start)
    work = _new_work(joints)
    q, again = np.empty((len(goals), joints)), np.empty(joints)
    for direction in (1, -1):
        for n in range(anchor, len(goals) if direction > 0 else -1, direction):
            previous = n if n == anchor else n - direction
            for j in range(joints):
                q[n, j] = start[j] if n == anchor else q[previous, j]
                again[j] = start[j]
            missed_m = _descend(chain, T_base, goals[n], q[n], work, 10, True)
            # A wound arm may unwind only while the clip gives it the time, as in a gap.
            gap_s = pauses_s[max(n, previous)]
            if (
                missed_m > _LOST_M
                and gap_s > LEAST_GAP_S
                and _descend(chain, T_base, goals[n], again, work, 20, True) < _LOST_M
            ):
                in_time = True
                for j in range(joints):
                    in_time &= abs(again[j] - q[previous, j]) < chain.speed_rad_s[j] * gap_s
                for j in range(joints if in_time else 0):
                    q[n, j] = again[j]
    return q


@kernel
def _new_work(joints: int) -> _Work:
    return _Work(
        np.empty((joints + 2, 3, 4)),
        np.empty(6),
        np.empty((joints, 6)),
        np.empty((joints, joints)),
        np.empty(joints),
    )


@helper
def _descend(
    chain: Chain, T_base: Floats, goal: Floats, q: Floats, work: _Work, steps: int, limited: bool
) -> float:
    """Move `q` toward the goal, and return what it still misses by."""
    missed_m, longest = math.inf, math.inf
    for done in range(steps + 1):
        place_frames(chain, T_base, q, work.frames)
        shift_m, angle = measure_miss(work.frames, goal, work.miss)
        missed_m = math.hypot(shift_m, _LEVER_M * angle)
        if done == steps or longest < 2e-3 or (done > 0 and missed_m < _SETTLED_M):
            break
        fill_jacobian(work.frames, work.jacobian)
        _set_up(chain, work.miss, work)
        for j in range(len(q)):
            work.normal[j, j] += 0.05 * missed_m**2
            if limited:
                zone = min(_LIMIT_ZONE_RAD, (chain.upper[j] - chain.lower[j]) / 3)
                push = max(chain.lower[j] + zone - q[j], 0.0) - max(q[j] + zone - chain.upper[j], 0.0)
                work.step[j] += _LIMIT_PUSH_M**2 * push
                if abs(push) > zone - 1e-9 and work.step[j] * push < 0:  # pressing on its limit
                    work.normal[j, j] += 1e3
        _solve(work.normal, work.step)
        longest = 1e-12
        for j in range(len(q)):
            longest = max(longest, abs(work.step[j]))
        for j in range(len(q)):
            q[j] += work.step[j] * min(1.0, _LONGEST_STEP_RAD / longest)
            if limited:
                q[j] = min(max(q[j], chain.lower[j]), chain.upper[j])
    return missed_m


@helper
def _set_up(chain: Chain, twist: Floats, work: _Work) -> None:
    """The normal equations' lower triangle. Slow joints are damped more, so that fast ones do the work."""
    jacobian = work.jacobian
    for i in range(len(jacobian)):
        work.step[i] = _dot(jacobian[i], twist)
        for j in range(i + 1):
            work.normal[i, j] = _dot(jacobian[i], jacobian[j])
        work.normal[i, i] += (_DAMPING_M * 2.5 / chain.speed_rad_s[i]) ** 2


@helper
def _dot(a: Floats, b: Floats) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + _LEVER_M**2 * (a[3] * b[3] + a[4] * b[4] + a[5] * b[5])


@helper
def _solve(matrix: Floats, vector: Floats) -> None:
    """Cholesky's method, in place."""
    size = len(vector)
    for i in range(size):
        for j in range(i + 1):
            rest = matrix[i, j]
            for k in range(j):
                rest -= matrix[i, k] * matrix[j, k]
            matrix[i, j] = 1 / math.sqrt(rest) if i == j else rest * matrix[j, j]
        for k in range(i):
            vector[i] -= matrix[i, k] * vector[k]
        vector[i] *= matrix[i, i]
    for i in range(size - 1, -1, -1):
        for k in range(i + 1, size):
            vector[i] -= matrix[k, i] * vector[k]
        vector[i] *= matrix[i, i]
