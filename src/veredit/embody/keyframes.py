"""The first pass over a clip: the models look at key frames, and what they see is carried between those.

A stretch between two key frames is checked at its middle, where carrying is least sure. If the masks carried
from its two ends disagree there, or leave part of a limb out, the middle becomes a key frame too.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.embody.looking import Eyes
from veredit.embody.measuring import leftovers
from veredit.embody.observation import Sight
from veredit.vision import shapes
from veredit.vision.following import follow
from veredit.vision.hand_networks import Crop, Sighting
from veredit.vision.hand_search import same_hand
from veredit.vision.limb_finder import LimbMap
from veredit.vision.mask_flow import MaskFlow

_KEY_GAP_S = 0.4
_MOST_BETWEEN = 24
_LEAST_OVERLAP = 0.8
_MOST_LEFT = 0.01
_MARGIN = 0.01


@dataclass(eq=False)
class Frame:
    """A frame at the working size. The last five fields are what the pass finds."""

    rgb: Rgb
    time_s: float
    given_joints_px: list[Floats] | None = None
    given_human: Mask | None = None

    hands: list[Sighting] = field(default_factory=list)
    unread: int = 0
    human: Mask = field(init=False)
    held: Mask = field(init=False)
    sight: Sight | None = None


def survey(eyes: Eyes, frames: Iterable[Frame]) -> Iterator[Frame]:
    """Yield the frames in order, filled in. Only one stretch is held at a time."""
    stretch: list[Frame] = []
    for frame in frames:
        stretch.append(frame)
        if len(stretch) == 1:
            _make_key(eyes, frame, None, None)
            yield frame
        elif frame.time_s - stretch[0].time_s >= _KEY_GAP_S or len(stretch) > _MOST_BETWEEN:
            yield from _finish(eyes, stretch)
            stretch = [frame]
    if len(stretch) > 1:
        yield from _finish(eyes, stretch)


def _finish(eyes: Eyes, stretch: list[Frame]) -> list[Frame]:
    flow = MaskFlow([frame.rgb for frame in stretch])
    _follow(eyes, stretch)
    _make_key(eyes, stretch[-1], stretch[-1].hands, None)
    _bridge(eyes, stretch, flow, 0, len(stretch) - 1)
    return stretch[1:]


def _make_key(eyes: Eyes, frame: Frame, followed: list[Sighting] | None, limbs: LimbMap | None) -> None:
    look = eyes.look(
        frame.rgb,
        limbs=limbs,
        expected=[Crop.around(hand.joints_px) for hand in followed or []],
        joints_px=frame.given_joints_px,
        human=frame.given_human,
    )
    frame.hands, frame.unread = look.hands, len(look.unread)
    frame.human, frame.held, frame.sight = look.human, look.held, look.sight


def _follow(eyes: Eyes, frames: list[Frame]) -> None:
    """Follow the first frame's hands through the others, for as long as each is new to them."""
    for hand in frames[0].hands:
        readings = follow(eyes.networks, hand, (frame.rgb for frame in frames))
        for frame, reading in zip(frames[1:], readings, strict=False):
            if len(frame.hands) > 1 or any(same_hand(reading, other) for other in frame.hands):
                break
            frame.hands.append(reading)


def _bridge(eyes: Eyes, stretch: list[Frame], flow: MaskFlow, first: int, last: int) -> None:
    """Fill in the frames between two key frames."""
    if last - first < 2:
        return
    start, end, middle = stretch[first], stretch[last], (first + last) // 2
    _follow(eyes, stretch[last:first:-1])
    humans = flow.between(first, start.human, last, end.human)
    helds = flow.between(first, start.held, last, end.held)
    for index, human, held in zip(range(first + 1, last), humans, helds, strict=True):
        frame = stretch[index]
        frame.human = human.blend(0.3) if frame.given_human is None else frame.given_human
        frame.held = held.blend(0.5) & ~frame.human
        frame.unread = max(min(len(it.hands) + it.unread for it in (start, end)) - len(frame.hands), 0)

    probe = stretch[middle]
    limbs = eyes.limb_finder(probe.rgb)
    probe.sight = eyes.glance(limbs, probe.hands)
    left = leftovers(probe.sight, shapes.grown(probe.human, _MARGIN * max(probe.human.shape)) | probe.held)
    is_left = left.hands.any() or np.count_nonzero(left.limbs) > _MOST_LEFT * np.count_nonzero(
        probe.sight.limbs
    )
    if probe.given_human is None and (is_left or humans[middle - first - 1].overlap < _LEAST_OVERLAP):
        _make_key(eyes, probe, probe.hands, limbs)
        _follow(eyes, stretch[middle:last])
        _bridge(eyes, stretch, flow, first, middle)
        _bridge(eyes, stretch, flow, middle, last)
