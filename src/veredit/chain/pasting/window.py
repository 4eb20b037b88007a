"""One window of a reply, in the source's frame and at its full size."""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from veredit.chain.pasting.colours import Span
from veredit.chain.pasting.degradation import Degradation
from veredit.chain.pasting.overlay import Overlay, shifting
from veredit.core.arrays import Floats, Rgb
from veredit.verify.pixels.geometry import Size, corners, fitting, moved, pulled, size_of
from veredit.verify.pixels.planes import resized
from veredit.vision import boxes
from veredit.vision.boxes import Box
from veredit.vision.restoring import Restorer

_CONTEXT_PX = 12  # of the reply, for the restorer and the interpolation
_STRIP_PIXELS = 400_000


def window_of(overlay: Overlay, box: Box, degradation: Degradation, restorer: Restorer | None) -> Rgb:
    """Where the reply falls short of the box, it is mirrored."""
    transform = overlay.geometry.T_result_source @ overlay.T_working_native @ shifting(*box[:2])
    size_wh = box[2] - box[0], box[3] - box[1]
    reach = moved(transform, corners((0, 0, *size_wh)))
    near = np.floor(reach.min(axis=0)).astype(int) - _CONTEXT_PX
    far = np.ceil(reach.max(axis=0)).astype(int) + _CONTEXT_PX
    piece = _mirrored(overlay.reply, (near[0], near[1], far[0], far[1]))
    piece_wh, resolution = size_of(piece), overlay.resolution
    full_wh = math.ceil(piece_wh[0] / resolution), math.ceil(piece_wh[1] / resolution)
    if resolution > 1.3:
        piece = resized(piece, *full_wh)
    if restorer and degradation:
        wanted_wh = full_wh if degradation.is_coarse else size_of(piece)
        piece = restorer(piece, wanted_wh, blur_px=degradation.blur_px, noise=degradation.noise)
    transform = fitting(piece_wh, size_of(piece)) @ shifting(*-near) @ transform
    return pulled(piece, transform, size_wh, cv2.INTER_CUBIC)


def sized(rgb: Rgb, size_wh: Size, degradation: Degradation, restorer: Restorer | None) -> Rgb:
    """A whole picture, resized and, if it needs it, restored."""
    if not (restorer and degradation):
        return resized(rgb, *size_wh)
    rgb = resized(rgb, min(rgb.shape[1], size_wh[0]), min(rgb.shape[0], size_wh[1]))
    return restorer(rgb, size_wh, blur_px=degradation.blur_px, noise=degradation.noise)


def strips(box: Box) -> Iterator[Box]:
    """Few enough rows at a time that floats take little memory."""
    left, top, right, bottom = box
    rows = max(_STRIP_PIXELS // (right - left), 1)
    for start in range(top, bottom, rows):
        yield left, start, right, min(start + rows, bottom)


def span_of(box: Box, size_wh: Size) -> Span:
    left, top, right, bottom = (2 * np.divide(box, size_wh * 2) - 1).tolist()
    return left, top, right, bottom


def enlarged(plane: Floats, T_plane_native: Floats, box: Box) -> Floats:
    """A box of the source's own pixels, from a plane at working size."""
    return pulled(plane, T_plane_native @ shifting(*box[:2]), (box[2] - box[0], box[3] - box[1]))


def _mirrored(rgb: Rgb, box: Box) -> Rgb:
    if boxes.whole(box, rgb.shape) == box:
        return np.ascontiguousarray(rgb[boxes.window(box)])
    columns, rows = (
        np.arange(box[axis], box[axis + 2]) % (2 * size) for axis, size in enumerate(size_of(rgb))
    )
    width, height = size_of(rgb)
    return rgb.take(np.minimum(rows, 2 * height - 1 - rows), 0).take(
        np.minimum(columns, 2 * width - 1 - columns), 1
    )
