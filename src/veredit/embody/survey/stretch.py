"""The frames from one key frame to the next: their masks, and the audit of those."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask
from veredit.embody.looking import Eyes, sight_of, with_clicked
from veredit.embody.measuring import MAP_PX, leftovers
from veredit.embody.observation import FrameMasks, PackedMask, Sight
from veredit.embody.survey import hands
from veredit.embody.survey.frames import Frame
from veredit.vision import shapes
from veredit.vision.appearance import ARM, CLASSES, HAND, Appearance
from veredit.vision.carrying import carry
from veredit.vision.limb_finder import LimbMap
from veredit.vision.pointing import is_of_the_hand
from veredit.vision.settling import Settled, Zones, settle

_MOST_LEFT = 0.03
_MOST_HAND_LEFT = 0.0004
_PLAINLY = 2.5
_LEAST_STRANGER = 0.002
_MARGIN = 0.01
_CHANGE = 30  # levels of 255
_SHORTEST_AUDITED_S = 0.3
_LEAST_DOUBT = 0.01
_REMEMBERED_S = 1.5
_SEARCH_GAP_S = 0.13


class Stretch:
    def __init__(self, eyes: Eyes, frames: Sequence[Frame], chapter: Sequence[Frame]) -> None:
        self._eyes, self.frames, self._chapter = eyes, frames, chapter
        self._size_wh = frames[0].rgb.shape[1], frames[0].rgb.shape[0]
        self.masks: list[FrameMasks] = []

    def label(self, appearance: Appearance | None) -> Frame | None:
        """Work out `masks`. Return a frame that the audit failed, if one did.

        Without an `appearance`, no key frame shows a human.
        """
        zones = [self._zones(frame) for frame in self.frames]
        settled = self._settled(appearance, zones)
        doubts = [self._doubt(frame, it) for frame, it in zip(self.frames[1:-1], settled[1:], strict=False)]
        is_long = self.frames[-1].time_s - self.frames[0].time_s >= _SHORTEST_AUDITED_S
        audited = None
        if doubts and (is_long or max(doubts) > _LEAST_DOUBT):
            audited = self.frames[1 + int(np.argmax(doubts))]
            audited.mapped(self._eyes.limb_finder)
        self.masks = list(map(self._masks, self.frames, settled, zones))
        is_missed = audited and _shows_a_limb(self.masks[self.frames.index(audited)])
        is_supplied = self.frames[0].given.human is not None
        if (is_missed and is_supplied) or any(_shows_a_limb(self.masks[it], _PLAINLY) for it in (0, -1)):
            self.distrust()
        if not audited or not audited.limbs or is_supplied:
            return None
        at = self.frames.index(audited)
        return audited if is_missed or _has_a_stranger(settled[at], audited.limbs, zones[at]) else None

    def distrust(self) -> None:
        """A limb shows that no further key frame will take in, so the unseen frames may show it too."""
        self.masks[1:-1] = [replace(it, confidence=0.0) for it in self.masks[1:-1]]

    def _settled(self, appearance: Appearance | None, zones: list[Zones]) -> list[Settled]:
        frames, shape = self.frames, self.frames[0].small.shape
        first, last = frames[0].lesson, frames[-1].lesson
        assert first is not None
        assert last is not None
        empty = np.tile(np.eye(CLASSES, dtype=np.float32)[0], (*shape[:2], 1))
        near = self._near_lookalikes()
        looks = [
            zone.weigh(appearance.chances(frame.small, zone.with_nearest_grasp(near)))
            if appearance
            else empty
            for frame, zone in zip(frames, zones, strict=True)
        ]
        carried = carry(looks, [frame.step for frame in frames], first.chances, last.chances)
        settled, searched_s = [], -np.inf
        for at, (frame, chances, look) in enumerate(zip(frames, carried, looks, strict=True)):
            blur_px = _hand_speed(frame, chances)
            settled.append(settle(chances, look, zones[at], blur_px))
            is_wanted = settled[-1].unposed and frame.given.joints_px is None and not frame.lesson
            if is_wanted and len(frame.hands) < 2 and frame.time_s - searched_s > _SEARCH_GAP_S:
                searched_s = frame.time_s
                hands.search(self._eyes, frame, self._limb_map(chances, settled[-1].human))
                frame.unread = 0  # only the limb finder's word counts
                hands.follow_both_ways(self._eyes, frames[1:-1], at - 1)
                zones[at:] = map(self._zones, frames[at:])
                settled[-1] = settle(chances, look, zones[at], blur_px)
        return settled

    def _near_lookalikes(self) -> Mask:
        """Where the two key frames show a thing like skin, or else those before and after them both do."""
        start_s, end_s = self.frames[0].time_s, self.frames[-1].time_s
        keys = {it.time_s: it.lesson for it in self._chapter if it.lesson and it.lesson.lookalikes}
        before = [it for time_s, it in keys.items() if start_s - _REMEMBERED_S < time_s <= start_s][-1:]
        after = [it for time_s, it in keys.items() if end_s <= time_s < end_s + _REMEMBERED_S][:1]
        lessons = before + after if before and after else [keys[it] for it in (start_s, end_s) if it in keys]
        return shapes.union([it.near_lookalikes for it in lessons], self.frames[0].small.shape)

    def _zones(self, frame: Frame) -> Zones:
        scale = frame.small.shape[1] / self._size_wh[0]
        return Zones([joints * scale for joints in frame.joints_px], frame.small.shape)

    def _limb_map(self, chances: Floats, human: Mask) -> LimbMap:
        hand, arm = (cv2.resize(chances[..., it] * human, self._size_wh) for it in (HAND, ARM))
        return LimbMap(hand, arm, np.ones(hand.shape, bool))

    def _doubt(self, frame: Frame, settled: Settled) -> float:
        """A share of the picture: what the mask is unsure of, and what is new and is not the human."""
        now, *ends = (it.small[::4, ::4] for it in (frame, self.frames[0], self.frames[-1]))
        is_new = np.minimum(*(cv2.absdiff(now, end).max(axis=2) for end in ends)) > _CHANGE
        known = (settled.human | settled.things)[::4, ::4]
        return float((is_new & ~known).mean() + 2 * (1 - settled.confidence) * settled.human.mean())

    def _masks(self, frame: Frame, settled: Settled, zones: Zones) -> FrameMasks:
        given, size_wh = frame.given, self._size_wh
        map_wh = shapes.shrunk_size(*size_wh, MAP_PX)
        human = cv2.resize(settled.margin, size_wh) > 0
        held = shapes.resized_mask(settled.held, *size_wh)
        if marked := [it.pointed for it in given.marks]:
            fingers = shapes.union(
                [it for it in shapes.pieces(held) if is_of_the_hand(it, marked)], held.shape
            )
            human, held = human | shapes.grown(fingers, 2), held & ~fingers
        if given.objects:
            objects = given.objects.unpack()
            human = human & ~objects
            held = held | shapes.touching(objects, shapes.grown(human, 3))
        if given.human:
            human = given.human.unpack()
        elif given.hands:
            human = human | given.hands.unpack()
        sight = Sight(settled.hands | settled.stray, settled.human | settled.stray)
        pointed = given.pointed(human | held)
        clicked = shapes.union([it.limb & ~held for it in pointed], human.shape)
        if pointed:
            human, small_wh = with_clicked(human, clicked), settled.human.shape[::-1]
            hand = shapes.union([it.hand for it in pointed], human.shape)
            sight = Sight(
                sight.hands | shapes.resized_mask(hand & human, *small_wh),
                sight.limbs | shapes.resized_mask(clicked & human, *small_wh),
            )
        if frame.limbs:
            # The limb finder takes small objects for fingers. Those are excused, but no object on an arm is.
            seen = sight_of(frame.limbs, [hand.joints_px for hand in frame.hands], clicked=clicked)
            on_arm = cv2.resize(frame.limbs.arm, settled.things.shape[::-1]) > 0.5
            on_arm &= ~zones.hands | zones.forearms
            others = ~shapes.resized_mask(shapes.grown(settled.things & ~on_arm, 2), *size_wh)
            sight = Sight(seen.hands & others, seen.limbs & others)
        return FrameMasks(
            PackedMask(human),
            PackedMask(held & ~human),
            PackedMask(shapes.resized_mask(sight.hands, *map_wh)),
            PackedMask(shapes.resized_mask(sight.limbs, *map_wh)),
            None if given.human or not human.any() else settled.confidence,
            max(settled.unposed, int(any(it.lacks_pose(frame.joints_px) for it in pointed))),
        )


def _hand_speed(frame: Frame, chances: Floats) -> float:
    """Of the faster parts of the hands, in the small frame's pixels."""
    flow = frame.step.back[::2, ::2]
    is_hand = cv2.resize(chances[::4, ::4, HAND], flow.shape[1::-1]) > 0.5
    speeds = np.linalg.norm(flow[is_hand].astype(np.float32), axis=1)
    return 2 * float(np.percentile(speeds, 80)) if len(speeds) else 0.0


def _shows_a_limb(masks: FrameMasks, tolerance: float = 1) -> bool:
    sight = masks.unpacked_sight()
    human, held = (
        shapes.resized_mask(it.unpack(), *sight.limbs.shape[::-1]) for it in (masks.human, masks.held)
    )
    left = leftovers(sight, shapes.grown(human, _MARGIN * max(human.shape)), held)
    is_hand = left.hands.mean() > tolerance * _MOST_HAND_LEFT
    return bool(is_hand or left.limbs.sum() > tolerance * _MOST_LEFT * sight.limbs.sum())


def _has_a_stranger(settled: Settled, limbs: LimbMap, zones: Zones) -> bool:
    """Whether a piece of the mask lies apart from the joints, and is no limb."""
    limb = cv2.resize(limbs.limb, settled.human.shape[::-1])
    apart = settled.human & ~shapes.touching(settled.human, zones.hands)
    return any(limb[piece].mean() < 0.1 for piece in shapes.pieces(apart, _LEAST_STRANGER * apart.size))
