"""Carries the labels of two key frames to the frames between them.

The chances of each class move along the optical flow, forward from one key frame and back from the other.
Each frame's own look corrects them on the way, so a slip of the flow does not add up, and the flow holds
the outline where the look says nothing.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from veredit.core.arrays import Floats, Rgb
from veredit.vision import shapes
from veredit.vision.appearance import CLASSES

_LEAST_FLOW_PX = 32
_SLIP = 0.12  # the chance that a pixel is not what the flow brought there, but what lies nearby
_SLIP_REACH = 0.09  # of the longer side
# The chance, by class, that it comes from nowhere. Limbs come in over the border.
_SURPRISE = np.array([0.004, 0, 0, 0.0005], np.float32)
_AT_BORDER = np.array([0.004, 0.01, 0.01, 0.0005], np.float32)
_DOUBT = np.float32(0.01)  # the chance that it is not what it looks like
_ONES = np.ones((CLASSES, CLASSES), np.float32)


@dataclass(frozen=True, eq=False)
class Step:
    """The optical flow between a frame and the one before, at half their size."""

    back: Floats
    """Where each of this frame's pixels was."""
    ahead: Floats
    """Where each of the earlier frame's pixels is now."""


class FlowMeter:
    """Takes the frames of a clip in order."""

    def __init__(self) -> None:
        self._estimator = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._estimator.setFinestScale(0)
        self._estimator.setPatchStride(6)
        self._estimator.setGradientDescentIterations(8)
        self._last: Floats | None = None

    def next(self, rgb: Rgb) -> Step:
        size_wh = [max(side // 2, _LEAST_FLOW_PX) for side in rgb.shape[1::-1]]
        # Skin can be as bright as the table, and is then still redder.
        grey = cv2.transform(
            cv2.resize(rgb, size_wh, interpolation=cv2.INTER_AREA), np.array([[-0.6, 1.6, 0.2]])
        )
        last, self._last = grey if self._last is None else self._last, grey
        back, ahead = (self._estimator.calc(one, other, None) for one, other in ((grey, last), (last, grey)))
        return Step(back.astype(np.float16), ahead.astype(np.float16))


def carry(looks: Sequence[Floats], steps: Sequence[Step], first: Floats, last: Floats) -> Iterator[Floats]:
    """Each frame's (H, W, CLASSES) chances, from those by its look and those that the two ends were given.

    `steps[i]` leads to frame i.
    """
    size_wh, small_wh = looks[0].shape[1::-1], steps[0].back.shape[1::-1]
    evidence = [cv2.sqrt(cv2.resize(look, small_wh, interpolation=cv2.INTER_AREA) + _DOUBT) for look in looks]
    forward = _expected(first, evidence, [step.back for step in steps[1:]])
    backward = _expected(last, evidence[::-1], [step.ahead for step in steps[:0:-1]])[::-1]
    for index, look in enumerate(looks):
        progress = index / max(len(looks) - 1, 1)
        expected = cv2.addWeighted(forward[index], 1 - progress, backward[index], progress, 0)
        yield _normalised(cv2.multiply(cv2.resize(expected, size_wh), look + _DOUBT))


def _expected(start: Floats, evidence: Sequence[Floats], flows: Sequence[Floats]) -> list[Floats]:
    """What each frame is expected to show, before its own evidence."""
    height, width = evidence[0].shape[:2]
    grid = np.dstack(np.meshgrid(np.arange(width), np.arange(height))).astype(np.float32)
    surprise = np.where(shapes.rim((height, width))[..., None], _AT_BORDER, _SURPRISE)
    reach = (2 * int(_SLIP_REACH * max(width, height) / 2) + 1,) * 2

    def loosened(belief: Floats) -> Floats:
        return (
            cv2.addWeighted(cv2.blur(belief, (3, 3)), 1 - _SLIP, cv2.blur(belief, reach), _SLIP, 0) + surprise
        )

    expected = [loosened(cv2.resize(start, (width, height), interpolation=cv2.INTER_AREA))]
    for seen, flow in zip(evidence, flows, strict=False):
        belief = _normalised(cv2.multiply(expected[-1], seen))
        moved = cv2.remap(belief, grid + flow, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        expected.append(loosened(moved))
    return expected


def _normalised(weights: Floats) -> Floats:
    return cv2.divide(weights, cv2.transform(weights, _ONES))
