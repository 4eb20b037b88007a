"""Checking, shrinking and interpolating the pictures and masks that a fill works on."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.core.errors import UsageError


def check_inputs(rgb: Rgb, hole: Mask, avoid: Mask | None, any_size: bool = False) -> None:
    """Raise `UsageError` unless the masks are boolean and of the picture's size."""
    if rgb.dtype != np.uint8 or rgb.ndim != 3 or rgb.shape[2] != 3:
        raise UsageError(
            f"The picture to fill must be (H, W, 3) uint8, not {rgb.shape} {rgb.dtype}. "
            "Convert it to 8-bit RGB."
        )
    for name, mask in (("hole", hole), ("avoid", avoid)):
        if mask is None:
            continue
        if mask.dtype != np.bool_ or not (mask.ndim == 2 if any_size else mask.shape == rgb.shape[:2]):
            raise UsageError(
                f"`{name}` must be a bool mask of shape {rgb.shape[:2]}, not {mask.shape} {mask.dtype}. "
                "Resize it to the picture and threshold it."
            )


def grow(mask: Mask, radius: int) -> Mask:
    """Dilate by a square."""
    return cv2.dilate(mask.astype(np.uint8), np.ones((2 * radius + 1,) * 2, np.uint8)).view(np.bool_)


def distance_to(mask: Mask) -> Floats:
    """Each pixel's distance from the mask, in pixels; huge when the mask is empty."""
    return np.minimum(cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 3), 1e6)


def box_of(mask: Mask, margin: int = 0) -> tuple[slice, slice]:
    """The rows and columns that hold the mask and a margin round it."""
    x, y, width, height = cv2.boundingRect(np.ascontiguousarray(mask).view(np.uint8))
    return (
        slice(max(y - margin, 0), min(y + height + margin, mask.shape[0])),
        slice(max(x - margin, 0), min(x + width + margin, mask.shape[1])),
    )


def shrink(image: NDArray[Any], factor: int) -> NDArray[Any]:
    """Average blocks of `factor` pixels a side. Blocks cut by the border repeat their last pixel."""
    if factor == 1:
        return image.copy()
    below, right = -image.shape[0] % factor, -image.shape[1] % factor
    if below or right:
        image = cv2.copyMakeBorder(image, 0, below, 0, right, cv2.BORDER_REPLICATE)
    while factor > 1:  # OpenCV halves much faster than it divides by more
        step = factor if factor % 2 else 2
        size_wh = image.shape[1] // step, image.shape[0] // step
        image, factor = cv2.resize(image, size_wh, interpolation=cv2.INTER_AREA), factor // step
    return image


def shrink_mask(mask: Mask, factor: int) -> Mask:
    """True for each block of `shrink` that holds any true pixel."""
    block = np.ones((factor, factor), np.uint8)
    spread_out = cv2.dilate(np.ascontiguousarray(mask).view(np.uint8), block, anchor=(0, 0))
    return spread_out[::factor, ::factor] > 0


def enlarge(image: Floats, factor: int, shape: tuple[int, ...]) -> Floats:
    """Undo `shrink` by linear interpolation, for an original of the given shape."""
    return cv2.resize(image, None, fx=factor, fy=factor, interpolation=cv2.INTER_LINEAR)[
        : shape[0], : shape[1]
    ]


def spread(values: Floats, weight: Floats, fade: float = 1.0) -> Floats:
    """Extend (H, W, C) values smoothly from where `weight` is 1 to where it is 0.

    The extension shrinks by the factor `fade` each time that the distance doubles.
    """
    return _spread(values * weight[..., None], weight, fade)


def _spread(weighted: Floats, weight: Floats, fade: float) -> Floats:
    mean = weighted / np.maximum(weight, 1e-12)[..., None]
    if max(weight.shape) <= 2:
        return mean
    coarse = _spread(cv2.pyrDown(weighted), cv2.pyrDown(weight), fade)
    far = fade * cv2.pyrUp(coarse, dstsize=weight.shape[::-1])
    return far + np.minimum(4 * weight, 1)[..., None] * (mean - far)
