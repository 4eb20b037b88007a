"""Reads the joints of a hand that is known to lie under a point, at any size and any way up."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from veredit.core.arrays import Floats, Rgb
from veredit.vision import shapes
from veredit.vision.hand_networks import UP, Crop, HandNetworks, Sighting
from veredit.vision.hand_search import with_second_opinion, with_usual_skin

_SIDES = (0.08, 0.13, 0.21, 0.34, 0.55)  # of the crops, as shares of the picture's longer side
_TURNS = 8
_LEAST_PALM = 0.2
_REFINED = 6
_ROUNDS = 3
_SURE = 0.8
_MOST_APART = 0.12  # in hand lengths, between a reading and its mirror image's
_REACH = 0.2  # in hand lengths, from the bones


def hunt(networks: HandNetworks, rgb: Rgb, point_px: Floats) -> list[Sighting]:
    """The readings that hold the point and that the network keeps to, surest first.

    So many crops show the network a hand in many a table, so the caller must test them further.
    """
    spot = shapes.disc(point_px, 0.006 * max(rgb.shape[:2]) + 1, rgb.shape)
    rgb = with_usual_skin(rgb, np.median(rgb[spot], axis=0))
    first = [networks.joints(rgb, crop) for crop in _crops(networks, rgb, point_px)]
    first = sorted((it for it in first if holds(it, point_px, 2 * _REACH)), key=lambda it: -it.presence)
    readings = []
    for sighting in first[:_REFINED]:
        for _ in range(_ROUNDS):
            sighting = networks.joints(rgb, Crop.around(sighting.joints_px))
        if sighting.presence > _SURE and holds(sighting, point_px) and _is_steady(networks, rgb, sighting):
            readings.append(with_second_opinion(networks, rgb, sighting))
    return sorted(readings, key=lambda it: -it.presence)


def holds(sighting: Sighting, point_px: Floats, reach: float = _REACH) -> bool:
    """Whether the point lies on the hand, give or take `reach` hand lengths."""
    joints = (sighting.joints_px - point_px) * 50 / max(sighting.size_px, 1) + 64
    return bool(shapes.hand_silhouette(np.clip(joints, -1e3, 1e3), 50 * reach, (128, 128))[64, 64])


def _crops(networks: HandNetworks, rgb: Rgb, point_px: Floats) -> Iterator[Crop]:
    for number, share in enumerate(_SIDES):
        crop = Crop(point_px, share * max(rgb.shape[:2]), UP)
        yield from (crop.turned(2 * math.pi * turn / _TURNS) for turn in range(_TURNS))
        for turn in (number % 2, number % 2 + 2):
            view = replace(crop, side_px=1.6 * crop.side_px).turned(turn * math.pi / 2)
            yield from (palm.crop for palm in networks.palms(rgb, view, _LEAST_PALM)[:2])


def _is_steady(networks: HandNetworks, rgb: Rgb, sighting: Sighting) -> bool:
    """What the network makes up, it does not make up again in a mirror."""
    mirror = networks.joints(rgb, replace(Crop.around(sighting.joints_px), mirrored=True))
    apart_px = np.linalg.norm(sighting.joints_px - mirror.joints_px, axis=1).mean()
    return mirror.presence > 0.5 and apart_px < _MOST_APART * sighting.size_px
