"""Measure the default judge on real edits: against people's ratings, and against planted faults.

    python benchmarks/verifier.py ../shared/data/rated-edits --photos held-out -o out/verdicts.jsonl

Each well-rated edit also gets a few faults, which go round all kinds and strengths, and is judged once
under another edit's instruction. The verifier was developed on the photos whose name has an even SHA-256.
"""

import argparse
import hashlib
import json
import multiprocessing
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import cycle, groupby, islice, product
from pathlib import Path
from typing import Any

import numpy as np
from faults import FAULTS, STRENGTHS, plant
from rich.console import Console
from rich.table import Table

from veredit import api
from veredit.core import progress
from veredit.core.images import read_picture
from veredit.metrics import agreement
from veredit.verify.model import Edit
from veredit.verify.verifier import Verifier

Row = dict[str, Any]

_WELL_RATED, _POORLY_RATED = 8, 5
_CLEAN, _SWAPPED = "clean", "another instruction"


def is_development(photo: str) -> bool:
    return int(hashlib.sha256(photo.encode()).hexdigest(), 16) % 2 == 0


def planned(data: Path, photos: str, faults_each: int, kinds: Sequence[str], seed: int) -> list[Row]:
    rows = [json.loads(line) for line in (data / "edits.jsonl").read_text(encoding="utf-8").splitlines()]
    rows = [it for it in rows if photos == "all" or is_development(it["photo"]) == (photos == "development")]
    random = np.random.default_rng(seed)
    faults = cycle(random.permutation(list(product(kinds, STRENGTHS))).tolist())
    for row in rows:
        others = [it for it in rows if it["photo"] != row["photo"]]
        other, is_good = others[random.integers(len(others))], row["human"]["overall"] >= _WELL_RATED
        row["faults"] = list(islice(faults, faults_each if is_good else 0))
        row["swapped"] = other["instruction"] if is_good else None
        row["paths"] = [data / it for it in (row["source"], row["edited"], other["source"])]
        row["seed"] = int(random.integers(2**32))
    return rows


@cache
def _verifier(options: tuple[tuple[str, str], ...]) -> Verifier:
    return api.verifier(**dict(options))


def judged(task: tuple[list[Row], tuple[tuple[str, str], ...]]) -> list[Row]:
    """All the verdicts of one photo."""
    rows, options = task
    return [
        {key: row[key] for key in ("id", "photo", "human")}
        | {"kind": kind, "strength": strength, "status": it.status, "score": it.score, "reason": it.reason}
        for row in rows
        for kind, strength, edit in _versions(row)
        for it in [_verifier(options).verify(edit).verdict]
    ]


def _versions(row: Row) -> Iterator[tuple[str, str | None, Edit]]:
    source, result, other = (read_picture(path).rgb for path in row["paths"])
    yield _CLEAN, None, Edit(source, result, row["instruction"])
    if row["swapped"]:
        yield _SWAPPED, None, Edit(source, result, row["swapped"])
    random = np.random.default_rng(row["seed"])
    for kind, strength in row["faults"]:
        yield (
            kind,
            strength,
            Edit(source, plant(kind, strength, source, result, other, random), row["instruction"]),
        )


def report(verdicts: list[Row]) -> None:
    clean = {it["id"]: it for it in verdicts if it["kind"] == _CLEAN}
    scores, photos = ([it[key] for it in clean.values()] for key in ("score", "photo"))
    ratings = Table("people's rating", "Spearman", "95% interval", "clear pairs", title=f"{len(clean)} edits")
    for axis in ("overall", "alignment", "quality", "consistency"):
        human = [it["human"][axis] for it in clean.values()]
        rho = agreement.spearman(scores, human, photos)
        pairs = agreement.pair_accuracy(scores, human, photos, gap=1.99)
        ratings.add_row(axis, f"{rho.value:.3f}", f"{rho.low:.2f} to {rho.high:.2f}", f"{pairs.value:.1%}")

    statuses = Table("edits", "count", "accepted", "unverified", "rejected")
    for title, rows in {
        "well rated": [it for it in clean.values() if it["human"]["overall"] >= _WELL_RATED],
        "poorly rated": [it for it in clean.values() if it["human"]["overall"] < _POORLY_RATED],
        "under another instruction": [it for it in verdicts if it["kind"] == _SWAPPED],
    }.items():
        counts = Counter(it["status"] for it in rows)
        shares = (_share(counts[status], len(rows)) for status in ("accepted", "unverified", "rejected"))
        statuses.add_row(title, str(len(rows)), *shares)

    faults = Table("fault", "clean wins", *(f"{strength} rejected" for strength in STRENGTHS))
    planted = [it for it in verdicts if it["strength"]]
    for kind in [*sorted({it["kind"] for it in planted}), "all"]:
        rows = [it for it in planted if kind in (it["kind"], "all")]
        wins = sum(clean[it["id"]]["score"] > it["score"] for it in rows)
        by_strength = [[it["status"] == "rejected" for it in rows if it["strength"] == s] for s in STRENGTHS]
        faults.add_row(kind, _share(wins, len(rows)), *(_share(sum(it), len(it)) for it in by_strength))
    Console(width=110).print(ratings, statuses, faults)


def _share(part: int, whole: int) -> str:
    return f"{part}/{whole} {part / whole:.1%}" if whole else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--photos", choices=["development", "held-out", "all"], default="held-out")
    parser.add_argument("--faults", type=int, default=4, help="for each well-rated edit")
    parser.add_argument("--kinds", nargs="+", choices=list(FAULTS), default=list(FAULTS))
    parser.add_argument("--detector", default="auto")
    parser.add_argument("--matcher", default="auto")
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("-o", "--out", type=Path, help="a file for every verdict")
    arguments = parser.parse_args()

    rows = planned(arguments.data, arguments.photos, arguments.faults, arguments.kinds, arguments.seed)
    options = (("detector", arguments.detector), ("matcher", arguments.matcher))
    tasks = [(list(group), options) for _, group in groupby(rows, key=lambda row: row["photo"])]
    with multiprocessing.Pool(arguments.workers) as pool:
        verdicts = [
            it for done in progress.track(pool.imap(judged, tasks), "Photos", len(tasks)) for it in done
        ]
    if arguments.out:
        arguments.out.parent.mkdir(parents=True, exist_ok=True)
        arguments.out.write_text("".join(f"{json.dumps(it)}\n" for it in verdicts), encoding="utf-8")
    report(verdicts)


if __name__ == "__main__":
    main()
