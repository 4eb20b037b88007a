"""Measure the paste-back with an editor that drifts, against the plain chain of whole replies.

    python benchmarks/drift.py ../shared/data/rated-edits

`chains` paints seven shapes in seven steps of `api.edit`. `real` passes DALL-E's edits through the same
drifts. `strays` also plants a blot in them, which needs the models. `cost` times a 12 megapixel picture.
Every figure is measured against the true edits, not against the paste's own masks. The photos are those whose
name has an odd SHA-256, on which nothing was tuned, and scikit-image's.
"""

import argparse
import json
import tempfile
import time
import tracemalloc
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np
from drifting import SPOTS, Drift, Spot
from PIL import Image
from rich.console import Console
from rich.table import Table
from skimage import data
from verifier import is_development

from veredit import api
from veredit.chain.pasting import paste_back, unpasted
from veredit.core.arrays import Floats, Rgb
from veredit.core.images import read_picture
from veredit.editors.base import EditError, Task
from veredit.verify.grounding.eyes import Eyes
from veredit.verify.studies import Studies
from veredit.vision import shapes
from veredit.vision.restoring import load_restorer

DRIFTS = {
    "stretch, warm": Drift(),
    "crop, cool": Drift(snap="crop", tint="cool"),
    "pad, gamma": Drift(snap="pad", tint="gamma"),
    "1024 px, stretch by half": Drift(side_px=1024, aspect=1.5),
    "320 px, vignette": Drift(side_px=320, tint="vignette"),
    "JPEG 75, vivid": Drift(jpeg=75, tint="vivid"),
    "blur and noise": Drift(blur_px=1.2, noise=4),
}
MARGIN_PX = 8
"""Of the source or of the reply, whichever are larger."""

_PLAIN_LEVELS, _SAME_LEVELS = 15, 5
_NO_MODELS = Eyes("none", "none", "none")

Edit = tuple[Rgb, Rgb, str]


def real_edits(folder: Path, first_turns: bool = False) -> Iterator[Edit]:
    for row in map(json.loads, (folder / "edits.jsonl").read_text(encoding="utf-8").splitlines()):
        if not is_development(row["photo"]) and (row["turn"] == 1 or not first_turns):
            source, edited = (read_picture(folder / row[it]).rgb for it in ("source", "edited"))
            yield source, edited, row["instruction"]


def large_photo() -> Rgb:
    """A small photo enlarged to 12 megapixels, with grain."""
    rgb = cv2.resize(data.coffee(), (4242, 2828), interpolation=cv2.INTER_CUBIC)
    return cv2.add(
        rgb, np.random.default_rng(0).integers(0, 10, rgb.shape[:2], np.uint8)[..., None].repeat(3, 2)
    )


def seven_steps(photo: Rgb, drift: Drift, paste: bool) -> Rgb:
    spots = {it.instruction: it for it in SPOTS}

    def editor(image: Image.Image, instruction: str) -> Image.Image:
        return Image.fromarray(drift(spots[instruction].painted(np.asarray(image))))

    with tempfile.TemporaryDirectory() as folder:
        Image.fromarray(photo).save(path := Path(folder, "photo.png"), compress_level=1)
        instruction, out = ", ".join(spots), Path(folder, "out")
        run = api.edit(
            path, instruction, out=out, editor=editor, verify=False, paste=paste, restorer="classical"
        )
        result = run.records[0].result
        return read_picture(out / result).rgb if result else photo


def arrival(spot: Spot, photo: Rgb, result: Rgb) -> tuple[float, float, float]:
    """The share of the spot that has taken its colour, the error of that colour, and its offset."""
    region = spot.region(photo.shape)
    left, top, right, bottom = shapes.box(region)
    window = np.s_[max(top - 24, 0) : bottom + 24, max(left - 24, 0) : right + 24]
    region, old, new = region[window], photo[window].astype(float), result[window].astype(float)
    there = np.linalg.norm(new - spot.colour, axis=2) < np.minimum(np.linalg.norm(new - old, axis=2), 90)
    error = np.abs(
        new[shapes.eroded(region, 0.3 * shapes.deepest(region)[1])].mean(axis=0) - spot.colour
    ).max()
    if not there.any():
        return 0.0, error, np.nan
    offset = shapes.positions(there).mean(axis=0) - shapes.positions(region).mean(axis=0)
    return float(there[region].mean()), error, float(np.hypot(*offset))


def chain_measures(photo: Rgb, drift: Drift, paste: bool) -> list[float]:
    result = seven_steps(photo, drift, paste)
    coarseness = max(max(photo.shape) / (drift.side_px or max(photo.shape)), 1)
    distance = (
        shapes.distance_to(shapes.union([it.region(photo.shape) for it in SPOTS], photo.shape)) / coarseness
    )
    differs = (result != photo).any(axis=2)
    arrivals = np.array([arrival(it, photo, result) for it in SPOTS])
    spoilt = differs[distance > MARGIN_PX]
    offset = np.nanmedian(arrivals[:, 2]) if np.isfinite(arrivals[:, 2]).any() else np.nan
    return [
        not spoilt.any(),
        spoilt.mean(),
        distance[differs].max(initial=0),
        *arrivals.mean(axis=0)[:2],
        offset,
    ]


def chains(folder: Path, count: int) -> Table:
    photos = [data.astronaut(), data.coffee(), data.chelsea(), data.rocket()]
    photos += [source for source, _, _ in islice(real_edits(folder, first_turns=True), max(count - 4, 0))]
    runs = [(name, drift, photos[:count]) for name, drift in DRIFTS.items()]
    runs.append(("12 MP through 1024 px", Drift(side_px=1024), [large_photo()]))
    table = Table(
        "drift", "chain", "identical", "spoilt", "farthest px", "arrived", "colour error", "offset px"
    )
    for name, drift, pictures in runs:
        for paste, some in ((True, pictures), (False, pictures[:2])):
            rows = np.array([chain_measures(it, drift, paste) for it in some])
            _, spoilt, _, arrived, error, offset = rows.mean(axis=0)
            figures = f"{spoilt:.3%} {rows[:, 2].max():.0f} {arrived:.1%} {error:.1f} {offset:.2f}".split()
            table.add_row(
                name, "pasted" if paste else "plain", f"{rows[:, 0].sum():.0f} of {len(rows)}", *figures
            )
    return table


def _apart(first: Rgb, second: Rgb) -> Floats:
    """In levels, without JPEG's grain, and 0 at DALL-E's colour bar."""
    apart = np.abs(cv2.GaussianBlur(first.astype(np.float32) - second, (0, 0), 1.5)).max(axis=2)
    apart[-16:, -56:] = 0
    return apart


def real(folder: Path, count: int | None) -> Table:
    studies, restorer = Studies(_NO_MODELS), load_restorer("classical")
    rows: dict[str, list[list[float]]] = {"pasted": [], "plain": []}
    failures = 0
    for (source, edited, instruction), drift in zip(
        islice(real_edits(folder), count), cycle(DRIFTS.values())
    ):
        task, reply, change = Task(source, instruction), drift(edited), _apart(source, edited)
        inside, outside = change > _PLAIN_LEVELS, ~shapes.grown(change > _SAME_LEVELS, MARGIN_PX)
        try:
            results = paste_back(task, reply, studies, restorer), unpasted(task, reply, restorer)
        except EditError:
            failures += 1
            continue
        for measures, it in zip(rows.values(), results, strict=True):
            same = (it.rgb == source).all(axis=2)
            measures.append(
                [it.mask[inside].mean(), _apart(it.rgb, edited)[inside].mean(), same[outside].mean()]
            )
    table = Table("chain", "edits", "not registered", "edit taken", "error in it", "identical outside")
    for name, measures in rows.items():
        taken, error, same = np.mean(measures, axis=0)
        table.add_row(name, str(len(measures)), str(failures), f"{taken:.1%}", f"{error:.1f}", f"{same:.2%}")
    return table


def strays(folder: Path, count: int) -> Table:
    studies, rows = Studies(Eyes()), []
    for source, edited, instruction in real_edits(folder, first_turns=True):
        change = _apart(source, edited)
        centre_px, room_px = shapes.deepest(change < _SAME_LEVELS)
        if room_px > 64 and len(rows) < count:
            blot, reply = shapes.disc(centre_px, 22, source.shape), edited.copy()
            reply[blot] = np.roll(source, 150, (0, 1))[blot] // 2 + np.uint8([100, 20, 60])
            mask = paste_back(Task(source, instruction), Drift()(reply), studies, None).mask
            rows.append([not mask[blot].any(), mask[change > _PLAIN_LEVELS].mean() > 0.9])
    table = Table("edits", "blot left out", "over 90% of the edit taken")
    table.add_row(str(len(rows)), *map(str, np.sum(rows, axis=0)))
    return table


def cost() -> Table:
    photo, restorer, spot = large_photo(), load_restorer("classical"), SPOTS[2]
    table = Table("12 MP, reply of", "seconds", "of the plain chain's", "peak MB", "of the plain chain's")
    for side_px in (1024, 4242):
        task, reply = Task(photo, spot.instruction), Drift(side_px=side_px)(spot.painted(photo))
        paste_back(task, reply, Studies(_NO_MODELS), restorer)  # loads the compiled kernels
        costs = []
        for paste in (True, False):
            tracemalloc.start()
            start = time.process_time()
            paste_back(task, reply, Studies(_NO_MODELS), restorer) if paste else unpasted(
                task, reply, restorer
            )
            costs.append((time.process_time() - start, tracemalloc.get_traced_memory()[1] / 1e6))
            tracemalloc.stop()
        (seconds, peak), ratios = costs[0], np.divide(*costs)
        table.add_row(f"{side_px} px", *f"{seconds:.1f} {ratios[0]:.2f} {peak:.0f} {ratios[1]:.2f}".split())
    return table


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="the folder rated-edits")
    parser.add_argument("--only", nargs="+", choices=["chains", "real", "strays", "cost"])
    parser.add_argument("--count", type=int, help="how many photos or edits each part takes")
    arguments = parser.parse_args()
    parts = {
        "chains": lambda: chains(arguments.data, arguments.count or 8),
        "real": lambda: real(arguments.data, arguments.count),
        "strays": lambda: strays(arguments.data, arguments.count or 20),
        "cost": cost,
    }
    for name in arguments.only or parts:
        Console(width=130).print(parts[name]())


if __name__ == "__main__":
    main()
