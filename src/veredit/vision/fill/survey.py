"""One pass over a clip: follow the camera, find the cuts, and put key frames aside."""

from bisect import bisect_right
from dataclasses import dataclass

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.vision.fill.cells import Window, cell_px, sample, to_cells, tone_of
from veredit.vision.fill.evidence import exposure
from veredit.vision.fill.grids import grow, shrink
from veredit.vision.fill.motion import CameraTracker, largest_shift, rescale
from veredit.vision.fill.passing import Palette, Sight
from veredit.vision.fill.shelf import Shelf

_KEY_EVERY = 8  # frames
_KEY_SHIFT = 0.08  # of the longer side: a view that has moved so far is a key frame at once
_BORDER = 0.12  # of the longer side, round a key frame
_ALIKE = 25.0  # RGB distance
_CUT_SHARE = 0.4  # of the background, unlike the last frame's
_CUT_EXPOSURE = 0.5  # in tone
_WORST_CONDITION = 1e12  # of a chain of homographies, such as those of a long walk


@dataclass(frozen=True, eq=False)
class Place:
    """Where the camera stood in a frame."""

    index: int
    shot: int
    """The index of the first frame after the last cut."""
    shot_from_frame: Floats
    """A homography between cells."""

    def other_from_frame(self, other: "Place") -> Floats:
        return cv2.invert(other.shot_from_frame)[1] @ self.shot_from_frame


@dataclass(frozen=True, eq=False)
class _Frame:
    rgb: Rgb
    small: Rgb
    hole: Mask
    held: Mask


class Survey:
    """Takes the frames of a clip in order. They all have the same shape."""

    def __init__(self, shape: tuple[int, ...], shelf: Shelf) -> None:
        self.shape, self.shelf, self.cell = shape[:2], shelf, cell_px(shape)
        self.cells_hw = -(-shape[0] // self.cell), -(-shape[1] // self.cell)
        self.canvas = Window.of(self.cells_hw, round(_BORDER * max(self.cells_hw)))
        self.keys: list[Place] = []
        self.palette = Palette()
        self._tracker: CameraTracker
        self._last: tuple[Place, _Frame] | None = None
        self._holes: list[tuple[Place, Mask]] = []  # since the last key frame

    def add(self, rgb: Rgb, hole: Mask, held: Mask) -> Place:
        """The masks may be smaller than the frame. `rgb` must stay as it is while `mark` may use it."""
        tracked = shrink(rgb, self.cell // 2)
        frame = _Frame(rgb, shrink(tracked, 2), to_cells(hole, self.shape), to_cells(held, self.shape))
        blocked = (frame.hole | frame.held).repeat(2, 0).repeat(2, 1)[: len(tracked), : tracked.shape[1]]
        place = self._followed(frame, tracked, blocked)
        if place is None:
            self.mark()
            index = self._last[0].index + 1 if self._last else 0
            place, self._tracker, self._holes = (
                Place(index, index, np.eye(3)),
                CameraTracker(tracked, blocked),
                [],
            )
        self._last = place, frame
        self._holes.append((place, frame.hole))
        if place.index == place.shot or self._is_due(place):
            self.mark()
        return place

    def mark(self) -> None:
        """Make the last frame a key frame."""
        if self._last is None or (self.keys and self.keys[-1] is self._last[0]):
            return
        place, frame = self._last
        swept = [self.canvas.fetch(hole, place.other_from_frame(other)) for other, hole in self._holes]
        self.shelf.put_picture(f"{place.index}-rgb", frame.rgb)
        self.shelf.put(f"{place.index}-cells", np.dstack([frame.small, frame.hole, frame.held]))
        self.shelf.put(f"{place.index}-swept", np.logical_or.reduce(swept).view(np.uint8))
        self.palette.learn(Sight(tone_of(frame.small), frame.hole, frame.held))
        self.keys.append(place)
        self._holes = self._holes[-1:]

    def forget(self, key: Place) -> None:
        self.keys.remove(key)
        for part in "rgb", "cells", "swept":
            self.shelf.drop(f"{key.index}-{part}")

    def number(self, place: Place) -> int:
        """Of the last key frame up to this place; or of the first, if those are forgotten."""
        return max(bisect_right(self.keys, place.index, key=lambda key: key.index) - 1, 0)

    def sight(self, key: Place) -> Sight:
        planes = self.shelf.get(f"{key.index}-cells")
        return Sight(tone_of(np.ascontiguousarray(planes[..., :3])), planes[..., 3] > 0, planes[..., 4] > 0)

    def swept(self, key: Place) -> Mask:
        """On the key frame's canvas, all holes since the key frame before it."""
        return self.shelf.get(f"{key.index}-swept") > 0

    def _is_due(self, place: Place) -> bool:
        shift = largest_shift(place.other_from_frame(self.keys[-1]), self.cells_hw)
        return place.index - self.keys[-1].index >= _KEY_EVERY or shift > _KEY_SHIFT * max(self.cells_hw)

    def _followed(self, frame: _Frame, tracked: Rgb, blocked: Mask) -> Place | None:
        """None at a cut."""
        if self._last is None:
            return None
        place, last = self._last
        last_from_frame = rescale(self._tracker.next(tracked, blocked), 0.5)
        if not largest_shift(last_from_frame, self.cells_hw) < max(self.cells_hw) / 2:
            return None
        chain = place.shot_from_frame @ last_from_frame
        if np.linalg.cond(chain) > _WORST_CONDITION or _is_cut(frame, last, last_from_frame):
            return None
        return Place(place.index + 1, place.shot, chain / np.cbrt(np.linalg.det(chain)))


def _is_cut(frame: _Frame, last: _Frame, last_from_frame: Floats) -> bool:
    every = np.s_[::2, ::2]
    window, last_from_window = Window.of(frame.hole[every].shape), last_from_frame @ np.diag([2, 2, 1])
    hidden = window.fetch(last.hole | last.held, last_from_window, True) | (frame.hole | frame.held)[every]
    both = ~grow(hidden, 1)
    if both.mean() < 0.02:
        return False
    now, before = tone_of(frame.small[every]), tone_of(sample(last.small, window.positions(last_from_window)))
    lift = exposure(now, before, both)
    steps = np.exp(now) - cv2.transform(np.exp(before), np.diag(np.exp(lift)))
    unlike = cv2.transform(steps * steps, np.ones((1, 3)))[both] > _ALIKE**2
    return bool(np.abs(lift).max() > _CUT_EXPOSURE or unlike.mean() > _CUT_SHARE)
