"""The reduced picture and mask that the network looks at."""

from collections.abc import Sequence
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from veredit.core.arrays import Rgb
from veredit.vision.harmonizer.grading import Patch

VIEW_PX = 64
_SAMPLED_PX = 4 * VIEW_PX

View: TypeAlias = NDArray[np.uint8]
"""(4, VIEW_PX, VIEW_PX): the picture stretched to a square in sRGB, and how much the mask covers."""


def view_of(rgb: Rgb, patches: Sequence[Patch]) -> View:
    """Each cell is the mean of 16 pixels, so the cost does not grow with the picture."""
    rows, columns = (((np.arange(_SAMPLED_PX) + 0.5) * n / _SAMPLED_PX).astype(int) for n in rgb.shape[:2])
    cover = np.zeros((_SAMPLED_PX, _SAMPLED_PX), np.float32)
    for (left, top, right, bottom), alpha in patches:
        down = slice(*np.searchsorted(rows, (top, bottom)))
        across = slice(*np.searchsorted(columns, (left, right)))
        cover[down, across] += alpha[np.ix_(rows[down] - top, columns[across] - left)]
    sampled = np.dstack([rgb.take(rows, 0).take(columns, 1), (cover.clip(0, 1) * 255).astype(np.uint8)])
    return cv2.resize(sampled, (VIEW_PX, VIEW_PX), interpolation=cv2.INTER_AREA).transpose(2, 0, 1).copy()
