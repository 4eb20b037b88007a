"""An arm with a hand on its flange."""

import functools
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from veredit.core.arrays import Floats
from veredit.core.errors import UsageError
from veredit.core.hands import Side
from veredit.robots.arms.arm import Arm, load_arm
from veredit.robots.arms.export import write_joined_urdf
from veredit.robots.arms.mount import mount
from veredit.robots.arms.solids import merged, on_link
from veredit.robots.embodiments import Embodiment
from veredit.robots.hand import RobotHand, load_hand
from veredit.robots.mesh import Mesh, PosedMesh

if TYPE_CHECKING:
    from veredit.robots.arms.linkage import Linkage

ARM_PREFIX, HAND_PREFIX = "arm_", "hand_"


@functools.lru_cache(maxsize=8)  # the renderer prepares each mesh once
def load_pair(embodiment: Embodiment, side: Side) -> "Pair":
    """Load an arm and mount the hand of that side, downloading whichever model is not at hand."""
    if embodiment.arm is None:
        raise UsageError(f"{embodiment.name!r} has no arm. Name one too, as in 'panda+{embodiment.name}'.")
    return Pair(embodiment.name, load_arm(embodiment.arm), load_hand(embodiment.hand.name, side))


class Pair:
    """`q_arm` holds radians in the order of `arm_joint_names`. The base is the arm's root link."""

    def __init__(self, name: str, arm: Arm, hand: RobotHand) -> None:
        self.name = name
        self.arm = arm
        self.hand = hand
        self.side = hand.side
        self.arm_joint_names = arm.joint_names
        self.arm_lower, self.arm_upper = arm.lower, arm.upper
        self.arm_speed_rad_s = arm.speed_rad_s
        self._mount = mount(arm, hand)
        self.T_flange_root = self._mount.T_flange_root
        self.urdf_joint_names = [
            *(ARM_PREFIX + name for name in arm.joint_names),
            *(HAND_PREFIX + name for name in hand.all_joint_names),
        ]
        """The movable joints of `write_urdf`'s file, in the order of `urdf_joint_values`."""

    @cached_property
    def arm_mesh(self) -> Mesh:
        """With the adapter."""
        adapter = self._mount.adapter
        return merged([self.arm.mesh, on_link(adapter, self.arm.flange_link)]) if adapter else self.arm.mesh

    @cached_property
    def linkage(self) -> "Linkage":
        from veredit.robots.arms.linkage import Linkage

        return Linkage(self)

    def posed_arm(self, q_arm: Floats, T_camera_base: Floats) -> PosedMesh:
        """The arm and the adapter in front of a camera, ready to render."""
        return PosedMesh(self.arm_mesh, T_camera_base @ self.arm.kinematics.link_poses(q_arm))

    def T_base_root(self, q_arm: Floats) -> Floats:
        """Where the arm holds the hand's root."""
        return self.arm.kinematics.link_poses(q_arm)[self.arm.flange_link] @ self.T_flange_root

    def urdf_joint_values(self, q_arm: Floats, hand_q: Floats) -> Floats:
        return np.concatenate([q_arm, self.hand.all_joint_values(hand_q)])

    def write_urdf(self, path: Path) -> None:
        """Write arm and hand as one robot, with its meshes in the folder `<stem>_meshes` beside it."""
        write_joined_urdf(self, Path(path), ARM_PREFIX, HAND_PREFIX)
