"""Takes away the parts of a robot that lie behind the scene.

Where the scene's depth is known, it decides. Elsewhere each robot finger goes behind the held object, or
stays in front, as the finger that it follows does. Palms and arms are bulkier than the human's, and give
way to what the source shows of the object unless they are clearly in front of it. Every finger but
the thumb gives way to an object so small that it would hide it.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from veredit.core.arrays import Floats, Ints, Mask
from veredit.core.camera import Camera
from veredit.core.hands import FINGERS, Side
from veredit.embody.grasp import Grasp, grasp_of
from veredit.embody.observation import Observation
from veredit.embody.posing import Posed
from veredit.robots.render import Layer
from veredit.robots.render.jit import helper, kernel
from veredit.robots.render.raster import overlap
from veredit.robots.render.vectors import HALF, ONE, ZERO, clamp, f32

_THUMB, _PALM = 0, len(FINGERS)
_MEMORY_S = 0.12
_HYSTERESIS = 0.15
_TOLERANCE_M = 0.012  # a fingertip shows this far into an object: neither is placed any better
_FADE_M = 0.004
_CLEAR_OF_SURFACE_M, _CLEAR_OF_GRASP_M = 0.04, 0.12


class Occluder:
    """Takes the frames of one clip in order, so that a finger does not flicker between front and back."""

    def __init__(self, camera: Camera) -> None:
        self._camera = camera
        self._evidence: dict[Side, Floats] = {}
        self._is_behind: dict[Side, Mask] = {}

    def hide(
        self, layers: Sequence[Layer], hands: Sequence[Posed], seen: Observation, dt_s: float | None
    ) -> None:
        """Scale the layers' `rgba` in place. Their first meshes are `hands`, and any others are arms."""
        grasp = grasp_of(seen, self._camera)
        behind = [self._parts_behind(hand.human.pose.side, grasp, dt_s) for hand in hands]
        depth_m = None if seen.scene_depth_m is None else _known(seen.scene_depth_m)
        for layer in layers:
            if box := overlap(layer.box_xyxy, grasp.box_xyxy):
                part = layer.cropped(box)
                _scale(
                    layer.rgba,
                    box[0] - layer.box_xyxy[0],
                    box[1] - layer.box_xyxy[1],
                    self._shown(part, hands, behind, grasp, depth_m),
                )
            if depth_m is not None:
                scales = (
                    f32(depth_m.shape[1] / self._camera.width),
                    f32(depth_m.shape[0] / self._camera.height),
                )
                _hide_behind(layer.rgba, layer.nearness, *layer.box_xyxy[:2], depth_m, *scales)

    def _parts_behind(self, side: Side, grasp: Grasp, dt_s: float | None) -> Mask:
        evidence, threshold = grasp.evidence.get(side, -np.ones(_PALM + 1)), np.zeros(1)
        if dt_s and side in self._evidence:
            evidence = evidence + np.exp(-dt_s / _MEMORY_S) * (self._evidence[side] - evidence)
            threshold = np.where(self._is_behind[side], -_HYSTERESIS, _HYSTERESIS)
        self._evidence[side], self._is_behind[side] = evidence, evidence > threshold
        return self._is_behind[side]

    def _shown(
        self,
        layer: Layer,
        hands: Sequence[Posed],
        behind: Sequence[Mask],
        grasp: Grasp,
        depth_m: Floats | None,
    ) -> Floats:
        """The share of each pixel that the held object leaves in view."""
        parts = [np.where(hand.robot.link_finger < 0, _PALM, hand.robot.link_finger) for hand in hands]
        is_behind = _by_link(layer, [it[part] for it, part in zip(behind, parts, strict=True)], False)
        is_bulky = _by_link(layer, [part == _PALM for part in parts], True)
        (x0, y0, x1, y1), (left, top) = layer.box_xyxy, grasp.box_xyxy[:2]
        window = np.s_[y0 - top : y1 - top, x0 - left : x1 - left]
        held, small, hidden = grasp.held[window], grasp.small[window], is_behind * grasp.solid[window]
        if small.any():
            hidden = np.maximum(hidden, small * _by_link(layer, [part != _THUMB for part in parts], True))
        surface_m = np.full(hidden.shape, np.inf, f32)
        if depth_m is not None:
            rows = (np.arange(y0, y1) + 0.5) * depth_m.shape[0] // self._camera.height
            columns = (np.arange(x0, x1) + 0.5) * depth_m.shape[1] // self._camera.width
            surface_m = depth_m[rows.astype(int)][:, columns.astype(int)]
            # The guess reaches a little way in, or the robot would show along the seam.
            hidden *= cv2.dilate(np.isinf(surface_m).view(np.uint8), np.ones((5, 5), np.uint8))

        at = np.nonzero(is_bulky & (held > hidden))
        pixels = np.column_stack([at[1] + x0, at[0] + y0]) + 0.5
        guess_m = self._grasp_depth_m(grasp, pixels) - _CLEAR_OF_GRASP_M
        clear_m = np.where(np.isfinite(surface_m[at]), surface_m[at] - _CLEAR_OF_SURFACE_M, guess_m)
        gives_way = np.clip((1 / layer.nearness[at] - clear_m) / _FADE_M, 0, 1)
        hidden[at] = np.maximum(hidden[at], held[at] * gives_way)
        return 1 - hidden

    def _grasp_depth_m(self, grasp: Grasp, pixels: Floats) -> Floats:
        """That of the nearer hand in the picture. Without one, nothing gives way."""
        if not len(grasp.centres_m):
            return np.full(len(pixels), np.inf)
        x, y = pixels.T
        weights = [
            1 / ((x - u) ** 2 + (y - v) ** 2 + 1) ** 2 for u, v in self._camera.project(grasp.centres_m)
        ]
        return grasp.centres_m[:, 2] @ weights / np.sum(weights, axis=0)


def _by_link(layer: Layer, of_hands: Sequence[Mask], of_arms: bool) -> Mask:
    """For each pixel, the value of its link. It is false where nothing is drawn."""
    links: Sequence[Ints] = layer.face_links
    tables = [values[link] for values, link in zip(of_hands, links, strict=False)]
    tables += [np.full(len(link), of_arms) for link in links[len(of_hands) :]]
    return np.concatenate(tables).take(layer.face, mode="clip") & (layer.nearness > 0)


def _known(depth_m: Floats) -> Floats:
    """Sensors also mark what they did not measure with 0 or NaN."""
    return np.ascontiguousarray(np.where(depth_m > 0, depth_m, np.inf), f32)


@kernel
def _scale(rgba: Floats, left: int, top: int, shares: Floats) -> None:
    for row in range(shares.shape[0]):
        for column in range(shares.shape[1]):
            if shares[row, column] < 1:
                for k in range(4):
                    rgba[top + row, left + column, k] *= shares[row, column]


@helper
def _beyond(z: f32, surface_m: f32) -> f32:
    return clamp((z - surface_m - f32(_TOLERANCE_M)) / f32(_FADE_M), ZERO, ONE)


@kernel
def _hide_behind(
    rgba: Floats, nearness: Floats, left: int, top: int, depth_m: Floats, sx: f32, sy: f32
) -> None:
    """Four depths are each compared, and the answers mixed: a mix of depths would lie on neither side."""
    last_u, last_v = depth_m.shape[1] - 1, depth_m.shape[0] - 1
    for row in range(nearness.shape[0]):
        v = clamp((f32(top + row) + HALF) * sy - HALF, ZERO, f32(last_v))
        upper, lower, dv = depth_m[int(v)], depth_m[min(int(v) + 1, last_v)], v - np.floor(v)
        for column in range(nearness.shape[1]):
            if nearness[row, column] > 0:
                z = ONE / nearness[row, column]
                u = clamp((f32(left + column) + HALF) * sx - HALF, ZERO, f32(last_u))
                a, b, du = np.uint32(u), np.uint32(min(int(u) + 1, last_u)), u - np.floor(u)
                if z > min(upper[a], upper[b], lower[a], lower[b]):
                    above = _beyond(z, upper[a]) * (ONE - du) + _beyond(z, upper[b]) * du
                    below = _beyond(z, lower[a]) * (ONE - du) + _beyond(z, lower[b]) * du
                    for k in range(4):
                        rgba[row, column, k] *= max(ONE - above * (ONE - dv) - below * dv, ZERO)
