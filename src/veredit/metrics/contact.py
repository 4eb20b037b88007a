"""How far a robot's fingertips and its contact with an object lie from where they should be.

Errors are in hundredths of the picture's diagonal, from 0 to `WORST`.
"""

import math

import cv2
import numpy as np

from veredit.core.arrays import Floats, Ints, Mask
from veredit.vision import shapes

WORST = 10.0
_TOUCH = 1.0
_FINGER_RADIUS = 1.0
_TIP_SPAN, _TIP_SNAP, _TIP_FROM_HUMAN = 2.0, 3.0, 6.0
_LEAST_POINTED = 0.3
_SAME_WAY = math.cos(math.radians(40))
_TIPS_A_HAND = 5


class Outline:
    """A silhouette's outer edge, less where the border cuts it, and less what lies deep inside `whole`.

    `whole` is the robot's own mask, where `mask` is only the part that stands out from the scene.
    """

    def __init__(self, mask: Mask, whole: Mask | None = None) -> None:
        self.mask = mask if whole is None else whole
        self.unit_px = math.hypot(*mask.shape) / 100
        span = max(round(_TIP_SPAN * self.unit_px), 1)
        loops, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
        points = np.concatenate([np.empty((0, 1, 2), np.int32), *loops])[:, 0].astype(np.float32) + 0.5
        lengths = np.array([len(loop) for loop in loops], int)
        piece = np.repeat(np.arange(len(loops)), lengths)
        start = (np.cumsum(lengths) - lengths)[piece]
        place = np.arange(len(points)) - start
        behind, ahead = (points[start + (place + step) % lengths[piece]] for step in (-span, span))
        outward = (ahead - behind)[:, ::-1] * np.array([-1, 1], np.float32)
        outward /= np.maximum(np.hypot(*outward.T), 1e-6)[:, None]
        pointed = ((points - (ahead + behind) / 2) * outward).sum(axis=1) / span
        is_free = ((points > 1) & (points < np.subtract(mask.shape[::-1], 1))).all(axis=1)
        if whole is not None:
            is_free &= shapes.sample(shapes.eroded(whole, 2), points) == 0
        self.points: Floats = points[is_free]
        self.outward: Floats = outward[is_free]
        self.pointed: Floats = pointed[is_free]
        """0 on a straight edge, and nearly 1 at the end of a thin finger."""
        self.piece: Ints = piece[is_free]

    def gaps(self, points_px: Floats) -> Floats:
        """(N, M) from some points to each of the outline's."""
        across, down = (points_px[:, None, axis].astype(np.float32) - self.points[:, axis] for axis in (0, 1))
        return np.sqrt(across * across + down * down) / self.unit_px


def contact_error(found: Outline, wanted: Outline, objects: Mask) -> float | None:
    """The larger of two mean distances: of contact that is missing, and of contact that should not be.

    None when `wanted` does not touch the object.
    """
    near = shapes.grown(objects, max(_TOUCH * wanted.unit_px, 1.5))
    touching = np.flatnonzero(shapes.sample(near, wanted.points))
    if not len(touching):
        return None
    missing = _misses(found, wanted, touching[:: max(len(touching) // 48, 1)]).mean()
    made = found.mask & near
    strays = shapes.distance_to(wanted.mask & near)[made] / wanted.unit_px if made.any() else np.zeros(1)
    return float(max(missing, np.minimum(strays, WORST).mean()))


def fingertip_error(found: Outline, wanted: Outline, tips: Ints) -> float | None:
    """The mean distance from `wanted`'s points `tips` to the nearest edge that faces as they do."""
    return float(_misses(found, wanted, tips).mean()) if len(tips) else None


def point_error(found: Outline, points_px: Floats) -> float:
    """The mean distance from points to a silhouette's edge. A point may lie a finger's radius inside it."""
    gaps = found.gaps(points_px).min(axis=1, initial=np.inf)
    gaps -= _FINGER_RADIUS * shapes.sample(found.mask, points_px)
    return float(np.clip(gaps, 0, WORST).mean())


def tips_at(wanted: Outline, points_px: Floats) -> Ints:
    """The outline's nearest point to each known fingertip. A tip far from the outline is out of sight."""
    if not len(wanted.points):
        return np.empty(0, int)
    gaps = wanted.gaps(points_px)
    # A joint lies inside its finger, as near to the sides as to the end.
    return (gaps - _FINGER_RADIUS * wanted.pointed).argmin(axis=1)[gaps.min(axis=1) <= _TIP_SNAP]


def likely_tips(wanted: Outline, human: Mask) -> Ints:
    """The most pointed places on the half of each piece that is further from where the human comes in."""
    entry = human & shapes.rim(human.shape)
    if not entry.any():
        entry[-1] = True
    reach = _distances(entry, wanted.points)
    is_tip = wanted.pointed > _LEAST_POINTED
    if human.any():
        is_tip &= _distances(human, wanted.points) <= _TIP_FROM_HUMAN * wanted.unit_px
    tips = []
    for piece in np.unique(wanted.piece[is_tip]):
        own = wanted.piece == piece
        left = np.flatnonzero(own & is_tip & (reach >= (reach[own].min() + reach[own].max()) / 2))
        for _ in range(_TIPS_A_HAND):
            if not len(left):
                break
            tips.append(left[wanted.pointed[left].argmax()])
            left = left[
                np.hypot(*(wanted.points[left] - wanted.points[tips[-1]]).T) > _TIP_SPAN * wanted.unit_px
            ]
    return np.array(tips, int)


def _distances(mask: Mask, points_px: Floats) -> Floats:
    """Roughly, in pixels, from points to a mask."""
    coarse = cv2.dilate(mask.view(np.uint8), np.ones((3, 3), np.uint8), anchor=(0, 0))[::3, ::3] > 0
    return 3 * shapes.sample(shapes.distance_to(coarse), points_px / 3)


def _misses(found: Outline, wanted: Outline, picked: Ints) -> Floats:
    faces_away = wanted.outward[picked] @ found.outward.T < _SAME_WAY
    return (found.gaps(wanted.points[picked]) + WORST * faces_away).min(axis=1, initial=WORST)
