"""What a plate can be made from: key frames, and patches that were synthesised for earlier plates."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from veredit.core.arrays import Floats, Mask
from veredit.vision.fill.cells import Window, faces_forward
from veredit.vision.fill.grids import distance_to
from veredit.vision.fill.passing import passers
from veredit.vision.fill.survey import Place, Survey

_LEVELS = 5  # key frames are tried at steps of 1, 2, 4 and so on
_SEARCHED = 40  # and so many on either side are searched for what those do not show


@dataclass(frozen=True, eq=False)
class Source:
    """In cells of its own picture."""

    name: str
    """Of its picture on the shelf."""
    place: Place
    tone: Floats
    shown: Mask
    """Where it shows the scene."""
    usable: Mask
    """Where it may be copied."""
    clearance: Floats
    """The distance from any arm, which shades what is near it."""
    holdable: Mask
    """Where it has the colour of a thing that a hand holds at some time."""
    invented: bool = False


class KeyFrames:
    """The survey's key frames as sources. The last used stay in memory."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._sight = lru_cache(6)(survey.sight)
        self._source = lru_cache(24)(self._made)
        self._usable = lru_cache(4 * _SEARCHED)(self._sifted)

    def source(self, key: Place) -> Source:
        return self._source(key, self._neighbours(key))

    def spread_round(self, key: Place) -> list[Place]:
        """Near key frames densely and far ones sparsely. Neighbouring key frames share most of them."""
        at = self._number(key)
        steps = [2**level for level in range(_LEVELS)]
        numbers = {n for step in steps for n in ((at - 1) // step * step, (at // step + 1) * step)}
        return self._in_sight(key, sorted(numbers))

    def showing(self, key: Place, window: Window, missing: Mask, least: int, most: int) -> list[Place]:
        """A few key frames that each show `least` or more of these cells of a window of `key`."""
        at = self._number(key)
        offers = {
            other: window.fetch(self._usable(other, self._neighbours(other)), key.other_from_frame(other))[
                missing
            ]
            for other in self._in_sight(
                key, sorted(range(at - _SEARCHED, at + _SEARCHED + 1), key=lambda n: abs(n - at))
            )
        }
        picked: list[Place] = []
        while len(picked) < most:
            best = max(offers, key=lambda other: np.count_nonzero(offers[other]))
            if np.count_nonzero(offers[best]) < least:
                break
            picked.append(best)
            offers = {other: offer & ~offers[best] for other, offer in offers.items()}
        return picked

    def _number(self, key: Place) -> int:
        return bisect_left(self._survey.keys, key.index, key=lambda other: other.index)

    def _in_sight(self, key: Place, numbers: list[int]) -> list[Place]:
        keys = self._survey.keys
        others = [keys[n] for n in numbers if 0 <= n < len(keys) and keys[n].shot == key.shot]
        return [
            other for other in others if faces_forward(key.other_from_frame(other), self._survey.cells_hw)
        ]

    def _neighbours(self, key: Place) -> tuple[Place, ...]:
        at, keys = self._number(key), self._survey.keys
        return tuple(
            other for other in keys[max(at - 1, 0) : at + 2] if other is not key and other.shot == key.shot
        )

    def _sifted(self, key: Place, neighbours: tuple[Place, ...]) -> Mask:
        sight = self._sight(key)
        others = [(self._sight(other), key.other_from_frame(other)) for other in neighbours]
        return ~passers(sight, self._survey.palette.telltale(sight.tone)[0], others)

    def _made(self, key: Place, neighbours: tuple[Place, ...]) -> Source:
        sight, usable = self._sight(key), self._usable(key, neighbours)
        holdable = self._survey.palette.telltale(sight.tone)[1]
        return Source(f"{key.index}-rgb", key, sight.tone, usable, usable, distance_to(sight.hole), holdable)
