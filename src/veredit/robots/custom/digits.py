"""Finds a model's fingers and their tips, and tells them from the bars of its linkages."""

from dataclasses import dataclass, field

import numpy as np
from scipy.spatial import ConvexHull, QhullError

from veredit.core.arrays import Floats
from veredit.robots.custom.solid import Solid, across, unit

_PARALLEL = 0.85
_END_M = 0.004
"""The depth of the slice whose middle is a body's end."""
_PLAY_M = 0.003
"""How far outside a finger's hull the end of one of its bars may lie."""
_FRAME_REACH_M = 0.012
"""A frame that lies this near the end of the mesh is the maker's own fingertip."""
_SHORTEST_M = 0.015


@dataclass(frozen=True, eq=False)
class Bar:
    """A chain whose far end is pinned to a finger, though no URDF can say so."""

    bodies: list[int]
    pin: Floats
    host: int


@dataclass(eq=False)
class Digit:
    bodies: list[int]
    """From the palm to the tip."""
    tip: Floats
    tip_link: int
    bars: list[Bar] = field(default_factory=list)


def find_digits(solid: Solid) -> tuple[int, list[Digit]]:
    """The palm's body, and the fingers that hang from it."""
    chains = {body: solid.chain(body) for body in set(solid.body_of) - {0}}
    drawn = [body for body in sorted(chains) if len(solid.points(body))]
    # Past the last body with a mesh, a joint moves nothing that could touch.
    ends = [body for body in drawn if not any(body in chains[other][:-1] for other in drawn)]
    digits = [Digit(chains[body], *_tip(solid, chains[body])) for body in ends]
    lengths = {digit: _length_m(solid, digit) for digit in digits}
    for digit in sorted(digits, key=lengths.__getitem__):
        if _attach_as_bar(solid, digit, [it for it in digits if it is not digit], lengths):
            digits.remove(digit)
    digits = [it for it in digits if _is_a_finger(solid, it, digits)]
    shared = _shared(digits) if len(digits) > 1 else [body for it in digits for body in it.bodies[:-1]]
    for digit in digits:
        digit.bodies = digit.bodies[len(shared) :]
    return (shared[-1] if shared else 0), digits


def hinges(solid: Solid, digit: Digit) -> tuple[Floats, list[int]] | None:
    """The axis about which the digit curls, of either sign, and the bodies that turn about it."""
    weights = {}
    for order, body in enumerate(digit.bodies):
        lever_m = np.linalg.norm(across(digit.tip - solid.origin(body), solid.axis(body)))
        if not solid.slides(body) and lever_m > 0.008:
            travel = solid.travel(body)
            weights[body] = (1.6 if travel is None else min(float(np.ptp(travel)), 1.6)) + 0.2 * order
    groups = [
        [it for it in weights if abs(solid.axis(it) @ solid.axis(body)) > _PARALLEL] for body in weights
    ]
    if not groups:
        return None
    group = max(groups, key=lambda bodies: sum(map(weights.__getitem__, bodies)))
    return solid.axis(group[-1]), group


def far_end(solid: Solid, chain: list[int], depth_m: float = _END_M) -> Floats:
    """The middle of the slice of the chain's last body that lies furthest from its joint."""
    body, axis = chain[-1], solid.axis(chain[-1])
    offsets = solid.points(body) - solid.origin(body)
    radial = offsets if solid.slides(body) else across(offsets, axis)
    reach = np.linalg.norm(radial, axis=1)
    if len(chain) > 1 and not solid.slides(body):
        bone = solid.origin(body) - solid.origin(chain[-2])
        if abs(unit(bone) @ axis) > 0.95 and np.abs(offsets @ axis).max() > 1.5 * reach.max():
            radial, reach = offsets, np.linalg.norm(offsets, axis=1)  # the last joint spins the tip
        elif np.linalg.norm(across(bone, axis)) > _SHORTEST_M:
            onward = reach * (radial @ unit(across(bone, axis)) > -0.15 * reach)  # not a lever at its back
            reach = onward if onward.max() > 0.6 * reach.max() else reach
    # The furthest point of a blunt tip is a corner, so take the heading from a deep slice.
    heading = unit(radial[reach > 0.7 * reach.max()].mean(axis=0))
    ahead = offsets @ heading
    return solid.origin(body) + offsets[ahead >= ahead.max() - depth_m].mean(axis=0)


def _tip(solid: Solid, chain: list[int]) -> tuple[Floats, int]:
    body, end = chain[-1], far_end(solid, chain)
    drawn = {solid.tree.link(visual.link) for visual in solid.urdf.visuals}  # as pads and sensors are
    frames = {
        link: np.linalg.norm(solid.origin(link) - end) * (2.5 if link in drawn else 1)
        for link in solid.links_of(body)[1:]
    }
    nearest = min(frames, key=frames.__getitem__, default=None)
    if nearest is not None and frames[nearest] < _FRAME_REACH_M:
        return solid.origin(nearest), nearest
    return end, body


def _length_m(solid: Solid, digit: Digit) -> float:
    return float(np.linalg.norm(np.diff([*map(solid.origin, digit.bodies), digit.tip], axis=0), axis=1).sum())


def _attach_as_bar(solid: Solid, bar: Digit, others: list[Digit], lengths: dict[Digit, float]) -> bool:
    """A bar ends inside a longer finger. One that forks around its finger only grazes that."""
    pin, last = far_end(solid, bar.bodies, 2 * _END_M), bar.bodies[-1]
    points, heading = solid.points(last), unit(pin - solid.origin(last))
    prongs = points[(points - pin) @ heading > -_END_M][:500]
    hosts = []
    for digit in others:
        if np.linalg.norm(digit.tip - pin) < _SHORTEST_M or lengths[bar] > lengths[digit] - 0.005:
            continue
        own = set(bar.bodies) - set(digit.bodies)
        if len(own) > 2 and all(solid.travel(it) is not None and not solid.slides(it) for it in own):
            continue  # a finger that rests against another
        is_single = len(own) == 1
        for order, body in enumerate(digit.bodies):
            is_in_plane = solid.slides(last) or abs(solid.axis(last) @ solid.axis(body)) > 0.98
            if body in bar.bodies or not (is_in_plane or lengths[bar] < 0.6 * lengths[digit]):
                continue
            outside_m, *prongs_m = _outside_m(solid.points(body), np.vstack([pin, prongs]))
            if outside_m < _PLAY_M or (is_single and is_in_plane and order and min(prongs_m) < _PLAY_M / 3):
                hosts.append((max(outside_m, 0.0), -order, body, digit))
    if hosts:
        *_, host, digit = min(hosts, key=lambda it: it[:3])
        digit.bars += [Bar([it for it in bar.bodies if it not in digit.bodies], pin, host), *bar.bars]
    return bool(hosts)


def _outside_m(body: Floats, points: Floats) -> Floats:
    """About how far each point lies outside the body's convex hull."""
    if not len(body) or (np.abs(points[0] - body).min(axis=0) > 0.05).any():
        return np.full(len(points), np.inf)
    try:
        planes = ConvexHull(body).equations
    except QhullError:  # flat
        return np.full(len(points), np.inf)
    return (points @ planes[:, :3].T + planes[:, 3]).max(axis=1)


def _is_a_finger(solid: Solid, digit: Digit, digits: list[Digit]) -> bool:
    """Not a wheel, a knob, or a small part that moves on another finger."""
    own = [body for body in digit.bodies if not any(body in it.bodies for it in digits if it is not digit)]
    if not own or any(map(solid.slides, own)):
        return bool(own)
    first = len(_shared(digits)) if len(digits) > 1 else -1
    sizes_m = {it: float(np.linalg.norm(it.tip - solid.origin(it.bodies[first]))) for it in digits}
    offsets = across(solid.points(own[-1]) - solid.origin(own[-1]), solid.axis(own[-1]))
    if len(own) == 1:
        is_wheel = np.linalg.norm(offsets.mean(axis=0)) < 0.1 * np.linalg.norm(offsets, axis=1).max()
        sharing = (it for it in digits if it.bodies[first] == digit.bodies[first])
        if is_wheel or any(sizes_m[digit] < 0.85 * sizes_m[it] for it in sharing):
            return False
    return sizes_m[digit] > max(_SHORTEST_M, 0.3 * float(np.median([*sizes_m.values()])))


def _shared(digits: list[Digit]) -> list[int]:
    return [body for body in digits[0].bodies if all(body in digit.bodies for digit in digits)]
