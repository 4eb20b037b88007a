"""Counting a data set's edits."""

import unicodedata
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from veredit.formats.humanedit import CATEGORIES
from veredit.stats.entries import Entry
from veredit.stats.requests import Request, requests_in
from veredit.stats.words import words_in

OBJECTS, NOUNS, WORDS = 30, 50, 120
"""How many of the commonest are kept."""

UNKNOWN, NOT_SAID, NOT_READ = MISSING = ("Unknown", "Not said", "Not read")
ALL_CATEGORIES = (*CATEGORIES, UNKNOWN)

_MASKS = {True: "Needs a mask", False: "Needs none", None: NOT_SAID}
_EDGES_PX = (500, 600, 800, 1000, 1200)
_BINS = ("Below 500", "500 to 599", "600 to 799", "800 to 999", "1000 to 1199", "1200 and above")

Triple = tuple[str, str, str]


@dataclass(frozen=True)
class Flow:
    category: str
    verb: str
    noun: str
    requests: int


@dataclass(frozen=True)
class Subset:
    edits: int
    categories: dict[str, int]
    """HumanEdit's six, and `Unknown` if some edit has none and an instruction that was not understood."""
    requests: int
    """Those with a verb and a noun. An instruction may hold several, or none."""
    flows: list[Flow]
    """The requests whose noun is among the 50 commonest, largest first."""


@dataclass(frozen=True)
class Figures:
    """Counts of edits. What is missing has a key of its own, if there is any, and is in no other count."""

    full: Subset
    core: Subset
    inferred: int
    """The edits whose category comes from a planner or from their words."""
    without_object: int
    """The edits in whose instruction no object was found."""
    masks: dict[str, int]
    sources: dict[str, int]
    resolutions: dict[str, int]
    """By the source's shorter side, in pixels."""
    objects: dict[str, int]
    """The 30 things that most edits change or bring in."""
    words: dict[str, int]


def count(entries: Iterable[Entry]) -> Figures:
    """Reads the entries once, and keeps none of them."""
    full, core = _Tally(), _Tally()
    masks, sources, resolutions, objects, words = (Counter[str]() for _ in range(5))
    inferred = without_object = 0
    for entry in entries:
        requests = requests_in(entry.instruction)
        given = (entry.category or "").strip().capitalize()
        category = given if given in CATEGORIES else (requests and requests[0].category) or UNKNOWN
        inferred += category != UNKNOWN and (entry.is_inferred or category != given)
        for tally in (full, core) if entry.core else (full,):
            tally.add(category, requests)
        masks[_MASKS[None if entry.needs_mask is None else bool(entry.needs_mask)]] += 1
        sources[entry.source or NOT_SAID] += 1
        resolutions[_BINS[bisect_right(_EDGES_PX, min(entry.size_wh))] if entry.size_wh else NOT_READ] += 1
        objects.update(named := {noun for request in requests for noun in request.objects})
        without_object += not named
        words.update(words_in(entry.instruction))
    sources = _one_spelling(sources)
    return Figures(
        full.subset(),
        core.subset(),
        inferred,
        without_object,
        _in_order(masks, (_MASKS[True], _MASKS[False])),
        _in_order(sources, (name for name in commonest(sources) if name != NOT_SAID)),
        _in_order(resolutions, _BINS),
        commonest(objects, OBJECTS),
        commonest(words, WORDS),
    )


def commonest(counts: Counter[str], most: int | None = None) -> dict[str, int]:
    """Ties go by the alphabet, so that the order of the edits does not matter."""
    return dict(sorted(counts.items(), key=lambda it: (-it[1], it[0]))[:most])


def _one_spelling(counts: Counter[str]) -> Counter[str]:
    """Names that differ only in case or in how they are encoded, under the commonest spelling."""
    spellings: dict[str, str] = {NOT_SAID.casefold(): NOT_SAID}
    merged: Counter[str] = Counter()
    for name, number in commonest(counts).items():
        merged[spellings.setdefault(unicodedata.normalize("NFKC", name).casefold(), name)] += number
    return merged


def _in_order(counts: Counter[str], names: Iterable[str]) -> dict[str, int]:
    return {name: counts[name] for name in names} | {name: counts[name] for name in MISSING if counts[name]}


class _Tally:
    def __init__(self) -> None:
        self._categories: Counter[str] = Counter()
        self._triples: Counter[Triple] = Counter()

    def add(self, category: str, requests: tuple[Request, ...]) -> None:
        """An edit's category speaks of its first request. Later ones have their own."""
        self._categories[category] += 1
        for index, request in enumerate(requests):
            if request.objects:
                own = request.category if index else None
                self._triples[own or category, request.verb, request.objects[0]] += 1

    def subset(self) -> Subset:
        nouns: Counter[str] = Counter()
        for (_, _, noun), number in self._triples.items():
            nouns[noun] += number
        kept = commonest(nouns, NOUNS)
        flows = [
            Flow(*triple, number) for triple, number in sorted(self._triples.items()) if triple[2] in kept
        ]
        return Subset(
            self._categories.total(),
            _in_order(self._categories, CATEGORIES),
            nouns.total(),
            sorted(flows, key=lambda flow: -flow.requests),
        )
