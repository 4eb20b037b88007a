"""Pies with a hole, and the sunburst. Angles are in turns, clockwise from the top, about the origin."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from veredit.stats.charts.labels import LINE_EM, Label, fitted, width_of
from veredit.stats.figures import ALL_CATEGORIES, Flow, commonest

PIE_RADII = (52, 84)
HOLE, MIDDLE, RIM = 62, 205, 350
"""The sunburst's radii."""

_PADDING = 9
_SIZES = (16, 15, 14, 13, 12, 11, 10, 9)


@dataclass(frozen=True)
class Arc:
    name: str
    count: int
    start: float
    stop: float
    radii: tuple[float, float]

    @property
    def path(self) -> str:
        """In two halves, since SVG cannot draw a whole circle as one arc."""
        inner, outer = self.radii
        middle = (self.start + self.stop) / 2
        out = "".join(f"A{outer} {outer} 0 0 1 {_point(outer, it)}" for it in (middle, self.stop))
        back = "".join(f"A{inner} {inner} 0 0 0 {_point(inner, it)}" for it in (middle, self.start))
        joint = "M" if self.stop - self.start == 1 else "L"
        return f"M{_point(outer, self.start)}{out}{joint}{_point(inner, self.stop)}{back}Z"

    @property
    def label(self) -> Label | None:
        """Along the radius and up to the outer edge, as large as fits. None if the arc is too thin."""
        inner, outer = self.radii
        end, middle = outer - _PADDING, (self.start + self.stop) / 2
        room = end - inner - _PADDING
        half_angle = math.pi * min(self.stop - self.start, 0.25)
        for size in _SIZES:
            if width_of(self.name, size) > room and size > 12:
                continue
            text = fitted(self.name, size, room)
            if 2 * (end - width_of(text, size)) * math.tan(half_angle) >= LINE_EM * size:
                if middle <= 0.5:
                    return Label(text, end, 0, size, "end", 360 * middle - 90)
                return Label(text, -end, 0, size, "start", 360 * middle + 90)
        return None


@dataclass(frozen=True)
class Sector:
    verb: Arc
    nouns: list[Arc]
    category: str
    """That of most of the verb's requests."""


def pie(counts: Mapping[str, int]) -> list[Arc]:
    return list(_arcs(counts, 0, sum(counts.values()), PIE_RADII))


def sunburst(flows: Sequence[Flow]) -> list[Sector]:
    """The verbs of one category lie together, the commonest first."""
    nouns: dict[str, Counter[str]] = defaultdict(Counter)
    categories: dict[str, Counter[str]] = defaultdict(Counter)
    for flow in flows:
        nouns[flow.verb][flow.noun] += flow.requests
        categories[flow.verb][flow.category] += flow.requests
    leading = {verb: next(iter(commonest(counts))) for verb, counts in categories.items()}
    totals = commonest(Counter({verb: counts.total() for verb, counts in nouns.items()}))
    verbs = dict(sorted(totals.items(), key=lambda it: ALL_CATEGORIES.index(leading[it[0]])))
    sectors, before, whole = [], 0, sum(verbs.values())
    for arc in _arcs(verbs, 0, whole, (HOLE, MIDDLE)):
        outside = _arcs(commonest(nouns[arc.name]), before, whole, (MIDDLE, RIM))
        sectors.append(Sector(arc, list(outside), leading[arc.name]))
        before += arc.count
    return sectors


def _arcs(counts: Mapping[str, int], before: int, whole: int, radii: tuple[float, float]) -> Iterator[Arc]:
    for name, count in counts.items():
        if count:
            yield Arc(name, count, before / whole, (before + count) / whole, radii)
            before += count


def _point(radius: float, turns: float) -> str:
    return f"{radius * math.sin(math.tau * turns):.2f} {-radius * math.cos(math.tau * turns):.2f}"
