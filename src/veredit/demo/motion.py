"""A right hand reaches for an apple, closes on it and lifts it.

The table's frame has x to the right, y away from the viewer and z up, in millimetres, with its origin
under the apple.
"""

from dataclasses import dataclass

import numpy as np

from veredit.core.arrays import Floats
from veredit.demo.modelling import ramp
from veredit.demo.skeleton import pose_bones, rigid

GRASPED = 0.72
"""The progress at which the fingers have closed and the lift begins."""

_APPLE = rigid((20, 7, -6), (0, 0, 33))
_APPLE_IN_HAND_MM = np.array([-22.0, 102.0, -58.0])
_START_TURN_DEG, _GRASP_TURN_DEG = np.array([11.0, 14, 18]), np.array([7.0, 8, 52])
_START_OFFSET_MM = np.array([46.0, -66, 0])
_LIFT_MM = np.array([4.0, -6, 24])
_RELAXED_DEG = np.array(
    [[6, -4, 8, 8], [7, 8, 18, 9], [0, 10, 22, 11], [-6, 12, 25, 12], [-14, 12, 24, 12]], float
)
_OPEN_DEG = np.array(
    [[27, -10, 6, 10], [9, 4, 18, 10], [0, 5, 20, 12], [-7, 8, 22, 12], [-16, 10, 20, 12]], float
)
# Fitted so that the skin of each fingertip just touches the apple.
_CLOSED_DEG = np.array(
    [[22, 6, 14, 28], [8, 21, 34, 20], [0, 28, 39, 21], [-4, 35, 39, 22], [-1, 40, 41, 23]], float
)


@dataclass(frozen=True, eq=False)
class Moment:
    bones: Floats
    """From each bone's frame to the hand's."""
    T_table_hand: Floats
    T_table_apple: Floats


def moment(progress: float) -> Moment:
    """`progress` runs from 0 at the clip's start to 1 at its end."""
    arrived, opened, closed, lifted = (
        float(ramp(np.array(progress), *span))
        for span in ((-0.08, 0.6), (0, 0.35), (0.38, GRASPED), (GRASPED, 1.08))
    )
    angles = _RELAXED_DEG + opened * (_OPEN_DEG - _RELAXED_DEG) + closed * (_CLOSED_DEG - _OPEN_DEG)
    wrist = _APPLE[:3, 3] - rigid(_GRASP_TURN_DEG, (0, 0, 0))[:3, :3] @ _APPLE_IN_HAND_MM
    turn = _START_TURN_DEG + arrived * (_GRASP_TURN_DEG - _START_TURN_DEG)
    lift = rigid((0, 0, 0), lifted * _LIFT_MM)
    return Moment(
        bones=pose_bones(angles, forearm_deg=(-3 + 4 * arrived, -18 + 3 * arrived, -6 * arrived)),
        T_table_hand=lift @ rigid(turn, wrist + (1 - arrived) * _START_OFFSET_MM),
        T_table_apple=lift @ _APPLE,
    )
