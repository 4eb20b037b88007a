"""The river chart: requests flow from their category, through their verb, to their noun."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from veredit.stats.charts.labels import Label, fitted, width_of
from veredit.stats.figures import ALL_CATEGORIES, Flow, commonest

WIDTH, NODE = 900, 10
VERBS, OTHER_VERBS = 20, "other verbs"

_SIZE, _LINE, _GAP, _NAME_ROOM = 12.5, 15, 6, 110
_DEPTH, _THICKEST = 520, 26
"""Of all the requests together, and of one."""

Key = tuple[str, ...]


@dataclass(frozen=True)
class Node:
    name: str
    count: int
    x: float
    y: float
    height: float
    labels: tuple[Label, ...] = ()


@dataclass(frozen=True)
class Band:
    category: str
    start: Node
    stop: Node
    count: int
    tops: tuple[float, float]
    thickness: float

    @property
    def path(self) -> str:
        left, right = self.start.x + NODE, self.stop.x
        bend, (high, low) = (left + right) / 2, (self.tops, [top + self.thickness for top in self.tops])
        return (
            f"M{left:.1f} {high[0]:.2f}C{bend:.1f} {high[0]:.2f} {bend:.1f} {high[1]:.2f} {right:.1f} "
            f"{high[1]:.2f}V{low[1]:.2f}C{bend:.1f} {low[1]:.2f} {bend:.1f} {low[0]:.2f} {left:.1f} "
            f"{low[0]:.2f}Z"
        )


@dataclass(frozen=True)
class River:
    columns: tuple[list[Node], ...]
    bands: list[Band]
    """Each of one category, whose colour it keeps past the verb."""
    height: float


def river(flows: Sequence[Flow]) -> River:
    triples = _with_few_verbs(flows)
    unit = min(_DEPTH / triples.total(), _THICKEST)
    counts = _ordered(triples)
    height = max(sum(_room(it, unit) + 2 for it in column.values()) for column in counts) + 24
    left = _widest(counts[0]) + 2 * _GAP + 2
    right = WIDTH - _widest(counts[2]) - 2 * _GAP - 2 - NODE
    places = (left, left + 0.46 * (right - left), right)
    categories, verbs, nouns = (_stacked(*it, unit, height) for it in zip(counts, places, strict=True))
    first: Counter[Key] = Counter()
    for (category, verb, _), count in triples.items():
        first[category, category, verb] += count
    columns = tuple(
        [_labelled(it, is_before=column is not nouns) for it in column.values()]
        for column in (categories, verbs, nouns)
    )
    return River(
        columns, _bands(first, categories, verbs, unit) + _bands(triples, verbs, nouns, unit), height
    )


def _with_few_verbs(flows: Sequence[Flow]) -> Counter[Key]:
    verbs: Counter[str] = Counter()
    for flow in flows:
        verbs[flow.verb] += flow.requests
    kept = commonest(verbs, VERBS) if len(verbs) > VERBS + 1 else verbs
    triples: Counter[Key] = Counter()
    for flow in flows:
        triples[flow.category, flow.verb if flow.verb in kept else OTHER_VERBS, flow.noun] += flow.requests
    return triples


def _ordered(triples: Counter[Key]) -> list[dict[str, int]]:
    """Each name lies near the mean place of what flows into it, so that few bands cross."""
    ranks = {name: float(rank) for rank, name in enumerate(ALL_CATEGORIES)}
    columns = []
    for index in range(3):
        counts: Counter[str] = Counter()
        pull: dict[str, float] = defaultdict(float)
        for triple, count in triples.items():
            counts[triple[index]] += count
            pull[triple[index]] += count * ranks[triple[max(index - 1, 0)]]
        places = sorted((round(pull[name] / count, 6), -count, name) for name, count in counts.items())
        columns.append({name: counts[name] for _, _, name in places})
        ranks = {name: rank for rank, name in enumerate(columns[-1])}
    return columns


def _room(count: int, unit: float) -> float:
    return max(count * unit, _LINE)


def _stacked(counts: Mapping[str, int], x: float, unit: float, height: float) -> dict[str, Node]:
    """Spread over the height, each with room for its label."""
    gap = (height - sum(_room(it, unit) for it in counts.values())) / len(counts)
    nodes, top = {}, gap / 2
    for name, count in counts.items():
        room = _room(count, unit)
        nodes[name] = Node(name, count, x, top + (room - count * unit) / 2, count * unit)
        top += room + gap
    return nodes


def _widest(counts: Mapping[str, int]) -> float:
    return max(width_of(f"{fitted(it, _SIZE, _NAME_ROOM)}{count:,}", _SIZE) for it, count in counts.items())


def _labelled(node: Node, *, is_before: bool) -> Node:
    """Its name, and then its count."""
    name, count = fitted(node.name, _SIZE, _NAME_ROOM), f"{node.count:,}"
    offset, y = width_of(name, _SIZE) + _GAP - 1, node.y + node.height / 2
    x = node.x - _GAP - offset - width_of(count, _SIZE - 1) if is_before else node.x + NODE + _GAP
    return replace(node, labels=(Label(name, x, y, _SIZE), Label(count, x + offset, y, _SIZE - 1)))


def _bands(counts: Counter[Key], starts: dict[str, Node], stops: dict[str, Node], unit: float) -> list[Band]:
    """`counts` is by category, start and stop. At a node, bands lie in the order of their other ends."""

    def tops(own: int, nodes: dict[str, Node], other: int, others: dict[str, Node]) -> dict[Key, float]:
        filled, found = {name: node.y for name, node in nodes.items()}, {}
        for key in sorted(counts, key=lambda it: (others[it[other]].y, ALL_CATEGORIES.index(it[0]))):
            found[key] = filled[key[own]]
            filled[key[own]] += counts[key] * unit
        return found

    leaving, arriving = tops(1, starts, 2, stops), tops(2, stops, 1, starts)
    return [
        Band(key[0], starts[key[1]], stops[key[2]], count, (leaving[key], arriving[key]), count * unit)
        for key, count in counts.most_common()
    ]
