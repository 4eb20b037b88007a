"""Means with intervals, and a paired test, for cases that come in clusters."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtri, stdtrit

from veredit.bench.leaderboard.board import Span
from veredit.bench.leaderboard.grid import Floats
from veredit.bench.model import Case
from veredit.metrics.bootstrap import Codes, codes_of, percentiles, ratio, resample

LEVEL = 0.05
TINY = 1e-11
"""Of a metric's range. A smaller difference is an error of rounding."""

_LEAST_FLIPS = 8192
_FLIPS_A_PAIR = 200
_MOST_BUNDLES = 256


@dataclass(frozen=True)
class Design:
    """How a block's cases hang together."""

    clusters: Codes
    strata: Codes
    seed: int

    @classmethod
    def of(cls, cases: Sequence[Case], seed: int) -> Self:
        clusters = [(case.id,) if case.cluster is None else case.cluster for case in cases]
        strata = [case.stratum for case in cases]
        return cls(codes_of(clusters, len(cases)), codes_of(strata, len(cases)), seed % 2**64)

    @property
    def cluster_count(self) -> int:
        return int(self.clusters.max()) + 1

    def shares(self, weights: Floats) -> Floats:
        """(cases,) weights, scaled so that those of each stratum add up to 1."""
        totals = np.bincount(self.strata, weights).astype(np.float64)
        return np.nan_to_num(ratio(weights, totals[self.strata]))

    def drawn_means(self, values: Floats, shares: Floats) -> Floats:
        """(metrics, draws, entries) of finite (metrics, entries, cases) values. Draw 0 is the sample.

        Each stratum counts by the sum of its (metrics, cases) `shares`, in every draw that holds some of it.
        """
        terms = np.concatenate([values * shares[:, None], shares[:, None]], axis=1)
        blocks = []
        for counts in resample(self.clusters, self.seed):
            totals = np.zeros((*terms.shape[:2], len(counts)))
            for stratum in range(self.strata.max() + 1):
                members = np.flatnonzero(self.strata == stratum)
                sums = np.tensordot(terms[..., members], counts[:, self.clusters[members]], (2, 1))
                size = shares[:, members].sum(axis=1)[:, None, None]
                totals += sums * np.nan_to_num(ratio(size, sums[:, -1:]))
            blocks.append(ratio(totals[:, :-1], totals[:, -1:]))
        return np.concatenate(blocks, axis=2).transpose(0, 2, 1)

    def intervals(self, draws: Floats, shares: Floats, limits: Span) -> list[Span | None]:
        """95%, for (draws, figures). With few clusters the bootstrap's are too narrow, and are widened."""
        sizes = np.bincount(self.clusters, shares)
        if np.count_nonzero(sizes) < 2 or (ends := percentiles(draws)) is None:
            return [None] * draws.shape[1]
        # Clusters of unequal size tell as much as this many equal ones (Kish).
        count = max(2.0, sizes.sum() ** 2 / (sizes @ sizes))
        widening = stdtrit(count - 1, LEVEL / 2) / ndtri(LEVEL / 2) * np.sqrt(count / (count - 1))
        value, room = draws[0], np.array(limits)[:, None] - draws[0]
        # Where all clusters agree, this share of those not seen could still lie anywhere.
        unseen = 1 - (LEVEL / 2) ** (1 / count)
        is_flat = ends[1] - ends[0] <= TINY * (limits[1] - limits[0])
        low, high = np.clip(value + np.where(is_flat, unseen * room, widening * (ends - value)), *limits)
        return list(zip(np.minimum(low, value).tolist(), np.maximum(high, value).tolist(), strict=True))


class PairedTest:
    """Could a lead be chance, if each cluster were as likely to favour either editor?

    The signs of the clusters' differences are flipped: in every way if there are few, or else at random.
    A t-test or Holm's correction would let an editor reach a tie by failing a case, through the variance or
    through its other comparisons. With flips and Bonferroni's, a larger lead never has a larger p-value.
    """

    def __init__(self, design: Design, entries: int) -> None:
        self._pairs = entries * (entries - 1) // 2
        # Flipping many clusters in bundles is as valid and much quicker.
        self._bundles = design.clusters % _MOST_BUNDLES
        count = min(design.cluster_count, _MOST_BUNDLES)
        flips = max(_LEAST_FLIPS, _FLIPS_A_PAIR * self._pairs)
        if 2**count <= flips:
            flipped = (np.arange(2**count) >> np.arange(count)[:, None]) & 1
        else:
            flipped = np.random.default_rng(design.seed).integers(2, size=(count, flips))
            flipped[:, 0] = 0
        self._flipped = flipped.astype(np.float64)

    def p_values(self, least: Floats, most: Floats) -> Floats:
        """(entries, entries): for the row's `least` leading the column's `most`. Two-sided and corrected.

        Both are (entries, cases): a case's share times its value, from 0 for the worst to 1 for the best.
        """
        floors, ceilings = (
            np.array([np.bincount(self._bundles, row) for row in side]) @ self._flipped
            for side in (least, most)
        )
        ceilings += TINY
        # A flip leaves the lead at least as large just when the flipped clusters held none of it.
        as_large = np.array([np.count_nonzero(floor <= ceilings, axis=1) for floor in floors])
        return np.minimum(1, 2 * self._pairs * as_large / self._flipped.shape[1])
