"""The separate changes in a change map."""

from dataclasses import dataclass

import cv2
import numpy as np

from veredit.core.arrays import Mask, Rgb
from veredit.verify.model import Box
from veredit.verify.pixels.planes import lab, length
from veredit.vision import shapes

_NEAR = 0.015  # of the longer side: pieces twice this far apart are one change
_MOST = 16


@dataclass(frozen=True, eq=False)
class Region:
    mask: Mask
    box_xyxy: Box
    area_share: float
    """Of the whole picture."""
    strength: float
    """The mean CIE76 difference, without the global drift."""


def find_regions(changed: Mask, expected: Rgb, after: Rgb) -> list[Region]:
    """The greatest first, by area times strength. Pieces beyond the sixteenth count as one."""
    if not changed.any():
        return []
    reach = shapes.grown(changed, _NEAR * max(changed.shape))
    count, labels = cv2.connectedComponents(reach.view(np.uint8))
    order = np.argsort(-np.bincount(labels[changed], minlength=count)[1:], kind="stable") + 1
    masks = [changed & (labels == label) for label in order[:_MOST]]
    if len(order) > _MOST:
        masks[-1] = changed & np.isin(labels, order[_MOST - 1 :])
    regions = [_region(mask, expected, after) for mask in masks]
    return sorted(regions, key=lambda region: -region.area_share * region.strength)


def _region(mask: Mask, expected: Rgb, after: Rgb) -> Region:
    pixels = np.flatnonzero(mask)
    some = pixels[:: len(pixels) // 5000 + 1]
    strength = length(lab(after.reshape(-1, 3)[some]) - lab(expected.reshape(-1, 3)[some])).mean()
    return Region(mask, shapes.box(mask), len(pixels) / mask.size, float(strength))
