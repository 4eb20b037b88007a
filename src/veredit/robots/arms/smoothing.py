"""Optimises a whole trajectory at once, so that an arm can set off early for a turn that it could not match.

The wrist stays on its goals where the joints' speeds allow. Elsewhere it uses up the tolerance, and where
that is not enough it keeps the pose and breaks the speed limit, since a lagging robot would miss the grasp.
The normal equations are banded, so time and memory are linear in the number of frames.
"""

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from scipy.linalg.lapack import dpbsv

from veredit.core.arrays import Floats
from veredit.robots.arms.chain import Chain, fill_jacobian, measure_miss, place_frames
from veredit.robots.arms.plan import ANGLE_TOLERANCE_RAD, POSITION_TOLERANCE_M
from veredit.robots.fitting.jit import helper, kernel

# Errors are in units of their tolerance, and speeds in units of their limit.
_GRASP_WEIGHT, _ANGLE_WEIGHT = 1.0, 1.0
_POSE_ONSET, _POSE_WEIGHT, _POSE_KNEE = 0.88, 1500.0, 0.2
_SPEED_ONSET, _SPEED_WEIGHT, _SPEED_KNEE, _SPEED_FADE = 0.93, 400.0, 0.05, 1.0
_CALM_WEIGHT = 0.05
_SURGE_WEIGHT, _SURGE_S = 1.0, 1 / 30
"""On the change of speed within that time."""
_LIMIT_ZONE_RAD, _LIMIT_WEIGHT = 0.05, 2e5
_POSTURE_WEIGHT = 0.3
_SETTLED, _MOST_STEPS = 2e-3, 30

Term: TypeAlias = Callable[[Floats, Floats, Floats, bool], float]
"""A further cost of `q`, which adds to `band` and `descent` on request, as `_cost` fills them."""


def smooth(
    chain: Chain,
    T_base: Floats,
    goals: Floats,
    times_s: Floats,
    grasp_m: Floats,
    q: Floats,
    extra: Term | None = None,
) -> Floats:
    """Improve (N, C) joint values by Gauss-Newton steps, holding the hand stillest at `grasp_m`."""
    posture, damping = q, 1.0
    band, descent = np.empty((q.size, 2 * q.shape[1] + 1)), np.empty(q.size)

    def cost_of(q: Floats, linearise: bool) -> float:
        cost = _cost(chain, T_base, goals, times_s, grasp_m, posture, q, band, descent, linearise)
        return cost + (extra(q, band, descent, linearise) if extra else 0.0)

    for _ in range(_MOST_STEPS):
        cost = cost_of(q, True)
        band[:, 0] += damping
        _, step, failed = dpbsv(band.T, descent, lower=1, overwrite_ab=1)
        for length in () if failed else (1.0, 0.4, 0.12, 0.03):
            tried = np.clip(q + length * step.reshape(q.shape), chain.lower, chain.upper)
            if (gain := cost - cost_of(tried, False)) > 0:
                q = tried
                break
        else:
            gain, length = 0.0, 0.0
        if length == 1 and gain < _SETTLED * (cost + 0.01 * len(q)):
            break
        damping = max(damping / 3, 0.1) if length == 1 else damping * (2 if length > 0.2 else 8)
    return q


@kernel
def _cost(
    chain: Chain,
    T_base: Floats,
    goals: Floats,
    times_s: Floats,
    grasp_m: Floats,
    posture: Floats,
    q: Floats,
    band: Floats,
    descent: Floats,
    linearise: bool,
) -> float:
    """The cost. On request, also half its Hessian, as `band[i, k] = H[i + k, i]`, and half its descent."""
    count, joints = q.shape
    frames, miss, jacobian = np.empty((joints + 2, 3, 4)), np.empty(6), np.empty((joints, 6))
    rows, errors = np.empty((3, joints)), np.empty(3)
    for i in range(len(band) if linearise else 0):
        descent[i] = 0.0
        for k in range(band.shape[1]):
            band[i, k] = 0.0
    cost = 0.0
    for n in range(count):
        place_frames(chain, T_base, q[n], frames)
        measure_miss(frames, goals[n], miss)
        if linearise:
            fill_jacobian(frames, jacobian)
        for term in range(3):  # the wrist's position, its angle, and the grasp's position
            unit = ANGLE_TOLERANCE_RAD if term == 1 else POSITION_TOLERANCE_M
            for axis in range(3):
                errors[axis] = _part(miss, term, axis, goals[n], grasp_m) / unit
                for j in range(joints if linearise else 0):
                    rows[axis, j] = _part(jacobian[j], term, axis, goals[n], grasp_m) / unit
            size = math.sqrt(errors[0] ** 2 + errors[1] ** 2 + errors[2] ** 2) + 1e-12
            plain = (0.0, _ANGLE_WEIGHT, _GRASP_WEIGHT)[term]
            value, force, stiffness = _wall(size - _POSE_ONSET if term < 2 else 0.0)
            cost += plain * size**2 + value
            if linearise and (plain > 0 or force > 0):
                _add_pose(
                    band, descent, n * joints, rows, errors, size, plain + force / size, plain + stiffness
                )
        for j in range(joints):
            cost += _add_joint(chain, times_s, posture, q, n, j, band, descent, linearise)
    return cost


@helper
def _part(twist: Floats, term: int, axis: int, goal: Floats, grasp_m: Floats) -> float:
    if term < 2:
        return twist[3 * term + axis]
    u, v = (axis + 1) % 3, (axis + 2) % 3
    lever_u = goal[u, 0] * grasp_m[0] + goal[u, 1] * grasp_m[1] + goal[u, 2] * grasp_m[2]
    lever_v = goal[v, 0] * grasp_m[0] + goal[v, 1] * grasp_m[1] + goal[v, 2] * grasp_m[2]
    return twist[axis] + twist[3 + u] * lever_v - twist[3 + v] * lever_u


@helper
def _wall(excess: float) -> tuple[float, float, float]:
    """Huber's loss, so that lost frames do not drag the rest; and half its slope and curvature."""
    if excess <= 0:
        return 0.0, 0.0, 0.0
    held = min(excess, _POSE_KNEE)
    return _POSE_WEIGHT * held * (2 * excess - held), _POSE_WEIGHT * held, _POSE_WEIGHT * held / excess


@helper
def _add_pose(
    band: Floats,
    descent: Floats,
    first: int,
    rows: Floats,
    errors: Floats,
    size: float,
    across: float,
    along: float,
) -> None:
    """A loss on the length of `errors`, with one stiffness along them and another across."""
    extra = (along - across) / size**2
    for i in range(rows.shape[1]):
        pull = rows[0, i] * errors[0] + rows[1, i] * errors[1] + rows[2, i] * errors[2]
        descent[first + i] += across * pull
        x = across * rows[0, i] + extra * pull * errors[0]
        y = across * rows[1, i] + extra * pull * errors[1]
        z = across * rows[2, i] + extra * pull * errors[2]
        for j in range(i, rows.shape[1]):
            band[first + i, j - i] += x * rows[0, j] + y * rows[1, j] + z * rows[2, j]


@helper
def _add_joint(
    chain: Chain,
    times_s: Floats,
    posture: Floats,
    q: Floats,
    n: int,
    j: int,
    band: Floats,
    descent: Floats,
    linearise: bool,
) -> float:
    """One joint's terms in one frame: its posture, its limits, its speed and the change of its speed."""
    joints = q.shape[1]
    at = n * joints + j
    drift = q[n, j] - posture[n, j]
    past = max(q[n, j] + _LIMIT_ZONE_RAD - chain.upper[j], 0.0) - max(
        chain.lower[j] + _LIMIT_ZONE_RAD - q[n, j], 0.0
    )
    cost = _POSTURE_WEIGHT * drift**2 + _LIMIT_WEIGHT * past**2
    if linearise:
        band[at, 0] += _POSTURE_WEIGHT + (_LIMIT_WEIGHT if past else 0.0)
        descent[at] -= _POSTURE_WEIGHT * drift + _LIMIT_WEIGHT * past
    if n < 1:
        return cost

    rate = 1 / (chain.speed_rad_s[j] * (times_s[n] - times_s[n - 1]))
    speed = (q[n, j] - q[n - 1, j]) * rate
    excess = max(abs(speed) - _SPEED_ONSET, 0.0)
    held = min(excess, _SPEED_KNEE)
    fading = 1 + (excess - held) / _SPEED_FADE  # one fast frame is better than several
    cost += _CALM_WEIGHT * speed**2 + _SPEED_WEIGHT * held * held
    if excess > held:
        cost += 2 * _SPEED_WEIGHT * held * _SPEED_FADE * math.log(fading)
    if linearise:
        force = _SPEED_WEIGHT * held / fading
        pull = (_CALM_WEIGHT * speed + math.copysign(force, speed)) * rate
        stiffness = (_CALM_WEIGHT + (force / excess if excess else 0.0)) * rate**2
        descent[at] -= pull
        descent[at - joints] += pull
        band[at, 0] += stiffness
        band[at - joints, 0] += stiffness
        band[at - joints, joints] -= stiffness
    if n < 2:
        return cost

    earlier = 1 / (chain.speed_rad_s[j] * (times_s[n - 1] - times_s[n - 2]))
    surge = speed - (q[n - 1, j] - q[n - 2, j]) * earlier
    weight = _SURGE_WEIGHT * (2 * _SURGE_S / (times_s[n] - times_s[n - 2])) ** 2
    slopes = (earlier, -earlier - rate, rate)
    for a in range(3 if linearise else 0):
        descent[at + (a - 2) * joints] -= weight * surge * slopes[a]
        for b in range(a, 3):
            band[at + (a - 2) * joints, (b - a) * joints] += weight * slopes[a] * slopes[b]
    return cost + weight * surge**2
