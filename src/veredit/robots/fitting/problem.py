"""Lays out the least-squares problem of one robot hand: its rig, its terms and its motors."""

from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import pairwise

import numpy as np

from veredit.core.arrays import Floats, Ints
from veredit.core.errors import AssetError
from veredit.core.hands import FINGER_NAMES, FINGERS, TIPS
from veredit.robots.fitting import goals
from veredit.robots.fitting.goals import Goals
from veredit.robots.fitting.rig import Rig, RigBuilder
from veredit.robots.fitting.solver import Motors, Terms
from veredit.robots.fitting.weights import DEXTEROUS, LINKED, Weights
from veredit.robots.hand import RobotHand
from veredit.robots.profile import axis_vector


@dataclass(frozen=True, eq=False)
class Problem:
    rig: Rig
    terms: Terms
    goals: Goals
    motors: Motors
    """With the drag, friction and creep for 30 frames a second."""
    tip_points: Ints
    root_node: int
    T_node_root: Floats
    T_palm_wrist: Floats


@dataclass(frozen=True)
class _Term:
    kind: int
    ends: tuple[int, int]
    human: tuple[int, int]
    importance: float
    size_m: float = 0.0


def lay_out(hand: RobotHand) -> Problem:
    """The palm's frame has the wrist's axes, and its origin amid the knuckles."""
    weights = DEXTEROUS if len(hand.joint_names) > 2.5 * len(hand.fingers) else LINKED
    lower, upper = _natural_limits(hand)
    rest = np.clip(0.0, lower, upper)
    poses = hand.link_poses(rest)
    joints = _finger_joints(hand, poses)
    positions = {joint: (poses[link] @ (*offset, 1))[:3] for joint, (link, offset) in joints.items()}
    knuckles = [positions[FINGERS[finger][0]] for finger in hand.fingers if 1 <= finger <= 3]
    T_link_palm = hand.T_link_wrist.copy()
    T_link_palm[:, 3] = np.linalg.solve(poses[hand.wrist_link], (*np.mean(knuckles, axis=0), 1))

    builder = RigBuilder(hand.kinematics, hand.wrist_link, T_link_palm)
    points = {joint: builder.add_point(link, offset) for joint, (link, offset) in joints.items()}
    terms = _finger_terms(hand, weights, points, positions)
    centre = builder.add_point(hand.wrist_link, T_link_palm[:3, 3])
    terms.append(_Term(goals.KNUCKLES, (centre, -1), (0, 0), weights.knuckles))
    for axis in range(3):
        ends = builder.add_point(hand.wrist_link, T_link_palm[:3, 3] + T_link_palm[:3, axis]), centre
        terms.append(_Term(goals.PALM_AXIS, ends, (axis, 0), weights.palm))
        terms.append(_Term(goals.PAST_AXIS, ends, (axis, 0), weights.past_palm))

    root = builder.add_point(0, np.zeros(3))
    if hand.profile.forearm_axis:
        elbow = builder.add_point(0, axis_vector(hand.profile.forearm_axis))
        terms.append(_Term(goals.FOREARM, (elbow, root), (0, 0), weights.forearm))

    rig = builder.build()
    radians = _radians_per_unit(rig, len(rest))
    scale = np.ones(len(rest))
    scale[sorted(builder.motors_moving(root))] = weights.wrist
    return Problem(
        rig,
        _solver_terms(terms, builder, len(rest)),
        Goals(
            kind=np.array([term.kind for term in terms], np.int64),
            human=np.array([term.human for term in terms], np.int64),
            size_m=np.array([term.size_m for term in terms]),
            importance=np.array([term.importance for term in terms]),
        ),
        Motors(
            lower,
            upper,
            rest,
            stiffness=(weights.rest * scale * radians) ** 2,
            previous=rest.copy(),
            drag=(weights.drag * scale * radians) ** 2,
            friction=(weights.friction * scale) ** 2 * radians,
            creep=weights.creep_rad / radians,
        ),
        np.array([points[TIPS[finger]] for finger in hand.fingers]),
        *builder.place(0),
        T_palm_wrist=np.linalg.solve(T_link_palm, hand.T_link_wrist),
    )


def _natural_limits(hand: RobotHand) -> tuple[Floats, Floats]:
    lower, upper = hand.lower.copy(), hand.upper.copy()
    for pattern, (low, high) in hand.profile.natural_range.items():
        named = [fnmatchcase(name, pattern) for name in hand.joint_names]
        lower[named], upper[named] = np.maximum(lower[named], low), np.minimum(upper[named], high)
    return lower, upper


def _finger_joints(hand: RobotHand, poses: Floats) -> dict[int, tuple[int, Floats]]:
    """For each human joint that the robot has, a link and a point in it."""
    joints: dict[int, tuple[int, Floats]] = {}
    for finger, tip_link, tip_offset in zip(hand.fingers, hand.tip_links, hand.tip_offsets_m, strict=True):
        for joint, name in zip(FINGERS[finger][:3], hand.profile.fingers[FINGER_NAMES[finger]], strict=False):
            if name:
                link, offset = hand.kinematics.link(name), np.zeros(3)
                if hand.profile.centre_joints:
                    axis = hand.kinematics.joint_of[link].axis
                    aside_m = np.linalg.solve(poses[link], poses[tip_link] @ (*tip_offset, 1))[:3] @ axis
                    if abs(aside_m) < 2 * hand.profile.finger_width_m:  # else the axis runs along the finger
                        offset = axis * aside_m
                joints[joint] = link, offset
        joints[TIPS[finger]] = tip_link, tip_offset
    return joints


def _finger_terms(
    hand: RobotHand, weights: Weights, points: dict[int, int], positions: dict[int, Floats]
) -> list[_Term]:
    def between(kind: int, head: int, tail: int, importance: float, size_m: float = 0.0) -> _Term:
        return _Term(kind, (points[head], points[tail]), (head, tail), importance, size_m)

    terms = []
    for finger in hand.fingers:
        tip = TIPS[finger]
        terms.append(_Term(goals.TIP, (points[tip], -1), (tip, 0), weights.tip))
        for near, far in pairwise(joint for joint in FINGERS[finger] if joint in points):
            size_m = float(np.linalg.norm(positions[far] - positions[near]))
            if size_m < 1e-3:
                raise AssetError(
                    f"Two joints of {hand.name}'s {FINGER_NAMES[finger]} coincide. Correct its profile."
                )
            terms.append(
                between(goals.BONE, far, near, weights.bone * (weights.thumb_base if far == 2 else 1), size_m)
            )
        if finger:
            terms.append(between(goals.PINCH, tip, TIPS[0], weights.pinches[finger]))
    for neighbours in pairwise(finger for finger in hand.fingers if finger):
        # The palm's y axis points toward a right hand's index finger, and away from a left hand's.
        high, low = neighbours if hand.side == "right" else neighbours[::-1]
        for head, tail in zip(FINGERS[high][2:], FINGERS[low][2:], strict=True):
            if head in points and tail in points:
                terms.append(between(goals.GAP, head, tail, weights.gap, hand.profile.finger_width_m))
    return terms


def _solver_terms(terms: list[_Term], builder: RigBuilder, motor_count: int) -> Terms:
    unknowns = np.full((len(terms), motor_count + 6), -1, np.int64)
    for row, term in zip(unknowns, terms, strict=True):
        motors = {motor for end in term.ends if end >= 0 for motor in builder.motors_moving(end)}
        # A shift of the palm leaves a vector between two of the rig's points as it is.
        moving = [*sorted(motors), *range(motor_count + (0 if term.ends[1] < 0 else 3), motor_count + 6)]
        row[: len(moving)] = moving
    return Terms(
        ends=np.array([term.ends for term in terms], np.int64),
        unknowns=unknowns,
        one_sided=np.array([term.kind == goals.GAP for term in terms], np.int64),
        target=np.zeros((len(terms), 3)),
        direction=np.zeros((len(terms), 3)),
        weight=np.zeros((len(terms), 2)),
    )


def _radians_per_unit(rig: Rig, motor_count: int) -> Floats:
    """How far a unit of each motor turns its fastest joint, so that sliders compare with hinges."""
    rates = np.abs(np.diff(rig.curve[1:, 2:]).mean(axis=1) / rig.curve[1:, 1])
    radians = np.ones(motor_count)
    np.maximum.at(radians, rig.motor[1:], rates)
    return radians
