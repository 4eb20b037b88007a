"""A word cloud: each word in turn takes the free place that is nearest to the middle."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from veredit.stats.charts.labels import LINE_EM, Label, fitted, width_of

WIDTH, HEIGHT = 560, 560

_SMALLEST, _LARGEST, _SHRINKING = 11.0, 84.0, 0.88
_GAP, _STEP, _LONGEST_EM = 5, 4, 9


@dataclass(frozen=True)
class Cloud:
    words: dict[str, Label]
    """About the origin. The rarest are left out if even small letters leave no room."""
    height: float


def cloud(counts: Mapping[str, int]) -> Cloud:
    """`counts` has the commonest first. A word's size grows with the root of its count."""
    most = max(counts.values())
    largest = min(_LARGEST, 26 * math.sqrt(most))
    while True:
        sizes = {word: max(_SMALLEST, largest * math.sqrt(count / most)) for word, count in counts.items()}
        if len(words := _placed(sizes)) == len(counts) or largest < _SMALLEST:
            return Cloud(words, 2 * max(abs(it.y) + LINE_EM * it.size / 2 for it in words.values()) + _GAP)
        largest *= _SHRINKING


def _placed(sizes: Mapping[str, float]) -> dict[str, Label]:
    """Up to the first word for which there is no room."""
    xs, ys = (np.arange(-side / 2, side / 2 + 1, _STEP) for side in (WIDTH, HEIGHT))
    remoteness = np.hypot(xs[None, :], 1.25 * ys[:, None])
    words: dict[str, Label] = {}
    boxes: list[tuple[float, float, float, float]] = []
    for word, size in sizes.items():
        text = fitted(word, size, min(_LONGEST_EM * size, WIDTH - 4 * _GAP))
        half_width, half_height = (width_of(text, size) + _GAP + size / 6) / 2, LINE_EM * size / 2 + 0.5
        cost = remoteness.copy()
        cost[:, np.abs(xs) > WIDTH / 2 - half_width] = cost[np.abs(ys) > HEIGHT / 2 - half_height] = np.inf
        for left, top, right, bottom in boxes:
            rows = slice(*ys.searchsorted((top - half_height, bottom + half_height)))
            cost[rows, slice(*xs.searchsorted((left - half_width, right + half_width)))] = np.inf
        row, column = np.unravel_index(cost.argmin(), cost.shape)
        if np.isinf(cost[row, column]):
            break
        x, y = float(xs[column]), float(ys[row])
        words[word] = Label(text, x, y, size, "middle")
        boxes.append((x - half_width, y - half_height, x + half_width, y + half_height))
    return words
