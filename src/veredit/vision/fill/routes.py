"""Follow the scene from key frame to key frame: between far ones, parallax outgrows a single alignment."""

from collections.abc import Callable
from functools import lru_cache

import cv2
import numpy as np

from veredit.core.arrays import Floats
from veredit.vision.fill.alignment import Aligner, relief
from veredit.vision.fill.cells import Window, sample
from veredit.vision.fill.passing import Sight
from veredit.vision.fill.survey import Place, Survey

_SPACING = 6  # cells between the points that are followed
LONGEST = 40
"""Key frames on a route. Beyond them the homographies alone count."""
_CELL_FROM_POINT = np.diag([_SPACING, _SPACING, 1.0])


class Routes:
    def __init__(self, survey: Survey, sight: Callable[[Place], Sight]) -> None:
        self._survey, self._sight, canvas = survey, sight, survey.canvas
        self._frame_from_point = canvas.frame_from_window @ _CELL_FROM_POINT
        self._points = Window(0, 0, canvas.width // _SPACING + 2, canvas.height // _SPACING + 2)
        self._start = self._points.positions(self._frame_from_point)
        self._link = lru_cache(4 * LONGEST + 8)(self._aligned)
        self._arrival = lru_cache(4 * LONGEST + 8)(self._followed)

    def shifts(self, key: Place, other: Place, window: Window) -> Floats:
        """What to add to the cells of a window of `key` before the homography to `other`."""
        keys, at = self._survey.keys, self._survey.number(key)
        last = keys[min(max(self._survey.number(other), at - LONGEST), at + LONGEST)]
        back = cv2.perspectiveTransform(self._arrival(key, last), last.other_from_frame(key))
        point_from_window = np.linalg.solve(self._frame_from_point, window.frame_from_window)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        size_wh = window.width, window.height
        return cv2.warpAffine(
            back - self._start, point_from_window[:2], size_wh, None, flags, cv2.BORDER_REPLICATE
        )

    def length(self, key: Place, other: Place) -> int:
        return abs(self._survey.number(key) - self._survey.number(other))

    def _followed(self, key: Place, other: Place) -> Floats:
        """Where the points of `key` lie in `other`."""
        if other is key or other.shot != key.shot:
            return self._start
        before = self._survey.keys[self._survey.number(other) + (1 if other.index < key.index else -1)]
        points = self._arrival(key, before)
        points = points + sample(self._link(before, other), points / np.float32(_SPACING))
        return cv2.perspectiveTransform(points, before.other_from_frame(other))

    def _aligned(self, key: Place, neighbour: Place) -> Floats:
        """The shifts from a key frame to the next or the last, at every few cells."""
        ours, theirs = self._sight(key), self._sight(neighbour)
        if neighbour.index < key.index:  # the way there, reversed
            points = Window.of(ours.hole[::_SPACING, ::_SPACING].shape)
            there = points.positions(key.other_from_frame(neighbour) @ _CELL_FROM_POINT)
            there -= sample(self._link(neighbour, key), there / np.float32(_SPACING))
            return cv2.perspectiveTransform(there, neighbour.other_from_frame(key)) - points.positions(
                _CELL_FROM_POINT
            )
        positions = Window.of(ours.hole.shape).positions(key.other_from_frame(neighbour))
        first, second = (relief(it.tone, ~(it.hole | it.held)) for it in (ours, theirs))
        shifts = Aligner(first).shifts(sample(second, positions))
        return shifts[::_SPACING, ::_SPACING].copy()
