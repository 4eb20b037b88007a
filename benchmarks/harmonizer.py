"""Train harmonizers, measure them on hands that they were not trained on, and time their use in a clip.

    python benchmarks/harmonizer.py ../shared/data

The frames are those that `veredit train harmonizer` reads from five EgoDex clips and five folders of stills.
Two clips show one scene, so there are nine. The limb finder masks them.

- Unseen frames: one training on the first 80% of each scene, measured on the last 20%.
- Unseen scenes: three trainings on six scenes, each measured on the other three.

Each frame is disturbed 8 times at 480 px, and restored by the fast filters. The error is the mean CIE76
distance from the undisturbed frame inside the disturbed region, averaged within each scene and then over the
scenes. The baseline scales each channel to the training hands' mean. The exit status is 1 unless the error
of unseen frames is halved.
"""

import argparse
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from rich.console import Console
from rich.table import Table

from veredit.core import progress
from veredit.core.arrays import Floats, Mask, Rgb
from veredit.core.hands import HandPose
from veredit.core.video import open_clip
from veredit.embody.harmonizing import Harmonizing
from veredit.embody.lighting import LightMeter, estimate_lighting
from veredit.embody.observation import Hand, Observation, Sight
from veredit.formats.sources import collect_sources, read_episode
from veredit.metrics.replacement import colour_distance
from veredit.train.harmonizer.fitting import fit
from veredit.train.harmonizer.gathering import gather, list_material
from veredit.train.harmonizer.lessons import examination
from veredit.train.harmonizer.samples import Sample, sample_of
from veredit.train.harmonizer.settings import DEFAULT_FRAMES, DEFAULT_STEPS
from veredit.vision import shapes
from veredit.vision.harmonizer.arguments import for_robot
from veredit.vision.harmonizer.checkpoint import Checkpoint, write_checkpoint
from veredit.vision.harmonizer.filters import filtered
from veredit.vision.harmonizer.grading import grade
from veredit.vision.harmonizer.network import Network
from veredit.vision.harmonizer.view import view_of

_DISTURBANCES = 8
_FOLDS = 3
_TIMED_CLIP = "ego-clips/egodex/basic_pick_and_place/0.mp4"


@dataclass(frozen=True, eq=False)
class Frame:
    rgb: Rgb
    human: Mask
    sample: Sample


def read_scenes(data: Path) -> dict[str, list[Frame]]:
    paths = [data / "ego-clips/egodex", *sorted(data.glob("handedit-frames/*/human"))]
    scenes = defaultdict(list)
    for rgb, human, place in gather(list_material(paths), DEFAULT_FRAMES, "cpu", progress.notify):
        if sample := sample_of(rgb, human, place):
            scenes[Path(place).parent.name].append(Frame(rgb, human, sample))
    return dict(sorted(scenes.items()))


def errors(network: Network, frames: Sequence[Frame], mean_hand: Floats, *, is_skin: bool) -> Floats:
    """CIE76 before, after and of the baseline; squared error before and after; CIE76 if undisturbed."""

    def restored(rgb: Rgb, region: Floats) -> Rgb:
        rgb, patch = rgb.copy(), ((0, 0, *rgb.shape[1::-1]), region)
        arguments = network.predict(view_of(rgb, [patch]), is_skin=is_skin)
        grade(rgb, patch, arguments if is_skin else for_robot(arguments), is_guarded=not is_skin)
        return rgb

    rng, rows = np.random.default_rng(1), []
    for frame in [*frames] * _DISTURBANCES:
        planes = torch.from_numpy(np.dstack([frame.rgb / 255, frame.human])).float().permute(2, 0, 1)
        white = torch.from_numpy(frame.sample.white).float()
        lesson = examination(planes[None], white[None], rng, is_skin=is_skin)
        truth, before = (
            (255 * it[0]).round().byte().permute(1, 2, 0).numpy() for it in (lesson.truth, lesson.disturbed)
        )
        region = lesson.region[0, 0].numpy()
        inside = region > 0.5
        gains = 1 + region[..., None] * (mean_hand / before[inside].mean(axis=0) - 1)
        scaled = (before * gains).round().clip(0, 255).astype(np.uint8)
        pictures = (before, restored(before, region), scaled, restored(truth, region), truth)
        *others, wanted = (it[inside][None] for it in pictures)
        distances = [colour_distance(it, wanted).mean() for it in others]
        squares = [np.mean((it.astype(float) - wanted) ** 2) for it in others[:2]]
        rows.append([*distances[:3], *squares, distances[3]])
    return np.mean(rows, axis=0)


def trial(
    training: Sequence[Frame], held_out: dict[str, list[Frame]], steps: int
) -> tuple[Network, dict[str, Floats]]:
    """For each held-out scene, the errors of skin and of paint."""
    start = time.process_time()
    network = fit([frame.sample for frame in training], steps, 0, torch.device("cpu"))
    progress.notify(f"Trained on {len(training)} frames in {time.process_time() - start:.0f} s of CPU time.")
    mean_hand = np.mean([frame.rgb[frame.human].mean(axis=0) for frame in training], axis=0)
    return network, {
        scene: np.array([errors(network, frames, mean_hand, is_skin=it) for it in (True, False)])
        for scene, frames in held_out.items()
    }


def error_table(trials: dict[str, dict[str, Floats]]) -> Table:
    headings = ("Before", "After", "Ratio", "Scenes' ratios", "Squared", "Baseline", "Undisturbed")
    table = Table("Held out", "Surface", *headings)
    for name, by_scene in trials.items():
        for surface, rows in zip(("skin", "paint"), np.stack([*by_scene.values()], axis=1), strict=True):
            before, after, baseline, squared_before, squared_after, undisturbed = rows.mean(axis=0)
            ratios = rows[:, 1] / rows[:, 0]
            table.add_row(
                name,
                surface,
                *(f"{it:.2f}" for it in (before, after, after / before)),
                f"{ratios.min():.2f} to {ratios.max():.2f}",
                f"{squared_after / squared_before:.2f}",
                f"{baseline / before:.2f}" if surface == "skin" else "",
                f"{undisturbed:.2f}",
            )
    return table


def cost_table(network: Network, video: Path, frames: Sequence[Frame]) -> Table:
    """The limbs stand in for the robot. Each frame takes the mask of the nearest one that has a mask."""
    episode, clip = read_episode(collect_sources([video])[0]), open_clip(video)
    with tempfile.TemporaryDirectory() as scratch:
        write_checkpoint(path := Path(scratch, "harmonizer.safetensors"), Checkpoint(network, {}))
        harmonizing, meter = Harmonizing(path, "cpu"), LightMeter()
    times_ms, stops = defaultdict(list), []

    def timed(name: str, work: Callable[..., object], *arguments: object) -> object:
        start = time.process_time()
        result = work(*arguments)
        times_ms[name].append(1e3 * (time.process_time() - start))
        return result

    for index, rgb in enumerate(clip.frames()):
        human, dt_s = frames[index * len(frames) // clip.frame_count].human, 1 / 30 if index else None
        poses = [HandPose(side, track.joints_m[index]) for side, track in episode.hands.items()]
        hands = [Hand(pose, np.zeros(3), "supplied") for pose in poses]
        seen = Observation(hands, human, np.zeros_like(human), Sight(human, human))
        steady = timed("meter", meter.read, rgb, seen, episode.camera, dt_s)
        single = timed("every frame", estimate_lighting, rgb, seen, episode.camera)
        stops.append(np.log2([steady.white, single.white]))
        alpha = cv2.resize(human.astype(np.float32), clip.size_wh)
        left, top, right, bottom = box = shapes.box(alpha > 0)
        timed("harmonizer", harmonizing.apply, rgb, [(box, alpha[top:bottom, left:right])], dt_s)
        if index % 10 == 0:
            crop = torch.from_numpy(rgb[top:bottom, left:right]).permute(2, 0, 1)[None] / 255
            timed("torch", filtered, crop, torch.full((1, 7), 0.1))

    table = Table("A 1080p frame", "Veredit", "Baseline", "Ratio")
    mean_ms = {name: np.mean(values[1:]) for name, values in times_ms.items()}
    for name, ours, theirs in (
        ("Harmonizer (ms), against its filters in torch", mean_ms["harmonizer"], mean_ms["torch"]),
        ("Light meter (ms), against measuring each frame", mean_ms["meter"], mean_ms["every frame"]),
        ("Its largest step (stops), against the same", *np.abs(np.diff(stops, axis=0)).max(axis=(0, 2))),
    ):
        table.add_row(name, *(f"{it:.3g}" for it in (ours, theirs, ours / theirs)))
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--steps", type=int, default=DEFAULT_STEPS)
    options = parser.parse_args()
    scenes, console = read_scenes(options.data), Console(width=120)
    console.print("Frames:", ", ".join(f"{name} {len(frames)}" for name, frames in scenes.items()))

    cuts = {name: round(0.8 * len(frames)) for name, frames in scenes.items()}
    starts = [frame for name, cut in cuts.items() for frame in scenes[name][:cut]]
    network, seen = trial(starts, {name: scenes[name][cut:] for name, cut in cuts.items()}, options.steps)
    console.print(cost_table(network, options.data / _TIMED_CLIP, scenes[Path(_TIMED_CLIP).parent.name]))
    unseen = {}
    for fold in range(_FOLDS):
        held_out = {name: scenes[name] for name in list(scenes)[fold::_FOLDS]}
        rest = [frame for name, frames in scenes.items() if name not in held_out for frame in frames]
        unseen |= trial(rest, held_out, options.steps)[1]
    console.print(error_table({"frames": seen, "scenes": unseen}))
    before, after = np.mean([*seen.values()], axis=0)[0, :2]
    raise SystemExit(int(after > before / 2))


if __name__ == "__main__":
    main()
