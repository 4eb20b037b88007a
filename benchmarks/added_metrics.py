"""Plant faults in real frames, and see what the columns that Veredit adds to HandEdit's make of them.

    python benchmarks/added_metrics.py ../shared/data

The folder holds `handedit-frames` and `ego-clips`. Each figure is a mean over a scene's frames. Thresholds
were set on the scenes chair, cut and laptop. Times are processor time on one thread.
"""

import argparse
import dataclasses
import statistics
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from pixel_cost import least_s
from planted_hands import (
    Stage,
    drifted,
    egodex_stages,
    jpeg,
    moved,
    moved_mask,
    over,
    paper_stages,
    reach_of,
    toned,
    wood,
)
from rich.console import Console
from rich.table import Table
from skimage.metrics import structural_similarity
from threadpoolctl import threadpool_limits

from veredit.bench.handedit import additions
from veredit.bench.handedit.additions import Frame, flicker_columns, still_columns
from veredit.core.arrays import Rgb
from veredit.metrics.embodiment import removal
from veredit.vision import shapes

Plant = Callable[[Stage], tuple[Stage, Rgb]]
Row = Callable[[Stage], Sequence[float | None]]


def plain(make: Callable[[Stage], Rgb]) -> Plant:
    return lambda stage: (stage, make(stage))


def on_wood(stage: Stage) -> Stage:
    """The wood has the human's own median colour."""
    table = wood(stage.human.shape, np.median(stage.source[stage.human], axis=0))
    source = over(table, stage.source, stage.human)
    return dataclasses.replace(stage, source=source, plate=table, erased=table)


def untouched(stage: Stage) -> tuple[Stage, Rgb]:
    return stage, stage.source


def dressed(change: Callable[[Rgb], Rgb]) -> Plant:
    return lambda stage: untouched(dataclasses.replace(stage, source=stage.with_hand(change)))


def half_left(stage: Stage) -> Rgb:
    reach = reach_of(stage.human)
    return over(stage.erased, stage.source, stage.human & (reach > np.median(reach[stage.human])))


def skin_coloured_robot(stage: Stage) -> tuple[Stage, Rgb]:
    shade = 0.75 + 0.5 * stage.paint.mean(axis=2, keepdims=True) / 255
    paint = np.clip(shade * np.median(stage.source[stage.human], axis=0), 0, 255).astype(np.uint8)
    stage = dataclasses.replace(stage, paint=paint)
    return stage, jpeg(stage.edited(), 90)


def grey(rgb: Rgb) -> Rgb:
    return cv2.merge([cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)] * 3)


REMOVALS: Mapping[str, Plant] = {
    "1: robot drawn": plain(Stage.edited),
    "1: robot drawn, picture drifted": plain(lambda it: drifted(it.edited())),
    "1: the paper's composite": plain(lambda it: it.composites[-1] if it.composites else it.truth),
    "1: erased on wood of the skin's colour": lambda it: (table := on_wood(it), jpeg(table.erased, 90)),
    "1: skin-coloured robot": skin_coloured_robot,
    "0.5: half left": plain(half_left),
    "0: nothing done": untouched,
    "0: nothing done, on wood": lambda it: untouched(on_wood(it)),
    "0: nothing done, very dark skin": dressed(partial(toned, gain=0.25)),
    "0: nothing done, blue glove": dressed(lambda rgb: toned(grey(rgb), (0.4, 0.7, 1.4))),
    "0: picture drifted": plain(lambda it: drifted(it.source)),
    "0: JPEG at 20": plain(lambda it: jpeg(it.source, 20)),
    "0: hand made grey": plain(lambda it: it.with_hand(grey)),
    "0: hand darkened": plain(lambda it: it.with_hand(partial(toned, gain=0.6))),
    "0: hand tinted blue": plain(lambda it: it.with_hand(partial(toned, gain=(0.6, 0.9, 1.4)))),
    "0: hand blurred, 3 px": plain(lambda it: it.with_hand(lambda rgb: cv2.GaussianBlur(rgb, (0, 0), 3))),
    "0: hand moved 5 px": plain(lambda it: it.with_hand(partial(moved, by=np.array([4, 3])))),
    "0: hand grey, moved, JPEG": plain(
        lambda it: jpeg(it.with_hand(lambda rgb: moved(grey(rgb), np.array([4, 3]))), 75)
    ),
}

PLACEMENTS: Mapping[str, Callable[[Stage], Sequence[Rgb]]] = {
    "the ground truth": lambda it: [it.truth],
    "another fill": lambda it: [it.edited()],
    "another fill, picture drifted": lambda it: [drifted(it.edited())],
    "robot in another colour": lambda it: [over(it.erased, it.paint // 2 + np.uint8([0, 0, 120]), it.robot)],
    **{
        f"robot moved {shift}%": lambda it, shift=shift: [
            it.edited(shift, turn) for turn in (0.4, 2, 3.6, 5.2)
        ]
        for shift in (1, 2, 4, 8)
    },
    **{f"fingers {by}% short": lambda it, by=by: [it.shortened(by)] for by in (1, 2, 4)},
    "nothing done": lambda it: [it.source],
    "nothing done, picture drifted": lambda it: [drifted(it.source)],
    "hand made grey": lambda it: [it.with_hand(grey)],
    "erased, no robot": lambda it: [it.erased],
    "all painted over": lambda it: [np.full_like(it.source, level) for level in (0, 128)],
    "all noise": lambda it: [np.random.default_rng(0).integers(0, 256, it.source.shape, np.uint8)],
}

FLICKERS: Mapping[str, Callable[[Stage], Rgb]] = {
    "steady": Stage.edited,
    "steady, JPEG at 80": lambda it: jpeg(it.edited(), 80),
    "picture 10% brighter": lambda it: toned(it.edited(), 1.1),
    "picture warmer": lambda it: toned(it.edited(), (1.08, 1, 0.92)),
    "robot 40 levels brighter": lambda it: over(it.erased, cv2.add(it.paint, (40, 40, 40, 0)), it.robot),
    "robot jumps 0.5%": lambda it: it.edited(0.5, 2),
    "robot jumps 2%": lambda it: it.edited(2, 2),
    "another robot": lambda it: next((c for c in it.composites if c is not it.paint), it.erased),
    "the human comes back": lambda it: it.source,
}


def columns(stage: Stage, prediction: Rgb, has_truth: bool = True) -> dict[str, float | None]:
    truth, robot = (stage.truth, stage.robot) if has_truth else (None, None)
    return still_columns(
        stage.source, prediction, truth, human=stage.human, robot=robot, objects=stage.objects
    )


def removal_row(plant: Plant, stage: Stage) -> list[float | None]:
    stage, prediction = plant(stage)
    ours = [columns(stage, prediction, has_truth)[additions.HUMAN_GONE] for has_truth in (True, False)]
    return [*ours, removal(prediction, stage.human | stage.robot)]


def placement_row(make: Callable[[Stage], Sequence[Rgb]], stage: Stage) -> list[float | None]:
    found = [columns(stage, prediction) for prediction in make(stage)]
    return [mean([it[name] for it in found]) for name in (additions.CONTACT, additions.FINGERTIPS)]


def flicker_row(make: Callable[[Stage], Rgb], stage: Stage) -> list[float | None]:
    """Between the two frames the camera pans and zooms, and the limb moves on its own."""
    step, pan = np.array([3, -2]), partial(moved, by=np.array([-4, 1.5]), zoom=1.005)
    human, robot = moved_mask(stage.human, step), moved_mask(stage.robot, step)
    source = over(stage.plate, moved(stage.source, step), human)
    earlier = over(stage.erased, moved(stage.paint, step), robot)
    before = Frame(pan(source), pan(earlier), pan((human | robot) * np.uint8(255)) > 127)
    after = Frame(over(stage.plate, stage.source, stage.human), make(stage), stage.human | stage.robot)
    return list(flicker_columns(before, after).values())


def mean(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return statistics.fmean(known) if known else None


def table(title: str, rows: Mapping[str, Row], stages: Sequence[Stage], digits: int) -> Table:
    scenes = list(dict.fromkeys(stage.scene for stage in stages))
    shown = Table("Planted", *scenes, title=title)
    for name, row in rows.items():
        means = [map(mean, zip(*(row(it) for it in stages if it.scene == s), strict=True)) for s in scenes]
        shown.add_row(name, *(" / ".join("-" if v is None else f"{v:.{digits}f}" for v in m) for m in means))
    return shown


def costs(stages: Sequence[Stage]) -> Table:
    shown = Table("Width", "Stills, ms", "Stills, x SSIM", "Flicker, ms", title="Cost of a drifted edit")
    for width in (540, 1080, 2160):
        rows = []
        for stage in stages[:: max(len(stages) // 5, 1)]:
            size_wh = width, width * len(stage.source) // stage.source.shape[1]
            pictures = [
                cv2.resize(it, size_wh) for it in (stage.source, drifted(stage.edited()), stage.truth)
            ]
            masks = {
                name: shapes.resized_mask(getattr(stage, name), *size_wh)
                for name in ("human", "robot", "objects")
            }
            still_s = least_s(partial(still_columns, *pictures, **masks))
            ssim_s = least_s(partial(structural_similarity, *pictures[1:], channel_axis=2))
            frames = [Frame(pictures[0], it, masks["human"]) for it in pictures[1:]]
            rows.append((1000 * still_s, still_s / ssim_s, 1000 * least_s(partial(flicker_columns, *frames))))
        shown.add_row(str(width), *(f"{statistics.median(it):.2f}" for it in zip(*rows, strict=True)))
    return shown


def tables(stages: Sequence[Stage]) -> list[Callable[[], Table]]:
    parts = [
        ("Human-Gone with a ground truth / without / the paper's Removal", removal_row, REMOVALS, 2),
        ("Contact-Error / Fingertip-Error", placement_row, PLACEMENTS, 1),
        ("Flicker-ROI / Flicker-BG", flicker_row, FLICKERS, 1),
    ]
    return [
        partial(table, title, {name: partial(row, it) for name, it in cases.items()}, stages, digits)
        for title, row, cases, digits in parts
    ]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    folder = parser.parse_args().data
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        stages = [*paper_stages(folder / "handedit-frames"), *egodex_stages(folder / "ego-clips")]
        for make in [*tables(stages), partial(costs, stages)]:
            Console(width=170).print(make())


if __name__ == "__main__":
    main()
