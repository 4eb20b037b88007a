"""A portrait's parts, in one numbering whatever they were read from."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from veredit.core.arrays import Floats, Mask
from veredit.core.errors import InputError
from veredit.vision import shapes


class Part(IntEnum):
    OTHER = 0
    SKIN = 1
    NOSE = 2
    GLASSES = 3
    EYE = 4
    BROW = 5
    EAR = 6
    MOUTH = 7
    LIP = 8
    HAIR = 9
    NECK = 10


FACE = (Part.SKIN, Part.NOSE, Part.GLASSES, Part.EYE, Part.BROW, Part.MOUTH, Part.LIP)


@dataclass(frozen=True, eq=False)
class Parts:
    labels: NDArray[np.uint8]
    """(H, W) of `Part`."""

    def of(self, *parts: Part) -> Mask:
        return np.isin(self.labels, parts)

    def resized(self, width: int, height: int) -> "Parts":
        return Parts(cv2.resize(self.labels, (width, height), interpolation=cv2.INTER_NEAREST_EXACT))

    @property
    def span_px(self) -> float:
        """From between the eyes to the mouth. It is a little more than the eyes lie apart."""
        return float(np.linalg.norm(self._axis[1] - self._axis[0]))

    @cached_property
    def grid(self) -> tuple[Floats, Floats]:
        """Each pixel's place across and down the face, in spans from between the eyes."""
        eyes, mouth = self._axis
        down = (mouth - eyes) / self.span_px**2
        height, width = self.labels.shape
        x, y = np.arange(width) + 0.5 - eyes[0], np.arange(height)[:, None] + 0.5 - eyes[1]
        return x * down[1] - y * down[0], x * down[0] + y * down[1]

    @cached_property
    def _axis(self) -> tuple[Floats, Floats]:
        eyes = next((it for part in (Part.GLASSES, Part.EYE, Part.BROW) if (it := self.of(part)).any()), None)
        mouth = self.of(Part.MOUTH, Part.LIP)
        if eyes is None or not mouth.any():
            raise InputError("Its part labels show no eyes or no mouth. Check that they are a face's.")
        return shapes.positions(eyes).mean(axis=0), shapes.positions(mouth).mean(axis=0)
