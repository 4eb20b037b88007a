"""Step 6: lay a drawing over the erased frame, in linear light."""

from dataclasses import dataclass

import cv2
import numpy as np

from veredit.core.arrays import Mask, Rgb
from veredit.core.colour import to_linear, to_srgb
from veredit.embody.drawing import Drawing
from veredit.embody.erasing import Erased
from veredit.vision import shapes

_FAINTEST = 0.01
_BAND_PIXELS = 100_000  # small enough for the processor's cache


@dataclass(frozen=True, eq=False)
class Composite:
    """At full size."""

    rgb: Rgb
    robot: Mask
    edit: Mask
    """All that may differ from the source."""


def composite(erased: Erased, drawing: Drawing | None) -> Composite:
    if drawing is None:
        return Composite(erased.rgb, np.zeros_like(erased.hole), erased.hole)
    out = Composite(erased.rgb.copy(), drawing.mask, erased.hole.copy())
    _shade(out, drawing)
    _lay(out, drawing)
    return out


def _shade(out: Composite, drawing: Drawing) -> None:
    height, width = out.edit.shape
    scales = [width / drawing.shadow.shape[1], height / drawing.shadow.shape[0]] * 2
    box = np.multiply(shapes.box(shapes.grown(drawing.shadow > 0, 1.5)), scales)
    left, top, right, bottom = box.astype(int).tolist()
    for rows in _bands(top, bottom, right - left):
        window = np.s_[rows, left:right]
        lost = shapes.in_box(drawing.shadow, (width, height), (left, rows.start, right, rows.stop))
        out.rgb[window] = to_srgb(to_linear(out.rgb[window]) * cv2.merge([1 - lost] * 3))
        out.edit[window] |= lost > 0


def _lay(out: Composite, drawing: Drawing) -> None:
    left, top, right, bottom = drawing.box_xyxy
    for rows in _bands(0, bottom - top, right - left):
        window = np.s_[top + rows.start : top + rows.stop, left:right]
        alpha, under = drawing.alpha[rows], out.rgb[window]
        mixed = to_srgb(to_linear(under) * cv2.merge([1 - alpha] * 3) + drawing.colour[rows])
        grainy = cv2.add(mixed, cv2.merge([drawing.grain[rows]] * 3), dtype=cv2.CV_8U)
        touched = alpha > _FAINTEST
        np.copyto(under, grainy, where=touched[..., None])
        out.edit[window] |= touched


def _bands(top: int, bottom: int, width: int) -> list[slice]:
    step = max(_BAND_PIXELS // max(width, 1), 1)
    return [slice(row, min(row + step, bottom)) for row in range(top, bottom, step)]
