"""Pick the few key frames that are worth aligning for a plate, by their masks alone."""

from collections.abc import Collection

import cv2
import numpy as np

from veredit.core.arrays import Mask
from veredit.vision.fill.cells import Window, faces_forward
from veredit.vision.fill.routes import LONGEST
from veredit.vision.fill.sources import CLEAR, USABLE, KeyFrames
from veredit.vision.fill.survey import Place

_EVERY = 2  # cells
_EACH_SIDE = 2  # besides the next key frame
_FOR_GAPS = 3
_WORTH_A_SIDE = 0.03  # of the wanted cells
_WORTH_A_GAP = 0.02  # of the longer side, squared
_LOYALTY = 1.5


class Shortlist:
    """`favourites` served the last plate. They stay on offer however far away, and are preferred."""

    def __init__(self, keys: KeyFrames, key: Place, window: Window, favourites: Collection[Place]) -> None:
        own = keys.grades(key)
        near = dict.fromkeys([*keys.around(key, LONGEST), *(it for it in favourites if it.shot == key.shot)])
        self._others = [
            it for it in near if it is not key and faces_forward(key.other_from_frame(it), own.shape)
        ]
        frame_from_probe = window.frame_from_window @ np.diag([_EVERY, _EVERY, 1])
        size_wh = -(-window.width // _EVERY), -(-window.height // _EVERY)
        flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
        self._own, *others = (
            cv2.warpPerspective(
                keys.grades(it), key.other_from_frame(it) @ frame_from_probe, size_wh, flags=flags
            )
            for it in (key, *self._others)
        )
        self._grades = np.array(others, np.uint8).reshape(-1, *self._own.shape)
        self._later = np.array([it.index - key.index for it in self._others])
        self._appeal = np.abs(self._later) ** -0.3 * [
            _LOYALTY if it in favourites else 1 for it in self._others
        ]
        self._free = np.ones(len(self._others), np.bool_)
        self._next = np.array([it in keys.around(key, 1) for it in self._others], np.bool_)
        self._least = (_WORTH_A_GAP * max(own.shape) / _EVERY) ** 2

    def before_and_after(self, wanted: Mask) -> list[Place]:
        """Those that show the wanted cells soonest and out of the shade, looking back and looking ahead."""
        wanted = wanted[::_EVERY, ::_EVERY]
        offers = self._grades[:, wanted & (self._own < CLEAR)] == CLEAR
        self._free &= ~self._next
        picked = [other for other, is_next in zip(self._others, self._next, strict=True) if is_next]
        for side in self._later < 0, self._later > 0:
            open_cells = ~offers[side & self._next].any(axis=0)
            picked += self._cover(offers[:, open_cells], side, _WORTH_A_SIDE * wanted.sum(), _EACH_SIDE)
        return picked

    def for_gaps(self, missing: Mask) -> list[Place]:
        """Further ones that show some of the missing cells."""
        offers = self._grades[:, missing[::_EVERY, ::_EVERY]] >= USABLE
        return self._cover(offers, self._free, self._least, _FOR_GAPS)

    def _cover(self, offers: Mask, allowed: Mask, least: float, most: int) -> list[Place]:
        picked: list[Place] = []
        while len(picked) < most:
            counts = offers.sum(axis=1) * (allowed & self._free)
            scores = counts * (counts >= least) * self._appeal
            if not scores.any():
                break
            best = scores.argmax()
            picked.append(self._others[best])
            self._free[best], offers = False, offers[:, ~offers[best]]
        return picked
