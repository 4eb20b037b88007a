"""Choose the source of each cell of a plate."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask
from veredit.vision.fill.alignment import Aligner, relief
from veredit.vision.fill.cells import Window, sample
from veredit.vision.fill.evidence import doubt, exposure, unlikeness
from veredit.vision.fill.grids import grow
from veredit.vision.fill.routes import Routes
from veredit.vision.fill.sources import Source

_F = np.float32
_REFUTED = 0.85  # the doubt at which synthesis is the lesser evil
_SURE = 240  # of 255, after resampling a mark
# Costs, on the scale of doubt:
_AGE = 0.035  # each time that the distance in frames doubles
_SHADE = 0.15  # right beside an arm
_INVENTED = 0.8
_CONTRADICTS = 0.5  # what was seen both before and after
_LOYALTY = 0.04  # off, for a source of the last plate
_FEATHER = 5  # cells


@dataclass(frozen=True, eq=False)
class Candidate:
    """A source as it lies in the plate's window."""

    source: Source
    frames_later: int
    positions: Floats
    tone: Floats
    """At the plate's exposure."""
    lift: Floats
    """(3,) what that has added."""
    usable: Mask
    shade: Floats
    doubt: Floats
    suspect: Mask
    """It may be a thing that is elsewhere by now, and nothing round the hole speaks for it."""


class Target:
    """A window of the key frame that a plate is made for."""

    def __init__(self, own: Source, window: Window, routes: Routes) -> None:
        self._own, self.window, self._routes = own, window, routes
        self._tone, self._shown = sample(own.tone, window.positions(np.eye(3))), window.fetch(own.usable)
        self._aligner = Aligner(relief(self._tone, self._shown))

    def candidate(self, source: Source) -> Candidate:
        source_from_frame = self._own.place.other_from_frame(source.place)
        shifts = self._routes.shifts(self._own.place, source.place, self.window)
        positions = self.window.positions(source_from_frame, shifts)
        if self._routes.length(self._own.place, source.place) > 1:
            shifts += self._aligner.shifts(sample(source.relief, positions, outside=-1e20))
            positions = self.window.positions(source_from_frame, shifts)
        tone = sample(source.tone, positions)
        shown, usable, holdable, shade = cv2.split(sample(source.marks, positions, outside=0))
        tested = (shown > _SURE) & self._shown
        lift = exposure(self._tone, tone, tested)
        doubts, support = doubt(tone, unlikeness(self._tone, tone, lift), tested)
        return Candidate(
            source,
            source.place.index - self._own.place.index,
            positions,
            cv2.add(tone, (*lift.tolist(), 0)),
            lift,
            (usable > _SURE) & ~grow((doubts > _REFUTED) & (shown > _SURE), 1),
            shade * _F(1 / 255),
            doubts,
            (holdable > _SURE) & (support < 0.5) & ~self._shown,
        )


def offered(candidates: list[Candidate]) -> Mask:
    """The cells that some candidate is sure to serve."""
    return np.logical_or.reduce([one.usable & ~one.suspect for one in candidates])


def weigh(candidates: list[Candidate], favourites: list[Source]) -> Floats:
    """(K, H, W) the weight of each candidate. They sum to 1, or to 0 where none will do."""
    lasting, known = _lasting(candidates)
    names = {source.name for source in favourites}
    costs = np.empty((len(candidates), *known.shape), np.float32)
    usable = np.empty(costs.shape, np.bool_)
    for k, one in enumerate(candidates):
        cost = one.doubt + _F(_SHADE) * one.shade + _F(_CONTRADICTS) * known * unlikeness(lasting, one.tone)
        cost += _INVENTED if one.source.invented else _AGE * math.log2(1 + abs(one.frames_later))
        usable[k] = one.usable & ~grow(one.suspect & ~known, 2) if one.suspect.any() else one.usable
        costs[k] = cv2.blur(np.where(usable[k], cost, cost + _F(0.1)), (_FEATHER, _FEATHER))
        costs[k] += _F(1e3) * ~usable[k] - _F(_LOYALTY * (one.source.name in names))
    least = costs.min(axis=0)
    weights = np.zeros_like(costs)
    for k, cost in enumerate(costs):
        best = (cost == least) & usable[k]
        if best.any():
            inside = cv2.blur(usable[k].astype(np.float32), (3, 3))
            weights[k] = cv2.blur(best.astype(np.float32), (_FEATHER, _FEATHER)) * usable[k] * inside**4
    return weights / np.maximum(weights.sum(axis=0), _F(1e-12))


def _lasting(candidates: list[Candidate]) -> tuple[Floats, Mask]:
    """The tone last seen in each cell, and whether the next to be seen there is the same."""
    tones = np.zeros((2, *candidates[0].tone.shape), np.float32)
    seen = np.zeros(tones.shape[:3], np.bool_)
    for one in sorted(candidates, key=lambda one: -abs(one.frames_later)):
        if not one.source.invented and one.frames_later:
            side = int(one.frames_later > 0)
            cv2.copyTo(one.tone, one.usable.view(np.uint8), tones[side])
            seen[side] |= one.usable
    return tones[0], seen.all(axis=0) & (unlikeness(tones[0], tones[1]) < 0.5)
