"""Real frames taken apart into scene, human and robot, so that faults of a known size can be planted."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from skimage import data

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.core.camera import Camera
from veredit.core.hands import BONES, TIPS
from veredit.core.images import read_mask, read_picture
from veredit.core.video import open_clip
from veredit.formats import egodex
from veredit.metrics.flicker import Frame
from veredit.metrics.replacement import colour_distance
from veredit.vision import shapes
from veredit.vision.fill import fill

WIDTH = 540


@dataclass(frozen=True)
class Stage:
    group: str
    source: Rgb
    human: Mask
    robot: Mask
    paint: Rgb
    """It shows the robot under `robot`."""
    plate: Rgb
    """The ground truth's scene without the human."""
    erased: Rgb
    """An editor's. It is filled in another way, so that it does not match the ground truth."""
    objects: Mask
    composites: tuple[Rgb, ...] = ()
    """The paper's own pictures."""
    fingertips: Sequence[tuple[float, float]] = ()
    before: Frame | None = None
    """The frame before, edited as this one is."""

    @property
    def truth(self) -> Rgb:
        return over(self.plate, self.paint, self.robot)

    @property
    def unit_px(self) -> float:
        return math.hypot(*self.human.shape) / 100

    def offset(self, shift: float, turn: float) -> Floats:
        return shift * self.unit_px * np.array([math.cos(turn), math.sin(turn)])

    def edited(self, shift: float = 0, turn: float = 0, robot: Mask | None = None) -> Rgb:
        """With the robot `shift` hundredths of the diagonal off, in the direction `turn`."""
        by = self.offset(shift, turn)
        return over(
            self.erased, moved(self.paint, by), moved_mask(self.robot if robot is None else robot, by)
        )

    def shortened(self, by: float) -> Rgb:
        """With the far end of each robot cut off."""
        reach, robot = reach_of(self.human), self.robot.copy()
        for piece in shapes.pieces(self.robot):
            robot[piece] = reach[piece] < reach[piece].max() - by * self.unit_px
        return self.edited(robot=robot)

    def with_hand(self, change: Callable[[Rgb], Rgb]) -> Rgb:
        return over(self.source, change(self.source), shapes.grown(self.human, 1))


def over(below: Rgb, above: Rgb, mask: Mask) -> Rgb:
    return np.where(mask[..., None], above, below)


def moved(rgb: Rgb, by: Floats | float = 0, zoom: float | tuple[float, float] = 1) -> Rgb:
    zooms = np.broadcast_to(zoom, 2)
    motion = np.column_stack([np.diag(zooms), (1 - zooms) * rgb.shape[1::-1] / 2 + by])
    return cv2.warpAffine(rgb, motion, rgb.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


def moved_mask(mask: Mask, by: Floats) -> Mask:
    return moved(mask * np.uint8(255), by) > 127


def toned(rgb: Rgb, gain: float | tuple[float, float, float] = 1, gamma: float = 1) -> Rgb:
    return np.clip(255 * (rgb / 255) ** gamma * gain, 0, 255).round().astype(np.uint8)


def jpeg(rgb: Rgb, quality: int) -> Rgb:
    return cv2.imdecode(cv2.imencode(".jpg", rgb, (cv2.IMWRITE_JPEG_QUALITY, quality))[1], cv2.IMREAD_COLOR)


def drifted(rgb: Rgb) -> Rgb:
    """As an editor that redraws the whole picture leaves it."""
    return jpeg(toned(moved(rgb, np.array([3, -2]), 1.01), (1.06, 1, 0.92), 0.9), 70)


def reach_of(human: Mask) -> Floats:
    entry = human & shapes.rim(human.shape)
    if not entry.any():
        entry[-1] = True
    return shapes.distance_to(entry)


def wood(shape: tuple[int, ...], colour: Floats) -> Rgb:
    noise = np.random.default_rng(0).normal(size=shape[:2]).astype(np.float32)
    grain = cv2.GaussianBlur(noise, (0, 0), sigmaX=25, sigmaY=1.2)
    return np.clip(colour * (1 + 0.06 * grain / grain.std())[..., None], 0, 255).astype(np.uint8)


def paper_stages(folder: Path) -> Iterator[Stage]:
    """The robot is cut out of a composite."""
    for scene in sorted(it for it in folder.iterdir() if it.is_dir()):
        robots = sorted(it for it in scene.iterdir() if not it.name.startswith("human"))
        for index, path in enumerate(sorted((scene / "human").iterdir())):
            source = read_picture(path).rgb
            human = read_mask(scene / "human-mask" / f"{path.stem}.png", source.shape[1::-1])
            human = shapes.closed(human, 5)
            composites = tuple(read_picture(it / path.name).rgb for it in robots)
            # A few composites are of another moment than their frame.
            composites = tuple(it for it in composites if _is_same_scene(source, it, human))
            paint = composites[index % len(composites)]
            plate, erased = _fills(source, human)
            is_new = (colour_distance(paint, plate) > 15) & (colour_distance(paint, source) > 8)
            is_grey = paint.max(axis=2) - paint.min(axis=2) < 25
            robot = shapes.closed(shapes.opened(is_new & is_grey, 2), 3)
            robot = shapes.union(shapes.pieces(robot, 300), human.shape)
            yield Stage("Paper", source, human, robot, paint, plate, erased, _by_hands(human), composites)


def egodex_stages(folder: Path) -> Iterator[Stage]:
    """With model-labelled humans and objects. The robot is the hands' own shape, filled with a texture."""
    for path in sorted((folder / "egodex-masks").glob("*/*.png")):
        clip, index = path.stem.split("_frame")
        frame = next(open_clip(folder / "egodex" / path.parent.name / f"{clip}.mp4").frames({int(index)}))
        source = shapes.shrunk(frame, WIDTH)
        size_wh = source.shape[1::-1]
        labels = cv2.resize(cv2.imread(str(path), 0), size_wh, interpolation=cv2.INTER_NEAREST_EXACT)
        human, skin = (labels >= 1) & (labels <= 4), (labels >= 1) & (labels <= 2)
        yield Stage("EgoDex", source, human, skin, _bricks(size_wh), *_fills(source, human), labels == 5)


def photo_stages(folder: Path) -> Iterator[Stage]:
    """Raised hands, on which nothing was tuned. The masks go with the pixels as they are stored."""
    for path in sorted((folder / "hand-masks" / "img").iterdir()):
        stored = cv2.imread(str(path), cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION)
        source = shapes.shrunk(cv2.cvtColor(stored, cv2.COLOR_BGR2RGB), WIDTH)
        size_wh = source.shape[1::-1]
        human = cv2.resize(cv2.imread(str(path.parents[1] / "mask" / path.name), 0), size_wh) > 127
        yield Stage(
            "Unseen", source, human, human, _bricks(size_wh), *_fills(source, human), _by_hands(human)
        )


def panned(stage: Stage) -> Stage:
    """With a frame before it, since which the camera has panned and zoomed, and the limb has moved."""
    step, pan = np.array([3, -2]), partial(moved, by=np.array([-4, 1.5]), zoom=1.005)
    human, robot = moved_mask(stage.human, step), moved_mask(stage.robot, step)
    source = over(stage.plate, moved(stage.source, step), human)
    earlier = over(stage.erased, moved(stage.paint, step), robot)
    before = Frame(pan(source), pan(earlier), pan((human | robot) * np.uint8(255)) > 127)
    return replace(stage, group="Panned", source=over(stage.plate, stage.source, stage.human), before=before)


def clip_stages(folder: Path) -> Iterator[Stage]:
    """Neighbouring frames of real clips. A stick robot is drawn over each hand, on its tracked joints."""
    for path in sorted((folder / "egodex").glob("*/*.mp4")):
        episode = egodex.read(path, path.stem)
        tracks = [hand.joints_m for hand in episode.hands.values()]
        yield from _steps("EgoDex clips", path, episode.camera, tracks, range(10, 90, 16))
    path = folder / "moving-camera" / "spray_bottle.mp4"
    with np.load(path.with_suffix(".npz")) as known:
        (fx, _, cx), (_, fy, cy), _ = known["intrinsics"]
        camera = Camera(*map(int, known["intrinsics_size_wh"]), fx, fy, cx, cy)
        yield from _steps("Turning head", path, camera, [known["right_joints_camera"]], range(1, 24, 2))


def _steps(group: str, path: Path, camera: Camera, tracks: Sequence[Floats], ends: range) -> Iterator[Stage]:
    wanted = sorted(end - back for end in ends for back in (0, 1))
    stages = []
    for index, frame in zip(wanted, open_clip(path).frames(set(wanted)), strict=True):
        source = shapes.shrunk(frame, WIDTH)
        view = camera.resized(*source.shape[1::-1])
        hands = [view.project(track[index]) for track in tracks if np.isfinite(track[index]).all()]
        stages.append(_with_sticks(group, source, hands))
    for before, after in zip(stages[::2], stages[1::2], strict=True):
        yield replace(after, before=Frame(before.source, before.edited(), before.human))


def _with_sticks(group: str, source: Rgb, hands_px: Sequence[Floats]) -> Stage:
    paint = np.zeros_like(source)
    for joints in hands_px:
        for number, bone in enumerate(BONES):
            start, end = (16 * joints[list(bone)]).astype(int).tolist()
            cv2.line(paint, start, end, (40 + 15 * (number % 4),) * 3, 9, shift=4)
    robot = paint.any(axis=2)
    tips = [(x, y) for joints in hands_px for x, y in joints[TIPS]]
    human, objects = shapes.grown(robot, 6), np.zeros_like(robot)
    return Stage(group, source, human, robot, over(source, paint, robot), source, source, objects, (), tips)


def _bricks(size_wh: tuple[int, int]) -> Rgb:
    return cv2.merge([cv2.resize(data.brick(), size_wh) // 2] * 3)


def _by_hands(human: Mask) -> Mask:
    """It stands in where no object is labelled."""
    reach = reach_of(human)
    hands = [it & (reach > 0.7 * reach[it].max()) for it in shapes.pieces(human, 300)]
    return shapes.grown(shapes.union(hands, human.shape), 20) & ~human


def _is_same_scene(source: Rgb, composite: Rgb, human: Mask) -> bool:
    changed = shapes.opened(colour_distance(source, composite) > 15, 1.5)
    return bool(changed[~shapes.grown(human, 90)].mean() < 0.03)


def _fills(source: Rgb, human: Mask) -> tuple[Rgb, Rgb]:
    hole = shapes.grown(human, 3)
    return fill(source, hole), cv2.inpaint(source, hole.view(np.uint8), 3, cv2.INPAINT_TELEA)
