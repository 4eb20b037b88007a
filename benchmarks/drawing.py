"""What a 1080p frame costs to read, draw and write, against a plain transcode, in CPU time.

    python benchmarks/drawing.py ../shared/data/ego-clips [--robot R]...

Robots are drawn on the labelled EgoDex frames, with the dataset's joints and the labels as masks.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import av
import cv2
import numpy as np

from veredit.core.arrays import Rgb
from veredit.core.camera import Camera
from veredit.core.hands import HandPose
from veredit.core.process import reuse_freed_memory
from veredit.core.video import ClipWriter, MaskWriter, open_clip
from veredit.embody.compositing import Composite, composite
from veredit.embody.drawing import Drawer
from veredit.embody.erasing import Erased
from veredit.embody.grasp import grasp_of
from veredit.embody.lighting import estimate_lighting
from veredit.embody.observation import Hand, Observation, Sight
from veredit.embody.posing import Posed
from veredit.formats.sources import collect_sources, read_episode
from veredit.robots.arms import Reach, load_pair, plan_arms
from veredit.robots.embodiments import find_robot
from veredit.robots.hand import load_hand
from veredit.robots.retarget import Retargeter

ROBOTS = ("allegro", "shadow", "sharpa", "leap", "panda+allegro", "iiwa+sharpa", "xarm+leap")
OBJECT_LABEL = 5
REPEATS = 7


@dataclass(frozen=True)
class Labelled:
    video: Path
    rgb: Rgb
    labels: np.ndarray
    camera: Camera
    seen: Observation

    @classmethod
    def of(cls, folder: Path, label_file: Path) -> "Labelled":
        name, _, number = label_file.stem.partition("_frame")
        video, index = folder / "egodex" / label_file.parent.name / f"{name}.mp4", int(number)
        episode, labels = read_episode(collect_sources([video])[0]), cv2.imread(str(label_file), 0)
        hands = []
        for side, track in episode.hands.items():
            forearm = track.elbow_m[index] - track.joints_m[index, 0]
            pose = HandPose(side=side, joints_m=track.joints_m[index])
            hands.append(Hand(pose, forearm / np.linalg.norm(forearm), "supplied"))
        held = labels[::2, ::2] == OBJECT_LABEL
        human = (labels[::2, ::2] > 0) & ~held
        seen = Observation(hands, human, held, Sight(human, human))
        return cls(video, next(open_clip(video).frames([index])), labels, episode.camera, seen)


def median_ms(job: Callable[[], object], repeats: int = REPEATS) -> float:
    """The first turn only warms up."""
    times = []
    for _ in range(repeats + 1):
        start = time.process_time()
        job()
        times.append(1000 * (time.process_time() - start))
    return float(np.median(times[1:]))


def video_ms(frame: Labelled, folder: Path) -> dict[str, float]:
    clip, mask = open_clip(frame.video), frame.labels > 0
    frames = list(clip.frames())

    def transcode() -> None:
        with av.open(str(frame.video)) as source, av.open(str(folder / "plain.mp4"), "w") as output:
            stream = output.add_stream("libx264", clip.rate, {"crf": "18", "preset": "veryfast"})
            stream.width, stream.height = clip.size_wh
            for decoded in source.decode(video=0):
                rgb = av.VideoFrame.from_ndarray(decoded.to_ndarray(format="rgb24"), "rgb24")
                output.mux(stream.encode(rgb))
            output.mux(stream.encode(None))

    def write(writer: type[ClipWriter | MaskWriter], name: str, items: list[np.ndarray]) -> None:
        with writer(folder / name, clip) as opened:
            for item in items:
                opened.write(item)

    jobs = {
        "plain transcode": transcode,
        "open": lambda: open_clip(frame.video),
        "decode": lambda: sum(1 for _ in clip.frames()),
        "decode at half size": lambda: sum(1 for _ in clip.resized(960, 540).frames()),
        "encode": lambda: write(ClipWriter, "result.mp4", frames),
        "write one mask": lambda: write(MaskWriter, "mask.mkv", [mask] * len(frames)),
    }
    return {name: median_ms(job, 1) / len(frames) for name, job in jobs.items()}


def posed(robot: str, frame: Labelled) -> list[Posed]:
    arm, _, name = robot.rpartition("+")
    hands = {}
    for human in frame.seen.hands:
        hand = load_hand(name, human.pose.side)
        pose = Retargeter(hand).solve(human.pose.joints_m, forearm=human.forearm)
        hands[human.pose.side] = Posed(human, hand, pose)
    if arm:
        pairs = {side: load_pair(find_robot(robot), side) for side in hands}
        reaches = {
            side: Reach(it.pose.q[None], it.pose.T_camera_root[None], it.pose.T_camera_wrist[None])
            for side, it in hands.items()
        }
        for side, motion in plan_arms(pairs, reaches, np.zeros(1), camera=frame.camera).sides.items():
            hands[side] = replace(hands[side], arm=pairs[side].posed_arm(motion.q[0], motion.T_world_base))
    return list(hands.values())


def drawing_figures(robot: str, frame: Labelled) -> list[float]:
    hands, human = posed(robot, frame), (frame.labels > 0) & (frame.labels != OBJECT_LABEL)
    lighting = replace(estimate_lighting(frame.rgb, frame.seen, frame.camera), grain=0.0)

    def draw(drawer: Drawer) -> Composite:
        return composite(Erased(frame.rgb, human, human), drawer.draw(hands, frame.seen, lighting, None))

    drawers = [Drawer(frame.camera, 0, is_still=is_still) for is_still in (False, True)]
    clip, still = map(draw, drawers)
    return [
        median_ms(partial(draw, drawers[0])),
        median_ms(partial(draw, drawers[1]), 1),
        100 * clip.robot.mean(),
        np.abs(clip.rgb.astype(int) - still.rgb)[still.robot].mean(),
        100 * (1 - clip.robot[frame.labels == OBJECT_LABEL].mean()),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description="Reading, drawing and writing a frame.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--robot", action="append")
    options = parser.parse_args()
    reuse_freed_memory()
    cv2.setNumThreads(0)
    frames = [Labelled.of(options.folder, it) for it in sorted(options.folder.glob("egodex-masks/*/*.png"))]
    if not frames:
        parser.error(f"{options.folder} has no egodex-masks/<task>/<n>_frame<i>.png.")

    with tempfile.TemporaryDirectory() as folder:
        steps = video_ms(frames[0], Path(folder))
    grasps = [median_ms(lambda it=it: grasp_of(replace(it.seen), it.camera)) for it in frames]
    steps["read the grasp, for all robots"], plain_ms = float(np.mean(grasps)), steps["plain transcode"]
    print("| step | ms a frame | of a transcode |\n|---|---|---|")
    for name, ms in steps.items():
        print(f"| {name} | {ms:.1f} | {ms / plain_ms:.3f} |")

    print("\n| robot | clip, ms | of a transcode | still, ms | covers | clip less still | object kept |")
    print("|---" * 7 + "|")
    for robot in options.robot or ROBOTS:
        ms, still_ms, covers, error, kept = np.mean([drawing_figures(robot, it) for it in frames], axis=0)
        times = f"{ms:.0f} | {ms / plain_ms:.2f} | {still_ms:.0f}"
        print(f"| {robot} | {times} | {covers:.0f}% | {error:.1f} | {kept:.0f}% |", flush=True)


if __name__ == "__main__":
    main()
