"""A cost that pushes one arm out of the other, for `smoothing` to add to its own. Compiled."""

import math

import numpy as np

from veredit.core.arrays import Floats, Ints
from veredit.robots.arms.chain import Chain, place_frames
from veredit.robots.arms.collisions import Body, deepest_contact, place_spheres
from veredit.robots.fitting.jit import kernel

_WEIGHT, _KNEE_M = 1e7, 0.001
"""Huber's loss on the depth. Its force is less than what holds the wrist within its tolerance."""
_CLEARANCE_M = 0.005


@kernel
def contact_cost(
    chain: Chain,
    T_base: Floats,
    body: Body,
    hands: Floats,
    rows: Ints,
    other: Body,
    other_hands: Floats,
    other_frames: Floats,
    q: Floats,
    band: Floats,
    descent: Floats,
    linearise: bool,
) -> float:
    """The other arm's arrays have an entry for each of `rows`, which index `q` and `hands`."""
    joints = q.shape[1]
    frames, slopes = np.empty((joints + 2, 3, 4)), np.empty(joints)
    placed, other_placed = np.empty((body.starts[-1], 4)), np.empty((other.starts[-1], 4))
    hand, other_hand = len(body.starts) - 2, len(other.starts) - 2
    cost = 0.0
    for at, n in enumerate(rows):
        place_frames(chain, T_base, q[n], frames)
        place_spheres(body, hands[n], frames, placed)
        place_spheres(other, other_hands[at], other_frames[at], other_placed)
        for s in range(len(other_placed)):
            other_placed[s, 3] += _CLEARANCE_M
        for g in range(1, hand + 1):
            for h in range(other_hand + (g < hand)):
                depth, i, j = deepest_contact(placed, body.starts, g, other_placed, other.starts, h)
                held = min(depth, _KNEE_M)
                cost += _WEIGHT * held * (2 * depth - held)
                if depth <= 0 or not linearise:
                    continue
                ours, theirs, moving = placed[i], other_placed[j], min(g, joints)
                nx, ny, nz = ours[0] - theirs[0], ours[1] - theirs[1], ours[2] - theirs[2]
                length = math.sqrt(nx * nx + ny * ny + nz * nz) + 1e-12
                for a in range(moving):
                    T = frames[a + 1]
                    x, y, z = ours[0] - T[0, 3], ours[1] - T[1, 3], ours[2] - T[2, 3]
                    turning = T[0, 2] * (y * nz - z * ny) + T[1, 2] * (z * nx - x * nz)
                    slopes[a] = (turning + T[2, 2] * (x * ny - y * nx)) / length
                for a in range(moving):
                    descent[n * joints + a] += _WEIGHT * held * slopes[a]
                    for b in range(a, moving):
                        band[n * joints + a, b - a] += _WEIGHT * held / depth * slopes[a] * slopes[b]
    return cost
