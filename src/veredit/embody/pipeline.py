"""All seven steps for one input and any number of robots, which share the first three."""

from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from threadpoolctl import threadpool_limits

from veredit.core import progress
from veredit.core.camera import Camera
from veredit.core.errors import NoHandError
from veredit.embody import looking
from veredit.embody.clip import observe_clip
from veredit.embody.erasing import Eraser
from veredit.embody.footage import Footage, open_footage
from veredit.embody.lighting import LightMeter
from veredit.embody.observation import WORKING_PX, Observation
from veredit.embody.posing import Poser
from veredit.embody.settings import DEFAULT_FOV_DEG, Settings
from veredit.embody.still import observe_still
from veredit.embody.supplied import SuppliedPoses, read_poses
from veredit.embody.take import Outcome, SharedFrame, Take
from veredit.vision import shapes


def embody_file(path: Path, folders: Mapping[str, Path], settings: Settings) -> dict[str, Outcome]:
    """Edit a picture or a clip once for each robot, and write the files into that robot's folder.

    Raises:
        InputError: The input, its poses or its mask cannot be used.
        NoHandError: It shows no hand.
    """
    # The matrices here are small, and idle BLAS threads spin on the cores that the models need.
    with threadpool_limits(1, user_api="blas"):
        return _embody(path, folders, settings)


def _embody(path: Path, folders: Mapping[str, Path], settings: Settings) -> dict[str, Outcome]:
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
    takes = {it: Take(posers[it], folder, footage, camera, settings.seed) for it, folder in folders.items()}
    with ExitStack() as stack, ThreadPoolExecutor(1) as pool:
        writes = {robot: stack.enter_context(take.writing()) for robot, take in takes.items()}
        frames = enumerate(zip(footage.frames(), observations, strict=True))
        for index, (rgb, seen) in progress.track(frames, "Drawing the robot", count):
            erasing = pool.submit(eraser.erase, rgb, seen)
            time_s = float(footage.times_s[index])
            dt_s = time_s - float(footage.times_s[index - 1]) if index else None
            lighting = meter.read(rgb, seen, camera, dt_s)
            frame = SharedFrame(
                index, time_s, dt_s, rgb, camera, seen, lighting, erasing, index == shown_index
            )
            for robot, take in takes.items():
                take.add(frame, writes[robot])

    provenance = {
        "camera": {"fov_deg": round(camera.fov_deg, 2), "origin": camera_origin},
        "models": looking.eyes(settings.segmenter, settings.device).provenance,
    } | ({"frames": count, "stages_frame": shown_index} if count > 1 else {})
    return {robot: take.finish(provenance) for robot, take in takes.items()}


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
