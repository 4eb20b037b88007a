"""The file of a robot's joint values. `docs/embody.md` lists its arrays."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from veredit.core.arrays import Floats
from veredit.core.camera import Camera
from veredit.core.hands import SIDES
from veredit.embody.posing import Posed

FORMAT_VERSION = 1


class Trajectory:
    """Rows of NaN stand for the frames in which a side is not in view."""

    def __init__(self, robot: str, camera: Camera, times_s: Floats) -> None:
        self._count = len(times_s)
        self._arrays: dict[str, Any] = {
            "format_version": FORMAT_VERSION,
            "robot": robot,
            "times_s": times_s,
            "size_wh": (camera.width, camera.height),
            "intrinsics": [[camera.fx, 0, camera.cx], [0, camera.fy, camera.cy], [0, 0, 1]],
        }

    def add(self, index: int, hands: Sequence[Posed], is_sound: bool) -> None:
        for hand in hands:
            side, arrays = hand.human.pose.side, self._arrays
            if f"{side}_joint_names" not in arrays:
                arrays[f"{side}_joint_names"] = hand.robot.joint_names
                arrays[f"{side}_valid"] = np.zeros(self._count, bool)
                arrays[f"{side}_origin"] = np.full(self._count, "absent", "U8")
            arrays[f"{side}_valid"][index] = is_sound
            arrays[f"{side}_origin"][index] = hand.human.origin
            for name, value in {
                "q": hand.pose.q,
                "T_camera_root": hand.pose.T_camera_root,
                "T_camera_wrist": hand.pose.T_camera_wrist,
                "tips_m": hand.pose.tips_m,
                "human_joints_m": hand.human.pose.joints_m,
            }.items():
                if f"{side}_{name}" not in arrays:
                    arrays[f"{side}_{name}"] = np.full((self._count, *value.shape), np.nan)
                arrays[f"{side}_{name}"][index] = value

    def write(self, path: Path) -> None:
        sides = [side for side in SIDES if f"{side}_q" in self._arrays]
        np.savez_compressed(path, sides=np.array(sides, "U5"), **self._arrays)
