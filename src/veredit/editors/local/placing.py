"""The boxes that a cut-out could take, and the best of them."""

import math
from collections.abc import Sequence

import numpy as np

from veredit.core.arrays import Floats
from veredit.editors.local.cutouts import Cutout
from veredit.editors.local.sites import Site
from veredit.vision import boxes
from veredit.vision.boxes import Box

_STEPS, _MARGIN = 48, 0.018
_WAYS, _SAME_PLACE = 4, 0.5
_COVERING, _CLUTTER = 8.0, 0.7


def options(site: Site, cutout: Cutout, sizes_wh: Sequence[Floats]) -> Floats:
    """(N, 4) boxes all over the picture and inside it. A side that the border cut stays at the border."""
    found = []
    for size in sizes_wh:
        starts = [_starts(site, cutout, size, axis) for axis in (0, 1)]
        corners = np.stack(np.meshgrid(*starts), axis=-1).reshape(-1, 2)
        found.append(np.hstack([corners, corners + size]))
    return np.vstack(found)


def crowding(site: Site, places: Floats) -> Floats:
    """What it costs to hide the things in each box."""
    return _COVERING * site.covering(places) + _CLUTTER * site.clutter(places)


def best(places: Floats, cost: Floats) -> list[Box]:
    """A few that differ plainly, the cheapest first. None has an infinite cost."""
    chosen, cost = list[Box](), cost.copy()
    while len(chosen) < _WAYS and np.isfinite(cost).any():
        place = places[cost.argmin()]
        chosen.append(rounded(place))
        cost[boxes.overlap(places, place) > _SAME_PLACE] = np.inf
    return chosen


def rounded(place: Floats) -> Box:
    """In whole pixels. Unlike `boxes.whole`, it keeps its size and may reach past the border."""
    left, top = (math.floor(it + 1e-6) for it in place[:2].tolist())
    width, height = (max(round(it), 1) for it in (place[2:] - place[:2]).tolist())
    return left, top, left + width, top + height


def standing(foot_xy: Floats, size_wh: Floats) -> Floats:
    """The box of this size that has the middle of its lower edge there."""
    return np.tile(foot_xy, 2) + np.tile(size_wh, 2) * (-0.5, -1, 0.5, 0)


def inside(place: Floats, size_wh: Floats) -> Floats:
    """Slid as little as will bring it into a picture of this size, or make it cover that."""
    room = size_wh - (place[2:] - place[:2])
    return place + np.tile(np.clip(place[:2], np.minimum(room, 0), np.maximum(room, 0)) - place[:2], 2)


def _starts(site: Site, cutout: Cutout, size_wh: Floats, axis: int) -> Floats:
    room = site.size_wh[axis] - size_wh[axis]
    is_near, is_far = (side in cutout.cut for side in (("left", "right"), ("top", "bottom"))[axis])
    if is_near or is_far:
        return np.array([] if is_near and is_far and room > 0.5 else [0.0 if is_near else room])
    margin = min(_MARGIN * site.size_wh[axis], room / 2)
    own = np.clip(cutout.box_xyxy[axis + 2] - size_wh[axis], min(room, 0), max(room, 0))
    return np.append(np.linspace(margin, room - margin, _STEPS), own)
