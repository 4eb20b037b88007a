"""Carries each hint through a clip, forward and back from its frame, for as long as its limb shows.

The optical flow moves the limb's outline, and the joint network follows the hand. A few times a second the
limb is looked for anew where it has got to, as if it had been clicked on there.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from veredit.core import progress
from veredit.core.arrays import Floats, Mask, Rgb
from veredit.core.hands import PALM, Side
from veredit.embody.hints import Answer
from veredit.embody.looking import Eyes
from veredit.embody.observation import PackedMask
from veredit.embody.subject import Subject
from veredit.vision import shapes
from veredit.vision.carrying import FlowMeter
from veredit.vision.following import follow
from veredit.vision.hand_networks import Sighting
from veredit.vision.pointing import Pointed, limb_at

_LOOK_GAP_S = 0.3
_MOST_MISSES = 2
_FLOW_PX = 480
_LEAST_OVERLAP = 0.3


@dataclass(frozen=True, eq=False)
class Mark:
    """A hint's limb in one frame."""

    limb: PackedMask
    hand: PackedMask
    sighting: Sighting | None
    side: Side | None
    is_clicked: bool

    @property
    def pointed(self) -> Pointed:
        return Pointed(self.limb.unpack(), self.hand.unpack(), self.sighting)


Trail = dict[int, Mark]
"""By frame. It is empty if the hint found nothing."""


def answer_of(trail: Trail) -> Answer:
    if not trail:
        return Answer("nothing")
    return Answer("hand" if any(it.sighting for it in trail.values()) else "limb", min(trail), max(trail))


def follow_hints(eyes: Eyes, subject: Subject, scratch: Path) -> list[Trail]:
    """One for each of the subject's hints."""
    tracer = _Tracer(eyes, subject, scratch)
    trails = []
    for hint in progress.track([subject.at_working_size(it) for it in subject.hints], "Following the hints"):
        trail: Trail = {}
        if start := tracer.look(tracer.frame(hint.frame), np.array([hint.x, hint.y])):
            ways = range(hint.frame, len(subject.footage.times_s)), range(hint.frame, -1, -1)
            found = ((index, it) for way in ways for index, it in tracer.carried(start, way))
            trail = {
                index: Mark(
                    PackedMask(it.limb), PackedMask(it.hand), it.sighting, hint.side, index == hint.frame
                )
                for index, it in found
            }
        trails.append(trail)
    return trails


class _Tracer:
    def __init__(self, eyes: Eyes, subject: Subject, scratch: Path) -> None:
        self._eyes, self._times_s, self._scratch = eyes, subject.footage.times_s, scratch
        # A video cannot be decoded backward.
        for index, rgb in enumerate(subject.footage.small_frames(subject.working_camera.size_wh)):
            self._file(index).write_bytes(
                cv2.imencode(".jpg", rgb, [cv2.IMWRITE_JPEG_QUALITY, 95])[1].tobytes()
            )

    def _file(self, index: int) -> Path:
        return self._scratch / f"hinted-{index}.jpg"

    def frame(self, index: int) -> Rgb:
        return cv2.imdecode(np.fromfile(self._file(index), np.uint8), cv2.IMREAD_COLOR)

    def look(self, rgb: Rgb, point_px: Floats, followed: Sighting | None = None) -> Pointed | None:
        eyes = self._eyes
        view, limbs = eyes.clip_sam.look(rgb), eyes.limb_finder(rgb)
        return limb_at(eyes.networks, eyes.limb_finder, view, rgb, limbs, point_px, followed)

    def carried(self, now: Pointed, way: Sequence[int]) -> Iterator[tuple[int, Pointed]]:
        """A frame counts once the limb is found again after it, or if the joints were followed into it."""
        yield way[0], now
        meter, before = FlowMeter(), self.frame(way[0])
        meter.next(shapes.shrunk(before, _FLOW_PX))
        looked_s, misses, unconfirmed = self._times_s[way[0]], 0, list[tuple[int, Pointed]]()
        for index in way[1:]:
            rgb = self.frame(index)
            flow = meter.next(shapes.shrunk(rgb, _FLOW_PX)).back
            sighting = now.sighting and next(
                follow(self._eyes.networks, now.sighting, iter([before, rgb])), None
            )
            is_dropped = now.sighting is not None and sighting is None
            limb, hand = _moved([now.limb, now.hand], flow)
            now, before = Pointed(limb, hand, sighting), rgb
            if not now.limb.any():
                break
            unconfirmed.append((index, now))
            if is_dropped or index == way[-1] or abs(self._times_s[index] - looked_s) >= _LOOK_GAP_S - 1e-6:
                looked_s, misses = self._times_s[index], misses + 1
                if (again := self._again(rgb, now)) is not None:
                    yield from unconfirmed[:-1]
                    yield index, again
                    now, misses, unconfirmed = again, 0, []
                elif misses >= _MOST_MISSES:
                    break
        yield from ((index, it) for index, it in unconfirmed if it.sighting and not misses)

    def _again(self, rgb: Rgb, now: Pointed) -> Pointed | None:
        point_px = shapes.deepest(now.hand if now.hand.any() else now.limb)[0]
        if now.sighting and shapes.in_view(palm_px := now.sighting.joints_px[PALM].mean(axis=0), rgb.shape):
            point_px = palm_px
        found = self.look(rgb, point_px, now.sighting)
        if found is None or (found.limb & now.limb).sum() < _LEAST_OVERLAP * min(
            found.limb.sum(), now.limb.sum()
        ):
            return None
        return found


def _moved(masks: Sequence[Mask], back: Floats) -> list[Mask]:
    """`back` says, on a smaller grid, where each pixel was."""
    height, width = masks[0].shape
    scale = np.divide((width, height), back.shape[1::-1]).astype(np.float32)
    flow = cv2.resize(back.astype(np.float32), (width, height)) * scale
    places = np.dstack(np.meshgrid(np.arange(width), np.arange(height))).astype(np.float32) + flow
    planes = (it.view(np.uint8) * np.uint8(255) for it in masks)
    return [
        cv2.remap(it, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE) > 127 for it in planes
    ]
