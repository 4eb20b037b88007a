"""Small marks that editors stamp into a bottom corner, which are neither an edit nor a fault."""

import numpy as np

from veredit.core.arrays import Rgb
from veredit.verify.model import Box
from veredit.verify.pixels.planes import correlation

_SQUARES = np.array([(255, 255, 102), (66, 255, 255), (81, 218, 76), (255, 110, 60), (60, 70, 255)], float)
"""DALL-E's bar, from left to right."""


def colour_bar(rgb: Rgb) -> Box | None:
    """Where DALL-E's bar lies, with a margin for an encoder's ringing."""
    height, width = rgb.shape[:2]
    for side in sorted({width / 64, height / 64, 16.0}):
        if side < 2 or 5 * side > width / 4 or side > height / 8:
            continue
        seen = rgb[int(height - side / 2), (width - side * np.arange(4.5, 0, -1)).astype(int)].astype(float)
        hues = [(colours - colours.mean(axis=1, keepdims=True)).ravel() for colours in (seen, _SQUARES)]
        if correlation(hues[0], hues[1], floor=100) > 0.7:
            return max(int(width - 6 * side) - 3, 0), max(int(height - 2 * side) - 2, 0), width, height
    return None


def is_stamp(box: Box, before: Rgb, after: Rgb) -> bool:
    """Whether a change is tiny, lies in a bottom corner, and is either a strip or a pale overlay."""
    height, width = before.shape[:2]
    left, top, right, bottom = box
    cornered = top > 0.9 * height and (left > 0.85 * width or right < 0.15 * width)
    if not cornered or (right - left) * (bottom - top) > 0.005 * width * height or min(height, width) < 64:
        return False
    if right - left > 2.2 * (bottom - top):
        return True
    old, new = (rgb[top:bottom, left:right].reshape(-1, 3).astype(float) for rgb in (before, after))
    marked = np.abs(new - old).max(axis=1) > 15
    paler = (new[marked] >= old[marked] - 5).all(axis=1) & (
        np.ptp(new[marked], axis=1) <= np.ptp(old[marked], axis=1) + 8
    )
    return bool(marked.any() and paler.mean() > 0.9)
