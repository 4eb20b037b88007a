"""Fill a frame's hole from the plates before and after it."""

from dataclasses import dataclass

import cv2
import numpy as np
from numba import njit

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.vision.fill.alignment import Aligner, relief
from veredit.vision.fill.bars import inside_black_bars
from veredit.vision.fill.cells import Window, cell_px, sample, sample_mask, to_cells, tone_of
from veredit.vision.fill.evidence import doubt, exposure, unlikeness
from veredit.vision.fill.grids import box_of, grow, shrink
from veredit.vision.fill.layers import Layer, lay
from veredit.vision.fill.membrane import membrane
from veredit.vision.fill.mending import mending
from veredit.vision.fill.plate import Plate
from veredit.vision.fill.survey import Place

_F = np.float32
_RIM = 6  # cells
_SLIGHT = 0.03  # a layer that weighs less is left out
_WARINESS = 5.0  # a plate's weight falls by a factor of e to the power of this, as its doubt goes from 0 to 1
_GRIP = 8.0  # how tightly the fill's light follows the rim
_FADE = 4e-4  # and how it returns to the plate's own, over some 50 cells
# Steps in tone at the rim that are no longer light and shade:
_OTHER_HUE = 0.07
_OTHER_LIGHT = 0.5
_OTHER_SHADE = 1.2
_EDGE = 0.15


@dataclass(frozen=True, eq=False)
class Part:
    """One plate's part in a frame."""

    plate: Plate
    share: float
    shifts: Floats | None = None
    """For each of the plate's cells, where it has that cell's content at the time of the frame."""


def parallax(plate: Plate, other: Plate) -> Floats:
    """(H, W, 2) in the cells of `plate`: how the scene shifts up to `other`, beyond the homography."""
    positions = Window.of(plate.known.shape).positions(plate.place.other_from_frame(other.place))
    aligner = Aligner(relief(plate.tone, plate.known))
    return aligner.shifts(sample(relief(other.tone, other.known), positions))


def paint(
    rgb: Rgb, hole: Mask, held: Mask, place: Place, parts: list[Part], mended: bool = True
) -> tuple[Rgb, float]:
    """The frame filled, and the share of the hole that was synthesised. `held` may be of any size."""
    cell, hole_cells = cell_px(hole.shape), to_cells(hole, hole.shape)
    box = box_of(hole_cells, _RIM)
    window, inside = Window.of(hole_cells.shape).part(box), hole_cells[box]
    frame = tone_of(shrink(rgb[tuple(slice(it.start * cell, it.stop * cell) for it in box)], cell))

    layers, tones = zip(
        *(_layer(part, place, window, frame, ~inside, len(parts) > 1) for part in parts), strict=True
    )
    weights = np.stack([layer.weight for layer in layers])
    weights /= weights.sum(axis=0)
    behind = tones[0] if len(parts) == 1 else cv2.blendLinear(*tones, *weights)
    invented = sum(
        w * sample(part.plate.invented, it.positions)
        for w, part, it in zip(weights, parts, layers, strict=True)
    )

    near, bites = grow(inside, 1), []
    astray = to_cells(held, hole.shape)[box]
    if mended and (astray & near).any():
        astray, cover, tone = mending(
            frame, behind, to_cells(held, hole.shape, whole=True)[box], astray, inside, max(hole_cells.shape)
        )
        weights *= 1 - cover
        bites = [Layer.smooth(tone, cover * near, cell)] if cover.any() else []
    light = _light(frame, behind, ~inside & ~astray)
    lit = [
        Layer(
            it.rgb, it.positions, weight * (near & (weight > _SLIGHT)), cv2.add(light, (*it.lift.tolist(), 0))
        )
        for it, weight in zip(layers, weights, strict=True)
    ]
    result = rgb.copy()
    lay(result, np.ascontiguousarray(hole), window, lit + bites, cell)
    _keep_bars(result, rgb, hole)
    return result, float(np.clip(np.asarray(invented)[inside].mean(), 0, 1))


def _layer(
    part: Part, place: Place, window: Window, frame: Floats, shown: Mask, rivalled: bool
) -> tuple[Layer, Floats]:
    """A plate as it lies in the frame, with one lift for all of it; and its tone with that lift."""
    plate = part.plate
    positions = window.positions(place.other_from_frame(plate.place))
    if part.shifts is not None:
        positions += sample(part.shifts, positions)
    tone, tested = sample(plate.tone, positions), sample_mask(plate.known, positions) & shown
    lift = exposure(frame, tone, tested)
    weight = sample_mask(plate.painted, positions) * _F(part.share) + _F(1e-9)
    if rivalled:
        doubts = doubt(tone, unlikeness(frame, tone, lift), tested)
        weight *= cv2.exp(_F(-_WARINESS) * cv2.blur(doubts, (3, 3)))
    return Layer(plate.rgb, positions, weight, lift), cv2.add(tone, (*lift.tolist(), 0))


def _light(frame: Floats, fill: Floats, shown: Mask) -> Floats:
    """What to add to the fill's tone so that it meets the frame, and the arm's shadow goes on into it."""
    step = frame - fill
    return membrane(step, _grip(step, fill, shown), slack=_FADE, cycles=2)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _grip(step: Floats, fill: Floats, shown: Mask) -> Floats:
    """Strong where the step is light and shade; none beside another thing, or on an edge out of place."""
    height, width = shown.shape
    other = np.zeros((height + 2, width + 2), np.float32)
    for y in range(height):
        for x in range(width):
            if shown[y, x]:
                light = (step[y, x, 0] + step[y, x, 1] + step[y, x, 2]) / _F(3)
                hue = (
                    (step[y, x, 0] - light) ** 2 + (step[y, x, 1] - light) ** 2 + (step[y, x, 2] - light) ** 2
                )
                other[y + 1, x + 1] = (
                    hue / (_F(_OTHER_HUE) + _F(0.3) * abs(light)) ** 2
                    + (light / _F(_OTHER_LIGHT if light > 0 else _OTHER_SHADE)) ** 2
                )
    grip = np.zeros((height, width), np.float32)
    for y in range(height):
        for x in range(width):
            if shown[y, x]:
                across = fill[y, min(x + 1, width - 1), 1] - fill[y, max(x - 1, 0), 1]
                down = fill[min(y + 1, height - 1), x, 1] - fill[max(y - 1, 0), x, 1]
                worst = max(
                    other[y + 1, x + 1],
                    other[y, x + 1],
                    other[y + 2, x + 1],
                    other[y + 1, x],
                    other[y + 1, x + 2],
                )
                edge = (across * across + down * down) / _F(_EDGE**2)
                grip[y, x] = _F(_GRIP) / (_F(1) + worst * worst) ** 8 / (_F(1) + edge) ** 2
    return grip


def _keep_bars(result: Rgb, rgb: Rgb, hole: Mask) -> None:
    rows, columns = inside_black_bars(rgb, hole)
    for bar in np.s_[: rows.start], np.s_[rows.stop :], np.s_[:, : columns.start], np.s_[:, columns.stop :]:
        result[bar][hole[bar]] = 0
