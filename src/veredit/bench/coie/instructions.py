"""Compound instructions for a face, drawn from a seed."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import TypeVar

from veredit.formats.faces.attributes import Trait, caption

T = TypeVar("T")


@dataclass(frozen=True)
class Request:
    traits: tuple[Trait, ...]
    steps: tuple[str, ...]
    """One for each trait."""

    @property
    def instruction(self) -> str:
        *others, last = self.steps
        words = f"{', '.join(others)} and {last}" if others else last
        return f"{words[0].upper()}{words[1:]}."

    @property
    def caption(self) -> str:
        return caption(self.traits)


def draw(traits: Sequence[Trait], count: int, seed: str) -> Request | None:
    """`count` traits that go together. Attributes are drawn first, so one with many values is no likelier.

    None if there are no such traits.
    """
    attributes = shuffled({it.attribute: it.attribute for it in traits}.items(), seed)
    values = shuffled(((it.name, it) for it in traits), seed)
    for chosen in _candidates(attributes, values, count):
        if all(first.goes_with(second) for first, second in combinations(chosen, 2)):
            steps = (shuffled(((words, words) for words in it.wordings), seed)[0] for it in chosen)
            return Request(chosen, tuple(steps))
    return None


def shuffled(named: Iterable[tuple[str, T]], seed: str) -> list[T]:
    """By a hash of each name, so the order is the same in every version of Python and NumPy."""

    def place(pair: tuple[str, T]) -> bytes:
        return hashlib.sha256(f"{seed}\n{pair[0]}".encode(errors="replace")).digest()

    return [item for _, item in sorted(named, key=place)]


def _candidates(
    attributes: Sequence[str], values: Sequence[Trait], count: int
) -> Iterator[tuple[Trait, ...]]:
    for chosen in combinations(attributes, count):
        yield from product(*([it for it in values if it.attribute == attribute] for attribute in chosen))
