"""Tell the scene in a key frame from what only passes through it: missed skin, and things on the move."""

from dataclasses import dataclass

import cv2
import numpy as np

from veredit.core.arrays import Floats, Ints, Mask
from veredit.vision.fill.cells import sample, sample_mask
from veredit.vision.fill.evidence import exposure, unlikeness
from veredit.vision.fill.grids import grow
from veredit.vision.shapes import touching

_BINS = (12, 40, 40)  # of brightness, red over green, and green over blue
_BIN_FROM_TONE = np.array([[1.25, 1.25, 1.25, -9.2], [20, -20, 0, 20.5], [0, 16, -16, 20.5]], np.float32)
_HOLE_MARGIN = 0.012  # of the longer side: so much of a hole may be background
_REACH = 0.1  # of the longer side: how far an arm's load or shade may lie from it
_LIMB = 0.025  # of the longer side: skin so broad is a limb, even far from any mask
_RESTING = 0.08  # the most of a held thing that differs from one key frame to the next while it is at rest


@dataclass(frozen=True, eq=False)
class Sight:
    """A frame, in cells."""

    tone: Floats
    hole: Mask
    held: Mask


Other = tuple[Sight, Floats]
"""Another key frame, and where the cells of this one lie in it."""


class Palette:
    """Counts the colours of the human, of what is held, and of the rest."""

    def __init__(self) -> None:
        self._counts = np.zeros((3, np.prod(_BINS)))

    def learn(self, sight: Sight) -> None:
        bins, margin = _bins(sight.tone), round(_HOLE_MARGIN * max(sight.hole.shape))
        parts = (
            ~grow(~sight.hole, margin),
            ~grow(~sight.held | sight.hole, 1),
            ~grow(sight.hole | sight.held, 1),
        )
        self._counts += [np.bincount(bins[part], minlength=self._counts.shape[1]) for part in parts]

    def telltale(self, tone: Floats) -> tuple[Mask, Mask]:
        """The cells whose colour is mostly seen on the human, and those whose colour marks a held thing."""
        human, held, rest = self._counts
        bins = _bins(tone)
        return (human > held + rest + 1)[bins], (held > 0.2 * rest + 1)[bins]


def _bins(tone: Floats) -> Ints:
    first, second, third = (
        np.clip(plane, 0, count - 1).astype(np.int32)
        for plane, count in zip(cv2.split(cv2.transform(tone, _BIN_FROM_TONE)), _BINS, strict=True)
    )
    return (first * _BINS[1] + second) * _BINS[2] + third


def passers(sight: Sight, skin: Mask, neighbours: list[Other], further: list[Other]) -> Mask:
    """The cells that no fill may copy. The `further` key frames speak where the next ones show nothing."""
    arms = sight.hole.copy()
    agreed, disputed, moving = (np.zeros_like(arms) for _ in range(3))
    count, things = cv2.connectedComponents(sight.held.view(np.uint8))
    for other, positions in neighbours:
        arms |= sample_mask(other.hole, positions)
        both, differs = _compared(sight, other, positions)
        agreed |= both & ~differs
        disputed |= differs & ~sample_mask(other.held, positions)
        changes, compared = (np.bincount(things[it & sight.held], minlength=count) for it in (differs, both))
        moving |= (changes >= _RESTING * compared)[things]
    unjudged = arms & ~(agreed | disputed | sight.hole)
    for other, positions in further if broad(unjudged, 4).any() else []:
        both, differs = _compared(sight, other, positions)
        agreed |= unjudged & both & ~differs
        disputed |= unjudged & differs & ~sample_mask(other.held, positions)
    near = grow(arms, round(_REACH * max(arms.shape)))
    seeds = arms | broad(skin, round(_LIMB * max(arms.shape)) + 1)
    missed = touching(broad(skin, 2) | sight.hole, seeds) & ~sight.hole
    fleeting = broad(disputed & ~agreed & near, 2)
    carried = sight.held & moving if neighbours else sight.held
    return grow(sight.hole, 1) | grow(missed | carried | grow(fleeting, 1), 2)


def _compared(sight: Sight, other: Sight, positions: Floats) -> tuple[Mask, Mask]:
    """The cells that both show, and those of them that differ from all that the other has within a cell."""
    both, theirs = sample_mask(~other.hole, positions) & ~sight.hole, sample(other.tone, positions)
    theirs, block = (
        cv2.add(theirs, (*exposure(sight.tone, theirs, both).tolist(), 0)),
        np.ones((3, 3), np.uint8),
    )
    nearest = cv2.min(cv2.max(sight.tone, cv2.erode(theirs, block)), cv2.dilate(theirs, block))
    return both, both & (unlikeness(sight.tone, nearest) > 0.5)


def broad(mask: Mask, width: int) -> Mask:
    """Without what is thinner than `width`."""
    block = np.ones((width, width), np.uint8)
    core = cv2.erode(mask.view(np.uint8), block, anchor=(0, 0))
    return cv2.dilate(core, block, anchor=(width - 1, width - 1)).view(np.bool_)
