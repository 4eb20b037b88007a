"""The profile of a gripper: two jaws that meet, or one that closes on a fixed one."""

import numpy as np
from scipy.spatial import KDTree

from veredit.core.arrays import Floats
from veredit.core.hands import SIDES
from veredit.robots.custom.anatomy import NotAHandError, Reading
from veredit.robots.custom.bending import Bending
from veredit.robots.custom.digits import Digit, hinges
from veredit.robots.custom.framing import palm_frame, rounded, wrist_settings
from veredit.robots.custom.linkages import close_linkages
from veredit.robots.custom.solid import Solid, across, moved, unit
from veredit.robots.profile import Profile

_SNAP_DEG = 22
_STEPS = 65
_PAD_M = 0.016
"""The length of a jaw's end that grips."""
_WIDEST_M = 0.16
"""No human's thumb and index finger span more."""
_FREE_TURN_RAD = 0.8


def is_gripper(solid: Solid, digits: list[Digit]) -> bool:
    """Up to two digits, or three that one motor swings in one plane."""
    bodies = [body for digit in digits for body in digit.bodies]
    if len(digits) != 3 or len({solid.motor(body) for body in bodies}) > 1:
        return len(digits) <= 2
    return all(
        abs(solid.axis(body) @ solid.axis(bodies[0])) > 0.98 and not solid.slides(body) for body in bodies
    )


def read_gripper(solid: Solid, palm: int, digits: list[Digit]) -> Reading:
    """With one digit, it is the thumb's jaw, and the palm's body holds the other."""
    doubts: list[str] = []
    if not len(solid.points(palm)) and len(digits) == 1:
        raise NotAHandError("it is a single chain of joints, as an arm is")
    is_split = len(digits) == 3
    if is_split:  # one jaw is in two halves, and the first stands for both
        ends = across(np.array([digit.tip for digit in digits]), solid.axis(digits[0].bodies[0]))
        lone = digits[int(np.linalg.norm(ends - ends.mean(axis=0), axis=1).argmax())]
        digits = [lone, next(digit for digit in digits if digit is not lone)]
    bendings = [Bending(solid, it, *found) for it in digits if (found := hinges(solid, it))]
    couplings = close_linkages(bendings, {}, doubts, keeps_pads_parallel=True)
    tips = [solid.local(it.bodies[-1], it.tip) for it in digits]
    solid.couple(couplings)
    bodies = [*(digit.bodies[-1] for digit in digits), palm][:2]
    motors = sorted({solid.motor(body) for digit in digits for body in digit.bodies})
    if len(digits) == 2:
        path, x, z = _two_jaws(solid, palm, digits, motors)
    else:
        path, x, z = _one_jaw(solid, palm, bodies[0], tips[0])
    link, axes = palm_frame(solid, palm, x, z, _SNAP_DEG)

    # The path runs from open to closed, and may go on after the pads have met.
    if len(digits) == 2:
        gaps = np.array([_pads(solid, bodies, q, axes)[:, 0] @ (1, -1) for q in path])
        path = path[: int(np.argmax((gaps < 5e-4) | (gaps <= gaps.min()))) + 1]
        pads = _pads(solid, bodies, path[-1], axes)
        pads[1, 1] = pads[0 if is_split else 1, 1]
        pads = pads @ axes.T
    else:
        fixed, pad = solid.points(palm), moved(solid.tree.link_poses(path[-1])[bodies[0]], tips[0])
        pads = np.tile(fixed[np.linalg.norm(fixed - pad + _PAD_M / 2 * z, axis=1).argmin()], (2, 1))
    offsets = [solid.local(body, pad, path[-1]) for body, pad in zip(bodies, pads, strict=True)]
    poses = np.array([solid.tree.link_poses(q)[bodies] for q in path])
    spans = np.linalg.norm(np.subtract(*(poses[:, jaw] @ (*offsets[jaw], 1) for jaw in (0, 1))), axis=1)
    widest = int(np.where(spans < _WIDEST_M, spans, 0).argmax())
    if spans[widest] - spans[-1] < 0.005 or spans[-1] > 0.6 * spans[widest]:
        raise NotAHandError("its two moving parts do not close on each other")
    if spans[-1] > 0.01:
        doubts.append(f"The jaws stay {1000 * spans[-1]:.0f} mm apart when closed.")

    names = solid.tree.link_names
    profile = Profile(
        urdf="",
        **wrist_settings(solid, palm, link, axes, pads.mean(axis=0)),
        finger_width_m=round(float(np.clip(np.ptp(solid.points(bodies[0]) @ axes[:, 1]), 0.005, 0.03)), 3),
        fingers={"thumb": ["", "", "", names[bodies[0]]], "index": ["", "", "", names[bodies[1]]]},
        tip_offsets_m={"thumb": rounded(offsets[0]), "index": rounded(offsets[1])},
        jaws={solid.tree.joint_names[it]: rounded(path[[-1, widest], it]) for it in motors},
        couplings=couplings,
    )
    return Reading(dict.fromkeys(SIDES, profile), doubts)


def _limits(solid: Solid) -> tuple[Floats, Floats]:
    lower, upper = solid.tree.lower, solid.tree.upper
    is_free = upper - lower > 6
    return np.where(is_free, -_FREE_TURN_RAD, lower), np.where(is_free, _FREE_TURN_RAD, upper)


def _two_jaws(
    solid: Solid, palm: int, digits: list[Digit], motors: list[int]
) -> tuple[Floats, Floats, Floats]:
    """The motors from open to closed, the direction from the second jaw to the first, and that of both."""

    def centres(q: Floats) -> Floats:
        return np.array([solid.points(digit.bodies[-1], q).mean(axis=0) for digit in digits])

    def gap_m(q: Floats) -> float:
        return float(np.linalg.norm(np.subtract(*centres(q))))

    lower, upper = _limits(solid)
    opened, closed, middle = solid.rest.copy(), solid.rest.copy(), solid.rest.copy()
    middle[motors] = (0.8 * solid.rest + 0.1 * (lower + upper))[motors]
    for motor in motors:
        nudged = middle + np.eye(len(middle))[motor] * (upper - lower) / 100
        ends = (upper, lower) if gap_m(nudged) > gap_m(middle) else (lower, upper)
        opened[motor], closed[motor] = (end[motor] for end in ends)

    first, middle = digits[0].bodies[0], (opened + closed) / 2
    apart = np.subtract(*centres(opened))
    behind = solid.points(palm).mean(axis=0) if len(solid.points(palm)) else solid.origin(palm)
    ahead = centres(middle).mean(axis=0) - behind
    if solid.slides(first) and abs(unit(apart) @ solid.axis(first)) > 0.5:
        x = solid.axis(first) * np.sign(apart @ solid.axis(first))
    else:
        x, ahead = unit(across(apart, solid.axis(first))), across(ahead, solid.axis(first))
    return np.linspace(opened, closed, _STEPS), x, unit(across(ahead, x))


def _one_jaw(solid: Solid, palm: int, jaw: int, tip: Floats) -> tuple[Floats, Floats, Floats]:
    """As `_two_jaws`. The jaw is closed where its tip meets the palm's body, far from that body's mount."""
    motor, (lower, upper) = solid.motor(jaw), _limits(solid)
    path = np.tile(solid.rest, (_STEPS, 1))
    path[:, motor] = np.linspace(lower[motor], upper[motor], _STEPS)
    tips = np.array([moved(solid.tree.link_poses(q)[jaw], tip) for q in path])
    outward = np.linalg.norm(tips - solid.origin(palm), axis=1)
    misses = KDTree(solid.points(palm)).query(tips)[0] + (outward < 0.85 * outward.max())
    if misses[0] < misses[-1]:
        path, tips, misses = path[::-1], tips[::-1], misses[::-1]
    closed = int(np.argmax(misses <= max(misses.min(), 0.003)))
    if misses[closed] > 0.015 or closed < _STEPS // 3 or misses[: closed + 1].max() < 0.02:
        raise NotAHandError("it is a single chain of joints, as an arm is")
    x = unit(tips[closed - 1] - tips[closed])
    z = unit(tips[closed] - solid.origin(palm))
    return path[: closed + 1], x, z


def _pads(solid: Solid, bodies: list[int], q: Floats, axes: Floats) -> Floats:
    """(2, 3) the middle of each jaw's inner face near its end, along `axes`."""
    pads = []
    for body, inward in zip(bodies, (-1, 1), strict=True):
        points = solid.points(body, q) @ axes
        end = points[points[:, 2] > points[:, 2].max() - _PAD_M]
        middle = (end.min(axis=0) + end.max(axis=0)) / 2
        pads.append((inward * (inward * end[:, 0]).max(), *middle[1:]))
    return np.array(pads)
