"""Every entry's values as arrays, with what is known of each one that is absent."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from veredit.bench.leaderboard.board import Fault
from veredit.bench.model import Case, Entry, Metric

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

_ROUNDING = 1e-5
"""A cosine of 1.000001 is clipped too, and is not worth a count."""


def fault_of(entry: Entry, id: str) -> tuple[Fault, str] | None:
    """What went wrong with a case, and why."""
    if id in entry.scores.unusable:
        return "unreadable", entry.scores.unusable[id]
    if id not in entry.predictions:
        return "missing", entry.failures.get(id) or "No prediction was found."
    if id in entry.scores.problems:
        return "unscored", entry.scores.problems[id]
    return None


def bounds(metric: Metric) -> tuple[float, float]:
    return min(metric.worst, metric.best), max(metric.worst, metric.best)


@dataclass(frozen=True)
class Grid:
    """Of the metrics that have a value for each case."""

    metrics: Sequence[Metric]
    entries: Sequence[Entry]
    cases: Sequence[Case]
    faults: NDArray[np.str_]
    """(entries, cases): a `Fault`, or empty."""
    values: Floats
    """(metrics, entries, cases), within the bounds. NaN where there is none."""
    clipped: Flags
    """(metrics, entries, cases)."""
    applies: Flags
    """(metrics, cases)."""

    @classmethod
    def of(cls, metrics: Sequence[Metric], entries: Sequence[Entry], cases: Sequence[Case]) -> Self:
        metrics = [metric for metric in metrics if not metric.of_whole]
        names = [metric.name for metric in metrics]
        faults = np.zeros((len(entries), len(cases)), "U10")
        raw = np.empty((len(metrics), len(entries), len(cases)))
        for index, entry in enumerate(entries):
            faults[index] = [(fault_of(entry, case.id) or [""])[0] for case in cases]
            table = [list(map(entry.scores.values.get(case.id, {}).get, names)) for case in cases]
            raw[:, index] = np.array(table, np.float64).reshape(len(cases), len(names)).T
        raw[:, _failed(faults)] = np.nan
        low, high = np.reshape([bounds(metric) for metric in metrics], (-1, 2)).T[..., None, None]
        clipped = (raw < low - _ROUNDING) | (raw > high + _ROUNDING)
        return cls(metrics, entries, cases, faults, raw.clip(low, high), clipped, _applies(raw, faults))

    def part(self, entries: Sequence[int], cases: Sequence[int]) -> "Grid":
        """Where a metric applies is still decided by all entries."""
        cells = np.ix_(entries, cases)
        return Grid(
            self.metrics,
            [self.entries[index] for index in entries],
            [self.cases[index] for index in cases],
            self.faults[cells],
            self.values[:, cells[0], cells[1]],
            self.clipped[:, cells[0], cells[1]],
            self.applies[:, cases],
        )

    @property
    def failed(self) -> Flags:
        """(entries, cases): where the editor is to blame."""
        return _failed(self.faults)


def _failed(faults: NDArray[np.str_]) -> Flags:
    return (faults == "missing") | (faults == "unreadable")


def _applies(values: Floats, faults: NDArray[np.str_]) -> Flags:
    """Where some entry has a value, and also where no sound prediction shows that there is none.

    Without the second, a case would leave the mean once every editor had failed it.
    """
    scored = ~np.isnan(values)
    is_measured = np.asarray(scored.any(axis=2, keepdims=True))
    is_ruled_out = (is_measured & ~scored & (faults == "")).any(axis=1)
    return scored.any(axis=1) | (is_measured.any(axis=1) & ~is_ruled_out)
