"""A robot hand: its joints, its fingers and its mesh."""

from functools import cached_property

import numpy as np

from veredit.core.arrays import Floats, Ints
from veredit.core.errors import UsageError
from veredit.core.hands import FINGER_NAMES, SIDES, Side
from veredit.robots.catalogue import find_hand
from veredit.robots.kinematics import Kinematics
from veredit.robots.mesh import Mesh, PosedMesh
from veredit.robots.mesh_cache import cached_mesh
from veredit.robots.profile import axis_vector
from veredit.robots.sources import HandFiles, hand_files
from veredit.robots.urdf import read_urdf

__all__ = ["RobotHand", "axis_vector", "load_hand"]


def load_hand(name: str, side: Side) -> "RobotHand":
    """Load any hand that `find_hand` knows, downloading its model if that is not at hand."""
    entry = find_hand(name)
    if side not in SIDES:
        raise UsageError(f"A hand's side is 'left' or 'right', not {side!r}.")
    return RobotHand(entry.name, side, hand_files(entry, side))


class RobotHand:
    """`q` holds the motors' positions in the order of `joint_names`: radians, or metres for a slider."""

    def __init__(self, name: str, side: Side, files: HandFiles) -> None:
        self.name = name
        self.side = side
        self.source = files.source
        """Where the model came from, for a record's provenance."""
        self.profile = profile = files.profile
        self._files = files
        self.is_gripper = bool(profile.jaws)
        """Whether it has two jaws, which the thumb and the index finger drive."""
        whole = read_urdf(files.folder / profile.urdf, profile.swapped_names)
        self.urdf = whole.below(profile.root) if profile.root else whole
        """The hand alone, even where its file holds an arm too."""
        self.kinematics = tree = Kinematics(self.urdf, profile.couplings)

        self.joint_names = tree.joint_names
        self.all_joint_names = tree.all_joint_names
        """The motors, and the joints that follow them."""
        self.link_names = tree.link_names
        self.lower, self.upper = tree.lower, tree.upper
        """The motors' limits, within which the followers keep to theirs too."""

        self.fingers = [index for index, finger in enumerate(FINGER_NAMES) if finger in profile.fingers]
        """For each robot finger, the human finger that drives it: 0 is the thumb, 4 the little finger."""
        names = [FINGER_NAMES[finger] for finger in self.fingers]
        self.tip_links = [tree.link(profile.fingers[finger][-1]) for finger in names]
        self.tip_offsets_m = np.array([profile.tip_offsets_m.get(it, (0, 0, 0)) for it in names], float)

        self.wrist_link = tree.link(profile.wrist)
        self.T_link_wrist = np.eye(4)
        """The wrist's frame in `wrist_link`. In every hand, x leaves the palm and z follows the fingers."""
        x, z = axis_vector(profile.palm_axis), axis_vector(profile.fingers_axis)
        x = (x - (x @ z) * z) / np.linalg.norm(np.cross(x, z))
        self.T_link_wrist[:3] = np.column_stack([x, np.cross(z, x), z, profile.wrist_offset_m])

    @cached_property
    def mesh(self) -> Mesh:
        return cached_mesh(self._files, self.urdf, self.link_names)

    @cached_property
    def link_finger(self) -> Ints:
        """For each link, the human finger that it stands for, or -1 for the palm and the forearm."""
        tree = self.kinematics
        labels = np.full(len(self.link_names), -1)
        finger_of_motor: dict[int, int] = {}
        chains = [tree.chain(tip) for tip in self.tip_links]
        for finger, chain in zip(self.fingers, chains, strict=True):
            own = [link for link in chain if sum(link in other for other in chains) == 1]
            if finger and not self.is_gripper:  # a metacarpal that folds is still part of the palm
                own = own[own.index(tree.link(self.profile.fingers[FINGER_NAMES[finger]][0])) :]
            labels[own] = finger
            finger_of_motor |= {drive.motor: finger for link in own if (drive := tree.drive_of(link))}
        on_a_chain = {link for chain in chains for link in chain}
        for link in sorted(set(range(1, len(labels))) - on_a_chain):  # pads, and the bars of linkages
            drive, inherited = tree.drive_of(link), labels[tree.parents[link]]
            labels[link] = finger_of_motor.get(drive.motor, inherited) if drive else inherited
            if self.is_gripper and drive and inherited < 0:  # one motor may move both jaws
                labels[link] = self._nearest_jaw(link)
            elif self.is_gripper:
                labels[link] = inherited
        return labels

    @property
    def jaw_ends(self) -> Floats:
        """(2, motors) a gripper closed, then open. Motors that its profile does not name stay at zero."""
        ends = np.array([self.profile.jaws.get(name, (0.0, 0.0)) for name in self.joint_names], float)
        return np.clip(ends.T, self.lower, self.upper)

    def _nearest_jaw(self, link: int) -> int:
        q = (self.lower + self.upper) / 2
        return int(np.linalg.norm(self.fingertips(q) - self.link_poses(q)[link, :3, 3], axis=1).argmin())

    def all_joint_values(self, q: Floats) -> Floats:
        """The value of each joint of `all_joint_names`."""
        return self.kinematics.all_joint_values(q)

    def link_poses(self, q: Floats) -> Floats:
        """(L, 4, 4) each link's pose in the root's frame."""
        return self.kinematics.link_poses(q)

    def fingertips(self, q: Floats) -> Floats:
        """One row for each of `fingers`, in metres in the root's frame."""
        poses = self.link_poses(q)[self.tip_links]
        return np.einsum("fij,fj->fi", poses[:, :3, :3], self.tip_offsets_m) + poses[:, :3, 3]

    def posed(self, q: Floats, T_camera_root: Floats) -> PosedMesh:
        """The hand in front of a camera, ready to render."""
        return PosedMesh(self.mesh, T_camera_root @ self.link_poses(q))
