"""Measure the local editor on real requests to remove or recolour something.

    python benchmarks/local_edits.py ../shared/data/rated-edits --photos held-out -o out/local
    python benchmarks/local_edits.py ../shared/data/rated-edits --absent -o out/absent

An edit is of the right thing if it lies where the crowd worker's own edit changed the picture.
`local_edits.json` overrules that for some rows, and lists things that are not in some photos. Both lists
are model-labelled. `sheet-N.png` in the output folder shows each source, the worker's edit, and ours.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from rich.console import Console
from rich.markup import escape
from rich.table import Table
from verifier import is_development

from veredit import api, language
from veredit.core import progress
from veredit.core.arrays import Mask, Rgb
from veredit.core.images import read_picture, write_rgb
from veredit.verify.verifier import Verifier
from veredit.vision import shapes

LABELS = json.loads(Path(__file__).with_suffix(".json").read_bytes())

_PLAIN_LEVELS = 20
_COLOUR_BAR = np.s_[-16:, -56:]  # which the workers' editor puts on every picture
_TILE_PX, _ROWS_A_SHEET = 300, 5


@dataclass(frozen=True)
class Request:
    row: dict[str, Any]
    instruction: str
    key: str


@dataclass(frozen=True, eq=False)
class Outcome:
    request: Request
    status: str
    reason: str
    is_right: bool | None
    """None where nothing was made."""
    pictures: list[Rgb]


def real_requests(rows: list[dict[str, Any]]) -> Iterator[Request]:
    """Of a compound instruction, each such step alone."""
    for row in rows:
        changes = language.read(row["instruction"]).changes
        for at, change in enumerate(changes):
            if change.action in ("remove", "recolour") and not change.on_new:
                is_single = len(changes) == 1
                key = row["id"] if is_single else f"{row['id']}.{at + 1}"
                yield Request(row, row["instruction"] if is_single else change.text, key)


def absent_requests(rows: list[dict[str, Any]]) -> Iterator[Request]:
    for row in rows:
        for name in LABELS["absent"].get(row["id"], ()):
            yield Request(row, f"remove the {name}", f"{row['id']}.{name}")


def plainly_changed(before: Rgb, after: Rgb) -> Mask:
    old, new = (cv2.GaussianBlur(it, (0, 0), 2) for it in (before, after))
    changed = cv2.absdiff(old, new).max(axis=2) > _PLAIN_LEVELS
    changed[_COLOUR_BAR] = False
    return shapes.closed(changed, 6)


def coincide(ours: Mask, workers: Mask) -> bool:
    """Half of either lies in the other: a worker often paints widely, or removes only some of many."""
    shared = (ours & workers).sum()
    return bool(shared and shared >= 0.5 * min(ours.sum(), workers.sum()))


def tried(request: Request, data: Path, out: Path, judge: Verifier, *, is_absent: bool) -> Outcome:
    source, workers = (read_picture(data / request.row[it]).rgb for it in ("source", "edited"))
    run = api.edit(
        data / request.row["source"],
        request.instruction,
        out=out / request.key,
        judge=judge,
        **({"retries": 0} if is_absent else {}),
    )
    record = run.records[0]
    result = read_picture(run.folder / record.result).rgb if record.result else source
    is_right = None
    if (result != source).any():
        is_right = not is_absent and coincide(
            plainly_changed(source, result), plainly_changed(source, workers)
        )
        is_right = LABELS["overruled"].get(request.key, {}).get("right", is_right)
    return Outcome(request, record.status, record.reason or "", is_right, [source, workers, result])


def write_sheets(outcomes: list[Outcome], out: Path) -> None:
    strips = []
    for it in outcomes:
        strip = np.hstack(
            [cv2.resize(rgb, (_TILE_PX,) * 2, interpolation=cv2.INTER_AREA) for rgb in it.pictures]
        )
        strip[:18] = 0
        words = f"{it.request.key}: {it.request.instruction} | {_thing(it)}, {it.status}"
        strips.append(cv2.putText(strip, words, (2, 13), cv2.FONT_HERSHEY_SIMPLEX, 0.45, (255, 255, 0)))
    strips += [np.zeros_like(it) for it in strips[:1]] * (-len(strips) % (2 * _ROWS_A_SHEET))
    rows = [np.hstack(strips[at : at + 2]) for at in range(0, len(strips), 2)]
    for number, at in enumerate(range(0, len(rows), _ROWS_A_SHEET), 1):
        write_rgb(out / f"sheet-{number}.png", np.vstack(rows[at : at + _ROWS_A_SHEET]))


def report(outcomes: list[Outcome], *, is_absent: bool) -> None:
    missed = Table("id", "request", "thing", "status", "reason", title="All but the plain successes")
    for it in outcomes:
        if it.is_right is not None if is_absent else not (it.is_right and it.status == "accepted"):
            missed.add_row(
                it.request.key, escape(it.request.instruction), _thing(it), it.status, escape(it.reason[:200])
            )
    counts = Counter((it.is_right, it.status == "accepted") for it in outcomes)
    right, wrong = (counts[it, True] + counts[it, False] for it in (True, False))
    figures = Table("measure", "count", "share", "target")
    for title, part, whole, target in (
        ("right thing edited", right, len(outcomes) * (not is_absent), "40% or more"),
        ("of those, accepted", counts[True, True], right, "75% or more"),
        ("wrong thing edited", wrong, len(outcomes), ""),
        ("wrong thing accepted", counts[False, True], len(outcomes), "" if is_absent else "10% or less"),
    ):
        if whole:
            figures.add_row(title, f"{part}/{whole}", f"{part / whole:.0%}", target)
    Console(width=160).print(missed, figures)


def _thing(outcome: Outcome) -> str:
    return {True: "right", False: "wrong", None: "none"}[outcome.is_right]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--photos", choices=["development", "held-out", "all"], default="all")
    parser.add_argument("--absent", action="store_true", help="ask for things that are not there")
    parser.add_argument("--detector", default="auto")
    parser.add_argument("--matcher", default="auto")
    parser.add_argument("-o", "--out", type=Path, required=True)
    arguments = parser.parse_args()

    lines = (arguments.data / "edits.jsonl").read_text(encoding="utf-8").splitlines()
    rows = [
        row
        for row in map(json.loads, lines)
        if arguments.photos in ("all", "development" if is_development(row["photo"]) else "held-out")
    ]
    requests = list((absent_requests if arguments.absent else real_requests)(rows))
    judge = api.verifier(detector=arguments.detector, matcher=arguments.matcher)
    outcomes = [
        tried(it, arguments.data, arguments.out, judge, is_absent=arguments.absent)
        for it in progress.track(requests, "Requests")
    ]
    write_sheets([it for it in outcomes if it.is_right is not None or not arguments.absent], arguments.out)
    report(outcomes, is_absent=arguments.absent)


if __name__ == "__main__":
    main()
