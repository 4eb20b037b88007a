"""How well scores agree with people's, with 95% intervals. Higher is better, on both sides.

Items of one group, such as the edits of one photo, are not independent. So each interval is the
percentile interval of a bootstrap that draws whole groups. Without `groups`, each item is its own.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from veredit.metrics.bootstrap import Codes, Counts, Labels, codes_of, percentiles, ratio, resample, sums_by

CLEAR_GAP = 1.99
"""Two points on a scale of ten, allowing for means that were rounded."""

_Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Estimate:
    value: float | None
    """None where it is undefined."""
    low: float | None
    high: float | None
    """Both None with a single group, or where over a tenth of the draws are undefined."""
    count: int
    """Of the items or pairs that it rests on."""


def spearman(scores: ArrayLike, human: ArrayLike, groups: Labels = None, *, seed: int = 0) -> Estimate:
    """Rank correlation, from -1 to 1, with average ranks for ties. Undefined if a side is constant."""
    x, y = (_levels(values) for values in _checked(scores, human))
    codes = codes_of(groups, len(x))
    # Items with the same two ranks are one cell, and ratings on a short scale have few cells.
    _, first, cells = np.unique(x * len(y) + y, return_index=True, return_inverse=True)
    members = sums_by(codes, cells, len(first))

    def correlations(drawn: Counts) -> _Floats:
        weights = members.T @ drawn.T.astype(np.float64)
        (a, a_squares), (b, b_squares) = (_centred_ranks(it[first], weights) for it in (x, y))
        return ratio(np.einsum("cd,cd,cd->d", weights, a, b), np.sqrt(a_squares * b_squares))

    draws = [correlations(block) for block in resample(codes, seed)]
    return estimate_of(np.clip(np.concatenate(draws), -1, 1), len(x))


def pair_accuracy(
    scores: ArrayLike,
    human: ArrayLike,
    groups: Labels = None,
    *,
    gap: float = 0.0,
    same_group: bool = False,
    seed: int = 0,
) -> Estimate:
    """The share of pairs that are put in people's order, a tie in `scores` counting half. O(n log n).

    Pairs count where `human` differs, by `gap` or more, and with `same_group` only within a group.
    """
    x, y = _checked(scores, human)
    codes = codes_of(groups, len(x))
    if same_group:
        members = np.split(np.argsort(codes), np.cumsum(np.bincount(codes))[:-1]) if len(x) else []
        own = [_pairs(x[each], y[each], np.ones((len(each), 1), np.int32), gap)[0] for each in members]
        sums = [block.astype(np.float64) @ np.reshape(own, (-1, 2)) for block in resample(codes, seed)]
    else:
        sums = [_pairs(x, y, block.T[codes], gap) for block in resample(codes, seed)]
    credit, count = np.concatenate(sums).T
    return estimate_of(ratio(credit, count), int(count[0]))


def mean(values: ArrayLike, groups: Labels = None, strata: Labels = None, *, seed: int = 0) -> Estimate:
    """The mean, or with `strata` the mean of each stratum's own mean."""
    (x,) = _checked(values)
    codes = codes_of(groups, len(x))
    stratum = np.zeros(len(x), np.intp) if strata is None else codes_of(strata, len(x))

    def average(weights: Counts) -> float:
        totals, sizes = np.bincount(stratum, weights * x), np.bincount(stratum, weights)
        return float(np.mean(totals[sizes > 0] / sizes[sizes > 0])) if len(x) else math.nan

    draws = [average(counts[codes]) for block in resample(codes, seed) for counts in block]
    return estimate_of(np.array(draws), len(x))


def _checked(*sides: ArrayLike) -> list[_Floats]:
    arrays = [np.asarray(side, np.float64) for side in sides]
    if any(array.shape != (arrays[0].size,) for array in arrays):
        raise ValueError(f"Expected lists of one length, not of shapes {[array.shape for array in arrays]}.")
    if not all(np.isfinite(array).all() for array in arrays):
        raise ValueError("Expected finite numbers. Leave out the items that have no score.")
    return arrays


def _levels(values: _Floats) -> Codes:
    return np.unique(values, return_inverse=True)[1]


def _centred_ranks(levels: Codes, weights: _Floats) -> tuple[_Floats, _Floats]:
    """Each cell's average rank less the mean rank, and each draw's sum of their squares.

    A draw holds each cell as often as the (cells, draws) `weights` say.
    """
    sizes = sums_by(levels, np.arange(len(levels)), len(levels)) @ weights
    ranks = np.cumsum(sizes, axis=0) - (sizes + sizes.sum(axis=0)) / 2
    return ranks[levels], np.einsum("ld,ld,ld->d", sizes, ranks, ranks)


def _pairs(scores: _Floats, human: _Floats, weights: Counts, gap: float) -> _Floats:
    """(draws, 2): the credit and the number of pairs, where (items, draws) `weights` repeat the items.

    Items are taken from the worst up. A Fenwick tree over the scores counts those that are far enough below.
    """
    order = np.argsort(human)
    human, weights, levels = human[order], weights[order], (_levels(scores)[order] + 1).tolist()
    worse = np.minimum(np.searchsorted(human, human), np.searchsorted(human, human - gap, "right"))
    tree = np.zeros((max(levels, default=0) + 1, weights.shape[1]), np.int32)
    credit, count, entered_weight = np.zeros((3, weights.shape[1]))
    entered = 0
    for item, level in enumerate(levels):
        for lower in range(entered, worse[item]):
            node = levels[lower]
            while node < len(tree):
                tree[node] += weights[lower]
                node += node & -node
            entered_weight += weights[lower]
        entered = worse[item]
        # Those with a lower score are in both sums, and those with the same score in one.
        credit += weights[item] * (tree[_prefix(level) + _prefix(level - 1)].sum(axis=0) / 2)
        count += weights[item] * entered_weight
    return np.column_stack([credit, count])


def _prefix(level: int) -> list[int]:
    """The nodes of a Fenwick tree that add up to all levels through this one."""
    nodes = []
    while level:
        nodes.append(level)
        level &= level - 1
    return nodes


def estimate_of(draws: _Floats, count: int) -> Estimate:
    """From a figure's draws, of which the first is the sample's own."""
    if np.isnan(draws[0]):
        return Estimate(None, None, None, count)
    if (ends := percentiles(draws)) is None:
        return Estimate(float(draws[0]), None, None, count)
    return Estimate(float(draws[0]), float(ends[0]), float(ends[1]), count)
