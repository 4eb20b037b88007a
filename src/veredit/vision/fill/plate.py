"""The background of a clip as it was last seen, on a canvas a little larger than a frame."""

from typing import Any

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.vision.fill import passing, resample
from veredit.vision.fill.grids import box_of, distance_to, grow, shrink
from veredit.vision.fill.motion import largest_shift
from veredit.vision.fill.still import fill

_BORDER = 0.1  # of the frame's long side, added on every side
_MARGIN = 1.5  # cells round a hand from which nothing is taken
_FEATHER = 3.0  # cells over which new pixels fade in
_ARM_REACH = 0.15  # of the long side: how far an arm's shadow or load may lie from it
_REST_FRAMES = 12  # after which a change beside an arm counts as lasting
_NEAR = 0.05  # of the long side: what an arm may cover next is renewed in every frame
_FAR_EVERY = 4  # and the rest in one frame of so many
_MAX_GAIN = 0.08  # drift in exposure at which the canvas is redrawn


class Plate:
    """Frames are warped onto the canvas once and off it once, so blur does not build up with time.

    The canvas is redrawn only when the view leaves it or the exposure has drifted. What is known about
    it is kept in square cells of `cell` pixels, and every mask and `small` picture here is in cells.
    """

    def __init__(self, cells_hw: tuple[int, ...], cell: int) -> None:
        self._cell = cell
        self._frame_hw = cells_hw
        self._border = max(round(_BORDER * max(cells_hw)), 4)
        shape = cells_hw[0] + 2 * self._border, cells_hw[1] + 2 * self._border
        self._rgb = np.zeros((shape[0] * cell, shape[1] * cell, 3), np.uint8)
        self._small = np.zeros((*shape, 3), np.float32)
        self._seen = np.zeros(shape, np.bool_)
        self._known = np.zeros(shape, np.bool_)  # seen or synthesised
        self._last = np.zeros_like(self._small)  # the last frame, on the canvas
        self._rest = np.zeros(shape, np.float32)  # for how many frames each cell has not changed
        self._frames = 0
        self._home_from_frame: Floats = np.eye(3)
        self._gain: Floats = np.ones(3, np.float32)  # frame over canvas

    def move(self, last_from_frame: Floats) -> None:
        """Follow the camera to a new frame, given the homography between the two in cells."""
        self._home_from_frame = self._home_from_frame @ last_from_frame
        left = largest_shift(self._home_from_frame, self._frame_hw) > self._border - 3
        if left or np.abs(self._gain - 1).max() > _MAX_GAIN:
            self._redraw()

    def view(self) -> tuple[Floats, Mask]:
        """The canvas as the frame would show it, in cells, and where it has anything to show."""
        frame_from_canvas = np.linalg.inv(self._canvas_from_frame)
        known = ~_warp_mask(~self._known, frame_from_canvas, self._frame_hw)
        return cv2.transform(
            _warp(self._small, frame_from_canvas, self._frame_hw), np.diag(self._gain)
        ), known

    def expose(self, gain: Floats) -> None:
        """Note that the frame is brighter than `view` by this factor in each channel."""
        self._gain = self._gain * gain

    def forget(self, where: Mask) -> None:
        """Drop what lies under these cells of the frame."""
        keep = ~_warp_mask(where, self._canvas_from_frame, self._known.shape, outside=False)
        self._seen &= keep
        self._known &= keep

    def absorb(self, rgb: Rgb, small: Floats, blocked: Mask) -> None:
        """Take in the frame, except near its blocked cells and what moves along with them."""
        shape, canvas_from_frame = self._known.shape, self._canvas_from_frame
        arms = _warp_mask(blocked, canvas_from_frame, shape, outside=False)
        clear = ~_warp_mask(blocked, canvas_from_frame, shape)
        clearance, from_arms = distance_to(~clear), distance_to(arms) / max(self._frame_hw)
        usable = clearance > _MARGIN

        now = _warp(small, canvas_from_frame, shape)
        held = self._held_back(cv2.transform(now, np.diag(1 / self._gain)), clear, arms, from_arms)
        alpha = np.clip((clearance - _MARGIN) / _FEATHER, 0, 1) * (1 - held)
        if self._frames % _FAR_EVERY:
            alpha[self._seen & (from_arms > _NEAR)] = 0
        alpha[usable & ~self._known] = 1
        self._frames += 1

        frame_from_canvas = np.linalg.inv(rescale(canvas_from_frame, self._cell))
        resample.write(self._rgb, rgb, frame_from_canvas, alpha, 1 / self._gain, self._cell)
        whole = ~grow(~usable, 1)
        self._seen |= whole & (alpha > 0.9)
        self._known |= whole
        if alpha.any():
            cells = box_of(alpha > 0, 1)
            self._small[cells] = shrink(self._rgb[self._pixels(cells)], self._cell)

    def complete(self, needed: Mask, seed: int) -> None:
        """Synthesise what is missing under these cells of the frame, and a good way round them."""
        shape = self._known.shape
        missing = _warp_mask(needed, self._canvas_from_frame, shape, outside=False) & ~self._known
        if not missing.any():
            return
        # Reaching beyond the need spares the next frames a fill of their own.
        missing = grow(missing, 2 * self._border) & ~self._known
        cells = box_of(missing, 3 * self._border // 2)
        if self._known[cells].mean() < 0.25:
            cells = slice(0, shape[0]), slice(0, shape[1])
        hole, blank = (
            mask[cells].repeat(self._cell, 0).repeat(self._cell, 1) for mask in (missing, ~self._known)
        )
        part = self._rgb[self._pixels(cells)]
        part[:] = fill(part, hole, avoid=blank & ~hole, seed=seed)
        self._small[cells] = shrink(part, self._cell)
        self._known |= missing

    def paint(self, rgb: Rgb, hole: Mask, bias: Floats) -> None:
        """Draw the canvas, plus an RGB bias for each cell, into the frame's hole, which is in pixels."""
        canvas_from_frame = rescale(self._canvas_from_frame, self._cell)
        resample.read(self._rgb, rgb, hole, canvas_from_frame, bias, self._gain, self._cell)

    @property
    def _canvas_from_frame(self) -> Floats:
        return _shift(self._border, self._border) @ self._home_from_frame

    def _pixels(self, cells: tuple[slice, slice]) -> tuple[slice, slice]:
        rows, columns = (slice(span.start * self._cell, span.stop * self._cell) for span in cells)
        return rows, columns

    def _held_back(self, now: Floats, clear: Mask, arms: Mask, from_arms: Floats) -> Floats:
        """From 0 to 1, how far each cell of the canvas keeps what it has. Counts frames at rest."""
        resting = passing.at_rest(now, self._last) & clear
        self._rest, self._last = (self._rest + 1) * resting, now
        unsettled = self._rest < np.where(self._seen, _REST_FRAMES, _REST_FRAMES // 4)
        held = passing.carried(now, self._small, clear & self._known, arms) & unsettled
        held |= passing.shadow(now, self._small) & self._seen
        held &= clear & (from_arms < _ARM_REACH)
        return np.minimum(1.5 * cv2.blur(grow(held, 1).astype(np.float32), (3, 3)), 1)

    def _redraw(self) -> None:
        new_from_old = _shift(self._border, self._border) @ np.linalg.inv(self._canvas_from_frame)
        moved = _warp(self._rgb, rescale(new_from_old, self._cell), self._rgb.shape, cv2.INTER_CUBIC)
        self._last = _warp(self._last, new_from_old, self._rest.shape)
        self._rest = _warp(self._rest, new_from_old, self._rest.shape)
        self._rgb = cv2.transform(moved, np.diag(self._gain))
        self._small = shrink(self._rgb, self._cell).astype(np.float32)
        self._seen = ~_warp_mask(~self._seen, new_from_old, self._seen.shape)
        self._known = ~_warp_mask(~self._known, new_from_old, self._known.shape)
        self._home_from_frame = np.eye(3)
        self._gain = np.ones(3, np.float32)


def rescale(homography: Floats, factor: float) -> Floats:
    """The same motion in a picture that is `factor` times as large."""
    large_from_small = _shift(-0.5, -0.5) @ np.diag([factor, factor, 1]) @ _shift(0.5, 0.5)
    return large_from_small @ homography @ np.linalg.inv(large_from_small)


def _shift(x: float, y: float) -> Floats:
    return np.array([[1.0, 0, x], [0, 1, y], [0, 0, 1]])


def _warp(
    image: Rgb | Floats, homography: Floats, shape: tuple[int, ...], how: int = cv2.INTER_LINEAR
) -> Any:
    return cv2.warpPerspective(image, homography, shape[1::-1], flags=how, borderMode=cv2.BORDER_REPLICATE)


def _warp_mask(mask: Mask, homography: Floats, shape: tuple[int, ...], outside: bool = True) -> Mask:
    """True in each cell that any true cell touches."""
    return cv2.warpPerspective(mask * np.uint8(255), homography, shape[1::-1], borderValue=255 * outside) > 0
