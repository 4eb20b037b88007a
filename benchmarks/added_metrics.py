"""Plant faults in real frames, and see what the columns that Veredit adds to HandEdit's make of them.

    python benchmarks/added_metrics.py ../shared/data

The folder holds `handedit-frames` and `ego-clips`. Each figure is a mean over a group's frames, and the last
column is the range of the first figure over all frames. Times are processor time on one thread.
"""

import argparse
import dataclasses
import statistics
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from pixel_cost import least_s
from planted_hands import (
    Stage,
    clip_stages,
    drifted,
    egodex_stages,
    jpeg,
    moved,
    moved_mask,
    over,
    panned,
    paper_stages,
    photo_stages,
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
from veredit.metrics.replacement import colour_distance
from veredit.vision import shapes

Plant = Callable[[Stage], tuple[Stage, Rgb | None]]
Row = Callable[[Stage], Sequence[float | None]]


def plain(make: Callable[[Stage], Rgb | None]) -> Plant:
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


def halved(rgb: Rgb) -> Rgb:
    return cv2.resize(shapes.shrunk(rgb, max(rgb.shape) // 2), rgb.shape[1::-1])


def swapped(stage: Stage) -> tuple[Stage, Rgb]:
    """An edit that moves exactly as the footage does, which a robot on tracked joints does not."""
    assert stage.before is not None
    earlier, now = (cv2.cvtColor(it.source, cv2.COLOR_RGB2BGR) for it in (stage.before, stage))
    return dataclasses.replace(stage, before=dataclasses.replace(stage.before, prediction=earlier)), now


def brighter(levels: int, stage: Stage) -> Rgb:
    return over(stage.erased, cv2.add(stage.paint, (levels, levels, levels, 0)), stage.robot)


TURNS = (0.4, 2, 3.6, 5.2)

REMOVALS: Mapping[str, Plant] = {
    "1: robot drawn": plain(Stage.edited),
    "1: robot drawn, picture drifted": plain(lambda it: drifted(it.edited())),
    "1: robot drawn, zoomed 20%": plain(lambda it: jpeg(moved(it.edited(), zoom=1.2), 85)),
    "1: the paper's composite": plain(lambda it: it.composites[-1] if it.composites else None),
    "1: erased on wood of the skin's colour": lambda it: (table := on_wood(it), jpeg(table.erased, 90)),
    "1: skin-coloured robot": skin_coloured_robot,
    "0.5: half left": plain(half_left),
    "0: nothing done": untouched,
    "0: nothing done, on wood": lambda it: untouched(on_wood(it)),
    "0: nothing done, very dark skin": dressed(partial(toned, gain=0.25)),
    "0: nothing done, blue glove": dressed(lambda rgb: toned(grey(rgb), (0.4, 0.7, 1.4))),
    "0: picture drifted": plain(lambda it: drifted(it.source)),
    "0: zoomed 20%": plain(lambda it: jpeg(moved(it.source, zoom=1.2), 85)),
    "0: stretched 18%": plain(lambda it: jpeg(moved(it.source, zoom=(1.18, 1)), 85)),
    "0: made at half size": plain(lambda it: halved(it.source)),
    "0: blank picture": plain(lambda it: np.zeros_like(it.source)),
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
    "another fill, zoomed 20%": lambda it: [jpeg(moved(it.edited(), zoom=1.2), 85)],
    "another of the paper's robots": lambda it: [other for other in it.composites if other is not it.paint],
    "robot in another colour": lambda it: [over(it.erased, it.paint // 2 + np.uint8([0, 0, 120]), it.robot)],
    **{
        f"robot moved {shift}%": lambda it, shift=shift: [it.edited(shift, turn) for turn in TURNS]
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

FLICKERS: Mapping[str, Plant] = {
    "steady, red and blue swapped": swapped,
    "steady robot": plain(Stage.edited),
    "steady robot, JPEG at 80": plain(lambda it: jpeg(it.edited(), 80)),
    "picture 10% brighter": plain(lambda it: toned(it.edited(), 1.1)),
    "picture warmer": plain(lambda it: toned(it.edited(), (1.08, 1, 0.92))),
    **{f"robot {levels} levels brighter": plain(partial(brighter, levels)) for levels in (10, 20, 40)},
    **{f"robot jumps {shift}%": plain(partial(Stage.edited, shift=shift, turn=2)) for shift in (0.5, 1, 2)},
    "the human comes back": untouched,
}


def columns(stage: Stage, prediction: Rgb, has_truth: bool = True) -> dict[str, float | None]:
    truth, robot = (stage.truth, stage.robot) if has_truth else (None, None)
    return still_columns(
        stage.source, prediction, truth, human=stage.human, robot=robot, objects=stage.objects
    )


def removal_row(plant: Plant, stage: Stage) -> list[float | None]:
    stage, prediction = plant(stage)
    if prediction is None:
        return [None] * 3
    ours = [columns(stage, prediction, has_truth)[additions.HUMAN_GONE] for has_truth in (True, False)]
    return [*ours, removal(prediction, stage.human | stage.robot)]


def placement_row(make: Callable[[Stage], Sequence[Rgb]], stage: Stage) -> list[float | None]:
    found = [columns(stage, prediction) for prediction in make(stage)]
    return [mean([it[name] for it in found]) for name in (additions.CONTACT, additions.FINGERTIPS)]


def evidence_row(shift: float, stage: Stage) -> list[float | None]:
    """Fingertip-Error with the prediction's mask too, and with neither that nor a ground truth."""
    found = []
    for turn in TURNS[::2]:
        score = partial(still_columns, stage.source, stage.edited(shift, turn), human=stage.human)
        mask = moved_mask(stage.robot, stage.offset(shift, turn))
        found.append((score(stage.truth, robot=stage.robot, predicted_robot=mask), score(None)))
    return [mean([it[additions.FINGERTIPS] for it in way]) for way in zip(*found, strict=True)]


def tracked_row(shift: float, stage: Stage) -> list[float | None]:
    """Fingertip-Error from tracked fingertips, with a ground truth and without."""
    score = partial(still_columns, stage.source, human=stage.human, fingertips=stage.fingertips)
    return [
        mean([score(stage.edited(shift, turn), truth)[additions.FINGERTIPS] for turn in TURNS])
        for truth in (stage.truth, None)
    ]


def flicker_row(plant: Plant, stage: Stage) -> list[float | None]:
    stage, prediction = plant(stage)
    assert stage.before is not None
    assert prediction is not None
    after = Frame(stage.source, prediction, stage.human | stage.robot)
    unmoved = colour_distance(stage.before.prediction, after.prediction)[stage.before.roi | after.roi]
    return [*flicker_columns(stage.before, after).values(), float(unmoved.mean())]


def mean(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return statistics.fmean(known) if known else None


def table(title: str, rows: Mapping[str, Row], stages: Sequence[Stage], digits: int) -> Table:
    counts = Counter(stage.group for stage in stages)
    shown = Table("Planted", *(f"{group} ({count})" for group, count in counts.items()), "Range", title=title)

    def text(values: Iterable[float | None], between: str) -> str:
        return between.join("-" if value is None else f"{value:.{digits}f}" for value in values)

    for name, row in rows.items():
        found = [(stage.group, row(stage)) for stage in stages]
        groups = (zip(*(values for own, values in found if own == group), strict=True) for group in counts)
        firsts = [values[0] for _, values in found if values[0] is not None]
        cells = (text(map(mean, group), " / ") for group in groups)
        shown.add_row(name, *cells, text((min(firsts), max(firsts)), " to "))
    return shown


def costs(stages: Sequence[Stage]) -> Table:
    names = "Stills, ms", "x SSIM", "Drifted, ms", "Zoomed 20%, ms", "Flicker, ms"
    shown = Table("Size", *names, title="Median cost, beside one SSIM of scikit-image")
    for size_wh in (960, 540), (1920, 1080):
        rows = []
        for stage in stages[::8]:
            source, truth, edit = (
                cv2.resize(it, size_wh) for it in (stage.source, stage.truth, stage.edited())
            )
            masks = {
                it: shapes.resized_mask(getattr(stage, it), *size_wh) for it in ("human", "robot", "objects")
            }
            still_ms, *others_ms = (
                1000 * least_s(partial(still_columns, source, it, truth, **masks))
                for it in (edit, drifted(edit), moved(edit, zoom=1.2))
            )
            ssim_ms = 1000 * least_s(partial(structural_similarity, edit, truth, channel_axis=2))
            frames = [Frame(source, it, masks["human"]) for it in (truth, edit)]
            flicker_ms = 1000 * least_s(partial(flicker_columns, *frames))
            rows.append((still_ms, still_ms / ssim_ms, *others_ms, flicker_ms))
        medians = (f"{statistics.median(it):.2f}" for it in zip(*rows, strict=True))
        shown.add_row("{} x {}".format(*size_wh), *medians)
    return shown


def tables(stills: Sequence[Stage], clips: Sequence[Stage]) -> Iterator[Table]:
    shifts = {f"robot moved {shift}%": shift for shift in (0, 1, 2, 4, 8)}
    for title, row, cases, stages, digits in (
        ("Human-Gone with a ground truth / without / the paper's Removal", removal_row, REMOVALS, stills, 2),
        ("Contact-Error / Fingertip-Error", placement_row, PLACEMENTS, stills, 1),
        ("Fingertip-Error with every mask / with the human's alone", evidence_row, shifts, stills, 1),
        ("Fingertip-Error from tracked tips, with a ground truth / without", tracked_row, shifts, clips, 1),
        (
            "Flicker-ROI / Flicker-BG / plain difference in the ROI",
            flicker_row,
            FLICKERS,
            [*map(panned, stills), *clips],
            1,
        ),
    ):
        yield table(title, {name: partial(row, it) for name, it in cases.items()}, stages, digits)
    yield costs(stills)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    folder = parser.parse_args().data
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        ego = folder / "ego-clips"
        stills = [*paper_stages(folder / "handedit-frames"), *egodex_stages(ego), *photo_stages(ego)]
        for shown in tables(stills, list(clip_stages(ego))):
            Console(width=130).print(shown)


if __name__ == "__main__":
    main()
