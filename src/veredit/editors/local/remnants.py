"""Bits of a thing that its outline missed, such as a strap or a bolt. They would be left floating."""

import numpy as np

from veredit.core.arrays import Mask, Rgb
from veredit.editors.local.matting import continued
from veredit.vision import shapes

_REACH = 0.22  # of the root of the thing's area
_ODD_LEVELS = 36


def remnants(rgb: Rgb, thing: Mask, others: Mask) -> Mask:
    """What touches the thing, stands out from the surroundings, and ends close by."""
    distance = shapes.distance_to(thing)
    near = distance < max(_REACH * thing.sum() ** 0.5, 5)
    if not (around := ~(near | others)).any():
        return np.zeros_like(thing)
    colours = rgb.astype(np.float32)
    is_odd = abs(colours - continued(colours, around)).max(axis=2) > _ODD_LEVELS
    odd = is_odd & near & (distance > 2) & ~others  # clear of the blurred rim, which would join them all
    return shapes.touching(odd, distance < 4) & ~shapes.touching(odd, shapes.grown(~near, 1.5))
