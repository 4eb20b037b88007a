"""Bridges the short gaps in supplied tracking, and finds the long ones."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from veredit.core.arrays import Floats, Mask
from veredit.core.camera import Camera
from veredit.core.hands import PALM
from veredit.formats.episode import HandTrack
from veredit.formats.poses import moved
from veredit.vision import shapes
from veredit.vision.tracks import LONGEST_BRIDGE_S

_FAR_M, _LONGEST_FAR_S = 0.1, 0.25  # a reach does not move evenly for longer
_WELL_IN_VIEW = 0.9


def has_pose(track: HandTrack) -> Mask:
    return np.isfinite(track.joints_m.sum(axis=(1, 2)))


def bridged(track: HandTrack, times_s: Floats, T_world_camera: Floats | None) -> HandTrack:
    """The hand moves evenly through each short gap: in the world, if the camera's path is known."""
    joints_m, confidence = track.joints_m.copy(), track.confidence.copy()
    poses = np.tile(np.eye(4), (len(times_s), 1, 1)) if T_world_camera is None else T_world_camera
    for before, after in _gaps(has_pose(track)):
        start, end = (moved(poses[it], joints_m[it]) for it in (before, after))
        centres = [it[PALM].mean(axis=0) for it in (start, end)]
        gap_s, is_far = times_s[after] - times_s[before], np.linalg.norm(centres[1] - centres[0]) > _FAR_M
        if gap_s > (_LONGEST_FAR_S if is_far else LONGEST_BRIDGE_S) + 1e-6:
            continue
        start, end = start - centres[0], end - centres[1]
        turn = Rotation.align_vectors(end[PALM], start[PALM])[0]
        end = turn.inv().apply(end)
        for index in range(before + 1, after):
            share = (times_s[index] - times_s[before]) / gap_s
            hand = (turn**share).apply(start + share * (end - start))
            centre = centres[0] + share * (centres[1] - centres[0])
            joints_m[index] = moved(np.linalg.inv(poses[index]), hand + centre)
            confidence[index] = min(confidence[before], confidence[after]) / 2
    return replace(track, joints_m=joints_m, confidence=confidence)


def lost_in_view(track: HandTrack, camera: Camera) -> Mask:
    """The frames of the gaps that the hand both enters and leaves in plain view."""
    lost = np.zeros(len(track.joints_m), bool)
    for before, after in _gaps(has_pose(track)):
        ends = track.joints_m[[before, after]]
        in_view = shapes.in_view(camera.project(ends), (camera.height, camera.width)) & (ends[..., 2] > 0)
        lost[before + 1 : after] = in_view.mean(axis=1).min() > _WELL_IN_VIEW
    return lost


def _gaps(is_known: Mask) -> Iterator[tuple[int, int]]:
    """The known frames on either side of each gap."""
    known = np.flatnonzero(is_known)
    return ((int(known[at]), int(known[at + 1])) for at in np.flatnonzero(np.diff(known) > 1))
