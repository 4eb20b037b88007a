"""Carries masks from two frames of a clip to those between, along the optical flow."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.vision import shapes

_FLOW_PX = 480
_LEAST_SIDE_PX = 32


@dataclass(frozen=True, eq=False)
class Carried:
    """A frame's mask as carried from an earlier frame and from a later one, each from 0 to 1."""

    forward: Floats
    backward: Floats
    progress: float
    """0 at the earlier frame and 1 at the later."""
    size_wh: tuple[int, int]

    @property
    def overlap(self) -> float:
        """Their intersection over their union, and 1 if both are empty."""
        union = np.maximum(self.forward, self.backward).sum()
        return float(np.minimum(self.forward, self.backward).sum() / union) if union else 1.0

    def blend(self, threshold: float) -> Mask:
        mixed = cv2.addWeighted(self.forward, 1 - self.progress, self.backward, self.progress, 0)
        return cv2.resize(mixed, self.size_wh) > threshold


class MaskFlow:
    def __init__(self, frames: Sequence[Rgb]) -> None:
        self._size_wh = frames[0].shape[1], frames[0].shape[0]
        width, height = (max(side, _LEAST_SIDE_PX) for side in shapes.shrunk_size(*self._size_wh, _FLOW_PX))
        self._small_wh = width, height
        self._greys = [self._shrink(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)) for rgb in frames]
        self._grid = np.dstack(np.meshgrid(np.arange(width), np.arange(height))).astype(np.float32)
        self._estimator = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
        self._estimator.setFinestScale(1)
        self._origins = functools.cache(self._find_origins)

    def between(self, first: int, first_mask: Mask, last: int, last_mask: Mask) -> list[Carried]:
        """For each frame after `first` and before `last`."""
        forward = self._carry(first_mask, range(first, last))
        backward = self._carry(last_mask, range(last, first, -1))[::-1]
        pairs = enumerate(zip(forward, backward, strict=True), start=1)
        return [Carried(ahead, back, step / (last - first), self._size_wh) for step, (ahead, back) in pairs]

    def onward(self, first: int, mask: Mask, last: int) -> Mask:
        """The mask of frame `first`, carried to the later frame `last`."""
        return cv2.resize(self._carry(mask, range(first, last + 1))[-1], self._size_wh) > 0.5

    def _carry(self, mask: Mask, path: range) -> list[Floats]:
        """The flows are chained and the mask is sampled once, so that it does not blur on its way."""
        plane = self._shrink(mask.astype(np.float32))
        if not mask.any():
            return [plane] * (len(path) - 1)
        origins, carried = self._grid, []
        for index in path[1:]:
            origins = _remap(origins, self._origins(index, index - path.step))
            carried.append(_remap(plane, origins))
        return carried

    def _find_origins(self, index: int, other: int) -> Floats:
        """Where each pixel of one frame lies in another."""
        return self._grid + self._estimator.calc(self._greys[index], self._greys[other], None)

    def _shrink(self, plane: Floats) -> Floats:
        return cv2.resize(plane, self._small_wh, interpolation=cv2.INTER_AREA)


def _remap(plane: Floats, origins: Floats) -> Floats:
    return cv2.remap(plane, origins, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
