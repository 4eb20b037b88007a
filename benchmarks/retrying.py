"""How much verifying and retrying recover from an editor that fails at random.

    python benchmarks/retrying.py ../shared/data/rated-edits --photos held-out

The editor replays the set's real, well-rated edits, which come in chains of up to three. Whether a change
was made is read off the final picture, by comparing it with that real edit: no verdict counts.
"""

import argparse
import json
import multiprocessing
import tempfile
from collections import Counter
from dataclasses import dataclass
from functools import cache, partial
from itertools import groupby, takewhile
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from rich.console import Console
from rich.table import Table
from verifier import is_development

from veredit import api
from veredit.core import progress
from veredit.core.arrays import Mask, Rgb
from veredit.core.images import read_picture
from veredit.vision import shapes

Row = dict[str, Any]

FAILURES = (
    "ignores it",
    "gives an error",
    "changes another place",
    "draws the wrong thing",
    "does a third of it",
)
ARMS = {"no verifying": {"verify": False}, "verifying and retrying": {}}

_WELL_RATED = 7
_SUCCEEDS = "succeeds"


@dataclass(frozen=True, eq=False)
class Turn:
    instruction: str
    before: Rgb
    after: Rgb
    region: Mask

    @classmethod
    def read(cls, data: Path, row: Row) -> "Turn":
        before, after = (read_picture(data / row[it]).rgb for it in ("source", "edited"))
        difference = cv2.GaussianBlur(cv2.absdiff(before, after).max(axis=2), (0, 0), 3)
        difference[-24:, -64:] = 0  # DALL-E's colour bar
        pieces = shapes.pieces(shapes.closed(difference > 12, 7), min_area=300)
        return cls(row["instruction"], before, after, shapes.grown(shapes.union(pieces, before.shape), 5))

    def is_in(self, result: Rgb, covered: Mask) -> bool | None:
        """None if later turns cover most of it."""
        before, after, result = (
            cv2.GaussianBlur(it, (0, 0), 2).astype(float) for it in (self.before, self.after, result)
        )
        plain = self.region & (np.abs(after - before).max(axis=2) > 20)
        if (shown := plain & ~covered).sum() <= 0.3 * plain.sum():
            return None
        return bool(np.abs(result - after)[shown].mean() < np.abs(before - after)[shown].mean() / 3)


class FlakyEditor:
    """Its luck depends on the step and the try alone, so both arms meet the same first tries."""

    def __init__(self, turns: list[Turn], stranger: Turn, rate: float, seed: list[int]) -> None:
        self.turns, self.stranger, self.rate, self.seed = turns, stranger, rate, seed
        self.outcomes: dict[int, list[str]] = {}

    def __call__(self, image: np.ndarray, instruction: str, feedback: list[str], attempt: int) -> Rgb:
        at = [it.instruction for it in self.turns].index(instruction)
        turn, random = self.turns[at], np.random.default_rng([*self.seed, at, attempt])
        outcome = str(random.choice(FAILURES)) if random.random() < self.rate else _SUCCEEDS
        self.outcomes.setdefault(at, []).append(outcome)
        match outcome:
            case "gives an error":
                raise TimeoutError
            case "ignores it":
                reply = image
            case "changes another place":
                reply = self._strange(image, _furthest_from(turn.region))
            case "draws the wrong thing":
                reply = self._strange(image, turn.region)
            case _:
                reply = _blended(image, turn.after, turn.region, 1 if outcome == _SUCCEEDS else 1 / 3)
        return cv2.imdecode(cv2.imencode(".jpg", reply, [cv2.IMWRITE_JPEG_QUALITY, 95])[1], cv2.IMREAD_COLOR)

    def _strange(self, image: Rgb, region: Mask) -> Rgb:
        """With what another photo's edit drew."""
        left, top, right, bottom = shapes.box(region)
        x0, y0, x1, y1 = shapes.box(self.stranger.region)
        drawn = image.copy()
        drawn[top:bottom, left:right] = cv2.resize(
            self.stranger.after[y0:y1, x0:x1], (right - left, bottom - top)
        )
        return _blended(image, drawn, region, 1)


def _blended(under: Rgb, over: Rgb, region: Mask, strength: float) -> Rgb:
    weight = strength * cv2.GaussianBlur(region.astype(np.float32), (0, 0), 2)[..., None]
    return np.rint(under + (over.astype(np.float32) - under) * weight).astype(np.uint8)


def _furthest_from(region: Mask) -> Mask:
    distance = shapes.distance_to(region)[60:-60, 60:-60]
    y, x = np.unravel_index(distance.argmax(), distance.shape)
    return shapes.disc(np.array([x + 60, y + 60]), 50, region.shape)


def chains(data: Path, photos: str) -> list[list[Row]]:
    rows = [json.loads(line) for line in (data / "edits.jsonl").read_text(encoding="utf-8").splitlines()]
    rows = [it for it in rows if photos == "all" or is_development(it["photo"]) == (photos == "development")]
    rows.sort(key=lambda it: (it["photo"], it["turn"]))
    found = [
        list(takewhile(lambda it: it["human"]["overall"] >= _WELL_RATED, turns))
        for _, turns in groupby(rows, lambda it: it["photo"])
    ]
    return [it for it in found if it and it[-1]["turn"] - it[0]["turn"] == len(it) - 1]


_verifier = cache(api.verifier)


def measured(data: Path, rate: float, seed: int, job: tuple[list[Row], Row]) -> list[Row]:
    rows, other = job
    turns, results = [Turn.read(data, it) for it in rows], []
    for arm, options in ARMS.items():
        editor = FlakyEditor(turns, Turn.read(data, other), rate, [seed, int(rows[0]["photo"])])
        with tempfile.TemporaryDirectory() as out:
            plan = [it.instruction for it in turns]
            run = api.edit(
                data / rows[0]["source"], plan=plan, out=out, editor=editor, judge=_verifier(), **options
            )
            (record,) = run.records
            result = read_picture(run.folder / record.result).rgb if record.result else turns[0].before
        for at, (turn, step) in enumerate(zip(turns, record.steps, strict=True)):
            is_made = turn.is_in(result, shapes.union([it.region for it in turns[at + 1 :]], result.shape))
            outcomes = editor.outcomes.get(at, [])
            tries = [
                (outcome, it.status, it.score) for outcome, it in zip(outcomes, step.candidates, strict=True)
            ]
            results.append(
                {"arm": arm, "id": rows[at]["id"], "made": is_made, "status": step.status, "tries": tries}
            )
    return results


def show(results: list[Row]) -> None:
    arms = Table("Chain", "Changes", "Made", "Calls a step", "Accepted, but not made", box=None)
    for arm in ARMS:
        own = [it for it in results if it["arm"] == arm and it["made"] is not None]
        made, calls = np.mean([it["made"] for it in own]), np.mean([len(it["tries"]) for it in own])
        false = sum(it["status"] == "accepted" and not it["made"] for it in own)
        arms.add_row(arm, str(len(own)), f"{made:.1%}", f"{calls:.2f}", str(false))
    statuses = ("accepted", "unverified", "rejected", "failed")
    counts = Counter(
        (outcome, status) for it in results if not ARMS[it["arm"]] for outcome, status, _ in it["tries"]
    )
    tries = Table("The editor", *statuses, box=None)
    for outcome in (_SUCCEEDS, *FAILURES):
        tries.add_row(outcome, *(str(counts[outcome, status]) for status in statuses))
    Console().print(arms, "", tries)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--photos", choices=("development", "held-out", "all"), default="all")
    parser.add_argument("--rate", type=float, default=0.4, help="The share of tries that fail.")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--processes", type=int, default=1)
    parser.add_argument("-o", "--out", type=Path, help="A file for each step's outcome.")
    arguments = parser.parse_args()
    found = chains(arguments.data, arguments.photos)
    jobs = [(rows, found[at - 1][0]) for at, rows in enumerate(found)]
    measure = partial(measured, arguments.data, arguments.rate, arguments.seed)
    with multiprocessing.get_context("spawn").Pool(arguments.processes) as pool:
        results = [it for own in progress.track(pool.imap(measure, jobs), "Chains", len(jobs)) for it in own]
    if arguments.out:
        arguments.out.write_text("".join(json.dumps(it) + "\n" for it in results), encoding="utf-8")
    show(results)


if __name__ == "__main__":
    main()
