"""All seven steps for one input and any number of robots, which share the first three."""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from veredit.core import progress
from veredit.core.arrays import Rgb
from veredit.core.camera import Camera
from veredit.core.errors import NoHandError
from veredit.core.images import write_rgb
from veredit.embody import looking, stages
from veredit.embody.clip import observe_clip
from veredit.embody.compositing import Composite, Compositor
from veredit.embody.erasing import Erased, Eraser
from veredit.embody.footage import Footage, Write, open_footage
from veredit.embody.lighting import Lighting, LightMeter
from veredit.embody.measuring import Gauge, Measures
from veredit.embody.observation import WORKING_PX, Observation
from veredit.embody.posing import Poser
from veredit.embody.settings import DEFAULT_FOV_DEG, Settings
from veredit.embody.still import observe_still
from veredit.embody.supplied import SuppliedPoses, read_poses
from veredit.embody.trajectory import Trajectory
from veredit.embody.verdict import Verdict, is_sound, judge
from veredit.vision import shapes

_TRAJECTORY = "trajectory.npz"


@dataclass(frozen=True)
class Outcome:
    """One robot's edit. Files are named as they lie in its folder."""

    verdict: Verdict
    files: dict[str, str]
    """`result`, `trajectory` and each mask."""
    stages: dict[str, str]
    provenance: dict[str, Any]


@dataclass(frozen=True, eq=False)
class _Frame:
    """One frame after the shared steps."""

    index: int
    time_s: float
    dt_s: float | None
    seen: Observation
    erased: Erased
    lighting: Lighting | None
    gauge: Gauge


def embody_file(path: Path, folders: Mapping[str, Path], settings: Settings) -> dict[str, Outcome]:
    """Edit a picture or a clip once for each robot, and write the files into that robot's folder.

    Raises:
        InputError: The input, its poses or its mask cannot be used.
        NoHandError: It shows no hand.
    """
    footage = open_footage(path)
    count = len(footage.times_s)
    poses = read_poses(settings.poses, count, footage.size_wh) if settings.poses else None
    camera, camera_origin = _camera(footage, poses, settings)
    posers = {robot: Poser(robot) for robot in folders}  # a robot that cannot be had stops the run early
    observations, shown_index = _observe(footage, camera, poses, settings)
    if shown_index is None:
        raise NoHandError(
            f"No hand was found in {path.name}. Use a view in which a hand shows clearly, "
            "or give its joints with --poses."
        )

    eraser, meter = Eraser(count > 1, settings.seed), LightMeter()
    with ExitStack() as stack:
        takes = {
            robot: _Take(
                posers[robot],
                folder,
                stack.enter_context(footage.writer(folder)),
                footage,
                camera,
                settings.seed,
            )
            for robot, folder in folders.items()
        }
        frames = enumerate(zip(footage.frames(), observations, strict=True))
        for index, (rgb, seen) in progress.track(frames, "Drawing the robot", count):
            time_s = float(footage.times_s[index])
            dt_s = time_s - float(footage.times_s[index - 1]) if index else None
            erased, lighting = eraser.erase(rgb, seen), meter.read(rgb, seen, camera, dt_s)
            frame = _Frame(index, time_s, dt_s, seen, erased, lighting, Gauge(rgb, erased, seen, camera))
            shared = stages.shared_stages(rgb, erased, seen, camera) if index == shown_index else None
            for take in takes.values():
                result = take.add(frame)
                if shared:
                    take.keep_stages(shared | stages.robot_stages(result))

    provenance = {
        "camera": {"fov_deg": round(camera.fov_deg, 2), "origin": camera_origin},
        "models": looking.eyes(settings.segmenter, settings.device).provenance,
    } | ({"frames": count, "stages_frame": shown_index} if count > 1 else {})
    return {robot: take.finish(provenance) for robot, take in takes.items()}


class _Take:
    """Steps 4 to 7 for one robot."""

    def __init__(
        self, poser: Poser, folder: Path, write: Write, footage: Footage, camera: Camera, seed: int
    ) -> None:
        self._folder, self._write, self._files = folder, write, footage.file_names
        self._poser, self._compositor = poser, Compositor(camera, seed)
        self._trajectory = Trajectory(poser.robot, camera, footage.times_s)
        self._measures: list[Measures] = []
        self._stages: dict[str, str] = {}

    def add(self, frame: _Frame) -> Composite:
        hands = self._poser.pose(frame.seen.hands, frame.time_s)
        result = self._compositor.draw(frame.erased, hands, frame.seen, frame.lighting, frame.dt_s)
        self._measures.append(frame.gauge.measure(result, hands))
        self._trajectory.add(frame.index, hands, is_sound(self._measures[-1]))
        self._write(result.rgb, {"edit": result.edit, "human": frame.erased.human, "robot": result.robot})
        return result

    def keep_stages(self, pictures: dict[str, Rgb]) -> None:
        for number, (title, rgb) in enumerate(pictures.items(), start=1):
            self._stages[title] = f"stage-{number}.jpg"
            write_rgb(self._folder / self._stages[title], rgb)

    def finish(self, provenance: dict[str, Any]) -> Outcome:
        self._trajectory.write(self._folder / _TRAJECTORY)
        return Outcome(
            judge(self._measures), self._files | {"trajectory": _TRAJECTORY}, self._stages, provenance
        )


def _camera(footage: Footage, poses: SuppliedPoses | None, settings: Settings) -> tuple[Camera, str]:
    if settings.fov_deg is not None:
        return Camera.from_fov(*footage.size_wh, settings.fov_deg), "setting"
    if poses and poses.camera:
        return poses.camera, "poses"
    if footage.focal_px:
        return Camera.from_focal(*footage.size_wh, footage.focal_px), "exif"
    return Camera.from_fov(*footage.size_wh, DEFAULT_FOV_DEG), "default"


def _observe(
    footage: Footage, camera: Camera, poses: SuppliedPoses | None, settings: Settings
) -> tuple[Iterable[Observation], int | None]:
    """Each frame's observation, and the frame that shows the hands best, if any shows one."""
    size_wh = shapes.shrunk_size(*footage.size_wh, WORKING_PX)
    camera, frames = camera.resized(*size_wh), footage.small_frames(size_wh)
    masks = (
        (shapes.resized_mask(it, *size_wh) for it in footage.masks(settings.mask)) if settings.mask else None
    )
    eyes = looking.eyes(settings.segmenter, settings.device)
    if len(footage.times_s) > 1:
        clip = observe_clip(eyes, frames, footage.times_s, camera, poses, masks)
        return clip, clip.clearest
    seen = observe_still(
        eyes, next(frames), camera, poses.at(0) if poses else None, next(masks) if masks else None
    )
    return [seen], 0 if seen.hands else None
