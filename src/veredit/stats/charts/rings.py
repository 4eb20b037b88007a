"""Pies with a hole, and the sunburst. Angles are in turns, clockwise from the top, about the origin."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from veredit.stats.charts.labels import LINE_EM, Label, fitted, width_of
from veredit.stats.figures import ALL_CATEGORIES, Flow, commonest

PIE_RADII = (52, 84)
HOLE, MIDDLE, RIM = 62, 220, 350
"""The sunburst's radii."""

_PADDING = 9
_LEVEL_SIZES, _SIZES = (21, 18), (15, 14, 13, 12, 11, 10, 9)
_THINNEST_LEVEL = 0.06
_THINNEST_VERB, _THINNEST_NOUN = 0.0095, 0.0055
"""In turns: what leaves room for a label of the smallest size."""


@dataclass(frozen=True)
class Arc:
    names: tuple[str, ...]
    count: int
    start: float
    stop: float
    radii: tuple[float, float]

    @property
    def name(self) -> str:
        return f"{self.names[0]} + {len(self.names) - 1}" if self.names[1:] else self.names[0]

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
        """As large as fits. None if the arc is too thin."""
        return self._level_label() or self._radial_label()

    def _level_label(self) -> Label | None:
        """In the middle, if the circle round the text lies within the arc."""
        inner, outer = self.radii
        radius, middle = (inner + outer) / 2, (self.start + self.stop) / 2
        room = min((outer - inner) / 2, radius * math.sin(math.pi * min(self.stop - self.start, 0.5)))
        for size in _LEVEL_SIZES if self.stop - self.start >= _THINNEST_LEVEL and not self.names[1:] else ():
            if math.hypot(width_of(self.name, size), LINE_EM * size) / 2 <= room - _PADDING / 2:
                return Label(self.name, *_xy(radius, middle), size, "middle")
        return None

    def _radial_label(self) -> Label | None:
        """Along the radius, and up to the outer edge."""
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


def pie(counts: Mapping[str, int]) -> list[Arc]:
    return list(_arcs(counts, 0, sum(counts.values()), PIE_RADII))


def nouns_by_verb(flows: Sequence[Flow]) -> dict[str, dict[str, int]]:
    """The commonest first, of each."""
    nouns: dict[str, Counter[str]] = defaultdict(Counter)
    for flow in flows:
        nouns[flow.verb][flow.noun] += flow.requests
    verbs = commonest(Counter({verb: counts.total() for verb, counts in nouns.items()}))
    return {verb: commonest(nouns[verb]) for verb in verbs}


def leading_categories(flows: Sequence[Flow]) -> dict[str, str]:
    """That of most of each verb's requests."""
    categories: dict[str, Counter[str]] = defaultdict(Counter)
    for flow in flows:
        categories[flow.verb][flow.category] += flow.requests
    return {verb: max(ALL_CATEGORIES, key=counts.__getitem__) for verb, counts in categories.items()}


def sunburst(flows: Sequence[Flow]) -> list[Sector]:
    """The verbs of one category lie together, the commonest first."""
    nouns, leading = nouns_by_verb(flows), leading_categories(flows)
    sectors, before, whole = [], 0, sum(flow.requests for flow in flows)
    for category in ALL_CATEGORIES:
        verbs = {verb: sum(nouns[verb].values()) for verb in nouns if leading[verb] == category}
        for arc in list(_arcs(verbs, before, whole, (HOLE, MIDDLE), _THINNEST_VERB)):
            pooled = sum((Counter(nouns[it]) for it in arc.names), Counter[str]())
            outside = _arcs(commonest(pooled), before, whole, (MIDDLE, RIM), _THINNEST_NOUN)
            sectors.append(Sector(arc, list(outside), category))
            before += arc.count
    return sectors


def _arcs(
    counts: Mapping[str, int], before: int, whole: int, radii: tuple[float, float], thinnest: float = 0
) -> Iterator[Arc]:
    """Those that are too thin share one arc, at the end."""
    thin = tuple(name for name, count in counts.items() if count < thinnest * whole)
    for names in [*((name,) for name in counts if name not in thin), thin]:
        if count := sum(counts[name] for name in names):
            yield Arc(names, count, before / whole, (before + count) / whole, radii)
            before += count


def _xy(radius: float, turns: float) -> tuple[float, float]:
    return radius * math.sin(math.tau * turns), -radius * math.cos(math.tau * turns)


def _point(radius: float, turns: float) -> str:
    return "{:.2f} {:.2f}".format(*_xy(radius, turns))
