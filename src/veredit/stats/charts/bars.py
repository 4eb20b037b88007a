"""Level bars, with each one's name before it and its count after it."""

from collections.abc import Mapping
from dataclasses import dataclass

from veredit.stats.charts.labels import Label, fitted, width_of

WIDTH, ROW, THICKNESS = 560, 19, 13

_SIZE, _GAP, _NAME_ROOM = 13, 7, 130


@dataclass(frozen=True)
class Bar:
    name: str
    count: int
    x: float
    y: float
    length: float
    labels: tuple[Label, Label]


def bars(counts: Mapping[str, int]) -> list[Bar]:
    names = {name: fitted(name, _SIZE, _NAME_ROOM) for name in counts}
    left = max(width_of(it, _SIZE) for it in names.values()) + _GAP + 2
    most = max(counts.values())
    unit = (WIDTH - left - _GAP - width_of(f"{most:,}", _SIZE) - 2) / most
    drawn = []
    for row, (name, count) in enumerate(counts.items()):
        middle, length = (row + 0.5) * ROW, count * unit
        before = Label(names[name], left - _GAP, middle, _SIZE, "end")
        after = Label(f"{count:,}", left + length + _GAP, middle, _SIZE - 1)
        drawn.append(Bar(name, count, left, middle - THICKNESS / 2, length, (before, after)))
    return drawn
