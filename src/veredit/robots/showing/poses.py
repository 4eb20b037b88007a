"""Human hands of an adult's size, built from joint angles."""

import numpy as np
from scipy.spatial.transform import Rotation

from veredit.core.arrays import Floats
from veredit.core.hands import Side

# A right hand: x leaves the palm, y points toward the thumb and z toward the fingers.
KNUCKLES_M = [(0, 0.024, 0.090), (0, 0.002, 0.092), (0.002, -0.018, 0.086), (0.006, -0.036, 0.077)]
BONES_M = [(0.040, 0.024, 0.021), (0.044, 0.028, 0.022), (0.041, 0.026, 0.022), (0.032, 0.019, 0.020)]
THUMB_BASE_M, THUMB_BONES_M = (0.012, 0.022, 0.022), (0.042, 0.032, 0.027)

# For each finger its spread and three flexions in degrees, then the direction of each bone of the thumb.
POSES = {
    "open": (
        [(8, 5, 5, 3), (0, 5, 5, 3), (-7, 5, 5, 3), (-16, 5, 5, 3)],
        [(0.3, 0.75, 0.6), (0.2, 0.65, 0.7), (0.1, 0.6, 0.8)],
    ),
    "fist": (
        [(0, 75, 95, 55)] * 4,
        [(0.6, 0.45, 0.65), (0.7, -0.15, 0.7), (0.2, -0.85, 0.45)],
    ),
    "pinch": (
        [(2, 42, 50, 25), (0, 20, 25, 12), (-5, 12, 20, 10), (-12, 8, 15, 10)],
        [(0.68, 0.36, 0.64), (0.5, -0.1, 0.86), (0.42, -0.28, 0.86)],
    ),
    "grasp": (
        [(5, 25, 40, 20), (0, 28, 42, 20), (-4, 28, 42, 20), (-9, 25, 38, 20)],
        [(0.85, 0.35, 0.35), (0.85, 0.05, 0.5), (0.55, -0.15, 0.8)],
    ),
    "point": (
        [(4, 5, 5, 3), *[(0, 75, 95, 55)] * 3],
        [(0.6, 0.45, 0.65), (0.7, -0.15, 0.7), (0.2, -0.85, 0.45)],
    ),
}


def human_hand(pose: str, side: Side = "right") -> Floats:
    """(21, 3) half a metre from the camera, palm toward it and fingers up. The sides mirror in x."""
    fingers, thumb = POSES[pose]
    joints = [np.zeros(3), np.array(THUMB_BASE_M)]
    for direction, size in zip(thumb, THUMB_BONES_M, strict=True):
        joints.append(joints[-1] + size * np.array(direction) / np.linalg.norm(direction))
    for knuckle, sizes, (spread, *flexions) in zip(KNUCKLES_M, BONES_M, fingers, strict=True):
        joints.append(np.array(knuckle, float))
        for size, bend in zip(sizes, np.cumsum(flexions), strict=True):
            joints.append(joints[-1] + Rotation.from_euler("XY", (-spread, bend), True).apply((0, 0, size)))
    x, y, z = np.array(joints).T
    return np.column_stack([y if side == "right" else -y, 0.09 - z, 0.5 - x])
