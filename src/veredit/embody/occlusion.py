"""Which parts of a robot lie behind the held object.

The object's depth is unknown, but the human's hand was its probe: a finger that shows over the object is in
front of it, and one that does not is behind. Each robot finger goes the way of the finger that it follows.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask
from veredit.core.camera import Camera
from veredit.core.hands import FINGERS, KNUCKLES, TIPS, WRIST, Side, palm_length
from veredit.embody.observation import Observation
from veredit.embody.posing import Posed
from veredit.robots.render import Layer
from veredit.vision import shapes
from veredit.vision.completion import completed

_PALM = len(FINGERS)
_ALONG = np.linspace(0, 1, 6)[1:, None, None]
_MEMORY_S = 0.12
_LEAST_HIDDEN_JOINTS = 4


class Occluder:
    """Takes the frames of one clip in order, so that a finger does not flicker between front and back."""

    def __init__(self) -> None:
        self._evidence: dict[Side, Floats] = {}

    def hidden(
        self, layer: Layer, hands: Sequence[Posed], seen: Observation, camera: Camera, dt_s: float | None
    ) -> Floats:
        """For the layer's box, from 0 (in view) to 1 (behind the object)."""
        small = camera.resized(*seen.held.shape[::-1])
        behind = np.zeros(layer.alpha.shape, bool)
        flanked = completed(seen.held, seen.human)
        solid, clearance = seen.held | flanked, shapes.distance_to(seen.human)
        for index, hand in enumerate(hands):
            joints_m = hand.human.pose.joints_m
            unseen = _unseen_cover(small.project(joints_m), clearance, seen.held)
            solid |= unseen
            evidence = _evidence(joints_m, seen.held | unseen, flanked, small)
            side = hand.human.pose.side
            if dt_s and side in self._evidence:
                evidence += np.exp(-dt_s / _MEMORY_S) * (self._evidence[side] - evidence)
            self._evidence[side] = evidence
            own = layer.instance == index
            parts = np.where(hand.robot.link_finger < 0, _PALM, hand.robot.link_finger)
            behind[own] = (evidence > 0)[parts][layer.link[own]]
        # Spread past the robot's rim, which is softened afterwards.
        behind |= cv2.dilate(behind.view(np.uint8), np.ones((5, 5), np.uint8)).view(bool) & (
            layer.instance < 0
        )
        return behind * shapes.in_box(solid.astype(np.float32), (camera.width, camera.height), layer.box_xyxy)


def _unseen_cover(joints_px: Floats, clearance: Floats, held: Mask) -> Mask:
    """Around finger joints that lie well off the human and off `held`: something else hides them there."""
    palm_px = palm_length(joints_px)
    outer = joints_px[[joint for finger in FINGERS for joint in finger[1:]]]
    is_hidden = shapes.in_view(outer, held.shape) & (shapes.sample(clearance, outer) > 0.1 * palm_px)
    points = outer[is_hidden & (shapes.sample(held, outer) == 0)]
    cover = np.zeros(held.shape, np.uint8)
    if len(points) >= _LEAST_HIDDEN_JOINTS:
        for point in points.astype(int).tolist():
            cv2.circle(cover, point, round(0.45 * palm_px), 1, cv2.FILLED)
    return (cover > 0) & (clearance > 0)


def _evidence(joints_m: Floats, held: Mask, flanked: Mask, camera: Camera) -> Floats:
    """For each finger and then the palm, how surely it is behind (up to 1) or in front (down to -1)."""
    joints_px = camera.project(joints_m)
    covered = shapes.eroded(held, 0.02 * palm_length(joints_px))
    flanked = flanked & shapes.eroded(held | flanked, 0.1 * palm_length(joints_px))
    grasp_m = (joints_m[TIPS[0], 2] + joints_m[TIPS[1:3], 2].mean()) / 2
    evidence = np.zeros(len(FINGERS) + 1)
    for part, joints in enumerate([*FINGERS, [WRIST, *KNUCKLES]]):
        points = (joints_px[joints[:-1]] + _ALONG * np.diff(joints_px[joints], axis=0)).reshape(-1, 2)
        weights = shapes.in_view(points, covered.shape) / len(points)
        hidden, shown = (weights @ shapes.sample(mask, points) for mask in (covered, flanked))
        # A finger that only touches the object's outline is placed by its depth, which is less sure.
        further = np.clip((joints_m[joints[-2:], 2].mean() - grasp_m) / 0.02, -1, 1)
        evidence[part] = np.clip(6 * hidden - 2 * shown + 0.3 * further - 0.1, -1, 1)
    return evidence
