"""The kinematics of a serial chain, compiled. A frame is the top three rows of a pose."""

import math
from typing import NamedTuple

import numpy as np

from veredit.core.arrays import Floats
from veredit.robots.fitting.jit import helper, kernel


class Chain(NamedTuple):
    """The C joints from a base to a wrist: the arm's, then the hand's own. Each turns about its frame's z."""

    T_previous_joint: Floats
    """(C + 1, 4, 4). The last is the wrist in the last joint's frame."""
    lower: Floats
    upper: Floats
    speed_rad_s: Floats


@helper
def place_frames(chain: Chain, T_base: Floats, q: Floats, frames: Floats) -> None:
    """Fill (C + 2, 3, 4) with the base, each joint after it has turned, and the wrist."""
    for row in range(3):
        for column in range(4):
            frames[0, row, column] = T_base[row, column]
    step = chain.T_previous_joint
    for j in range(len(q) + 1):
        cos, sin = (math.cos(q[j]), math.sin(q[j])) if j < len(q) else (1.0, 0.0)
        for row in range(3):
            a, b, c = frames[j, row, 0], frames[j, row, 1], frames[j, row, 2]
            x = a * step[j, 0, 0] + b * step[j, 1, 0] + c * step[j, 2, 0]
            y = a * step[j, 0, 1] + b * step[j, 1, 1] + c * step[j, 2, 1]
            frames[j + 1, row, 0] = cos * x + sin * y
            frames[j + 1, row, 1] = cos * y - sin * x
            frames[j + 1, row, 2] = a * step[j, 0, 2] + b * step[j, 1, 2] + c * step[j, 2, 2]
            frames[j + 1, row, 3] = (
                a * step[j, 0, 3] + b * step[j, 1, 3] + c * step[j, 2, 3] + frames[j, row, 3]
            )


@helper
def measure_miss(frames: Floats, goal: Floats, miss: Floats) -> tuple[float, float]:
    """Fill (6,) with the shift and rotation vector from the wrist to `goal`, and return their sizes."""
    w = len(frames) - 1
    x = y = z = trace = 0.0
    for k in range(3):
        miss[k] = goal[k, 3] - frames[w, k, 3]
        x += frames[w, 1, k] * goal[2, k] - frames[w, 2, k] * goal[1, k]
        y += frames[w, 2, k] * goal[0, k] - frames[w, 0, k] * goal[2, k]
        z += frames[w, 0, k] * goal[1, k] - frames[w, 1, k] * goal[0, k]
        trace += frames[w, 0, k] * goal[0, k] + frames[w, 1, k] * goal[1, k] + frames[w, 2, k] * goal[2, k]
    twice_sin = math.sqrt(x * x + y * y + z * z)
    angle = math.atan2(twice_sin, trace - 1)
    scale = angle / max(twice_sin, 1e-12)
    miss[3], miss[4], miss[5] = x * scale, y * scale, z * scale
    return math.sqrt(miss[0] ** 2 + miss[1] ** 2 + miss[2] ** 2), angle


@helper
def fill_jacobian(frames: Floats, jacobian: Floats) -> None:
    """Fill (C, 6) with the wrist's velocity and spin for a radian a second of each joint."""
    w = len(frames) - 1
    for j in range(len(jacobian)):
        ax, ay, az = frames[j + 1, 0, 2], frames[j + 1, 1, 2], frames[j + 1, 2, 2]
        x = frames[w, 0, 3] - frames[j + 1, 0, 3]
        y = frames[w, 1, 3] - frames[j + 1, 1, 3]
        z = frames[w, 2, 3] - frames[j + 1, 2, 3]
        jacobian[j, 0], jacobian[j, 1], jacobian[j, 2] = ay * z - az * y, az * x - ax * z, ax * y - ay * x
        jacobian[j, 3], jacobian[j, 4], jacobian[j, 5] = ax, ay, az


@kernel
def chain_frames(chain: Chain, T_base: Floats, q: Floats) -> Floats:
    """(N, C + 2, 3, 4) for (N, C) joint values."""
    frames = np.empty((q.shape[0], q.shape[1] + 2, 3, 4))
    for n in range(len(q)):
        place_frames(chain, T_base, q[n], frames[n])
    return frames
