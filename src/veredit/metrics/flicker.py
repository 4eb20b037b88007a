"""How much an edited clip changes from one frame to the next, beyond what its source does."""

from dataclasses import dataclass

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.metrics.miniature import LEAST_MASK_PX, Scale, lab_distance, to_lab
from veredit.vision import shapes

WORST = 25.0
"""In CIE76."""
_LEAST_FLOW_PX = 32
_PATCH = (5, 5)
_LIMB_REACH = 0.15


@dataclass(frozen=True, eq=False)
class Frame:
    source: Rgb
    prediction: Rgb
    roi: Mask
    """The human and the robot."""


def flicker(before: Frame, after: Frame) -> tuple[float | None, float | None]:
    """In the ROI and outside it, from 0 to `WORST`. None for a region that is empty or tiny."""
    scale = Scale(after.source.shape)
    sources = [to_lab(scale.picture(frame.source)) for frame in (before, after)]
    results = [to_lab(scale.picture(frame.prediction)) for frame in (before, after)]
    roi = scale.mask(before.roi) | scale.mask(after.roi)
    origins = _origins(sources[0], sources[1], roi)
    excess = np.maximum(
        _change(results[0], results[1], origins) - _change(sources[0], sources[1], origins), 0
    )
    inside, outside = (
        min(float(excess[region].mean()), WORST) if np.count_nonzero(region) >= LEAST_MASK_PX else None
        for region in (roi, ~shapes.grown(roi, _PATCH[0] // 2))
    )
    return inside, outside


def _origins(before: Rgb, after: Rgb, roi: Mask) -> list[Floats]:
    """Where each pixel was, if it moved as the source does there, as the camera does, or as the limb does.

    An edit bares scene where the source has a limb, and draws a robot where the source has scene.
    """
    height, width = roi.shape
    grid = cv2.merge(np.meshgrid(np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32)))
    if min(height, width) < _LEAST_FLOW_PX:
        return [grid]
    finder = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    finder.setFinestScale(0)
    # Skin can be as bright as the table, and is then still redder.
    now, then = (cv2.transform(lab, np.array([[0.8, 1.5, 0, -170]])) for lab in (after, before))
    own = grid + finder.calc(now, then, None)
    starts, ends = (it[4::8, 4::8][~roi[4::8, 4::8]] for it in (grid, own))
    fit = cv2.findHomography(starts, ends, cv2.RANSAC, 1.0, maxIters=100)[0] if len(starts) >= 8 else None
    if fit is None:
        return [own]
    camera = cv2.perspectiveTransform(grid, fit)
    apart = own - camera
    weight = roi * (apart[..., 0] ** 2 + apart[..., 1] ** 2)
    side = max(round(_LIMB_REACH * max(height, width)), 1)
    limb = (
        cv2.blur(apart * weight[..., None], (side, side)) / (cv2.blur(weight, (side, side)) + 1e-3)[..., None]
    )
    return [own, camera, camera + limb]


def _change(before: Rgb, after: Rgb, origins: list[Floats]) -> Floats:
    """(H, W) what the best of the motions leaves unexplained in the patch around each pixel."""
    moved = (cv2.remap(before, it, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE) for it in origins)
    return np.minimum.reduce([cv2.blur(lab_distance(it, after), _PATCH) for it in moved])
