"""The coarse grid on which a clip's fill decides everything. Only the last step touches pixels.

Positions count cells, with the first cell's centre at (0, 0). A cell's `tone` is the logarithm of its
colour, so that exposure and shade are offsets.
"""

import math
from dataclasses import dataclass
from typing import Any, TypeAlias

import cv2
import numpy as np
from numba import njit
from numpy.typing import NDArray

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.vision.fill.grids import shrink

Bytes: TypeAlias = NDArray[np.uint8]

_MOST_CELLS = 35_000
FLARE = 12.0  # grey levels added before the logarithm, or noise in the dark would look like contrast
_TONES = np.log(np.arange(256, dtype=np.float32) + np.float32(FLARE))


def cell_px(shape: tuple[int, ...]) -> int:
    """The side of a cell for pictures of this shape: 8 at 1080p."""
    return 2 ** max(math.ceil(math.log2(shape[0] * shape[1] / _MOST_CELLS) / 2), 1)


def tone_of(rgb: Rgb) -> Floats:
    return cv2.LUT(rgb, _TONES)


def to_cells(mask: Mask, shape: tuple[int, ...], whole: bool = False) -> Mask:
    """The cells that a mask touches, or covers `whole`. It has any size, and spans a picture of `shape`."""
    cell = cell_px(shape)
    size_wh = -(-shape[1] // cell), -(-shape[0] // cell)
    scale = np.divide(mask.shape[::-1], shape[1::-1]) * cell  # pixels of the mask in a cell
    if (scale == int(scale[0])).all() and scale[0] in (2, 4, 8):  # the usual case, and far quicker
        shares = shrink(mask * np.uint8(255), int(scale[0]))
        return shares == 255 if whole else shares > 0
    block = np.ones(np.ceil(scale[::-1]).astype(int), np.uint8)
    spread_out = (cv2.erode if whole else cv2.dilate)(mask.astype(np.uint8), block, anchor=(0, 0))
    flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    picked = cv2.warpAffine(spread_out, np.diag([*scale, 0])[:2], size_wh, None, flags, cv2.BORDER_REPLICATE)
    return picked.view(np.bool_)


@dataclass(frozen=True)
class Window:
    """A rectangle of cells, which may reach past the frame."""

    left: int
    top: int
    width: int
    height: int

    @classmethod
    def of(cls, shape: tuple[int, ...], margin: int = 0) -> "Window":
        return cls(-margin, -margin, shape[1] + 2 * margin, shape[0] + 2 * margin)

    def part(self, box: tuple[slice, slice]) -> "Window":
        rows, columns = box
        size_wh = columns.stop - columns.start, rows.stop - rows.start
        return Window(self.left + columns.start, self.top + rows.start, *size_wh)

    def box(self, part: "Window") -> tuple[slice, slice]:
        """Undo `part`."""
        top, left = part.top - self.top, part.left - self.left
        return slice(top, top + part.height), slice(left, left + part.width)

    @property
    def frame_from_window(self) -> Floats:
        return np.array([[1.0, 0, self.left], [0, 1, self.top], [0, 0, 1]])

    def positions(self, other_from_frame: Floats, shifts: Floats | None = None) -> Floats:
        """(H, W, 2) where a homography takes each cell, as x and y, after any `shifts`."""
        matrix = (other_from_frame @ self.frame_from_window).astype(np.float32)
        still = np.zeros((self.height, self.width, 2), np.float32)
        return _projected(matrix, still if shifts is None else np.ascontiguousarray(shifts))

    def fetch(self, mask: Mask, mask_from_frame: Floats | None = None, outside: bool = False) -> Mask:
        """A mask of another view, or of the frame itself, as it lies in this window."""
        matrix = (
            self.frame_from_window if mask_from_frame is None else mask_from_frame @ self.frame_from_window
        )
        flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
        size_wh = self.width, self.height
        return cv2.warpPerspective(mask.view(np.uint8), matrix, size_wh, None, flags, 0, int(outside)).view(
            bool
        )


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _projected(h: Floats, shifts: Floats) -> Floats:
    result = np.empty_like(shifts)
    (a, b, c), (d, e, f), (g, i, j) = h
    for row in range(len(shifts)):
        moves, out = shifts[row].reshape(-1), result[row].reshape(-1)
        for column in range(shifts.shape[1]):
            x, y = np.float32(column) + moves[2 * column], np.float32(row) + moves[2 * column + 1]
            scale = np.float32(1) / max(g * x + i * y + j, np.float32(1e-3))
            out[2 * column], out[2 * column + 1] = (a * x + b * y + c) * scale, (d * x + e * y + f) * scale
    return result


def sample(plane: NDArray[Any], positions: Floats, outside: float | None = None) -> NDArray[Any]:
    """Past its edges, the plane has the value `outside` or else goes on as it ends."""
    border = cv2.BORDER_REPLICATE if outside is None else cv2.BORDER_CONSTANT
    return cv2.remap(plane, positions, None, cv2.INTER_LINEAR, None, border, (outside or 0,) * 4)


def sample_mask(mask: Mask, positions: Floats) -> Mask:
    """True where `sample` reads next to nothing but true cells."""
    return cv2.remap(mask * np.uint8(255), positions, None, cv2.INTER_LINEAR) > 240


def faces_forward(other_from_frame: Floats, shape: tuple[int, ...]) -> bool:
    """Whether the other view has the whole frame in front of it, at no extreme zoom."""
    corners = np.array([[0, 0, 1], [shape[1], 0, 1], [0, shape[0], 1], [shape[1], shape[0], 1]])
    depth = corners @ other_from_frame[2] / np.cbrt(np.linalg.det(other_from_frame))
    return bool(depth.min() > 0.15 and depth.max() < 3)
