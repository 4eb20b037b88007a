"""Finds and follows the hands of a clip that comes without poses."""

from collections.abc import Sequence

from veredit.embody.looking import Eyes, joined, wearers
from veredit.embody.survey.frames import Frame
from veredit.vision.following import follow
from veredit.vision.hand_networks import Crop
from veredit.vision.hand_search import Findings, HandSearch, same_hand
from veredit.vision.limb_finder import LimbMap


def search(eyes: Eyes, frame: Frame, limbs: LimbMap) -> Findings:
    """Put what a search finds into the frame, beside the hands that were followed there."""
    expected = [Crop.around(hand.joints_px) for hand in frame.hands]
    findings = joined(HandSearch(eyes.networks, frame.rgb, limbs).run(expected), frame.pointed)
    hands, unread, others = wearers(findings, frame.pointed)
    followed = [it for it in frame.hands if not any(same_hand(it, hand) for hand in hands)]
    frame.hands = [*hands, *followed][:2]
    frame.unread = max(len(unread) - (len(frame.hands) - len(hands)), 0) + others
    return findings


def follow_through(eyes: Eyes, frames: Sequence[Frame]) -> None:
    """Follow the first frame's hands through the others, for as long as each is new to them."""
    for hand in list(frames[0].hands):
        readings = follow(eyes.networks, hand, (frame.rgb for frame in frames))
        for frame, reading in zip(frames[1:], readings, strict=False):
            if len(frame.hands) > 1 or any(same_hand(reading, other) for other in frame.hands):
                break
            frame.hands.append(reading)


def follow_both_ways(eyes: Eyes, frames: Sequence[Frame], start: int) -> None:
    follow_through(eyes, frames[start:])
    follow_through(eyes, frames[start::-1])
