"""What steps 1 and 2 learn about a frame, and pass to the later steps."""

import zlib
from dataclasses import dataclass
from typing import Literal

import numpy as np

from veredit.core.arrays import Floats, Mask
from veredit.core.hands import HandPose

WORKING_PX = 960
"""Hands and masks are found in a copy of the picture whose longer side is at most this."""

Origin = Literal["supplied", "seen", "bridged", "guessed"]


@dataclass(frozen=True, eq=False)
class Hand:
    pose: HandPose
    forearm: Floats
    """(3,) the unit vector from the wrist toward the elbow."""
    origin: Origin
    """`bridged` is interpolated over a short gap in a clip, and `guessed` is a doubtful or a stock pose."""


@dataclass(frozen=True, eq=False)
class Sight:
    """Where the limb finder and the hand networks saw a human. Edits are checked against it."""

    hands: Mask
    limbs: Mask
    """Hands, arms and sleeves."""


@dataclass(frozen=True, eq=False)
class Observation:
    """One frame. Its masks have the working size."""

    hands: list[Hand]
    human: Mask
    held: Mask
    """The visible part of what the hands hold."""
    sight: Sight
    hands_missing: int = 0
    """How many hands are known to be in view, but have no pose."""
    scene_depth_m: Floats | None = None
    """z of the things that can hide a robot, from a dataset's meshes or sensor. Infinite where unknown."""


class PackedMask:
    """A mask in a few hundred bytes, so that a whole clip's can be kept."""

    def __init__(self, mask: Mask) -> None:
        self._shape = mask.shape
        self._bytes = zlib.compress(np.packbits(mask).tobytes())

    def unpack(self) -> Mask:
        bits = np.unpackbits(np.frombuffer(zlib.decompress(self._bytes), np.uint8))
        return bits[: self._shape[0] * self._shape[1]].reshape(self._shape).astype(bool)
