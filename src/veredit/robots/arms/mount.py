"""Where a hand sits on a flange, and the adapter between them."""

import math
from dataclasses import dataclass

import numpy as np

from veredit.core.arrays import Floats
from veredit.robots.arms.arm import Arm
from veredit.robots.arms.frames import frame_about, moved, pose_of
from veredit.robots.arms.solids import Finish, lathe
from veredit.robots.hand import RobotHand, axis_vector
from veredit.robots.mesh import Mesh

_ADAPTER_M = 0.012
_HEEL_DEPTH_M = 0.012
"""The hand's heel is what lies this near its rearmost point."""
_ON_AXIS_M = 0.012
_METAL = Finish((0.42, 0.43, 0.45), roughness=0.4, metallic=0.6)


@dataclass(frozen=True, eq=False)
class Mount:
    T_flange_root: Floats
    adapter: Mesh | None
    """In the flange link's frame."""


def mount(arm: Arm, hand: RobotHand) -> Mount:
    """The hand's heel meets the flange's face, and its fingers continue the last joint's axis."""
    if given := arm.profile.mounts.get(hand.name):
        return Mount(pose_of(given["xyz_m"], given["rpy_deg"]), None)
    T_flange_face, flange_radius_m = arm.face
    T_root_heel, heel_radius_m, sunk_m = _heel(hand)
    T_face_heel = pose_of([0, 0, _ADAPTER_M], [0, 0, arm.profile.roll_deg])
    neck_m = min(heel_radius_m, 1.3 * flange_radius_m)
    outline_m = [
        (flange_radius_m, 0.0),
        (flange_radius_m, 0.4 * _ADAPTER_M),
        (neck_m, 0.8 * _ADAPTER_M),
        (neck_m, _ADAPTER_M + sunk_m),
    ]
    return Mount(
        T_flange_face @ T_face_heel @ np.linalg.inv(T_root_heel), lathe(outline_m, T_flange_face, _METAL)
    )


def _heel(hand: RobotHand) -> tuple[Floats, float, float]:
    """The heel's pose in the root, with x as the palm's and z toward the fingers; its radius; and its unevenness."""
    poses = hand.link_poses(np.clip(0.0, hand.lower, hand.upper))
    T_root_wrist = poses[hand.wrist_link] @ hand.T_link_wrist
    forearm = hand.profile.forearm_axis
    T_root_heel = frame_about(-axis_vector(forearm) if forearm else T_root_wrist[:3, 2], T_root_wrist[:3, 0])

    body = hand.link_finger[hand.mesh.link] < 0
    body = body if body.any() else ~body
    points_m = moved((T_root_heel.T @ poses)[hand.mesh.link[body]], hand.mesh.vertices_m[body])
    rear_m = points_m[:, 2].min()
    heel_m = points_m[points_m[:, 2] < rear_m + _HEEL_DEPTH_M]
    low_m, high_m = heel_m[:, :2].min(axis=0), heel_m[:, :2].max(axis=0)
    centre_m = (low_m + high_m) / 2
    if math.hypot(*centre_m) < _ON_AXIS_M:  # makers put the root on the axis of their own mount
        centre_m = np.zeros(2)
    radius_m = float(np.clip(0.9 * min(*(high_m - centre_m), *(centre_m - low_m)), 0.016, 0.05))
    T_root_heel[:3, 3] = T_root_heel[:3, :3] @ (*centre_m, rear_m)
    return T_root_heel, radius_m, _HEEL_DEPTH_M
