"""The object in a hand, which must be kept and may hide fingers."""

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask
from veredit.core.hands import FINGERS, KNUCKLES, PALM, TIPS, WRIST
from veredit.vision import shapes
from veredit.vision.sam import SamView

_MAP_PX = 320
_LARGEST_SHARE = 0.35
_LARGEST_RIM_SHARE = 0.13
_MIN_CONFIDENCE = 0.3
_OUTER_JOINTS = [joint for finger in FINGERS for joint in finger[2:]]


def held_object(view: SamView, joints_px: Floats, human: Mask) -> Mask:
    """What SAM outlines inside the grasp, unless that is the table or the floor. It may be empty."""
    height, width = human.shape
    scale = min(_MAP_PX / max(width, height), 1)
    small = shapes.resized_mask(human, max(round(width * scale), 1), max(round(height * scale), 1))
    joints = joints_px * scale
    palm = float(np.linalg.norm(joints[KNUCKLES] - joints[WRIST], axis=1).max())
    clearance = shapes.distance_to(small)
    points = _grasp_points(joints, clearance, palm)
    if not len(points):
        return np.zeros_like(human)

    y, x = np.indices(small.shape)
    past_wrist = (np.dstack([x, y]) - joints[WRIST]) @ shapes.unit(
        joints[WRIST] - joints[KNUCKLES].mean(axis=0)
    )
    beside_arm = (clearance > 1) & (clearance < 0.3 * palm) & (past_wrist > -0.2 * palm)
    beside_arm &= np.hypot(x - joints[WRIST, 0], y - joints[WRIST, 1]) < 1.3 * palm
    beside_tips = (clearance < 0.3 * palm) & shapes.hand_silhouette(joints, 0.3 * palm, small.shape)
    palm_centre = joints_px[PALM].mean(axis=0, keepdims=True)
    on_hand = palm_centre[(shapes.sample(human, palm_centre) > 0) & shapes.in_view(palm_centre, human.shape)]

    rim, things = shapes.rim(small.shape), []
    for segment in view.segments(points / scale, on_hand):
        mask = segment.resized(*small.shape[::-1]) > 0
        kept = shapes.touching(shapes.opened(mask & ~small, 1), beside_tips)
        is_backdrop = (
            mask.mean() > _LARGEST_SHARE
            or mask[rim].mean() > _LARGEST_RIM_SHARE
            or (mask & beside_arm).sum() > 0.55 * beside_arm.sum()
        )
        is_thing = kept.sum() > max((0.2 * palm) ** 2, 0.5 * mask.sum())
        if segment.confidence > _MIN_CONFIDENCE and is_thing and not is_backdrop:
            things.append((segment.confidence * kept.sum() ** 0.35, segment, kept))  # a bottle, not its label
    if not things:
        return np.zeros_like(human)
    _, segment, kept = max(things, key=lambda thing: thing[0])
    near = shapes.resized_mask(shapes.grown(kept, 2), width, height)
    return (segment.resized(width, height) > 0) & near & ~human


def _grasp_points(joints: Floats, clearance: Floats, palm: float) -> Floats:
    """Where the object should be: over joints that are hidden, and between the thumb and the fingers."""
    thumb, fingers = joints[TIPS[0]], joints[TIPS[1:3]].mean(axis=0)
    middle = (thumb + fingers) / 2
    outward = shapes.unit(middle - joints[KNUCKLES[:2]].mean(axis=0) * 0.6 - joints[2] * 0.4)
    ahead = middle + np.array([0, 0.12, 0.25, 0.4])[:, None] * palm * outward

    def free(points: Floats) -> Floats:
        return points[
            shapes.in_view(points, clearance.shape) & (shapes.sample(clearance, points) > 0.1 * palm)
        ]

    hidden = free(joints[_OUTER_JOINTS])
    if len(hidden) >= 2:
        return hidden[np.argsort(-shapes.sample(clearance, hidden))[:2]]
    bones = np.linalg.norm(np.diff(joints[np.array(FINGERS)], axis=1), axis=2).sum(axis=1)
    spans = np.linalg.norm(joints[TIPS] - joints[[finger[0] for finger in FINGERS]], axis=1)
    is_flat = (spans[1:] > np.maximum(0.97 * bones[1:], 0.65 * palm)).all()
    return ahead[:0] if is_flat else free(ahead)[:1]


def completed(held: Mask, hole: Mask) -> Mask:
    """The part of `hole` where the object probably goes on behind the fingers."""
    hulls = np.zeros(held.shape, np.uint8)
    reach_px = 0.03 * max(held.shape)
    for piece in shapes.pieces(shapes.touching(shapes.closed(held, reach_px / 2), held)):
        cv2.fillConvexPoly(hulls, cv2.convexHull(cv2.findNonZero(piece.view(np.uint8))), 1)
    return (hulls > 0) & hole & shapes.closed(held, 2 * reach_px)
