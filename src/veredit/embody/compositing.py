"""Step 6: lay a drawing over the erased frame, in linear light."""

from dataclasses import dataclass

import numpy as np

from veredit.core.arrays import Floats, Ints, Mask, Rgb
from veredit.core.colour import LEVEL_OF_STEP, LINEAR_OF_LEVEL, STEPS
from veredit.embody.drawing import Drawing
from veredit.embody.erasing import Erased
from veredit.robots.render.jit import helper, kernel
from veredit.robots.render.vectors import HALF, ONE, ZERO, clamp, f32

_FAINTEST = f32(0.01)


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
    size_wh = erased.hole.shape[::-1]
    if size_wh != drawing.size_wh or size_wh != erased.rgb.shape[1::-1]:
        raise ValueError(f"Expected a frame of {drawing.size_wh}, the drawing's size, not {size_wh}.")
    out = Composite(erased.rgb.copy(), np.zeros(erased.hole.shape, bool), erased.hole.copy())
    _shade(out.rgb, out.edit, drawing.shadow)
    for patch in drawing.patches:
        film = drawing.black, drawing.grain, drawing.grain_starts
        _lay(out.rgb, out.robot, out.edit, patch.rgba, *patch.box_xyxy[:2], *film)
    return out


@helper
def _level(linear: f32) -> np.uint8:
    return LEVEL_OF_STEP[np.uint32(clamp(linear, ZERO, ONE) * f32(STEPS) + HALF)]


@kernel
def _shade(rgb: Rgb, edit: Mask, shadow: Floats) -> None:
    """Darken by a small map of the whole frame, whose lit stretches are passed over."""
    height, width = edit.shape
    last_u, last_v = shadow.shape[1] - 1, shadow.shape[0] - 1
    step, span = f32(shadow.shape[1] / width), width / shadow.shape[1]
    for row in range(height):
        v = clamp((f32(row) + HALF) * f32(shadow.shape[0] / height) - HALF, ZERO, f32(last_v))
        upper, lower, dv = shadow[int(v)], shadow[min(int(v) + 1, last_v)], v - np.floor(v)
        before = upper[0] + dv * (lower[0] - upper[0])
        for u in range(last_u + 2):
            at = np.uint32(min(u, last_u))
            after = upper[at] + dv * (lower[at] - upper[at])
            if before + after > 0:
                for column in range(
                    max(int((u - 0.5) * span + 0.5), 0), min(int((u + 0.5) * span + 0.5), width)
                ):
                    kept = ONE - before - (after - before) * ((f32(column) + HALF) * step + HALF - f32(u))
                    pixel = rgb[row, np.uint32(column)]
                    for k in range(3):
                        pixel[k] = _level(LINEAR_OF_LEVEL[pixel[k]] * kept)
                    edit[row, np.uint32(column)] = True
            before = after


@kernel
def _lay(
    rgb: Rgb,
    robot: Mask,
    edit: Mask,
    rgba: Floats,
    left: int,
    top: int,
    black: Floats,
    grain: Floats,
    starts: Ints,
) -> None:
    for row in range(rgba.shape[0]):
        v, noise = np.uint32(top + row), grain[starts[top + row] :]
        for column in range(rgba.shape[1]):
            colour, u = rgba[row, column], np.uint32(left + column)
            alpha = colour[3]
            if alpha > _FAINTEST:
                pixel, shift = rgb[v, u], np.int32(np.rint(noise[u] * alpha))
                for k in range(3):
                    mixed = LINEAR_OF_LEVEL[pixel[k]] * (ONE - alpha) + colour[k] + black[k] * alpha
                    pixel[k] = min(max(np.int32(_level(mixed)) + shift, 0), 255)
                robot[v, u], edit[v, u] = alpha >= HALF, True
