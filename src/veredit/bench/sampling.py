"""Choosing some of a benchmark's cases."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from itertools import chain, zip_longest
from typing import TypeVar

T = TypeVar("T")


def spread(items: Sequence[T], limit: int | None, kind: Callable[[T], Hashable]) -> list[T]:
    """The first few of each kind, in their own order. A higher limit keeps those of a lower one."""
    if limit is None:
        return list(items)
    by_kind: dict[Hashable, list[int]] = defaultdict(list)
    for index, item in enumerate(items):
        by_kind[kind(item)].append(index)
    in_turn = [index for index in chain(*zip_longest(*by_kind.values())) if index is not None]
    return [items[index] for index in sorted(in_turn[:limit])]
