"""How well raters agree with each other. Intervals draw whole groups, as in `agreement`."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from veredit.metrics.agreement import Estimate, estimate_of
from veredit.metrics.bootstrap import Codes, Labels, codes_of, ratio, resample, sums_by

Level = Literal["nominal", "ordinal", "interval"]
Key = TypeVar("Key", bound=Hashable)

_Floats = NDArray[np.float64]


def alpha(
    units: Sequence[Sequence[float]], level: Level, groups: Labels = None, *, seed: int = 0
) -> Estimate:
    """Krippendorff's alpha: 1 less the ratio of the observed disagreement to that expected by chance.

    Each unit lists the values that its raters gave, from a short scale. One with a single value is left out.
    It is undefined if all values are the same.
    """
    kept = [index for index, unit in enumerate(units) if len(unit) > 1]
    if not kept:
        return Estimate(None, None, None, 0)
    codes = codes_of(groups and [groups[it] for it in kept], len(kept))
    owners = np.repeat(np.arange(len(kept)), [len(units[it]) for it in kept])
    scale, points = np.unique([value for it in kept for value in units[it]], return_inverse=True)
    counts = sums_by(owners, points, len(scale)).toarray()
    pairs = counts[:, :, None] * (counts[:, None, :] - np.eye(len(scale)))
    own = pairs.reshape(len(kept), -1) / (counts.sum(axis=1, keepdims=True) - 1)
    by_group = sums_by(codes, np.arange(len(kept)), len(kept)) @ own
    coincidences = _drawn(by_group, codes, seed).reshape(-1, len(scale), len(scale))
    totals = coincidences.sum(axis=2)
    places = np.cumsum(totals, axis=1) - totals / 2 if level == "ordinal" else scale[None]
    distances = (places[:, :, None] - places[:, None, :]) ** 2.0
    if level == "nominal":
        distances = np.sign(distances)
    observed = (coincidences * distances).sum(axis=(1, 2)) * (totals.sum(axis=1) - 1)
    expected = (totals[:, :, None] * totals[:, None, :] * distances).sum(axis=(1, 2))
    return estimate_of(1 - ratio(observed, expected), len(kept))


def kappa(first: Sequence[bool], second: Sequence[bool], groups: Labels = None, *, seed: int = 0) -> Estimate:
    """Cohen's kappa of two raters' yes or no. It is undefined if both always say the same one."""
    codes = codes_of(groups, len(first))
    cells = 2 * np.asarray(first, np.intp) + np.asarray(second, np.intp)
    neither, only_second, only_first, both = _drawn(sums_by(codes, cells, 4), codes, seed).T
    chance = (both + only_first) * (only_first + neither) + (both + only_second) * (only_second + neither)
    return estimate_of(ratio(2 * (both * neither - only_first * only_second), chance), len(first))


def means_by(
    keys: Sequence[Key], values: ArrayLike, groups: Labels = None, *, seed: int = 0
) -> dict[Key, Estimate]:
    """The mean of each key's values, from one set of draws."""
    codes, cells, counts = codes_of(groups, len(keys)), codes_of(keys, len(keys)), Counter(keys)
    totals = _drawn(sums_by(codes, cells, len(counts), np.asarray(values, np.float64)), codes, seed)
    draws = ratio(totals, _drawn(sums_by(codes, cells, len(counts)), codes, seed))
    return {key: estimate_of(own, count) for (key, count), own in zip(counts.items(), draws.T, strict=True)}


def _drawn(by_group: _Floats, codes: Codes, seed: int) -> _Floats:
    """(draws, cells): each draw's sums of (groups, cells)."""
    groups = np.arange(codes.max(initial=-1) + 1)
    return np.concatenate([block.astype(np.float64) @ by_group for block in resample(groups, seed)])
