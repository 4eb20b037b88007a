"""What a hand's arm tells: where it enters the picture, which side it is, and how the forearm lies."""

from collections.abc import Sequence

import numpy as np
from scipy.special import logit

from veredit.core.arrays import Floats, Mask
from veredit.core.camera import Camera
from veredit.core.hands import WRIST, Side, palm_axis, palm_length
from veredit.vision import shapes
from veredit.vision.hand_networks import Sighting

_FAN = np.radians(np.arange(-85, 86, 5))


def forearm_heading(joints_px: Floats, human: Mask) -> Floats:
    """The unit vector in the picture from the wrist toward the elbow: the longest run inside the mask."""
    wrist = joints_px[WRIST]
    back = -palm_axis(joints_px)
    angles = np.arctan2(back[1], back[0]) + _FAN
    headings = np.column_stack([np.cos(angles), np.sin(angles)])
    steps = np.linspace(0.3, 3, 24) * palm_length(joints_px)
    points = wrist + headings[:, None] * steps[:, None]
    runs = np.where(shapes.in_view(points, human.shape), shapes.sample(human, points), 0.8).mean(axis=1)
    return shapes.unit(np.exp(12 * (runs - runs.max()) + np.cos(_FAN)) @ headings)


def forearm_in_space(joints_m: Floats, heading_px: Floats, camera: Camera) -> Floats:
    """Of the directions that look like `heading_px`, the one that bends the wrist least."""
    ray = joints_m[WRIST] / np.linalg.norm(joints_m[WRIST])
    across = camera.unproject(camera.project(joints_m[WRIST]) + heading_px)
    across -= (across @ ray) * ray
    across /= np.linalg.norm(across)
    back = -palm_axis(joints_m)
    # Aimed at the lens, a forearm would fill the view.
    slope = np.clip((back @ ray) / max(back @ across, 1e-6), -0.7, 0.3)
    return (across + slope * ray) / np.hypot(1, slope)


def rightness(sighting: Sighting, human: Mask) -> float:
    """The log odds of a right hand: the network's, plus the side from which the arm comes."""
    heading = forearm_heading(sighting.joints_px, human)
    across = sighting.joints_px[WRIST, 0] / human.shape[1] - 0.5
    arm = np.clip(5 * across + 3 * heading[0], -3.5, 3.5)
    return float(np.clip(logit(sighting.rightness), -5, 5) * sighting.presence + arm)


def sides(odds: Sequence[float]) -> list[Side]:
    """The sides of one hand, or of one person's two, from each one's `rightness`."""
    if len(odds) == 2:
        return ["left", "right"] if odds[0] < odds[1] else ["right", "left"]
    return ["right" if value > 0 else "left" for value in odds]
