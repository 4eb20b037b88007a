"""Find the black bars that rectifying or letterboxing leaves along a picture's sides."""

import numpy as np

from veredit.core.arrays import Mask, Rgb

_BLACK = 16


def inside_black_bars(rgb: Rgb, unknown: Mask) -> tuple[slice, slice]:
    """The rows and columns of the picture proper, judged by its known pixels."""
    turned, unknown_turned = rgb.swapaxes(0, 1), unknown.T
    return (
        slice(_depth(rgb, unknown), len(rgb) - _depth(rgb[::-1], unknown[::-1])),
        slice(_depth(turned, unknown_turned), len(turned) - _depth(turned[::-1], unknown_turned[::-1])),
    )


def _depth(lines: Rgb, unknown: Mask) -> int:
    every = 1 + lines.shape[1] // 256
    for depth in range(len(lines) * 2 // 5):
        shown = lines[depth, ::every][~unknown[depth, ::every]]
        if len(shown) < lines.shape[1] / every / 4:
            return depth
        black = np.mean(shown.max(axis=1) < _BLACK)
        if black < 0.95:
            return depth if black < 0.75 else 0  # a bar ends all along its length, unlike a dark scene
    return 0
