"""Step 5: draw the robot and its shadow as the frame's camera would see them."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask
from veredit.core.camera import Camera
from veredit.embody.lighting import Lighting
from veredit.embody.observation import Observation
from veredit.embody.occlusion import Occluder
from veredit.embody.posing import Posed
from veredit.robots.render import Light, render, shadow
from veredit.vision import shapes

_SHADOW_MAP_PX = 320
_SHADOW_STRENGTH = 0.6
_SHADOW_REACH = 0.045  # of the longer side. Further out, the surface that would catch it is anyone's guess.
_FAINTEST_SHADOW = 0.01
_TABLE_NORMAL = np.array([0.0, -0.6, -0.8])
_CLEARANCE_M = 0.018
_LENS_SIGMA_PX = 0.45
_FINE_PX = 2600  # a larger picture is anti-aliased by the lens's blur alone


@dataclass(frozen=True, eq=False)
class Drawing:
    """The robot, less what the held object hides. `colour`, `alpha` and `grain` cover `box_xyxy` only."""

    box_xyxy: tuple[int, int, int, int]
    colour: Floats
    """Linear light, multiplied by `alpha`."""
    alpha: Floats
    grain: Floats
    """The camera's noise, in levels of 255."""
    mask: Mask
    """Of the whole frame."""
    shadow: Floats
    """The share of its light that the scene loses, on a small map of the whole frame."""


class Drawer:
    """Takes the frames of one clip in order, or one still."""

    def __init__(self, camera: Camera, seed: int) -> None:
        self._camera = camera
        self._occluder = Occluder()
        self._rng = np.random.default_rng(seed)

    def draw(
        self, hands: Sequence[Posed], seen: Observation, lighting: Lighting | None, dt_s: float | None
    ) -> Drawing | None:
        """None if no robot is in view."""
        if not hands or lighting is None:
            return None
        camera, side = self._camera, max(self._camera.width, self._camera.height)
        layer = render([hand.mesh for hand in hands], camera, lighting.light, 2 if side <= _FINE_PX else 1)
        if not layer.alpha.size:
            return None
        alpha = layer.alpha * (1 - self._occluder.hidden(layer, hands, seen, camera, dt_s))
        mask = np.zeros((camera.height, camera.width), bool)
        mask[layer.window] = alpha >= 0.5

        sigma_px = _LENS_SIGMA_PX * max(side / 960, 1) ** 0.7
        colour = (layer.rgb + lighting.black.astype(np.float32)) * alpha[..., None]
        colour, alpha = (cv2.GaussianBlur(plane, (0, 0), sigma_px) for plane in (colour, alpha))
        grain = self._rng.standard_normal(alpha.shape, np.float32) * alpha * np.float32(lighting.grain)
        return Drawing(
            layer.box_xyxy, colour, alpha, grain, mask, _shadow(hands, mask, camera, lighting.light)
        )


def _shadow(hands: Sequence[Posed], robot: Mask, camera: Camera, light: Light) -> Floats:
    """On a table that is taken to lie just under each hand."""
    width, height = shapes.shrunk_size(camera.width, camera.height, _SHADOW_MAP_PX)
    camera = camera.resized(width, height)
    pixels = np.dstack(np.meshgrid(np.arange(width), np.arange(height))) + 0.5
    heights, weights = [], []
    for hand in hands:
        joints_m = np.vstack([hand.human.pose.joints_m, hand.pose.tips_m])
        heights.append((joints_m @ _TABLE_NORMAL).min() - _CLEARANCE_M)
        apart = np.linalg.norm(pixels - camera.project(joints_m.mean(axis=0)), axis=2)
        weights.append(1 / (apart + 1) ** 4)
    facing = np.minimum(camera.unproject(pixels) @ _TABLE_NORMAL, -0.2)
    depth_m = np.tensordot(heights, weights, 1) / np.sum(weights, axis=0) / facing
    away = shapes.distance_to(shapes.resized_mask(robot, width, height))
    near = np.clip(1 - away / (_SHADOW_REACH * max(width, height)), 0, 1)
    lost = shadow([hand.mesh for hand in hands], camera, light, (0, 0, width, height), depth_m * (near > 0))
    return np.maximum(_SHADOW_STRENGTH * lost * near * (2 - near) - _FAINTEST_SHADOW, 0).astype(np.float32)
