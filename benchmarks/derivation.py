"""Derive the catalogue's hands from their URDFs alone, and compare the results with their profiles.

    python benchmarks/derivation.py ../shared/data/hand-track/right_hand.npy

Each side of each hand is derived in every disguise of `disguises.py`. Both profiles then follow the same
track of a human hand. The exit status is 1 if a side or a finger is wrong.
"""

import argparse
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from disguises import DISGUISES, Disguised, disguised

from veredit.core.arrays import Floats
from veredit.core.hands import SIDES
from veredit.robots.catalogue import hands
from veredit.robots.custom.adding import models_by_side
from veredit.robots.custom.bundle import write_bundle
from veredit.robots.custom.derivation import Hints
from veredit.robots.hand import RobotHand, load_hand
from veredit.robots.retarget import Retargeter


@dataclass(frozen=True)
class Agreement:
    side: bool
    fingers: bool
    axes_deg: float
    tips_mm: float
    """The furthest that a derived fingertip lies from the catalogue's."""
    error_mm: float
    """The mean distance from the derived hand's fingertips to the human's."""
    cpu_s: float


def derived(file: Disguised, folder: Path, like: RobotHand) -> tuple[RobotHand, bool, float]:
    """The hand on the side of `like`, whether it was found to be that, and the time it took."""
    start_s = time.process_time()
    models = models_by_side([file.path], Hints())
    cpu_s = time.process_time() - start_s
    folder.mkdir()
    write_bundle(folder, "derived", models)
    return load_hand(str(folder), like.side), list(models) == [like.side], cpu_s


def agreement(known: RobotHand, kind: str, folder: Path, track: Floats, seed: int) -> Agreement:
    file = disguised(known.urdf.path, kind, folder.with_suffix(".urdf"), seed)
    found, is_same_side, cpu_s = derived(file, folder, known)

    def last_joints(hand: RobotHand) -> list[str]:
        tree = hand.kinematics
        return [tree.joint_of[[*filter(tree.drive_of, tree.chain(tip))][-1]].name for tip in hand.tip_links]

    def at_rest(hand: RobotHand) -> tuple[Floats, Floats]:
        q = np.clip(0.0, hand.lower, hand.upper)
        return (hand.link_poses(q)[hand.wrist_link] @ hand.T_link_wrist)[:3, :3], hand.fingertips(q)

    joints = [file.original_names[name] for name in last_joints(found)]
    (axes, tips_m), (known_axes, known_tips_m) = at_rest(found), at_rest(known)
    is_alike = found.fingers == known.fingers and joints == last_joints(known)
    return Agreement(
        is_same_side,
        is_alike,
        float(np.degrees(np.arccos(np.clip((np.vdot(file.turn @ axes, known_axes) - 1) / 2, -1, 1)))),
        1000 * np.linalg.norm(tips_m @ file.turn.T - known_tips_m, axis=1).max() if is_alike else np.nan,
        error_mm(found, track),
        cpu_s,
    )


def error_mm(hand: RobotHand, right_track: Floats) -> float:
    retargeter, track = Retargeter(hand), right_track * (1 if hand.side == "right" else -1, 1, 1)
    return 1000 * float(np.mean([retargeter.solve(joints, dt_s=1 / 30).tip_error_m for joints in track]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("track", type=Path, help="(frames, 21, 3) of a right hand, in metres")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    track = np.load(arguments.track).astype(float)

    print(
        "| hand | side and fingers right | axes, deg: others / bare | furthest tip, mm: others / bare "
        "| tracking error, mm: catalogue's / derived | worst ratio | CPU s |\n" + "|---" * 7 + "|"
    )
    wrong = 0
    with tempfile.TemporaryDirectory() as scratch:
        for number, entry in enumerate(it for it in hands() if it.name != "gripper"):
            found: dict[str, list[Agreement]] = {kind: [] for kind in DISGUISES}
            known_mm, ratios = [], []
            for side in SIDES:
                known = load_hand(entry.name, side)
                known_mm.append(error_mm(known, track))
                for kind, results in found.items():
                    folder = Path(scratch, f"{number}-{len(ratios)}")
                    results.append(
                        agreement(known, kind, folder, track, arguments.seed + number + len(ratios))
                    )
                    ratios.append(results[-1].error_mm / known_mm[-1])
            bare = found.pop("bare")
            square = [it for results in found.values() for it in results]
            right = sum(it.side and it.fingers for it in square + bare)
            wrong += len(ratios) - right
            print(
                f"| {entry.name} | {right} of {len(ratios)} "
                f"| {max(it.axes_deg for it in square):.0f} / {max(it.axes_deg for it in bare):.0f} "
                f"| {max(it.tips_mm for it in square):.1f} / {max(it.tips_mm for it in bare):.1f} "
                f"| {np.mean(known_mm):.1f} / {np.mean([it.error_mm for it in square + bare]):.1f} "
                f"| {max(ratios):.2f} | {max(it.cpu_s for it in square + bare):.1f} |",
                flush=True,
            )
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main())
