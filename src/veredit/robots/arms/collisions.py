"""How deep a pair's spheres sink into each other, or into those of the other pair. Compiled."""

import math
from typing import NamedTuple

import numpy as np

from veredit.core.arrays import Floats, Ints
from veredit.robots.fitting.jit import helper, kernel


class Body(NamedTuple):
    """A pair as G groups of spheres, each rigid with a frame of its chain. The last group is the hand.

    A group's first sphere only bounds the others. A sphere is its centre and its radius, in metres.
    """

    spheres: Floats
    """(S, 4) those of every group but the hand."""
    starts: Ints
    """(G + 1,) where each group begins, with the hand's spheres after `spheres`."""
    allowance_m: Floats
    """(G, G) how deep two groups overlap without touching, as the spheres of close links do."""


@helper
def place_spheres(body: Body, hand: Floats, frames: Floats, placed: Floats) -> None:
    """Fill `placed` with every sphere, given the hand's in the wrist's frame and the chain's `frames`."""
    fixed = len(body.spheres)
    for group in range(len(body.starts) - 1):
        for s in range(body.starts[group], body.starts[group + 1]):
            sphere = body.spheres[s] if s < fixed else hand[s - fixed]
            for row in range(3):
                placed[s, row] = (
                    frames[group, row, 0] * sphere[0]
                    + frames[group, row, 1] * sphere[1]
                    + frames[group, row, 2] * sphere[2]
                    + frames[group, row, 3]
                )
            placed[s, 3] = sphere[3]


@helper
def self_depth(body: Body, placed: Floats) -> float:
    deepest = 0.0
    for g in range(len(body.allowance_m)):
        for h in range(g + 2, len(body.allowance_m)):
            if body.allowance_m[g, h] < math.inf:
                depth = deepest_contact(placed, body.starts, g, placed, body.starts, h)[0]
                deepest = max(deepest, depth - body.allowance_m[g, h])
    return deepest


@kernel
def mutual_depths(
    body: Body, hands: Floats, frames: Floats, other: Body, other_hands: Floats, other_frames: Floats
) -> Floats:
    """(N,) between two pairs. Hand on hand is left out: that is the task's doing, and no base changes it."""
    placed, other_placed = np.empty((body.starts[-1], 4)), np.empty((other.starts[-1], 4))
    depths = np.zeros(len(frames))
    hand, other_hand = len(body.starts) - 2, len(other.starts) - 2
    for n in range(len(frames)):
        place_spheres(body, hands[n], frames[n], placed)
        place_spheres(other, other_hands[n], other_frames[n], other_placed)
        for g in range(hand + 1):
            for h in range(other_hand + (g < hand)):
                depths[n] = max(
                    depths[n], deepest_contact(placed, body.starts, g, other_placed, other.starts, h)[0]
                )
    return depths


@kernel
def group_depths(body: Body, hand: Floats, frames: Floats) -> Floats:
    """(N, G, G) between every two groups of one pair, above the diagonal."""
    groups = len(body.starts) - 1
    placed, depths = np.empty((body.starts[-1], 4)), np.zeros((len(frames), groups, groups))
    for n in range(len(frames)):
        place_spheres(body, hand, frames[n], placed)
        for g in range(groups):
            for h in range(g + 2, groups):
                depths[n, g, h] = deepest_contact(placed, body.starts, g, placed, body.starts, h)[0]
    return depths


@helper
def deepest_contact(
    a: Floats, a_starts: Ints, g: int, b: Floats, b_starts: Ints, h: int
) -> tuple[float, int, int]:
    """Between group `g` of `a` and group `h` of `b`: the depth, or 0, and the two spheres."""
    deepest, first, second = 0.0, 0, 0
    if _depth(a, a_starts[g], b, b_starts[h]) > 0:
        for i in range(a_starts[g] + 1, a_starts[g + 1]):
            if _depth(a, i, b, b_starts[h]) > 0:
                for j in range(b_starts[h] + 1, b_starts[h + 1]):
                    depth = _depth(a, i, b, j)
                    if depth > deepest:
                        deepest, first, second = depth, i, j
    return deepest, first, second


@helper
def _depth(a: Floats, i: int, b: Floats, j: int) -> float:
    apart = (a[i, 0] - b[j, 0]) ** 2 + (a[i, 1] - b[j, 1]) ** 2 + (a[i, 2] - b[j, 2]) ** 2
    reach = a[i, 3] + b[j, 3]
    return reach - math.sqrt(apart) if apart < reach**2 else 0.0
