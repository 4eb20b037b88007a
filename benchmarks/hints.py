"""Measure what one click does for a hand that `embody` misses, and what a click beside the hands does.

    python benchmarks/hints.py ../shared/data -o out/hints

It runs steps 1 and 2, which settle what is erased and what gets a robot. Few hands are missed in the frames
as they are, so each frame is also made harder. The sheets in the output folder show every click. The frames
have no licence, so keep those pictures private.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from veredit.api import HandHint
from veredit.core.arrays import Floats, Mask, Rgb
from veredit.core.camera import Camera
from veredit.core.hands import BONES, PALM, palm_length
from veredit.core.images import read_mask, read_picture, write_rgb
from veredit.embody import looking
from veredit.embody.observation import WORKING_PX, Observation
from veredit.embody.settings import DEFAULT_FOV_DEG, DEFAULT_SEGMENTER
from veredit.embody.still import observe_still
from veredit.formats.tables.writing import markdown_table
from veredit.vision import shapes

# Model-labelled: each hand in the 54 stills that gets no robot, or a guessed one. As shares of each side.
REAL_MISSES = {
    "handedit-frames/cut/human/01.webp": (0.985, 0.87),
    "handedit-frames/cut/human/08.webp": (0.97, 0.58),
    "handedit-frames/pour/human/03.webp": (0.98, 0.63),
    "handedit-frames/rearrange/human/03.webp": (0.83, 0.975),
    "ego-clips/photos/kitchen_5.jpg": (0.67, 0.85),
}
ERASED = 0.8
"""Of a hand's labelled pixels, the share that the human's mask must hold."""
ON_THE_HAND = 0.5
"""In palm lengths, how far the joints may on average lie from those read in the frame as it is."""
FAR = 0.3


@dataclass(frozen=True, eq=False)
class Target:
    click_px: Floats
    hand: Mask
    joints_px: Floats | None


Case = tuple[Rgb, Mask, list[Target]]


def camera_of(rgb: Rgb) -> Camera:
    return Camera.from_fov(*rgb.shape[1::-1], DEFAULT_FOV_DEG)


def observe(rgb: Rgb, *clicks_px: Floats) -> Observation:
    hints = [HandHint(*it) for it in clicks_px]
    return observe_still(looking.eyes(DEFAULT_SEGMENTER, "auto"), rgb, camera_of(rgb), None, None, hints)


def posed_px(seen: Observation, rgb: Rgb) -> list[Floats]:
    return [camera_of(rgb).project(it.pose.joints_m) for it in seen.hands if it.origin == "seen"]


def targets_in(rgb: Rgb, label: Mask) -> list[Target]:
    """A click lies in the thick of the label round each hand that is read in the frame as it is."""
    targets = []
    for joints in posed_px(observe(rgb), rgb):
        hand = label & shapes.hand_silhouette(joints, 0.3 * palm_length(joints), label.shape)
        if hand.any():
            targets.append(Target(shapes.deepest(hand)[0], hand, joints))
    return targets


def gloved(rgb: Rgb, label: Mask, targets: list[Target]) -> Case:
    """Dark blue, and without the skin's creases."""
    shade = cv2.GaussianBlur(rgb.mean(axis=2), (0, 0), 2)[..., None]
    cover = cv2.GaussianBlur(shapes.closed(label, 4).astype(np.float32), (0, 0), 1)[..., None]
    return (rgb * (1 - cover) + cover * shade * (0.15, 0.3, 0.6)).astype(np.uint8), label, targets


def dark(rgb: Rgb, label: Mask, targets: list[Target]) -> Case:
    return (
        np.clip(0.1 * rgb + np.random.default_rng(0).normal(0, 2, rgb.shape), 0, 255).astype(np.uint8),
        label,
        targets,
    )


def far(rgb: Rgb, label: Mask, targets: list[Target]) -> Case:
    """Shrunk, at the bottom of a view that goes on in its edges' colours."""
    height, width = label.shape
    offset = np.array([width * (1 - FAR) / 2, height * (1 - FAR)])
    move = np.column_stack([np.eye(2) * FAR, offset])
    wide = cv2.warpAffine(
        cv2.GaussianBlur(rgb, (0, 0), 1.2), move, (width, height), borderMode=cv2.BORDER_REPLICATE
    )

    def moved(mask: Mask) -> Mask:
        return cv2.warpAffine(mask.astype(np.float32), move, (width, height)) > 0.5

    return (
        wide,
        moved(label),
        [
            Target(
                it.click_px * FAR + offset,
                moved(it.hand),
                it.joints_px * FAR + offset,
            )
            for it in targets
        ],
    )


HARDSHIPS: dict[str, Callable[[Rgb, Mask, list[Target]], Case]] = {
    "gloved": gloved,
    "dark": dark,
    "far": far,
}


def outcome(seen: Observation, rgb: Rgb, target: Target) -> tuple[bool, bool]:
    """Whether the hand is erased, and whether read joints put a robot on it."""
    if (true := target.joints_px) is None:
        on_it = [shapes.hand_silhouette(it, 0.3 * palm_length(it), rgb.shape) for it in posed_px(seen, rgb)]
        has_robot = bool(shapes.sample(shapes.union(on_it, rgb.shape), target.click_px))
    else:
        misses = (np.linalg.norm(it - true, axis=1)[PALM].mean() for it in posed_px(seen, rgb))
        has_robot = any(it < ON_THE_HAND * palm_length(true) for it in misses)
    return bool(shapes.grown(seen.human, 2)[target.hand].mean() > ERASED), has_robot


def drawn(rgb: Rgb, seen: Observation, clicks_px: list[Floats]) -> Rgb:
    canvas = cv2.normalize(rgb, None, 0, 255, cv2.NORM_MINMAX)
    canvas[seen.human] = canvas[seen.human] // 2 + np.uint8([127, 30, 100])
    for joints in posed_px(seen, rgb):
        cv2.polylines(canvas, list(joints.astype(np.int32)[np.array(BONES)]), False, (0, 255, 0), 1)
    for click in clicks_px:
        cv2.circle(canvas, click.astype(int).tolist(), 4, (255, 255, 0), cv2.FILLED)
    return cv2.resize(canvas, (400, 260), interpolation=cv2.INTER_AREA)


def cases(data: Path, frames: list[Path]) -> Iterator[tuple[str, Rgb, Mask | None, list[Target]]]:
    for name, place in REAL_MISSES.items():
        rgb = shapes.shrunk(read_picture(data / name).rgb, WORKING_PX)
        click_px = np.multiply(place, rgb.shape[1::-1])
        yield "as it is", rgb, None, [Target(click_px, shapes.disc(click_px, 4, rgb.shape), None)]
    for rgb, label in map(labelled, frames):
        targets = targets_in(rgb, label)
        yield from ((name, *harden(rgb, label, targets)) for name, harden in HARDSHIPS.items())


def labelled(frame: Path) -> tuple[Rgb, Mask]:
    picture = read_picture(frame)
    return picture.rgb, read_mask(frame.parents[1] / "human-mask" / f"{frame.stem}.png", picture.size_wh)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("-o", "--out", type=Path, required=True)
    parser.add_argument("--every", type=int, default=1, help="take every Nth frame")
    parser.add_argument("--first", type=int, default=0, help="start at this frame")
    arguments = parser.parse_args()
    frames = sorted(arguments.data.glob("handedit-frames/*/human/*.webp"))[arguments.first :: arguments.every]
    if not frames:
        parser.error(f"{arguments.data} has no handedit-frames/<scene>/human/*.webp.")

    counts, tiles, spoilt = defaultdict(Counter), defaultdict(list), []
    for name, rgb, label, targets in cases(arguments.data, frames):
        before = observe(rgb)
        if not (missed := [it for it in targets if not all(outcome(before, rgb, it))]):
            continue
        clicks_px = [it.click_px for it in missed]
        after = observe(rgb, *clicks_px)
        tiles[name] += [drawn(rgb, before, []), drawn(rgb, after, clicks_px)]
        if label is not None:
            spoilt.append((after.human & ~shapes.grown(before.human | label, 0.01 * max(label.shape))).mean())
        for target in missed:
            counts[name].update(
                dict(enumerate((True, *outcome(before, rgb, target), *outcome(after, rgb, target))))
            )
    rows = [[name, *(str(int(it[at])) for at in (0, 1, 3, 2, 4))] for name, it in counts.items()]
    print(
        markdown_table(["frames", "missed", "erased before", "after", "with a robot before", "after"], rows)
    )
    print(
        f"Newly erased beside the labels: {np.median(spoilt):.2%} of the picture, at most {max(spoilt):.2%}."
    )

    chance, found = np.random.default_rng(0), Counter[str]()
    for rgb, label in map(labelled, frames):
        beside = shapes.positions(~shapes.grown(label | observe(rgb).human, 0.03 * max(label.shape)))
        clicks_px = list(chance.choice(beside, 4))
        after = observe(rgb, *clicks_px)
        found.update(it.found for it in after.answers)
        if any(it.found != "nothing" for it in after.answers):
            tiles["beside"].append(drawn(rgb, after, clicks_px))
    print(f"{found.total()} clicks beside the hands found: {dict(found)}")

    arguments.out.mkdir(parents=True, exist_ok=True)
    for name, its in tiles.items():
        its += [its[0] * 0] * (-len(its) % 4)
        write_rgb(
            arguments.out / f"{name}.png",
            np.vstack([np.hstack(its[at : at + 4]) for at in range(0, len(its), 4)]),
        )


if __name__ == "__main__":
    main()
