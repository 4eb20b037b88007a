"""The object in a hand, which must be kept and may hide fingers."""

import numpy as np

from veredit.core.arrays import Floats, Mask
from veredit.core.hands import (
    FINGERS,
    KNUCKLES,
    OUTER_JOINTS,
    TIPS,
    WRIST,
    palm_axis,
    palm_length,
)
from veredit.vision import shapes
from veredit.vision.limb_finder import LimbMap
from veredit.vision.sam import SamView, Segment

_MAP_PX = 320
_LARGEST_SHARE = 0.35
_LARGEST_RIM_SHARE = 0.13
_LEAST_QUALITY = 0.4
_GOOD_QUALITY = 0.65
_MOST_LIMB = 0.6


def held_object(view: SamView, joints_px: Floats, human: Mask, limbs: LimbMap) -> Mask:
    """What SAM outlines inside the grasp, unless that is the table or the floor. It may be empty."""
    height, width = human.shape
    grasp = _Grasp(joints_px, human, limbs)
    things: list[tuple[Segment, Mask]] = []
    for point_px in grasp.points_px():
        for segment in view.segments([point_px]):
            if _quality(segment) > _LEAST_QUALITY and (part := grasp.held_part(segment)) is not None:
                things.append((segment, part))
        if any(_quality(segment) > _GOOD_QUALITY and grasp.is_handful(part) for segment, part in things):
            break
    if not things:
        return np.zeros_like(human)
    segment, part = max(things, key=lambda thing: _quality(thing[0]) * grasp.likelihood(thing[1]))
    near = shapes.resized_mask(shapes.grown(part, 2), width, height)
    return (segment.resized(width, height) > 0) & near & ~human


def _quality(segment: Segment) -> float:
    """SAM doubts a whole bottle when it is asked about the label, so its confidence counts for little."""
    return max(segment.confidence, 0.01) ** 0.15 * segment.stability**2


class _Grasp:
    """One hand's surroundings, on a small map."""

    def __init__(self, joints_px: Floats, human: Mask, limbs: LimbMap) -> None:
        self._limb = shapes.shrunk(limbs.limb, _MAP_PX)
        self._human = shapes.resized_mask(human, *self._limb.shape[::-1])
        self._scale = max(self._limb.shape) / max(human.shape)
        self._joints = joints = joints_px * self._scale
        self._palm = palm = palm_length(joints)
        self._clearance = shapes.distance_to(self._human)

        is_arm = shapes.shrunk(limbs.arm, _MAP_PX) > self._limb / 2
        self._hands_edge, self._arms_edge = (shapes.grown(self._human & it, 3) for it in (~is_arm, is_arm))
        beside = (self._clearance > 1) & (self._clearance < 0.3 * palm)
        forearm = joints[WRIST] + 0.7 * palm * shapes.unit(-palm_axis(joints))
        self._beside_arm = beside & shapes.disc(forearm, 0.9 * palm, beside.shape)
        self._beside_hand = beside & shapes.hand_silhouette(joints, 0.3 * palm, beside.shape)

    def points_px(self) -> Floats:
        """Where an object should be: in the grasp, over hidden joints, and past the thumb."""
        joints = self._joints
        middle = (joints[TIPS[0]] + joints[TIPS[1:3]].mean(axis=0)) / 2
        outward = shapes.unit(middle - joints[KNUCKLES[:2]].mean(axis=0) * 0.6 - joints[2] * 0.4)
        ahead = self._free(middle + np.arange(0, 0.7, 0.1)[:, None] * self._palm * outward)
        hidden = self._free(joints[OUTER_JOINTS])
        hidden = hidden[np.argsort(-shapes.sample(self._clearance, hidden))]
        if self._is_flat():
            return hidden[:1] / self._scale
        past_thumb = joints[4] + np.array([[0.2], [0.35]]) * self._palm * shapes.unit(joints[4] - joints[2])
        return np.vstack([ahead[:1], hidden[:1], self._free(past_thumb)[:1]]) / self._scale

    def held_part(self, segment: Segment) -> Mask | None:
        """The part of the segment that touches the hand. None if it is the backdrop, or the hand itself."""
        mask = segment.resized(*self._human.shape[::-1]) > 0
        part = shapes.touching(shapes.opened(mask & ~self._human, 1), self._beside_hand)
        is_backdrop = (
            mask.mean() > _LARGEST_SHARE
            or mask[shapes.rim(mask.shape)].mean() > _LARGEST_RIM_SHARE
            or (part & self._arms_edge).sum() > (part & self._hands_edge).sum()
            or (mask & self._beside_arm).sum() > 0.55 * self._beside_arm.sum()
        )
        # What lies all round a hand and hides none of it, such as a mat, is only under it.
        hides = shapes.sample(part, self._free(self._joints[OUTER_JOINTS])).sum() >= 3
        is_backdrop |= not hides and (part & self._beside_hand).sum() > 0.45 * self._beside_hand.sum()
        is_thing = part.sum() > max((0.25 * self._palm) ** 2, 0.5 * mask.sum())
        if not is_thing or is_backdrop:
            return None
        is_slim = shapes.deepest(part)[1] < 0.22 * self._palm  # and so perhaps a finger that the mask missed
        return part if self._limb[part].mean() < (_MOST_LIMB / 2 if is_slim else _MOST_LIMB) else None

    def likelihood(self, part: Mask) -> float:
        """A bottle wins over its label by its area, and over the floor by keeping off the arm and border."""
        area = min(part.sum(), (2.5 * self._palm) ** 2) ** 0.35
        at_arm = (part & self._beside_arm).sum() / max(self._beside_arm.sum(), 1)
        return float(area * (1 - at_arm) * (0.4 if part[shapes.rim(part.shape)].any() else 1))

    def is_handful(self, part: Mask) -> bool:
        return bool(part.sum() > (0.6 * self._palm) ** 2)

    def _free(self, points: Floats) -> Floats:
        is_clear = shapes.sample(self._clearance, points) > 0.12 * self._palm
        return points[shapes.in_view(points, self._human.shape) & is_clear]

    def _is_flat(self) -> bool:
        fingers = self._joints[np.array(FINGERS[1:])]
        bones = np.linalg.norm(np.diff(fingers, axis=1), axis=2).sum(axis=1)
        spans = np.linalg.norm(fingers[:, -1] - fingers[:, 0], axis=1)
        is_spread = np.linalg.norm(fingers[0, -1] - fingers[-1, -1]) > 0.7 * self._palm
        return bool(is_spread and (spans > np.maximum(0.97 * bones, 0.65 * self._palm)).all())
