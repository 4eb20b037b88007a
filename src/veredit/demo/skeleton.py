"""The bones of a right hand.

The hand's frame has its origin in the wrist, x toward the little finger, y along the fingers and z out
of the back of the hand. Each bone's own frame is laid out alike, about the joint at its base.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from veredit.core.arrays import Floats

FOREARM, PALM = 0, 1
BONE_COUNT = 17


@dataclass(frozen=True)
class Digit:
    """A finger or the thumb, in millimetres."""

    base: tuple[float, float, float]
    lengths: tuple[float, float, float]
    radii: tuple[float, float, float, float]
    """At its three joints and at its tip."""
    yaw_pitch_roll_deg: tuple[float, float, float]


DIGITS = (
    Digit((-19, 19, -6), (45, 33, 25), (15.5, 12.0, 10.6, 8.8), (38, -22, -58)),
    Digit((-25, 87, 1), (43, 25, 19), (11.2, 9.6, 8.2, 7.1), (0, 0, -5)),
    Digit((-3, 90, 4), (47, 28, 20), (11.2, 9.8, 8.4, 7.3), (0, 0, 0)),
    Digit((16.5, 84, 2), (44, 27, 20), (10.4, 9.2, 7.9, 6.9), (0, 0, 5)),
    Digit((33, 75, -3), (35, 20, 18), (9.8, 8.3, 7.2, 6.3), (0, 0, 11)),
)

REST_DEG = np.array(
    [[0, 0, 12, 12], [9, 16, 26, 14], [0, 16, 26, 14], [-9, 16, 26, 14], [-20, 16, 26, 14]], float
)
"""The pose in which the skin is modelled. A row a digit: its spread toward the thumb, then three bends."""


def bone_of(digit: int, segment: int) -> int:
    return 2 + 3 * digit + segment


def rigid(
    yaw_pitch_roll_deg: Floats | tuple[float, float, float], offset: Floats | tuple[float, float, float]
) -> Floats:
    """(4, 4): turns about z, the new x and the new y, then a move."""
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_euler("ZXY", yaw_pitch_roll_deg, degrees=True).as_matrix()
    matrix[:3, 3] = offset
    return matrix


def pose_bones(angles_deg: Floats, forearm_deg: tuple[float, float, float] = (0, 0, 0)) -> Floats:
    """(BONE_COUNT, 4, 4) from each bone's frame to the hand's, in millimetres, for angles like `REST_DEG`."""
    bones = [rigid(forearm_deg, (0, 0, 0)), np.eye(4)]
    for digit, (spread, *bends) in zip(DIGITS, angles_deg, strict=True):
        bones.append(rigid(digit.yaw_pitch_roll_deg, digit.base) @ rigid((spread, -bends[0], 0), (0, 0, 0)))
        for length, bend in zip(digit.lengths, bends[1:], strict=False):
            bones.append(bones[-1] @ rigid((0, -bend, 0), (0, length, 0)))
    return np.array(bones)


def joints_of(bones: Floats) -> Floats:
    """(21, 3) in the order of `veredit.core.hands`, in the frame that `bones` lead to."""
    joints = [bones[PALM, :3, 3]]
    for index, digit in enumerate(DIGITS):
        joints += [bones[bone_of(index, segment), :3, 3] for segment in range(3)]
        joints.append(bones[bone_of(index, 2), :3] @ (0, digit.lengths[2], 0, 1))
    return np.array(joints)


REST_BONES = pose_bones(REST_DEG)
REST_JOINTS = joints_of(REST_BONES)
