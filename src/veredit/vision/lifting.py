"""From joints in a picture to joints in space.

One picture cannot tell a large hand from a near one, so every hand is taken to be an average adult's.
Each joint stays on its own camera ray, and so the lifted hand projects exactly onto the seen one.
"""

from collections.abc import Mapping

import numpy as np

from veredit.core.arrays import Floats
from veredit.core.camera import Camera
from veredit.core.hands import BONES, FINGERS, PALM, Side, palm_axis
from veredit.vision.hand_networks import Sighting
from veredit.vision.smoothing import local_fit

# Millimetres, in the order of BONES, for a hand 185 mm long. Then the spans that keep the palm in shape.
_BONE_MM = [36, 38, 33, 27, 92, 40, 24, 21, 89, 45, 28, 23, 84, 41, 26, 22, 80, 32, 19, 20]
_SPAN_MM = {(5, 9): 23, (9, 13): 20, (13, 17): 20, (5, 17): 61}
_STARTS, _ENDS = np.transpose([*BONES, *_SPAN_MM])
_LENGTHS_M = np.array([*_BONE_MM, *_SPAN_MM.values()]) / 1000
# The network's depths are flatter than the truth, and less to be trusted than the bones' lengths.
_RELIEF_GAIN = 1.5
_RELIEF_WEIGHT = 0.25
# It also draws a foreshortened hand as a smaller one, which fits a fifth too far away. So halfway through the
# fit the hand is brought nearer, and its depths stretch to keep the bones' lengths.
_NEARER = 0.9
_STEPS = 10
_NEAREST_M = 0.05
_DISTANCE_SIGMA_S = 0.25
_RELIEF_SIGMA_S = 0.15


def lift(sighting: Sighting, camera: Camera) -> Floats:
    """(21, 3) joints in the camera's frame."""
    return _fit_bones(camera.unproject(sighting.joints_px), _relief(sighting, camera))


def lift_track(
    sightings: Mapping[int, Sighting], times_s: Floats, camera: Camera
) -> list[tuple[int, Floats]]:
    """Lift one hand's frames, and steady the distance along each ray, which is a pose's noisiest part."""
    indices = sorted(sightings)
    if not indices:
        return []
    joints_m = np.array([lift(sightings[index], camera) for index in indices])
    distances, times = np.log(np.linalg.norm(joints_m, axis=2)), times_s[indices]
    overall = distances.mean(axis=1, keepdims=True)
    weights = np.array([sightings[index].presence ** 2 + 0.01 for index in indices])
    steady = local_fit(overall, times, weights, _DISTANCE_SIGMA_S)
    steady = steady + local_fit(distances - overall, times, weights, _RELIEF_SIGMA_S)
    return list(zip(indices, joints_m * np.exp(steady - distances)[..., None], strict=True))


def as_side(sighting: Sighting, side: Side) -> Sighting:
    """The reading, turned inside out if it is the other side's.

    A left hand's back and a right hand's palm have the same outline, and differ only in depth.
    """
    if (_chirality(sighting) > 0) == (side == "right"):
        return sighting
    return Sighting(sighting.joints_px, -sighting.relief_px, sighting.presence, 1 - sighting.rightness)


def _chirality(sighting: Sighting) -> float:
    """Positive for a right hand: fingers and thumb bend toward the palm's side, whichever that is."""
    joints = np.column_stack([sighting.joints_px, sighting.relief_px]) / sighting.size_px
    palm_side = np.cross(joints[5] - joints[17], palm_axis(joints))
    palm_side /= np.linalg.norm(palm_side) + 1e-9
    outer = [joint for finger in FINGERS for joint in finger[1:]]
    bend = float(((joints[outer] - joints[PALM].mean(axis=0)) @ palm_side).mean())
    return bend + 0.1 * (sighting.rightness - 0.5)  # a flat hand leaves it to the network


def _relief(sighting: Sighting, camera: Camera) -> Floats:
    """Each joint's distance from the camera, as a share of the hand's."""
    centre = sighting.joints_px.mean(axis=0)
    off_axis = np.linalg.norm(camera.unproject(centre))  # a pixel there spans a smaller angle
    offsets = (sighting.relief_px - sighting.relief_px.mean()) / (camera.fx * off_axis**1.5)
    return np.exp(_RELIEF_GAIN * offsets)


def _fit_bones(rays: Floats, relief: Floats) -> Floats:
    """Gauss-Newton on the distance along each ray, and on the hand's own distance."""
    rays = rays / np.linalg.norm(rays, axis=1, keepdims=True)
    shape = rays * relief[:, None]
    spans = np.linalg.norm(shape[_ENDS] - shape[_STARTS], axis=1)
    distances = relief * _LENGTHS_M.sum() / max(spans.sum(), 1e-6)
    off_relief = _RELIEF_WEIGHT * (np.eye(21) - np.outer(relief, relief) / (relief @ relief))
    rows = np.arange(len(_STARTS))
    wanted_m, pull = 0.0, 0.0
    for step in range(_STEPS):
        bones = rays[_ENDS] * distances[_ENDS, None] - rays[_STARTS] * distances[_STARTS, None]
        lengths = np.linalg.norm(bones, axis=1) + 1e-9
        jacobian = np.zeros((len(rows), 21))
        jacobian[rows, _ENDS] = (bones * rays[_ENDS]).sum(axis=1) / lengths
        jacobian[rows, _STARTS] = -(bones * rays[_STARTS]).sum(axis=1) / lengths
        errors = np.concatenate(
            [lengths - _LENGTHS_M, off_relief @ distances, [pull * (distances.mean() - wanted_m)]]
        )
        distances = (
            distances - np.linalg.lstsq(np.vstack([jacobian, off_relief, np.full(21, pull / 21)]), errors)[0]
        )
        if step == _STEPS // 2:
            wanted_m, pull = _NEARER * distances.mean(), 1.0
    return rays * np.maximum(distances, _NEAREST_M)[:, None]
