"""The observations of a clip."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from veredit.core import progress
from veredit.core.arrays import Floats, Mask, Rgb
from veredit.core.camera import Camera
from veredit.core.hands import HandPose, Side
from veredit.embody.keyframes import Frame, survey
from veredit.embody.looking import Eyes
from veredit.embody.observation import Hand, Observation, Origin, PackedMask, Sight
from veredit.embody.still import projected, with_forearm
from veredit.embody.supplied import SuppliedPoses
from veredit.vision import arms, lifting, tracks

_FOREARM_MEMORY_S = 0.2


@dataclass(frozen=True, eq=False)
class _Kept:
    """What is remembered of a frame between the two passes."""

    human: PackedMask
    held: PackedMask
    sight: tuple[PackedMask, PackedMask]
    hands_in_view: int
    holds: bool


@dataclass(frozen=True, eq=False)
class ClipObservations:
    _kept: list[_Kept]
    _poses: list[list[tuple[HandPose, Origin]]]
    _times_s: Floats
    _camera: Camera

    @property
    def clearest(self) -> int | None:
        """The frame that best shows the hands at work, or None if none has a hand."""
        middle = len(self._kept) // 2
        posed = [index for index, poses in enumerate(self._poses) if poses]
        return max(
            posed,
            key=lambda it: (len(self._poses[it]), self._kept[it].holds, -abs(it - middle)),
            default=None,
        )

    def __iter__(self) -> Iterator[Observation]:
        forearms: dict[Side, Floats] = {}
        for kept, poses, dt_s in zip(self._kept, self._poses, np.diff(self._times_s, prepend=0), strict=True):
            human = kept.human.unpack()
            hands = [with_forearm(pose, origin, human, self._camera) for pose, origin in poses]
            hands = [_steadied(hand, forearms.get(hand.pose.side), dt_s) for hand in hands]
            forearms = {hand.pose.side: hand.forearm for hand in hands}
            sight = Sight(*(mask.unpack() for mask in kept.sight))
            yield Observation(
                hands, human, kept.held.unpack(), sight, max(kept.hands_in_view - len(hands), 0)
            )


def observe_clip(
    eyes: Eyes,
    frames: Iterator[Rgb],
    times_s: Floats,
    camera: Camera,
    poses: SuppliedPoses | None,
    masks: Iterator[Mask] | None,
) -> ClipObservations:
    """`frames`, `camera` and `masks` have the working size. `poses` and `masks` are the user's, if any."""
    blank = (
        Frame(
            rgb,
            float(times_s[index]),
            projected(poses.at(index) if poses else None, camera),
            next(masks) if masks else None,
        )
        for index, rgb in enumerate(frames)
    )
    kept, readings = [], []
    for frame in progress.track(survey(eyes, blank), "Finding and masking the hands", len(times_s)):
        sight = PackedMask(frame.sight.hands), PackedMask(frame.sight.limbs)
        in_view = len(frame.hands) + frame.unread
        kept.append(
            _Kept(PackedMask(frame.human), PackedMask(frame.held), sight, in_view, bool(frame.held.any()))
        )
        readings.append([tracks.Reading(hand, arms.rightness(hand, frame.human)) for hand in frame.hands])

    by_frame: list[list[tuple[HandPose, Origin]]] = [[] for _ in kept]
    if poses:
        by_frame = [[(pose, "supplied") for pose in poses.at(index)] for index in range(len(kept))]
    else:
        for side, track in tracks.track(readings, times_s).items():
            for index, joints_m in lifting.lift_track(
                {i: it.sighting for i, it in track.items()}, times_s, camera
            ):
                pose = HandPose(side, joints_m, track[index].sighting.presence)
                by_frame[index].append((pose, "bridged" if track[index].is_bridged else "seen"))
    return ClipObservations(kept, by_frame, times_s, camera)


def _steadied(hand: Hand, last_forearm: Floats | None, dt_s: float) -> Hand:
    if last_forearm is None:
        return hand
    forearm = hand.forearm + np.exp(-dt_s / _FOREARM_MEMORY_S) * (last_forearm - hand.forearm)
    return replace(hand, forearm=forearm / np.linalg.norm(forearm))
