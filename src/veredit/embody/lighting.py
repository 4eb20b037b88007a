"""The light on the hands, read off the human's skin and the scene around it."""

from dataclasses import dataclass

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.core.camera import Camera
from veredit.core.colour import to_linear
from veredit.embody.observation import Observation
from veredit.robots.render import Light
from veredit.vision import shapes

_MAP_PX = 240
_LUMA = np.array([0.2126, 0.7152, 0.0722], np.float32)
_SKIN_HUE = np.array([1.36, 0.93, 0.70])  # under white light, at unit luminance
_SKIN_REFLECTANCE = 0.3
_HEADROOM = 1.3  # few things near the hands are white and face the light
_OVERHEAD = np.array([0.0, -0.7, -0.7])
_MEMORY_S = 0.6


@dataclass(frozen=True, eq=False)
class Lighting:
    white: Floats
    """(3,) linear RGB: how a white surface would look where the hands are."""
    direction: Floats
    bounce: Floats
    """(3,) the mean colour of the surroundings."""
    black: Floats
    """(3,) the darkest that the camera shows."""
    grain: float
    """The camera's noise, in levels of 255."""

    @property
    def light(self) -> Light:
        return Light(
            direction=tuple(self.direction),
            key=tuple(0.58 * self.white),
            sky=tuple(0.46 * self.white),
            ground=tuple(0.1 * self.white + 0.45 * self.bounce),
        )


class LightMeter:
    """Takes the frames of one clip in order, and lets the light change only slowly."""

    def __init__(self) -> None:
        self._last: Lighting | None = None

    def read(self, rgb: Rgb, seen: Observation, camera: Camera, dt_s: float | None) -> Lighting | None:
        """None until a hand has been seen."""
        if seen.hands:
            now = estimate_lighting(rgb, seen, camera)
            if self._last and dt_s:
                share = 1 - np.exp(-dt_s / _MEMORY_S)
                pairs = zip(vars(self._last).values(), vars(now).values(), strict=True)
                now = Lighting(*(old + share * (new - old) for old, new in pairs))
            self._last = now
        return self._last


def estimate_lighting(rgb: Rgb, seen: Observation, camera: Camera) -> Lighting:
    linear = to_linear(shapes.shrunk(rgb, _MAP_PX))
    height, width = linear.shape[:2]
    luminance = linear @ _LUMA
    human = shapes.resized_mask(seen.human, width, height)
    near_hands = np.zeros_like(human)
    for hand in seen.hands:
        joints_px = camera.resized(width, height).project(hand.pose.joints_m)
        near_hands |= shapes.hand_silhouette(joints_px, 0.02 * _MAP_PX, human.shape)
    skin = shapes.eroded(human, 1) & near_hands
    around = shapes.grown(human | near_hands, 0.12 * _MAP_PX) & ~human
    if not around.any():
        around = np.ones_like(human)

    # The brightest things near the hands are often white, and skin is never far from one hue. Either clue
    # misleads alone: on a green cloth, or with dark skin or gloves.
    bright = luminance >= np.percentile(luminance, 90)
    hue = _hue(linear[bright].mean(axis=0))
    level = float(np.percentile(luminance[around], 97))
    if skin.any():
        skin_hue = _hue(_hue(np.median(linear[skin], axis=0)) / _SKIN_HUE)
        hue = _hue(np.median([np.ones(3), hue, skin_hue], axis=0) ** 0.6 * (hue * skin_hue) ** 0.2)
        by_skin = float(np.percentile(luminance[skin], 75)) / _SKIN_REFLECTANCE
        level = np.sqrt(max(level, by_skin) * max(by_skin, 0.5 * level))
    red, green, blue = hue  # lamps run from warm to cool, and are hardly ever green or magenta
    hue = _hue(np.array([red, green**0.25 * (red**0.58 * blue**0.42) ** 0.75, blue]))
    return Lighting(
        white=hue * np.clip(_HEADROOM * level, 0.05, 1.0),
        direction=_direction(luminance, human, skin),
        bounce=linear[around].mean(axis=0),
        black=hue * min(float(np.percentile(luminance, 1)), 0.006),
        grain=_grain(rgb),
    )


def _hue(colour: Floats) -> Floats:
    colour = colour + 1e-3
    return np.clip(colour / (colour @ _LUMA), 0.1, 2.5)


def _direction(luminance: Floats, human: Mask, skin: Mask) -> Floats:
    """Take the limb for a rounded tube, and see which way its brighter side faces."""
    if skin.sum() < 20:
        return _OVERHEAD
    inflated = cv2.GaussianBlur(np.sqrt(np.minimum(shapes.distance_to(~human), _MAP_PX)), (0, 0), 1.5)
    down, right = np.gradient(inflated)
    normals = np.column_stack([-right[skin], -down[skin]]) * 3
    shading = luminance[skin] / (luminance[skin].mean() + 1e-6)
    design = np.column_stack([normals, np.ones(len(normals))])
    slope = np.linalg.lstsq(design, shading)[0][:2]
    return 0.7 * _OVERHEAD + np.array([*np.clip(2 * slope, -0.8, 0.8), -0.2])


def _grain(rgb: Rgb) -> float:
    """The spread of the finest detail in the smooth parts of the picture's middle."""
    height, width = rgb.shape[:2]
    top, left = max(height // 2 - 128, 0), max(width // 2 - 128, 0)
    green = rgb[top : top + 256, left : left + 256, 1].astype(np.float32)
    return min(float(np.median(np.abs(green - cv2.blur(green, (3, 3))))) * 1.2, 4.0)
