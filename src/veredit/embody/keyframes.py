"""The first pass over a clip: SAM looks at key frames, and what it sees is carried between those.

The limb finder looks at every frame. Where the masks carried from a stretch's ends disagree, or leave part
of a limb out, one such frame becomes a key frame too, and the masks are carried again.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.embody.looking import Eyes, sight_of
from veredit.embody.measuring import MAP_PX, leftovers
from veredit.embody.observation import Sight
from veredit.vision import shapes
from veredit.vision.following import follow
from veredit.vision.hand_networks import Crop, Sighting
from veredit.vision.hand_search import Findings, same_hand
from veredit.vision.limb_finder import LimbMap
from veredit.vision.mask_flow import MaskFlow

_KEY_GAP_S = 0.4
_MOST_BETWEEN = 24
_LEAST_OVERLAP = 0.8
_MOST_LEFT = 0.02
_MOST_HAND_LEFT = 0.0002
_MARGIN = 0.01


@dataclass(eq=False)
class Frame:
    """A frame at the working size. The fields after the gap are what the pass finds."""

    rgb: Rgb
    time_s: float
    given_joints_px: list[Floats] | None = None
    given_human: Mask | None = None

    hands: list[Sighting] = field(default_factory=list)
    unread: int = 0
    human: Mask = field(init=False)
    held: Mask = field(init=False)
    sight: Sight = field(init=False)
    limbs: LimbMap | None = None


def survey(eyes: Eyes, frames: Iterable[Frame]) -> Iterator[Frame]:
    """Yield the frames in order, filled in. Only one stretch is held at a time."""
    stretch: list[Frame] = []
    for frame in frames:
        stretch.append(frame)
        if len(stretch) == 1:
            _make_key(eyes, frame, None)
            yield frame
        elif frame.time_s - stretch[0].time_s >= _KEY_GAP_S or len(stretch) > _MOST_BETWEEN:
            yield from _finish(eyes, stretch)
            stretch = [frame]
    if len(stretch) > 1:
        yield from _finish(eyes, stretch)


def _finish(eyes: Eyes, stretch: list[Frame]) -> list[Frame]:
    flow = MaskFlow([frame.rgb for frame in stretch])
    _follow(eyes, stretch)
    _make_key(eyes, stretch[-1], flow.onward(0, stretch[0].held, len(stretch) - 1))
    _bridge(eyes, stretch, flow, 0, len(stretch) - 1)
    return stretch[1:]


def _make_key(eyes: Eyes, frame: Frame, held: Mask | None) -> None:
    look = eyes.look(
        frame.rgb,
        limbs=frame.limbs,
        expected=[Crop.around(hand.joints_px) for hand in frame.hands],
        expected_held=held,
        joints_px=frame.given_joints_px,
        human=frame.given_human,
    )
    frame.hands, frame.unread = look.hands, len(look.unread) + look.others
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
    start, end = stretch[first], stretch[last]
    _follow(eyes, stretch[last:first:-1])
    humans = flow.between(first, start.human, last, end.human)
    helds = flow.between(first, start.held, last, end.held)
    doubted = []
    for index, human, held in zip(range(first + 1, last), humans, helds, strict=True):
        frame = stretch[index]
        # Where the two ends disagree, a held object is kept, and anything else that may be human goes.
        carried = human.blend(0.7) | (human.blend(0.3) & ~held.blend(0.4))
        frame.human = carried if frame.given_human is None else frame.given_human
        frame.held = held.blend(0.5) & ~frame.human
        frame.unread = max(min(len(it.hands) + it.unread for it in (start, end)) - len(frame.hands), 0)
        frame.limbs = frame.limbs or eyes.limb_finder(frame.rgb)
        frame.sight = sight_of(frame.limbs, Findings(frame.hands, []))
        if frame.given_human is None and (human.overlap < _LEAST_OVERLAP or _shows_a_limb(frame)):
            doubted.append(index)

    if doubted:
        key = doubted[len(doubted) // 2]
        _make_key(eyes, stretch[key], helds[key - first - 1].blend(0.3))
        _follow(eyes, stretch[key:last])
        _bridge(eyes, stretch, flow, first, key)
        _bridge(eyes, stretch, flow, key, last)


def _shows_a_limb(frame: Frame) -> bool:
    hands, limbs, human, held = (
        shapes.resized_mask(mask, *shapes.shrunk_size(mask.shape[1], mask.shape[0], MAP_PX))
        for mask in (frame.sight.hands, frame.sight.limbs, frame.human, frame.held)
    )
    left = leftovers(Sight(hands, limbs), shapes.grown(human, _MARGIN * max(human.shape)), held)
    return bool(left.hands.mean() > _MOST_HAND_LEFT or left.limbs.sum() > _MOST_LEFT * limbs.sum())
