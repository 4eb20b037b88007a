"""The editors of one table on one metric: their figures, ranks and comparisons."""

import math
from collections.abc import Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from veredit.bench.leaderboard.board import Comparison, Figure
from veredit.bench.leaderboard.grid import Floats, Grid, bounds
from veredit.bench.leaderboard.statistics import LEVEL, TINY, Design, PairedTest
from veredit.bench.model import Metric

_Verdicts = NDArray[np.str_]


class Contest:
    """A case that some ranked editor has no score for is left out for all, so that they stay paired.

    But an editor that failed such a case still pays for it: its other values shrink toward the worst, so that
    their mean is that with the failure.

    An editor that lacks most of its scores is not ranked, and takes no cases from the others.
    """

    def __init__(self, grid: Grid, index: int, design: Design) -> None:
        self.metric = metric = grid.metrics[index]
        self._design = design
        self._names = [entry.name for entry in grid.entries]
        self._is_baseline = [entry.is_baseline for entry in grid.entries]
        self._own, self._clipped, applies = grid.values[index], grid.clipped[index], grid.applies[index]
        self._failed = grid.failed & applies
        self._unscored = np.isnan(self._own) & applies & ~self._failed
        self._weights = np.array([case.weight for case in grid.cases]) if metric.weighted else 1.0 * applies
        self._all_shares = design.shares(self._weights * applies)
        is_ranked = 2 * self._unscored.sum(axis=1) <= applies.sum()
        self._filled = np.nan_to_num(self._own, nan=metric.worst)
        self.shares = self._all_shares * ~self._unscored[is_ranked].any(axis=0)
        self._ranked = np.flatnonzero(is_ranked & self.shares.any())
        self._merits = (self._filled - metric.worst) / (metric.best - metric.worst)
        owed, kept = self._failed @ (self._all_shares - self.shares), self.shares.sum()
        shrink = np.where(owed > 0, kept / np.maximum(kept + owed, TINY), 1)[:, None]
        self._ranked_merits = self._merits * shrink
        self.values = self._filled + (1 - shrink) * (metric.worst - self._filled)

    def decide(self, draws: Floats, test: PairedTest) -> tuple[list[Figure], list[Comparison]]:
        """From the (draws, entries) means of `values` by `shares`."""
        figures = [self._unranked(entry) for entry in range(len(self._names))]
        if not len(self._ranked):
            return figures, []
        draws = draws.clip(*bounds(self.metric))
        ranks = _ranks(self._ranked_merits[self._ranked] @ self.shares)
        p_values, verdicts = self._verdicts(test)
        leads = verdicts[np.ix_(self._ranked, self._ranked)] == "better"
        firsts, lasts = 1 + leads.sum(axis=0), len(ranks) - leads.sum(axis=1)
        intervals = self._design.intervals(draws, self.shares, bounds(self.metric))
        for entry, rank, first, last in zip(self._ranked, ranks, firsts, lasts, strict=True):
            ranked = {
                "value": float(draws[0, entry]),
                "interval": None if self._is_fixed(int(entry)) else intervals[entry],
                "rank": rank,
                "rank_range": (min(rank, int(first)), max(rank, int(last))),
                "cases": int(np.count_nonzero(self.shares)),
            }
            figures[entry] = figures[entry].model_copy(update=ranked)
        order = self._ranked[np.argsort(ranks, kind="stable")].tolist()
        return figures, self._comparisons(order, draws, p_values, verdicts)

    def _is_fixed(self, entry: int) -> bool:
        """Where doing nothing always gives one value, it does so by definition, and not by chance."""
        return self._is_baseline[entry] and np.ptp(self._merits[entry, self.shares > 0]) <= TINY

    def _unranked(self, entry: int) -> Figure:
        shares = self._design.shares(self._weights * ~np.isnan(self._own[entry]))
        return Figure(
            own_value=shares @ self._filled[entry] / shares.sum() if shares.any() else None,
            failed=int(self._failed[entry].sum()),
            unscored=int(self._unscored[entry].sum()),
            clipped=int(self._clipped[entry].sum()),
        )

    def _verdicts(self, test: PairedTest) -> tuple[Floats, _Verdicts]:
        """(entries, entries) p-values and verdicts, on the row leading the column."""
        paired = self._ranked_merits * self.shares
        p_values = on_scored = test.p_values(paired, paired)
        # A lead must hold whatever the unscored predictions deserve. A case that nobody has favours nobody.
        if (doubts := self._unscored & ~self._unscored.all(axis=0)).any():
            least, most = self._merits * self._all_shares, (self._merits + doubts) * self._all_shares
            p_values = test.p_values(least, most)
        return p_values, np.select([p_values <= LEVEL, on_scored <= LEVEL], ["better", "doubtful"], "tie")

    def _comparisons(
        self, order: Sequence[int], draws: Floats, p_values: Floats, verdicts: _Verdicts
    ) -> list[Comparison]:
        if not (pairs := list(combinations(order, 2))):
            return []
        firsts, seconds = np.transpose(pairs)
        differences, reach = draws[:, firsts] - draws[:, seconds], abs(self.metric.best - self.metric.worst)
        intervals = self._design.intervals(differences, self.shares, (-reach, reach))
        merits = self._merits[:, self.shares > 0]
        gaps = merits[firsts] - merits[seconds]
        wins, losses = (gaps > TINY).sum(axis=1).tolist(), (gaps < -TINY).sum(axis=1).tolist()
        return [
            Comparison(
                first=self._names[first],
                second=self._names[second],
                difference=differences[0, pair],
                interval=intervals[pair],
                wins=wins[pair],
                ties=merits.shape[1] - wins[pair] - losses[pair],
                losses=losses[pair],
                p_value=p_values[first, second],
                verdict=verdicts[first, second],
            )
            for pair, (first, second) in enumerate(pairs)
        ]


def whole_figures(grid: Grid, metric: Metric, block: str) -> list[Figure]:
    """No worst value can be put in for a case, so an editor with a failed one is not ranked."""
    given = [entry.scores.whole.get(block, {}).get(metric.name) for entry in grid.entries]
    values = np.array(given, np.float64).clip(*bounds(metric)).tolist()
    failed = grid.failed.sum(axis=1).tolist()
    figures = [
        Figure(own_value=value if math.isfinite(value) else None, failed=count)
        for value, count in zip(values, failed, strict=True)
    ]
    ranked = [entry for entry, it in enumerate(figures) if it.own_value is not None and not it.failed]
    ranks = _ranks(np.take(values, ranked) * (1 if metric.higher_is_better else -1))
    for entry, rank in zip(ranked, ranks, strict=True):
        figures[entry] = Figure(
            value=values[entry], own_value=values[entry], rank=rank, cases=len(grid.cases)
        )
    return figures


def _ranks(merits: Floats) -> list[int]:
    return (1 + (merits > merits[:, None] + TINY).sum(axis=1)).tolist()
