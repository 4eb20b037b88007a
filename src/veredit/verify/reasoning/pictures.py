"""The pictures that a model is shown: whole but shrunk, and close-ups of what changed."""

from collections.abc import Iterator

import numpy as np
from PIL import Image

from veredit.core.arrays import Rgb
from veredit.verify.model import Box, Evidence

_CONTEXT = 1.5
"""A close-up's side, as a multiple of the change's. Seams show only beside what is around them."""
_LEAST_WINDOW_PX = 64
_MOST_WINDOW_SHARE = 0.6
"""A close-up of more of the picture than this would show nothing new."""
_LEAST_SIDE_PX = 32
"""Some vision encoders reject less."""


def fitted(picture: Rgb, longest_px: int, *, enlarge: bool = False) -> Rgb:
    """With its longer side at most `longest_px`, or just that if `enlarge`."""
    size_wh = picture.shape[1], picture.shape[0]
    scale = longest_px / max(size_wh)
    if not enlarge:
        scale = min(scale, max(1, _LEAST_SIDE_PX / min(size_wh)))
    width, height = (max(round(side * scale), _LEAST_SIDE_PX) for side in size_wh)
    if (width, height) == size_wh:
        return picture
    return np.asarray(Image.fromarray(picture).resize((width, height), Image.Resampling.BICUBIC))


def close_ups(evidence: Evidence, longest_px: int) -> Iterator[tuple[Box, Rgb, Rgb]]:
    """A window in `evidence.before`'s pixels with its content before and after, the greatest change first."""
    height, width = evidence.before.shape[:2]
    shown: list[Box] = []
    for box in evidence.regions_xyxy:
        if any(it[0] <= box[0] and it[1] <= box[1] and it[2] >= box[2] and it[3] >= box[3] for it in shown):
            continue
        (left, right), (top, bottom) = _span(box[0], box[2], width), _span(box[1], box[3], height)
        if (right - left) * (bottom - top) <= _MOST_WINDOW_SHARE * width * height:
            shown.append((left, top, right, bottom))
            before, after = (
                fitted(picture[top:bottom, left:right], longest_px, enlarge=True)
                for picture in (evidence.before, evidence.after)
            )
            yield shown[-1], before, after


def _span(low: int, high: int, limit: int) -> tuple[int, int]:
    length = min(max(round((high - low) * _CONTEXT), _LEAST_WINDOW_PX), limit)
    start = min(max((low + high - length) // 2, 0), limit - length)
    return start, start + length
