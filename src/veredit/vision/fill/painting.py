"""Fill a frame's hole from the plates before and after it."""

from dataclasses import dataclass

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.vision.fill.alignment import Aligner
from veredit.vision.fill.bars import inside_black_bars
from veredit.vision.fill.cells import Window, cell_px, sample, sample_mask, to_cells, tone_of
from veredit.vision.fill.evidence import doubt, exposure, unlikeness
from veredit.vision.fill.grids import box_of, grow, shrink
from veredit.vision.fill.layers import Layer, lay
from veredit.vision.fill.membrane import membrane
from veredit.vision.fill.plate import Plate
from veredit.vision.fill.survey import Place

_F = np.float32
_RIM = 4  # cells
_WARINESS = 5.0  # a plate's weight falls by a factor of e to the power of this, as its doubt goes from 0 to 1
_GRIP = 8.0  # how tightly the fill's light follows the rim
_FADE = 4e-4  # and how it returns to the plate's own, over some 50 cells
# Steps in tone at the rim that are no longer light and shade:
_OTHER_HUE = 0.07
_OTHER_LIGHT = 0.6
_EDGE = 0.2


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
    aligner = Aligner(plate.tone, plate.known)
    return aligner.shifts(sample(other.tone, positions), sample_mask(other.known, positions))


def paint(rgb: Rgb, hole: Mask, held: Mask, place: Place, parts: list[Part]) -> tuple[Rgb, float]:
    """The frame filled, and the share of the hole that was synthesised. `held` may be of any size."""
    cell, hole_cells = cell_px(hole.shape), to_cells(hole, hole.shape)
    box = box_of(hole_cells, _RIM)
    window, inside = Window.of(hole_cells.shape).part(box), hole_cells[box]
    frame = tone_of(shrink(rgb[tuple(slice(it.start * cell, it.stop * cell) for it in box)], cell))
    shown = ~inside & ~to_cells(held, hole.shape)[box]

    layers, tones, invented = [], [], []
    for part in parts:
        plate = part.plate
        positions = window.positions(place.other_from_frame(plate.place))
        if part.shifts is not None:
            positions += sample(part.shifts, positions)
        tone, tested = sample(plate.tone, positions), sample_mask(plate.known, positions) & shown
        lift = exposure(frame, tone, tested)
        weight = sample(plate.painted.astype(np.float32), positions) ** 4 * _F(part.share) + _F(1e-9)
        if len(parts) > 1:
            weight *= np.exp(
                _F(-_WARINESS) * cv2.blur(doubt(tone, unlikeness(frame, tone, lift), tested)[0], (3, 3))
            )
        layers.append(Layer(plate.rgb, positions, weight, lift))
        tones.append(cv2.add(tone, (*lift.tolist(), 0)))
        invented.append(sample(plate.invented, positions))
    weights = np.stack([layer.weight for layer in layers])
    weights /= weights.sum(axis=0)
    light = _light(
        frame, sum(cv2.merge([w] * 3) * tone for w, tone in zip(weights, tones, strict=True)), shown
    )

    result, near = rgb.copy(), grow(inside, 1)
    layers = [
        Layer(
            layer.rgb,
            layer.positions,
            weight * (near & (weight > 0.02)),
            cv2.add(light, (*layer.lift.tolist(), 0)),
        )
        for layer, weight in zip(layers, weights, strict=True)
    ]
    lay(result, np.ascontiguousarray(hole), window, layers, cell, np.zeros_like(weights[0]))
    _keep_bars(result, rgb, hole)
    return result, float(np.clip((weights * invented).sum(axis=0)[inside].mean(), 0, 1))


def _light(frame: Floats, fill: Floats, shown: Mask) -> Floats:
    """What to add to the fill's tone so that it meets the frame, and the arm's shadow goes on into it."""
    step = frame - fill
    light = cv2.transform(step, np.full((1, 3), 1 / 3))
    hue = np.sqrt(np.maximum(cv2.transform(step * step, np.ones((1, 3))) - 3 * light * light, 0))
    grey = cv2.transform(fill, np.full((1, 3), 1 / 3))
    relief = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    other = (hue / (_F(_OTHER_HUE) + _F(0.2) * np.abs(light))) ** 2 + (light / _F(_OTHER_LIGHT)) ** 2
    other = cv2.dilate(other * shown, np.ones((3, 3), np.uint8)) + (relief / _F(_EDGE)) ** 2
    grip = _F(_GRIP) * shown * np.exp(_F(-5) * np.minimum(other * other, 8))
    weight = grip + _F(_FADE)
    return membrane(step * cv2.merge([grip / weight] * 3), weight, cycles=2)


def _keep_bars(result: Rgb, rgb: Rgb, hole: Mask) -> None:
    rows, columns = inside_black_bars(rgb, hole)
    for bar in np.s_[: rows.start], np.s_[rows.stop :], np.s_[:, : columns.start], np.s_[:, columns.stop :]:
        result[bar][hole[bar]] = 0
