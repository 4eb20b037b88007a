"""Choose the source of each cell of a plate."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from veredit.core.arrays import Floats, Ints, Mask
from veredit.vision.fill.alignment import Aligner, relief
from veredit.vision.fill.cells import Window, sample
from veredit.vision.fill.evidence import doubt, exposure, unlikeness
from veredit.vision.fill.grids import grow
from veredit.vision.fill.routes import Routes
from veredit.vision.fill.sources import Source

_F = np.float32
_REFUTED = 0.85  # the doubt at which synthesis is the lesser evil
_MOVED = 0.6  # of what shows of a thing: with more of it wrong, it lies elsewhere
_NUDGED = 0.12  # and with more than this, it may
_STAYS = 0.5
_HIDDEN = 0.15  # of a thing: with less of it in sight, nothing speaks for it
_THING_SHADE = 2  # cells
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
    things: Mask
    """What a hand holds at some time."""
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
        shown, usable, things, shade = cv2.split(sample(source.marks, positions, outside=0))
        tested = (shown > _SURE) & self._shown
        lift = exposure(self._tone, tone, tested)
        wrong = unlikeness(self._tone, tone, lift)
        doubts = doubt(tone, wrong, tested)
        moved, suspect = _whereabouts(things > 127, wrong, tested)
        return Candidate(
            source,
            source.place.index - self._own.place.index,
            positions,
            cv2.add(tone, (*lift.tolist(), 0)),
            lift,
            (usable > _SURE) & ~grow((doubts > _REFUTED) & (shown > _SURE) | moved, 1),
            shade * _F(1 / 255),
            doubts,
            things > 127,
            suspect & (source is not self._own),
        )


def _whereabouts(things: Mask, wrong: Floats, tested: Mask) -> tuple[Mask, Mask]:
    """The things that the target has elsewhere, with their shade; and those that it cannot vouch for."""
    if not things.any():
        return things, things
    broadly_wrong = tested & (cv2.erode(wrong, np.ones((2, 2), np.uint8)) > 0.5)
    labels, (seen, refuted) = _shares(things, tested, broadly_wrong)
    moved = (refuted > _MOVED * seen) & (seen >= _HIDDEN)
    return grow(moved[labels], _THING_SHADE), ((refuted > _NUDGED * seen) | (seen < _HIDDEN))[labels] & things


def _shares(things: Mask, *masks: Mask) -> tuple[Ints, list[Floats]]:
    """Number the things from 1, and give for each mask the share of each thing that it covers."""
    count, labels = cv2.connectedComponents(things.view(np.uint8))
    sizes = np.maximum(np.bincount(labels[things], minlength=count), 1)
    return labels, [np.bincount(labels[things & mask], minlength=count) / sizes for mask in masks]


def _without_ghosts(one: Candidate, lasting: Mask) -> Mask:
    """A suspect thing is kept only if it lies in the same place before and after."""
    if not one.suspect.any():
        return one.usable
    labels, (stays,) = _shares(one.suspect, lasting)
    return one.usable & ~grow((stays < _STAYS)[labels] & one.suspect, _THING_SHADE + 1)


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
        unlike = unlikeness(lasting, one.tone)
        cost = one.doubt + _F(_SHADE) * one.shade + _F(_CONTRADICTS) * known * unlike
        cost += _INVENTED if one.source.invented else _AGE * math.log2(1 + abs(one.frames_later))
        usable[k] = _without_ghosts(one, known & (unlike < 0.5))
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
