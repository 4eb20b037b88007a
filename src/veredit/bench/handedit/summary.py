"""The means, spreads and counts of a group of records."""

import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from veredit.bench.handedit import columns
from veredit.bench.handedit.job import Outcome
from veredit.bench.model import Metric

_BOUNDED = {metric.name: metric for metric in columns.METRICS}


class Tally:
    """It keeps eight bytes a value, which a median needs."""

    def __init__(self, names: Sequence[str]) -> None:
        self.count = self.missing = self.incomplete = 0
        self._names = [name for name in names if name != columns.BEST_REF]
        self._values: dict[str, array[float]] = defaultdict(lambda: array("d"))
        self._unranked: dict[str, list[int]] = defaultdict(list)
        self._forfeits: Counter[str] = Counter()

    def add(self, outcome: Outcome) -> None:
        self.count += 1
        self.missing += bool(outcome.unusable)
        self.incomplete += bool(outcome.problems and not outcome.unusable)
        self._forfeits.update(outcome.forfeited)
        for name in self._names:
            if isinstance(value := outcome.values.get(name), int | float) and not math.isnan(value):
                if name in outcome.forfeited:
                    self._unranked[name].append(len(self._values[name]))
                self._values[name].append(value)

    def has(self, name: str) -> bool:
        return bool(self._values[name])

    def figures(self, run: "Tally") -> dict[str, Any]:
        """The official three for each column, and then ours. `run` says which columns were measured."""
        official: dict[str, Any] = {"n": self.count}
        ours: dict[str, Any] = {"n_missing": self.missing, "n_incomplete": self.incomplete}
        for name in self._names:
            values = np.array(self._values[name])
            if name in columns.PSNR:
                ours[f"{name}_infinite"] = int(np.isinf(values).sum())
                values = np.minimum(values, columns.PSNR_CAP_DB)
            official[f"{name}_mean"] = float(values.mean()) if len(values) else None
            official[f"{name}_std"] = float(values.std(ddof=1)) if len(values) > 1 else None
            official[f"{name}_median"] = float(np.median(values)) if len(values) else None
            if metric := _BOUNDED.get(name):
                ours[f"{name}_n"] = len(values)
                forfeits = self._forfeits[name] if run.has(name) else 0
                ours[f"{name}_penalised"] = _penalised(
                    np.delete(values, self._unranked[name]), forfeits, metric
                )
        return official | ours


def _penalised(values: np.ndarray, forfeits: int, metric: Metric) -> float | None:
    """The mean when each missing prediction counts as the worst, and no value as worse than that."""
    if not (count := len(values) + forfeits):
        return None
    clipped = np.clip(values, min(metric.worst, metric.best), max(metric.worst, metric.best))
    return float((clipped.sum() + forfeits * metric.worst) / count)
