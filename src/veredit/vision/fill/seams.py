"""Hide the step in colour where a fill meets the picture, and measure what is left of it."""

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.vision import shapes
from veredit.vision.fill.grids import box_of, enlarge, spread

# Larger steps than these are an object's outline, which must not be smeared into the hole.
_OTHER_COLOUR = 30.0
_OTHER_BRIGHTNESS = 45.0
_FADE = 0.85

_PROBES = 250
_FEWEST_PROBES = 10
_TANGENT = np.array([[-4], [0], [4]])
_PROBE_STEP = 0.002  # of the longer side
_AROUND = np.array([[0, 0], [1, 0], [0, 1], [-1, 0], [0, -1]])
_VISIBLE = 10.0  # RGB distance


def rim_correction(step: Floats, rim: Mask) -> Floats:
    """What to add to a fill, given the (H, W, 3) picture minus fill on a rim just outside the hole.

    It fades inward, so the arm's shadow on the rim does not darken the whole hole.
    """
    on_rim = step[rim]
    brightness = on_rim.mean(axis=1, keepdims=True)
    size = np.sum(((on_rim - brightness) / _OTHER_COLOUR) ** 2, axis=1, keepdims=True)
    likely = 1 / (1 + (size + (brightness / _OTHER_BRIGHTNESS) ** 2) ** 3)
    values, weight = np.zeros_like(step), np.zeros(rim.shape, np.float32)
    values[rim], weight[rim] = on_rim * likely, likely[:, 0]
    return spread(values, weight, _FADE)


def add_correction(rgb: Rgb, hole: Mask, correction: Floats, factor: int) -> None:
    """Add a correction that is `factor` times smaller than the picture to the hole, in place."""
    rows, columns = box_of(hole, factor)
    top, left = rows.start // factor, columns.start // factor
    box = slice(top * factor, rows.stop), slice(left * factor, columns.stop)
    part = correction[top : rows.stop // factor + 1, left : columns.stop // factor + 1]
    amount = enlarge(np.rint(part).astype(np.int16), factor, hole[box].shape)
    cv2.add(rgb[box], amount, dst=rgb[box], mask=hole[box].view(np.uint8), dtype=cv2.CV_8U)


def seam_share(rgb: Rgb, hole: Mask, held: Mask) -> float | None:
    """The share of the hole's rim with a step that nothing beside it explains; None where no rim shows.

    The masks may be smaller than the filled picture. The rim along `held` or the border does not count.
    """
    contours, _ = cv2.findContours(hole.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    lines = [contour[:, 0] for contour in contours if len(contour) > 8]
    if not lines:
        return None
    every = 1 + sum(map(len, lines)) // _PROBES
    behind, points, ahead = (
        np.concatenate(
            [line[(np.arange(0, len(line), every) + _TANGENT) % len(line)] for line in lines], axis=1
        )
        + 0.5
    )
    along = ahead - behind
    outward = along[:, ::-1] * (-1, 1) / np.maximum(np.linalg.norm(along, axis=1, keepdims=True), 1e-9)
    reach = max(_PROBE_STEP * max(hole.shape), 1.5)
    probes = points + outward * (0.5 + reach * np.array([-3, -1, 1, 3]))[:, None, None]
    fair = shapes.in_view(probes, hole.shape).all(axis=0) & ~shapes.sample(held, probes).any(axis=0)
    fair &= (shapes.sample(hole, probes).T == (1, 1, 0, 0)).all(axis=1)
    if fair.sum() < _FEWEST_PROBES:
        return None
    pixels = probes[:, fair] * np.divide(rgb.shape[1::-1], hole.shape[::-1])
    colours = shapes.sample(rgb, pixels + _AROUND[:, None, None]).mean(axis=0)
    inside, across, outside = np.linalg.norm(np.diff(colours, axis=0), axis=2)
    return float(np.mean(across > _VISIBLE + inside + outside))
