"""HandEdit's measures of a robot in place of a hand, and the regions that they are taken on."""

import cv2
import numba
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from veredit.core.arrays import Mask, Rgb
from veredit.core.colour import LINEAR_OF_LEVEL
from veredit.vision.boxes import window
from veredit.vision.shapes import box

_GREY = 127
_D65 = np.array([0.95047, 1.0, 1.08883])
_XYZ_OF_RGB = np.array(
    [[0.412453, 0.357580, 0.180423], [0.212671, 0.715160, 0.072169], [0.019334, 0.119193, 0.950227]]
)
_CURVE_STEPS = 16384  # read between its steps, the table of CIELAB's curve is right to 0.0002 units
_SHARES = np.arange(_CURVE_STEPS + 3) / _CURVE_STEPS
_CURVE = np.where(_SHARES > 0.008856, np.cbrt(_SHARES), 7.787 * _SHARES + 16 / 116)
_STEPS_OF_RGB = _XYZ_OF_RGB / _D65[:, None] * _CURVE_STEPS


def padded_window(mask: Mask, pad_px: int) -> tuple[slice, slice] | None:
    """The mask's bounding box, grown and clipped. None if the mask is empty."""
    left, top, right, bottom = box(mask)
    if not right:
        return None
    return window((max(left - pad_px, 0), max(top - pad_px, 0), right + pad_px, bottom + pad_px))


def resampled(rgb: Rgb, size_wh: tuple[int, int]) -> Rgb:
    """With Pillow's bilinear filter."""
    if rgb.shape[1::-1] == size_wh:
        return rgb
    return np.array(Image.fromarray(rgb).resize(size_wh, Image.Resampling.BILINEAR))


def resampled_mask(mask: Mask, size_wh: tuple[int, int]) -> Mask:
    """By Pillow's nearest neighbour, which differs from OpenCV's."""
    if mask.shape[::-1] == size_wh:
        return mask
    return np.array(Image.fromarray(mask.view(np.uint8)).resize(size_wh, Image.Resampling.NEAREST), bool)


def enlarged(rgb: Rgb, least_side_px: int) -> Rgb:
    """Bicubic, in proportion, and only if a side is shorter than that."""
    height, width = rgb.shape[:2]
    if (scale := least_side_px / min(height, width)) <= 1:
        return rgb
    size_wh = max(round(width * scale), least_side_px), max(round(height * scale), least_side_px)
    return np.array(Image.fromarray(rgb).resize(size_wh, Image.Resampling.BICUBIC))


def on_black(rgb: Rgb, mask: Mask) -> Rgb:
    return cv2.copyTo(rgb, mask.view(np.uint8), np.zeros(rgb.shape, np.uint8))


def cut_out(rgb: Rgb, mask: Mask | None, pad_px: int) -> Rgb:
    """The mask's box, grey outside the mask. Without a mask, or with an empty one, the whole picture."""
    if mask is None or (part := padded_window(mask, pad_px)) is None:
        return rgb
    return cv2.copyTo(rgb[part], mask[part].view(np.uint8), np.full(rgb[part].shape, _GREY, np.uint8))


def dilated_by_disc(mask: Mask, radius_px: int) -> Mask:
    """Exactly the pixels within the radius, where `shapes.grown` is only near for large ones."""
    if radius_px <= 0 or not mask.any():
        return mask
    distance = cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    return distance <= (radius_px**2 + 0.5) ** 0.5


def contact_region(roi: Mask, objects: Mask | None, width_px: int) -> Mask:
    """The objects, dilated so many times by a cross. Without any, the band that this adds to the ROI."""
    if objects is not None and objects.any():
        return _dilated_by_cross(objects, width_px)
    return _dilated_by_cross(roi, max(width_px, 1)) & ~roi


def _dilated_by_cross(mask: Mask, times: int) -> Mask:
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    return cv2.dilate(mask.view(np.uint8), cross, iterations=min(times, sum(mask.shape))).view(bool)


def removal(prediction: Rgb, roi: Mask) -> float | None:
    """The share of the ROI that has no skin colour. None if the ROI is empty."""
    if (part := padded_window(roi, 0)) is None:
        return None
    return 1 - np.count_nonzero(skin_coloured(prediction[part]) & roi[part]) / np.count_nonzero(roi[part])


def skin_coloured(rgb: Rgb) -> Mask:
    """Hue up to 0.12 or from 0.90, saturation from 0.20 to 0.75, and value from 0.20 to 0.98."""
    return _skin_coloured(*(plane.ravel() for plane in cv2.split(rgb))).reshape(rgb.shape[:2])


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _skin_coloured(reds: NDArray[np.uint8], greens: NDArray[np.uint8], blues: NDArray[np.uint8]) -> Mask:
    """In float32 as the paper's evaluator is, since thousands of colours lie exactly on a bound."""
    single = np.float32
    skin = np.empty(len(reds), np.bool_)
    for i in range(len(reds)):
        red, green = single(reds[i]) / single(255), single(greens[i]) / single(255)
        blue = single(blues[i]) / single(255)
        chroma = red - min(green, blue)
        saturation, turn = chroma / red, (green - blue) / chroma / single(6)
        # Only where red is the brightest can the hue be in range.
        has_hue = (red > max(green, blue)) & (turn <= single(0.12)) & (turn + single(1) >= single(0.9))
        has_saturation = (saturation >= single(0.2)) & (saturation <= single(0.75))
        skin[i] = has_hue & has_saturation & (red >= single(0.2)) & (red <= single(0.98))
    return skin


def lab_distance(
    prediction: Rgb, predicted_mask: Mask, truth: Rgb, true_mask: Mask, *, pad_px: int, side_px: int
) -> float | None:
    """The mean CIE76 distance once each mask's box is stretched to a square. None where they do not meet."""
    squares, shared = [], np.ones((side_px, side_px), bool)
    for rgb, mask in (prediction, predicted_mask), (truth, true_mask):
        if (part := padded_window(mask, pad_px)) is None:
            return None
        squares.append(resampled(np.ascontiguousarray(rgb[part]), (side_px, side_px)).reshape(-1, 3))
        shared &= resampled_mask(mask[part], (side_px, side_px))
    if not (count := np.count_nonzero(shared)):
        return None
    return _lab_total(squares[0], squares[1], shared.ravel()) / count


@numba.njit(cache=True, nogil=True, fastmath={"contract"})
def _lab_total(first: NDArray[np.uint8], second: NDArray[np.uint8], where: Mask) -> float:
    total = 0.0
    for i in range(len(where)):
        if where[i]:
            x = _curved(first, i, 0) - _curved(second, i, 0)
            y = _curved(first, i, 1) - _curved(second, i, 1)
            z = _curved(first, i, 2) - _curved(second, i, 2)
            total += np.sqrt((116 * y) ** 2 + (500 * (x - y)) ** 2 + (200 * (y - z)) ** 2)
    return total


@numba.njit(inline="always")
def _curved(colours: NDArray[np.uint8], i: int, axis: int) -> float:
    steps = 0.0
    for channel in range(3):
        steps += _STEPS_OF_RGB[axis, channel] * LINEAR_OF_LEVEL[colours[i, channel]]
    below = int(steps)
    return _CURVE[below] + (steps - below) * (_CURVE[below + 1] - _CURVE[below])


def identity(clip: float | None, lab: float | None, clip_weight: float, lab_weight: float) -> float | None:
    """The weighted mean of the two, or the one that exists."""
    if clip is None or lab is None:
        return lab if clip is None else clip
    return (clip_weight * clip + lab_weight * lab) / (clip_weight + lab_weight)


def fidelity(shape: float | None, identity: float | None) -> float | None:
    """The harmonic mean of the two, or the one that exists."""
    if shape is None or identity is None:
        return identity if shape is None else shape
    return 2 * shape * identity / (shape + identity) if shape and identity else 0.0
