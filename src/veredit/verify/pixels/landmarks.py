"""What a picture is recognised by: corners, keypoints and coarse outlines."""

from functools import cached_property

import cv2
import numpy as np

from veredit.core.arrays import Floats, Rgb
from veredit.verify.pixels.geometry import Size, pulled, size_of
from veredit.verify.pixels.planes import correlation, grey, local_mean, local_rms, resized, smooth
from veredit.vision.shapes import shrunk_size

SIDE_PX = 512
PATCH_PX = 15
FEWEST = 8  # landmarks that make a fit
_THUMBNAIL_PX = 64
_GRID = 16  # one landmark for each square of this many by this many


class Landmarks:
    """What registration needs of a source."""

    def __init__(self, rgb: Rgb, native_wh: Size) -> None:
        self.size_wh = size_of(rgb)
        self.pixel_aspect = native_wh[0] * self.size_wh[1] / (native_wh[1] * self.size_wh[0])
        self.grey = resized(grey(rgb), *shrunk_size(*self.size_wh, SIDE_PX))
        self.relief = relief_of(self.grey)
        self.points_px = _landmarks(self.grey)
        self.patches = patches_at(self.relief, self.points_px)
        self.outlines = _outlines(self.grey)

    @cached_property
    def keypoints(self) -> tuple[Floats, Rgb]:
        return keypoints_of(self.relief)


def relief_of(plane: Floats) -> Rgb:
    """Detail at an even contrast, which exposure and colour do not alter."""
    detail = smooth(plane, 1.0) - local_mean(plane, 17)
    return cv2.convertScaleAbs(np.maximum(detail / (local_rms(detail, 25) + 3) + 2.6, 0), alpha=49)


def keypoints_of(relief: Rgb) -> tuple[Floats, Rgb]:
    nothing = np.empty((0, 2), np.float32), np.empty((0, 32), np.uint8)
    if min(relief.shape) < 48:
        return nothing
    finder = cv2.ORB_create(700, 1.25, 7, edgeThreshold=16, fastThreshold=15)
    points, descriptors = finder.detectAndCompute(relief, None)
    return nothing if descriptors is None else (cv2.KeyPoint_convert(points) + 0.5, descriptors)


def patches_at(relief: Rgb, points_px: Floats) -> Floats:
    """(N, pixels) the square round each point."""
    if not len(points_px):
        return np.empty((0, PATCH_PX**2), np.float32)
    down, across = np.indices((PATCH_PX, PATCH_PX), np.float32).reshape(2, 1, -1) - PATCH_PX / 2
    patches = cv2.remap(
        relief, points_px[:, :1] + across, points_px[:, 1:] + down, cv2.INTER_LINEAR, borderValue=127
    )
    return patches.astype(np.float32)


def likeness_to(source: Landmarks, view: Floats, transform: Floats) -> float:
    return float(correlation(source.outlines, _outlines(pulled(view, transform, size_of(source.grey)))))


def _landmarks(plane: Floats) -> Floats:
    """(N, 2) the best corner in each square of a grid, so that no one object outvotes the scene."""
    margin = PATCH_PX // 2 + 1
    if min(plane.shape) < 4 * margin:
        return np.empty((0, 2), np.float32)
    half = cv2.pyrDown(plane)
    strength = cv2.cornerMinEigenVal(half, 5)[margin // 2 : -margin // 2, margin // 2 : -margin // 2]
    side = int(np.clip(np.sqrt(strength.size) // _GRID, 3, min(strength.shape)))
    rows, columns = (size // side for size in strength.shape)
    squares = strength[: rows * side, : columns * side].reshape(rows, side, columns, side)
    squares = squares.transpose(0, 2, 1, 3).reshape(rows * columns, -1)
    (row, column), (down, across) = (
        np.divmod(np.arange(len(squares)), columns),
        np.divmod(squares.argmax(1), side),
    )
    points = 2 * np.stack([column * side + across, row * side + down], axis=1) + margin + 0.5
    return points[squares.max(axis=1) > 1.0].astype(np.float32)


def _outlines(plane: Floats) -> Floats:
    """The directions of a thumbnail's edges, as doubled angles: light on dark equals dark on light."""
    thumbnail = smooth(resized(plane, _THUMBNAIL_PX, _THUMBNAIL_PX), 0.7)
    across, down = (cv2.Sobel(thumbnail, cv2.CV_32F, x, 1 - x, scale=1 / 8) for x in (1, 0))
    doubled = np.stack([across**2 - down**2, 2 * across * down]) / (across**2 + down**2 + 4)
    return np.stack([part - local_mean(part, 11) for part in doubled]).ravel()
