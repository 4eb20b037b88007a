"""Real frames taken apart into scene, human and robot, so that faults of a known size can be planted."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from skimage import data

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.core.images import read_mask, read_picture
from veredit.core.video import open_clip
from veredit.metrics.replacement import colour_distance
from veredit.vision import shapes
from veredit.vision.fill import fill

WIDTH = 540


@dataclass(frozen=True)
class Stage:
    scene: str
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

    @property
    def truth(self) -> Rgb:
        return over(self.plate, self.paint, self.robot)

    @property
    def unit_px(self) -> float:
        return math.hypot(*self.human.shape) / 100

    def edited(self, shift: float = 0, turn: float = 0, robot: Mask | None = None) -> Rgb:
        """With the robot `shift` hundredths of the diagonal off, in the direction `turn`."""
        by = shift * self.unit_px * np.array([math.cos(turn), math.sin(turn)])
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


def moved(rgb: Rgb, by: Floats, zoom: float = 1) -> Rgb:
    motion = cv2.getRotationMatrix2D((rgb.shape[1] / 2, rgb.shape[0] / 2), 0, zoom)
    motion[:, 2] += by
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
    """The robot is cut out of a composite. No object is labelled, so the scene by the hands stands in."""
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
            reach = reach_of(human)
            hands = [it & (reach > 0.7 * reach[it].max()) for it in shapes.pieces(human, 300)]
            objects = shapes.grown(shapes.union(hands, human.shape), 20) & ~human
            yield Stage(scene.name, source, human, robot, paint, plate, erased, objects, composites)


def egodex_stages(folder: Path) -> Iterator[Stage]:
    """With model-labelled humans and objects. The robot is the hands' own shape, filled with a texture."""
    for path in sorted((folder / "egodex-masks").glob("*/*.png")):
        clip, index = path.stem.split("_frame")
        frame = next(open_clip(folder / "egodex" / path.parent.name / f"{clip}.mp4").frames({int(index)}))
        source = shapes.shrunk(frame, WIDTH)
        size_wh = source.shape[1::-1]
        labels = cv2.resize(cv2.imread(str(path), 0), size_wh, interpolation=cv2.INTER_NEAREST_EXACT)
        human, skin = (labels >= 1) & (labels <= 4), (labels >= 1) & (labels <= 2)
        paint = cv2.merge([cv2.resize(data.brick(), size_wh) // 2] * 3)
        yield Stage("EgoDex", source, human, skin, paint, *_fills(source, human), labels == 5)


def _is_same_scene(source: Rgb, composite: Rgb, human: Mask) -> bool:
    changed = shapes.opened(colour_distance(source, composite) > 15, 1.5)
    return bool(changed[~shapes.grown(human, 90)].mean() < 0.03)


def _fills(source: Rgb, human: Mask) -> tuple[Rgb, Rgb]:
    hole = shapes.grown(human, 3)
    return fill(source, hole), cv2.inpaint(source, hole.view(np.uint8), 3, cv2.INPAINT_TELEA)
