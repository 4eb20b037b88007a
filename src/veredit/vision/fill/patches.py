"""Refine a guess with patches from the rest of the picture, from coarse to fine."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy import ndimage

from veredit.core.arrays import Floats, Ints, Mask
from veredit.vision.fill import kernels
from veredit.vision.fill.appearance import RGB_FROM_OPPONENT
from veredit.vision.fill.kernels import PATCH

_DISTANCE_COST = 3.0  # added to a cost factor of 1 for a source one long side away
_RARITY_COST = 3.0  # and for a source that holds a rare colour
_LOYALTY = 0.5  # how much of the first guess returns after each vote at the coarsest size
_WINDOW = np.ones((PATCH, PATCH), np.uint8)


@dataclass(frozen=True)
class Field:
    """For each target patch, where its source lies. The layout is that of `kernels`."""

    offsets: Ints
    stride: int


class Level:
    """The search at one size. `hole` is the part of `unknown` that patches must cover."""

    def __init__(self, features: Floats, unknown: Mask, hole: Mask, ordinary: Floats, stride: int) -> None:
        self._image = cv2.copyMakeBorder(features, *[PATCH] * 4, cv2.BORDER_REPLICATE)
        self._unknown = np.pad(unknown, PATCH, mode="edge")
        self._stride = stride
        self._side = max(hole.shape)

        barred = cv2.dilate(
            np.pad(unknown, PATCH, constant_values=True).view(np.uint8), _WINDOW, anchor=(0, 0)
        )
        rarity = 1 - cv2.erode(np.pad(ordinary, PATCH, mode="edge"), _WINDOW, anchor=(0, 0))
        self._penalty = np.where(barred, np.float32(np.inf), _RARITY_COST * rarity**2)

        touched = cv2.dilate(np.pad(hole, PATCH).view(np.uint8), _WINDOW, anchor=(0, 0))[::stride, ::stride]
        self._cells = np.ascontiguousarray(np.argwhere(touched))
        self._offsets = np.zeros((*touched.shape, 2), np.int32)
        self._costs = np.ones(touched.shape, np.float32)

    @property
    def has_sources(self) -> bool:
        """Whether any whole patch is known."""
        return bool(np.isfinite(self._penalty).any())

    @property
    def features(self) -> Floats:
        """The picture as filled so far."""
        return self._image[PATCH:-PATCH, PATCH:-PATCH]

    @property
    def field(self) -> Field:
        return Field(self._offsets, self._stride)

    def solve(self, coarser: Field | None, rounds: int, rng: np.random.Generator) -> None:
        """Search and vote in turn, starting from the field of a level half this size if there is one."""
        self._start(coarser, rng)
        guess = self._image.copy() if coarser is None else None
        if coarser is not None:
            self._vote(self._means())
        for done in range(rounds):
            means = self._means()
            radius = self._side // 2 if coarser is None else self._side // 8 if done == 0 else 4
            for cells in (self._cells, self._cells[::-1].copy()):
                kernels.search(
                    *(self._image, means, self._penalty, cells, self._offsets, self._costs, self._stride),
                    *(max(radius, 1), _DISTANCE_COST / self._side, int(rng.integers(1, 2**31 - 1))),
                )
            self._vote(means)
            if guess is not None:  # or an edge for which no patch fits would melt away, vote by vote
                cv2.addWeighted(self._image, 1 - _LOYALTY, guess, _LOYALTY, 0, self._image)

    def shifts(self) -> Floats:
        """For each cell, the RGB to add to its source so that it has the mean of its target."""
        means = self._means()
        i, j = self._cells.T
        target = self._cells * self._stride
        shift = means[*target.T] - means[*(target + self._offsets[i, j]).T]
        shifts = np.zeros((*self._costs.shape, 3), np.float32)
        shifts[i, j] = shift[:, :3] @ RGB_FROM_OPPONENT.T
        return shifts

    def _start(self, coarser: Field | None, rng: np.random.Generator) -> None:
        """Give each target a valid source: the inherited one, or the nearest to it."""
        target = self._cells * self._stride
        if coarser is None:
            source = target + rng.integers(-self._side // 6, self._side // 6 + 1, target.shape)
        else:
            parent = np.rint((target + PATCH / 2) / 2 / coarser.stride).astype(np.intp)
            parent = np.minimum(parent, np.array(coarser.offsets.shape[:2]) - 1)
            source = target + 2 * coarser.offsets[*parent.T]
        source = np.clip(source, 0, np.array(self._penalty.shape) - 1)
        barred = np.isinf(self._penalty)
        nearest = ndimage.distance_transform_cdt(barred, "taxicab", False, True)
        self._offsets[*self._cells.T] = nearest[:, *source.T].T - target

    def _means(self) -> Floats:
        return cv2.blur(self._image, (PATCH, PATCH), anchor=(0, 0))

    def _vote(self, means: Floats) -> None:
        weights = 1 / self._costs
        kernels.vote(self._image, means, self._unknown, self._cells, self._offsets, weights, self._stride)
