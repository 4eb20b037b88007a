"""What a plate can be made from: key frames, and patches that were synthesised for earlier plates."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask
from veredit.vision.fill.alignment import relief
from veredit.vision.fill.cells import Bytes, Window
from veredit.vision.fill.grids import distance_to, grow
from veredit.vision.fill.passing import Other, broad, passers
from veredit.vision.fill.routes import LONGEST, Routes
from veredit.vision.fill.survey import Place, Survey

_SHADE_REACH = 0.017  # of the longer side: an arm's shade fades by a factor of e over this
USABLE, CLEAR = 1, 2
"""Grades of a cell. A clear one is also out of the arms' shade."""


@dataclass(frozen=True, eq=False)
class Source:
    """In cells of its own picture."""

    name: str
    """Of its picture on the shelf."""
    place: Place
    tone: Floats
    relief: Floats
    marks: Bytes
    """(H, W, 4) from 0 to 255: shows the scene; may be copied; is held at some time; is shaded."""
    invented: bool

    @classmethod
    def of_invention(cls, name: str, place: Place, tone: Floats, shown: Mask, usable: Mask) -> "Source":
        nothing = np.zeros_like(shown)
        marks = np.dstack([shown, usable, nothing, nothing]) * np.uint8(255)
        return cls(name, place, tone, relief(tone, shown), marks, True)

    @property
    def usable(self) -> Mask:
        return self.marks[..., 1] > 0


class KeyFrames:
    """The survey's key frames as sources. The last used stay in memory."""

    def __init__(self, survey: Survey) -> None:
        self._survey, self._shade_cells = survey, _SHADE_REACH * max(survey.cells_hw)
        self._sight = lru_cache(8)(survey.sight)
        self._source = lru_cache(12)(self._made)
        self._grades = lru_cache(2 * LONGEST + 12)(self._graded)
        self.routes = Routes(survey, self._sight)

    def source(self, key: Place) -> Source:
        return self._source(key, self.around(key, 2))

    def grades(self, key: Place) -> Bytes:
        return self._grades(key, self.around(key, 2))

    def around(self, key: Place, steps: int) -> tuple[Place, ...]:
        """The other key frames of its shot, up to so many on either side."""
        at = self._survey.number(key)
        near = self._survey.keys[max(at - steps, 0) : at + steps + 1]
        return tuple(other for other in near if other is not key and other.shot == key.shot)

    def _graded(self, key: Place, neighbours: tuple[Place, ...]) -> Bytes:
        sight = self._sight(key)
        window = Window.of(sight.hole.shape)
        near: list[Other] = []
        further: list[Other] = []
        for it in neighbours:
            positions = window.positions(key.other_from_frame(it), self.routes.shifts(key, it, window))
            (near if self.routes.length(key, it) == 1 else further).append((self._sight(it), positions))
        usable = ~passers(sight, self._survey.palette.telltale(sight.tone)[0], near, further)
        return usable.astype(np.uint8) + (usable & ~grow(sight.hole, round(1.5 * self._shade_cells)))

    def _made(self, key: Place, neighbours: tuple[Place, ...]) -> Source:
        sight, usable = self._sight(key), self._grades(key, neighbours) >= USABLE
        things = sight.held | broad(self._survey.palette.telltale(sight.tone)[1], 2)
        shade = cv2.convertScaleAbs(np.exp(distance_to(sight.hole) / -self._shade_cells), alpha=255)
        marks = cv2.merge([*(mask * np.uint8(255) for mask in (usable, usable, things & usable)), shade])
        return Source(f"{key.index}-rgb", key, sight.tone, relief(sight.tone, usable), marks, False)
