"""Blur, plain or as a lens makes it. Nothing that stays sharp bleeds into it."""

import cv2
import numpy as np

from veredit.core.arrays import Floats, Rgb
from veredit.core.colour import to_linear, to_srgb
from veredit.editors.local import compositing, figures
from veredit.vision import shapes
from veredit.vision.fill.grids import spread

_WORKING_RADIUS_PX = 8  # a wider blur is made at a smaller size
_LEAST_WEIGHT = 0.02
_DEPTH_OF_FIELD = 0.7  # of the subject's height: this far from its feet, the ground is as blurred as the rest


def softened(rgb: Rgb, sigma_px: float) -> Rgb:
    """A plain Gaussian blur."""
    small = _reduced(rgb, 2 * sigma_px)
    small = cv2.GaussianBlur(small, (0, 0), sigma_px * max(small.shape[:2]) / max(rgb.shape[:2]))
    return cv2.resize(small, rgb.shape[1::-1], interpolation=cv2.INTER_CUBIC)


def defocused(rgb: Rgb, radius_px: float, weight: Floats | None = None) -> Rgb:
    """Each point becomes a disc, in linear light. Only the pixels that have `weight` give their colour."""
    small = _reduced(rgb, radius_px)
    disc = _disc(radius_px * max(small.shape[:2]) / max(rgb.shape[:2]))
    light = to_linear(small)
    if weight is None:
        light = cv2.filter2D(light, -1, disc)
    else:
        weight = cv2.erode(_reduced(weight, radius_px), np.ones((3, 3), np.uint8)) ** 2
        weight = weight[..., None]
        rest = _LEAST_WEIGHT * (1 - weight)
        light = weight * light + rest * spread(light, weight[..., 0])
        light = cv2.filter2D(light, -1, disc) / cv2.filter2D(weight + rest, -1, disc)[..., None]
    return cv2.resize(to_srgb(light), rgb.shape[1::-1], interpolation=cv2.INTER_CUBIC)


def behind(rgb: Rgb, subject: Floats, radius_px: float) -> Rgb:
    """All but the subject out of focus. The ground at its feet is nearly sharp, or it would seem to float."""
    blurred = defocused(rgb, radius_px, 1 - subject)
    if (foot := figures.foot_row(subject)) is not None:
        reach = _DEPTH_OF_FIELD * (foot - shapes.box(subject > 0.5)[1])
        distance = np.abs(np.arange(len(rgb), dtype=np.float32) - foot) / reach
        for share, near, far in ((0.55, 0.55, 1.0), (0.22, 0.15, 0.55)):
            nearness = np.clip((far - distance) / (far - near), 0, 1)
            sharper = defocused(rgb, max(share * radius_px, 1), 1 - subject)
            blurred = compositing.blended(
                sharper, blurred, np.repeat(nearness[:, None], rgb.shape[1], axis=1)
            )
    return compositing.blended(compositing.unmixed(rgb, subject), blurred, subject)


def _reduced(plane: shapes.Plane, radius_px: float) -> shapes.Plane:
    return shapes.shrunk(plane, max(round(max(plane.shape[:2]) * _WORKING_RADIUS_PX / radius_px), 2))


def _disc(radius_px: float) -> Floats:
    """With a soft rim, as a hard one doubles thin lines."""
    reach = np.arange(-int(1.2 * radius_px) - 1, int(1.2 * radius_px) + 2)
    disc = np.clip(0.5 + (radius_px - np.hypot(reach, reach[:, None])) / max(0.4 * radius_px, 1), 0, 1)
    return (disc / disc.sum()).astype(np.float32)
