"""Steps 5 and 6: draw the robot and its shadow into the erased frame."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.core.camera import Camera
from veredit.core.colour import to_linear, to_srgb
from veredit.embody.erasing import Erased
from veredit.embody.lighting import Lighting
from veredit.embody.observation import Observation
from veredit.embody.occlusion import Occluder, in_box
from veredit.embody.posing import Posed
from veredit.robots.mesh import PosedMesh
from veredit.robots.render import Layer, render, shadow
from veredit.vision import shapes

_SHADOW_MAP_PX = 480
_SHADOW_STRENGTH = 0.6
_SHADOW_REACH = 0.045  # of the longer side. Further out, the surface that would catch it is anyone's guess.
_FAINTEST = 0.01
_TABLE_NORMAL = np.array([0.0, -0.6, -0.8])
_CLEARANCE_M = 0.018
_LENS_SIGMA_PX = 0.45
_BAND_PIXELS = 1_000_000


@dataclass(frozen=True, eq=False)
class Composite:
    """At full size."""

    rgb: Rgb
    robot: Mask
    edit: Mask
    """All that may differ from the source."""


class Compositor:
    """Takes the frames of one clip in order, or one still."""

    def __init__(self, camera: Camera, seed: int) -> None:
        self._camera = camera
        self._occluder = Occluder()
        self._rng = np.random.default_rng(seed)

    def draw(
        self,
        erased: Erased,
        hands: Sequence[Posed],
        seen: Observation,
        lighting: Lighting | None,
        dt_s: float | None,
    ) -> Composite:
        out = Composite(erased.rgb.copy(), np.zeros_like(erased.hole), erased.hole.copy())
        if not hands or lighting is None:
            return out
        meshes = [hand.mesh for hand in hands]
        layer = render(meshes, self._camera, lighting.light)
        if layer.alpha.size:
            alpha = layer.alpha * (1 - self._occluder.hidden(layer, hands, seen, self._camera, dt_s))
            out.robot[layer.window] = alpha >= 0.5
            self._shade(out, self._shadow(meshes, hands, out.robot, lighting))
            self._lay(out, layer, alpha, lighting)
        return out

    def _shadow(
        self, meshes: list[PosedMesh], hands: Sequence[Posed], robot: Mask, lighting: Lighting
    ) -> Floats:
        """A small map of the light that is lost, on a table taken to lie just under each hand."""
        scale = min(_SHADOW_MAP_PX / max(robot.shape), 1)
        camera = self._camera.resized(*(max(round(length * scale), 1) for length in robot.shape[::-1]))
        pixels = np.dstack(np.meshgrid(np.arange(camera.width), np.arange(camera.height))) + 0.5
        facing = np.minimum(camera.unproject(pixels) @ _TABLE_NORMAL, -0.2)
        heights, weights = [], []
        for hand in hands:
            joints_m = np.vstack([hand.human.pose.joints_m, hand.pose.tips_m])
            heights.append((joints_m @ _TABLE_NORMAL).min() - _CLEARANCE_M)
            apart = np.linalg.norm(pixels - camera.project(joints_m.mean(axis=0)), axis=2)
            weights.append(1 / (apart + 1) ** 4)
        depth_m = np.tensordot(heights, weights, 1) / np.sum(weights, axis=0) / facing
        lost = shadow(meshes, camera, lighting.light, (0, 0, camera.width, camera.height), depth_m)
        away = shapes.distance_to(shapes.resized_mask(robot, camera.width, camera.height))
        near = np.clip(1 - away / (_SHADOW_REACH * max(camera.width, camera.height)), 0, 1)
        return np.maximum(_SHADOW_STRENGTH * lost * near * (2 - near) - _FAINTEST, 0).astype(np.float32)

    def _shade(self, out: Composite, lost: Floats) -> None:
        left, top, right, bottom = shapes.box(shapes.resized_mask(lost > 0, *out.edit.shape[::-1]))
        for rows in _bands(top, bottom, right - left):
            window = np.s_[rows, left:right]
            band = in_box(lost, self._camera, (left, rows.start, right, rows.stop))
            shaded = to_srgb(to_linear(out.rgb[window]) * (1 - band[..., None]))
            out.edit[window] |= band > 0
            out.rgb[window] = shaded

    def _lay(self, out: Composite, layer: Layer, alpha: Floats, lighting: Lighting) -> None:
        """Lay the robot over the picture, with the softness, black level and grain of the camera."""
        left, top, right, bottom = layer.box_xyxy
        sigma_px = _LENS_SIGMA_PX * max(max(out.edit.shape) / 960, 1) ** 0.7
        colour = cv2.GaussianBlur(
            (layer.rgb + lighting.black.astype(np.float32)) * alpha[..., None], (0, 0), sigma_px
        )
        alpha = cv2.GaussianBlur(alpha, (0, 0), sigma_px)
        for rows in _bands(0, bottom - top, right - left):
            window = np.s_[top + rows.start : top + rows.stop, left:right]
            cover = alpha[rows, :, None]
            mixed = to_srgb(to_linear(out.rgb[window]) * (1 - cover) + colour[rows])
            grain = self._rng.standard_normal(cover.shape, np.float32) * cover * np.float32(lighting.grain)
            touched = cover > _FAINTEST
            np.copyto(out.rgb[window], np.clip(mixed + grain + 0.5, 0, 255).astype(np.uint8), where=touched)
            out.edit[window] |= touched[..., 0]


def _bands(top: int, bottom: int, width: int) -> list[slice]:
    """Runs of rows that are small enough to hold as floats."""
    step = max(_BAND_PIXELS // max(width, 1), 1)
    return [slice(row, min(row + step, bottom)) for row in range(top, bottom, step)]
