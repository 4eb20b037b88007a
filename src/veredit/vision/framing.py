"""Brings given joints onto the hands that the picture shows, and frames the part of it that holds them."""

from collections.abc import Sequence

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask
from veredit.core.hands import palm_length
from veredit.vision import shapes
from veredit.vision.limb_finder import LimbMap

_MAP_PX = 240
_REACH = 0.7  # of a palm's length: the furthest that a tracker is taken to miss by
_ROOM = 1.0  # in palm lengths, round a hand, for what it holds
_SLACK = 0.04  # of the longer side, round a limb


def snapped(joints_px: Floats, limbs: LimbMap) -> Floats:
    """The joints, shifted as one to where the map shows a hand. They stay if it shows none nearby."""
    hand = shapes.shrunk(limbs.hand, _MAP_PX)
    scale = max(hand.shape) / max(limbs.hand.shape)
    joints = joints_px * scale
    palm = min(palm_length(joints), _MAP_PX / 2)
    reach = int(_REACH * palm) + 1
    skeleton = shapes.hand_silhouette(joints, 0.1 * palm, hand.shape)
    if not skeleton.any():
        return joints_px
    left, top, right, bottom = shapes.box(skeleton)
    around = np.pad(hand, reach, "edge")[top : bottom + 2 * reach, left : right + 2 * reach]
    shape = skeleton[top:bottom, left:right].astype(np.float32)
    cover = cv2.matchTemplate(around.astype(np.float32), shape / shape.sum(), cv2.TM_CCORR)
    shifts = np.dstack(np.meshgrid(*[np.arange(-reach, reach + 1)] * 2))
    cover -= 0.15 * (np.linalg.norm(shifts, axis=2) / reach) ** 2
    return joints_px + shifts.reshape(-1, 2)[cover.argmax()] / scale


def close_up(limbs: Mask, hands_px: Sequence[Floats]) -> tuple[int, int, int, int] | None:
    """The box round the limbs and what the hands may hold. None if there is neither."""
    height, width = limbs.shape
    slack = _SLACK * max(width, height)
    corners = [np.reshape(shapes.box(limbs), (2, 2)) + np.array([[-slack], [slack]])] if limbs.any() else []
    for joints in hands_px:
        if len(inside := joints[shapes.in_view(joints, limbs.shape)]):
            room = _ROOM * palm_length(joints) + slack
            corners += [inside - room, inside + room]
    if not corners:
        return None
    points = np.clip(np.vstack(corners), 0, (width, height))
    near, far = np.floor(points.min(axis=0)), np.ceil(points.max(axis=0))
    for joints in hands_px:  # its sleeve may be one that the map missed, so the box goes on to the border
        wrist, elbowward = joints[0], shapes.unit(joints[0] - joints[9])
        exit_px = np.clip(wrist + elbowward * 2 * palm_length(joints), 0, (width, height))
        near, far = np.minimum(near, np.floor(exit_px)), np.maximum(far, np.ceil(exit_px))
    near[near < 2 * slack] = 0
    far = np.where(far > np.array([width, height]) - 2 * slack, (width, height), far)
    return int(near[0]), int(near[1]), int(far[0]), int(far[1])
