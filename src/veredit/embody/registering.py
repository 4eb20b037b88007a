"""Finds where a headset's picture was really taken from.

A headset composes its picture from several cameras, for a viewpoint that can lie centimetres from the camera
pose that it records. Its joints then miss the visible hands, most where those are near. One shift of the
camera for the whole clip takes out much of that, and leaves every pose in the world as it was measured.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import map_coordinates
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from veredit.core.arrays import Floats
from veredit.core.camera import Camera
from veredit.core.hands import BONES, PALM, WRIST, Side
from veredit.embody.observation import FrameMasks
from veredit.embody.spool import Spool
from veredit.formats.episode import HandTrack
from veredit.vision import shapes

_MAP_PX = 240
_FRAMES = 16
_PIXELS = 100
_FURTHEST_M = 0.07
_NEAREST_M = 0.12
_BEHIND_PX = 2  # the price of a joint that an object would hide
_OUTLIER_PX = 9
_RELUCTANCE = 30  # pixels of misfit for a square metre of shift: it settles what few frames leave open
_LEAST_GAIN = 0.1


@dataclass(frozen=True, eq=False)
class _View:
    points_m: Floats
    """(hands, P, 3), of which the first 21 are joints, and the rest fill out the bones and the palm."""
    outside_px: Floats
    """A map of how far a joint there lies from where one can be."""
    skin_px: Floats


def camera_shift(hands: Mapping[Side, HandTrack], masks: Spool, camera: Camera) -> Floats:
    """(3,) metres to add to every point in the camera's frame. It is 0 unless the fit is clearly better."""
    camera = camera.resized(*shapes.shrunk_size(*camera.size_wh, _MAP_PX))
    joints_m = np.stack([track.joints_m for track in hands.values()], axis=1)
    usable = np.flatnonzero((joints_m[..., 2].min(axis=2) > _NEAREST_M).sum(axis=1))
    sampled = ((joints_m[it], masks[it]) for it in usable[:: len(usable) // _FRAMES + 1])
    views = [_view(joints, its, camera) for joints, its in sampled if not its.unposed]
    if not (views := [view for view in views if len(view.skin_px)]):
        return np.zeros(3)

    def cost(shift_m: Floats) -> float:
        return float(
            np.mean([_misfit(view, shift_m, camera) for view in views]) + _RELUCTANCE * shift_m @ shift_m
        )

    simplex = np.vstack([np.zeros(3), 0.02 * np.eye(3)])
    options = {"initial_simplex": simplex, "xatol": 0.002, "fatol": 0.01}
    bounds = [(-_FURTHEST_M, _FURTHEST_M)] * 3
    fit = minimize(cost, np.zeros(3), method="Nelder-Mead", bounds=bounds, options=options)
    return fit.x.round(4) if fit.fun < (1 - _LEAST_GAIN) * cost(np.zeros(3)) else np.zeros(3)


def _view(joints_m: Floats, masks: FrameMasks, camera: Camera) -> _View:
    joints = joints_m[(joints_m[..., 2] > _NEAREST_M).all(axis=1)]
    wrists, palms = joints[:, [WRIST]], joints[:, PALM]
    between = [joints[:, np.array(BONES)].mean(axis=2), (3 * wrists + palms) / 4, (wrists + 3 * palms) / 4]
    human, held, hands = (
        shapes.resized_mask(it.unpack(), *camera.size_wh)
        for it in (masks.human, masks.held, masks.seen_hands)
    )
    outside = np.minimum(shapes.distance_to(human), shapes.distance_to(held) + _BEHIND_PX)
    outside = np.minimum(outside, _OUTLIER_PX) - np.minimum(shapes.distance_to(~human), 1.5)
    skin = shapes.positions(hands & human)
    return _View(np.hstack([joints, *between]), outside, skin[:: len(skin) // _PIXELS + 1])


def _misfit(view: _View, shift_m: Floats, camera: Camera) -> float:
    """Joints should lie on the human, and all skin should lie near a bone."""
    points_px = camera.project(view.points_m + shift_m)
    joints_px = points_px[:, :21][shapes.in_view(points_px[:, :21], view.outside_px.shape)]
    outside = map_coordinates(view.outside_px, joints_px.T[::-1] - 0.5, order=1, mode="nearest")
    bare = np.minimum(cdist(view.skin_px, points_px.reshape(-1, 2)).min(axis=1), _OUTLIER_PX)
    return float(outside.sum() / max(len(outside), 1) + bare.mean())
