"""How much of a human an edit replaced, and how much of the scene it spoilt."""

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask, Rgb

VISIBLE_CHANGE = 5.0
"""In CIE76."""
_UNLIKE_BACKGROUND = 10.0
_TELEA_RADIUS_PX = 3


def colour_distance(one: Rgb, other: Rgb) -> Floats:
    """(H, W) CIE76: the distance in CIELAB."""
    first, second = (cv2.cvtColor(rgb.astype(np.float32) / 255, cv2.COLOR_RGB2Lab) for rgb in (one, other))
    return np.sqrt(cv2.transform((first - second) ** 2, np.ones((1, 3))))


def telling_pixels(source: Rgb, human: Mask) -> Mask:
    """The human's pixels that differ from a plain fill. Skin on a skin-coloured table proves nothing."""
    plain = cv2.inpaint(source, human.astype(np.uint8), _TELEA_RADIUS_PX, cv2.INPAINT_TELEA)
    return human & (colour_distance(source, plain) > _UNLIKE_BACKGROUND)


def replaced_share(source: Rgb, result: Rgb, human: Mask) -> float | None:
    """From 0 to 1, and higher is better. None when no pixel of `human` tells."""
    telling = telling_pixels(source, human)
    return (
        float((colour_distance(source, result)[telling] > VISIBLE_CHANGE).mean()) if telling.any() else None
    )


def spoilt_share(source: Rgb, result: Rgb, subjects: Mask, margin_px: float = 28) -> float | None:
    """The share of the scene that changed visibly. From 0 to 1, and lower is better.

    The scene is what lies more than `margin_px` from `subjects`: the human and the robot.
    Without any scene, the share is None.
    """
    scene = (
        cv2.distanceTransform((~subjects).astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE) > margin_px
    )
    return float((colour_distance(source, result)[scene] > VISIBLE_CHANGE).mean()) if scene.any() else None
