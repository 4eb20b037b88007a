"""A hand as the solver sees it: a tree of moving joints that starts at the palm, with points on it."""

from typing import NamedTuple

import numpy as np

from veredit.core.arrays import Floats, Ints
from veredit.robots.kinematics import Drive, Kinematics


class Rig(NamedTuple):
    """Node 0 is the palm. Every other node turns about its own z axis, or slides along it.

    Frames are stored as (4, 3): the x, y and z axes, then the origin.
    """

    parent: Ints
    frame: Floats
    """(N, 4, 3) each node in its parent, with its joint at zero."""
    slides: Ints
    motor: Ints
    curve: Floats
    """(N, 2 + K) each joint's `Drive`: start, step and K values."""
    point_node: Ints
    point_m: Floats
    """(P, 3) each point in its node."""


class RigBuilder:
    """Collects the joints between the palm and each point asked for, and folds the fixed links away."""

    def __init__(self, tree: Kinematics, palm_link: int, T_link_palm: Floats) -> None:
        self._tree = tree
        self._palm_chain = tree.chain(palm_link)
        self._placed = {palm_link: (0, np.linalg.inv(T_link_palm))}
        self._nodes: list[tuple[int, Floats, bool, Drive]] = [(-1, np.eye(4), False, Drive(-1, 0, 1, (0, 0)))]
        self._points: list[tuple[int, Floats]] = []

    def place(self, link: int) -> tuple[int, Floats]:
        """The node that carries the link, and the link's pose in it."""
        if link not in self._placed:
            self._placed[link] = self._reach(link)
        return self._placed[link]

    def add_point(self, link: int, offset_m: Floats) -> int:
        """Add a point given in the link's frame, and return its index."""
        node, T_node_link = self.place(link)
        self._points.append((node, T_node_link[:3, :3] @ offset_m + T_node_link[:3, 3]))
        return len(self._points) - 1

    def motors_moving(self, point: int) -> set[int]:
        node, motors = self._points[point][0], set()
        while node:
            motors.add(self._nodes[node][3].motor)
            node = self._nodes[node][0]
        return motors

    def build(self) -> Rig:
        parents, frames, slides, drives = zip(*self._nodes, strict=True)
        knots = range(max(len(drive.values) for drive in drives))
        return Rig(
            parent=np.array(parents, np.int64),
            frame=np.ascontiguousarray(np.array(frames)[:, :3].transpose(0, 2, 1)),
            slides=np.array(slides, np.int64),
            motor=np.array([drive.motor for drive in drives], np.int64),
            curve=np.array(
                [[d.start, d.step, *(d(d.start + k * d.step) for k in knots)] for d in drives], float
            ),
            point_node=np.array([node for node, _ in self._points], np.int64),
            point_m=np.array([point for _, point in self._points]),
        )

    def _reach(self, link: int) -> tuple[int, Floats]:
        # A link between the palm and the root is reached from its child, through that joint reversed.
        backwards = link in self._palm_chain
        child = self._palm_chain[self._palm_chain.index(link) + 1] if backwards else link
        joint, drive = self._tree.joint_of[child], self._tree.drive_of(child)
        node, T_node_near = self.place(child if backwards else int(self._tree.parents[link]))
        before = T_node_near if backwards else T_node_near @ joint.T_parent_joint
        after = np.linalg.inv(joint.T_parent_joint) if backwards else np.eye(4)
        if drive is None:
            return node, before @ after
        turn = _turning_z_to(-joint.axis if backwards else joint.axis)
        self._nodes.append((node, before @ turn, joint.kind == "prismatic", drive))
        return len(self._nodes) - 1, turn.T @ after


def _turning_z_to(axis: Floats) -> Floats:
    x = np.cross(axis, np.eye(3)[np.argmin(np.abs(axis))])
    x /= np.linalg.norm(x)
    turn = np.eye(4)
    turn[:3, :3] = np.column_stack([x, np.cross(axis, x), axis])
    return turn
