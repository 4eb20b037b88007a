"""Fill the holes of a clip from what its earlier frames showed."""

import math

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.vision.fill.bars import inside_black_bars
from veredit.vision.fill.grids import check_inputs, grow, shrink, shrink_mask
from veredit.vision.fill.motion import CameraTracker, largest_shift
from veredit.vision.fill.plate import Plate, rescale
from veredit.vision.fill.seams import rim_correction
from veredit.vision.fill.still import fill

_TRACKING_PIXELS = 140_000  # the most that the camera is tracked in; a cell is two of these a side
_MIN_SIDE = 32  # smaller frames have nothing to track
_ALIKE = 25.0  # RGB distance
_CUT_SHARE = 0.4  # of the background, unlike the plate
_STALE_SHARE = 0.4  # of the hole's rim, far from the plate
_STALE_FRAMES = 5
_GRIP = 0.05  # of the long side: how far a held object may go on under the fingers


class ClipFiller:
    """A steady fill for the frames of a clip, given in order. Memory does not grow with its length.

    The hole shows the background as it was last seen. What no frame has shown is synthesised once and then
    moves with the scene. A cut, a change of size or a lost camera starts afresh.
    """

    def __init__(self, seed: int = 0) -> None:
        self._seed = seed
        self._shot: _Shot | None = None

    def next(self, rgb: Rgb, hole: Mask, *, avoid: Mask | None = None) -> Rgb:
        """Return the next frame filled, bit-identical outside the hole. The arguments are those of `fill`.

        Pass frames with an empty hole too: they show the most.
        """
        check_inputs(rgb, hole, avoid)
        if min(hole.shape) < _MIN_SIDE:
            return fill(rgb, hole, avoid=avoid, seed=self._seed)
        frame = _Frame(rgb, hole, avoid)
        if frame.blocked.mean() > 0.9:  # too little shows to track by, or to start a plate from
            self._shot = None
            return fill(rgb, hole, avoid=avoid, seed=self._seed)
        if self._shot is None or not self._shot.follow(frame):
            self._shot = _Shot(frame)
        return self._shot.fill(frame, self._seed)


class _Frame:
    """One frame and its reductions: `tracked` at half a cell, and the rest in cells."""

    def __init__(self, rgb: Rgb, hole: Mask, avoid: Mask | None) -> None:
        self.rgb, self.hole = np.ascontiguousarray(rgb), np.ascontiguousarray(hole)
        factor = 2 ** max(math.ceil(math.log2(hole.size / _TRACKING_PIXELS) / 2), 0)
        self.cell = 2 * factor
        self.inside = inside_black_bars(rgb, hole)
        self.tracked = shrink(self.rgb, factor)
        self.small = shrink(self.tracked, 2).astype(np.float32)
        self.small_hole = shrink_mask(hole, self.cell)
        self.small_avoid = np.zeros_like(self.small_hole) if avoid is None else shrink_mask(avoid, self.cell)

        bars = np.ones_like(self.small_hole)
        rows, columns = (
            slice(-(-span.start // self.cell), None if span.stop == size else span.stop // self.cell)
            for span, size in zip(self.inside, hole.shape, strict=True)
        )
        bars[rows, columns] = False
        self.blocked = self.small_hole | self.small_avoid | bars
        height, width = self.tracked.shape[:2]
        self.tracked_blocked = self.blocked.repeat(2, 0).repeat(2, 1)[:height, :width]


class _Shot:
    """The frames between two cuts."""

    def __init__(self, frame: _Frame) -> None:
        self._shape = frame.hole.shape
        self._tracker = CameraTracker(frame.tracked, frame.tracked_blocked)
        self._plate = Plate(frame.blocked.shape, frame.cell)
        self._last_avoid = frame.small_avoid
        self._stale_for = 0

    def follow(self, frame: _Frame) -> bool:
        """Bring the plate to the frame's view and exposure. False if the frame does not fit it."""
        if frame.hole.shape != self._shape:
            return False
        motion = rescale(self._tracker.next(frame.tracked, frame.tracked_blocked), 0.5)
        if not largest_shift(motion, frame.blocked.shape) < max(frame.blocked.shape) / 2:
            return False
        self._plate.move(motion)
        behind, known = self._plate.view()
        shared = known & ~grow(frame.blocked, 2)
        if shared.mean() < 0.02:
            return False
        sample = np.flatnonzero(shared)[:: 1 + shared.sum() // 1500]
        now, before = frame.small.reshape(-1, 3)[sample], behind.reshape(-1, 3)[sample]
        gain = _gain(now, before)
        if np.abs(np.log(gain)).max() > 0.3 or np.mean(_distance(now, before * gain) > _ALIKE) > _CUT_SHARE:
            return False
        self._plate.expose(gain)
        self._forget_picked_up(frame, behind, known)
        return True

    def fill(self, frame: _Frame, seed: int) -> Rgb:
        """Learn from the frame, then fill its hole."""
        self._plate.absorb(frame.rgb, frame.small, frame.blocked)
        result = frame.rgb.copy()
        if not frame.small_hole.any():
            return result
        around = grow(frame.small_hole, 1)
        if self._stale_for >= _STALE_FRAMES:
            self._plate.forget(around)
            self._stale_for = -4 * _STALE_FRAMES  # a rim that no fill can match must not cause flicker
        self._plate.complete(around, seed)

        step = frame.small - self._plate.view()[0]
        rim = around & ~frame.blocked
        stale = np.sum(_distance(step[rim], 0) > 4 * _ALIKE) > _STALE_SHARE * rim.sum()
        self._stale_for = self._stale_for + 1 if stale or self._stale_for < 0 else 0
        self._plate.paint(result, frame.hole, rim_correction(step, rim))

        rows, columns = frame.inside
        for bar in (
            np.s_[: rows.start],
            np.s_[rows.stop :],
            np.s_[:, : columns.start],
            np.s_[:, columns.stop :],
        ):
            result[bar][frame.hole[bar]] = 0
        return result

    def _forget_picked_up(self, frame: _Frame, behind: Floats, known: Mask) -> None:
        """An object that has just joined `avoid` lay in view before, and would stay behind as a ghost."""
        last, self._last_avoid = self._last_avoid, frame.small_avoid
        if not frame.small_avoid.any():
            return
        reach = round(_GRIP * max(known.shape))
        count, labels = cv2.connectedComponents(frame.small_avoid.view(np.uint8))
        for label in np.setdiff1d(np.arange(1, count), labels[grow(last, reach)]):
            thing = (labels == label) & known
            if np.sum(_distance(frame.small[thing], behind[thing]) < 2 * _ALIKE) > 0.3 * thing.sum():
                self._plate.forget(grow(thing, reach))


def _distance(a: Floats, b: Floats | float) -> Floats:
    return np.linalg.norm(a - b, axis=-1)


def _gain(now: Floats, before: Floats) -> Floats:
    """The change of exposure in each channel, from (N, 3) colours of which a minority changed otherwise."""
    rough = np.median((now + 4) / (before + 4), axis=0)
    steady = _distance(now, before * rough) < 6
    return ((now[steady].sum(axis=0) + 100 * rough) / (before[steady].sum(axis=0) + 100)).astype(np.float32)
