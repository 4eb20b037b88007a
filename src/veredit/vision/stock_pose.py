"""A relaxed hand, to stand in for one whose joints cannot be read."""

import numpy as np

from veredit.core.hands import Side
from veredit.vision.hand_networks import Sighting
from veredit.vision.hand_patches import Patch

# A right hand seen from its back, in millimetres: to the right, toward the fingers, away from the camera.
_JOINTS_MM = np.array(
    [
        [(0, 0, 0)] * 4,
        [(-24, 24, 10), (-44, 52, 26), (-52, 80, 42), (-52, 104, 54)],
        [(-24, 89, 0), (-28, 124, 18), (-28, 139, 37), (-27, 147, 56)],
        [(-1, 89, -3), (-2, 127, 20), (-4, 142, 44), (-5, 148, 66)],
        [(18, 82, 1), (20, 116, 24), (17, 129, 46), (14, 134, 67)],
        [(34, 72, 7), (38, 98, 25), (36, 108, 41), (32, 113, 60)],
    ],
    float,
).reshape(-1, 3)[3:]
_CENTRE_MM = (-8, 75, 0)
_CROP_MM = 240


def stock_pose(patch: Patch, side: Side) -> Sighting:
    """The pose at the patch's place, size and heading. Its presence is 0."""
    mirror = (1 if side == "right" else -1, 1, 1)
    joints = (_JOINTS_MM - _CENTRE_MM) * mirror * patch.crop.side_px / _CROP_MM
    joints_px = patch.crop.centre_px + joints[:, :2] * (1, -1) @ patch.crop.axes
    return Sighting(joints_px, joints[:, 2], presence=0.0, rightness=float(side == "right"))
