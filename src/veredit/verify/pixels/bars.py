"""Finding bars of one colour that the result has along its sides, and the source has not."""

from dataclasses import dataclass

import numpy as np

from veredit.core.arrays import Floats, Rgb
from veredit.verify.model import Box
from veredit.verify.pixels.geometry import Geometry, moved

SIDES = ("left", "top", "right", "bottom")
_SAMPLES = 96  # along a side
_DEEPEST = 0.42  # of the picture


@dataclass(frozen=True)
class Bar:
    side: str
    depth_px: int
    """In the result's pixels, as is the box."""
    box_xyxy: Box
    colour: tuple[int, ...]
    padded: bool
    """Whether it lies outside the source's view, and so hides nothing."""


def find_bars(before: Rgb, result: Rgb, geometry: Geometry) -> list[Bar]:
    if min(result.shape[:2]) < 16:
        return []
    return [bar for side in SIDES if (bar := _bar(before, result, geometry, side))]


def inner_box(bars: list[Bar], size_wh: tuple[int, int], margin_px: int = 0) -> Box:
    """What the bars leave of the result."""
    depths = dict.fromkeys(SIDES, 0) | {bar.side: bar.depth_px + margin_px for bar in bars}
    return depths["left"], depths["top"], size_wh[0] - depths["right"], size_wh[1] - depths["bottom"]


def _bar(before: Rgb, result: Rgb, geometry: Geometry, side: str) -> Bar | None:
    upright, far = side in ("left", "right"), side in ("right", "bottom")
    lines = result.transpose(1, 0, 2) if upright else result
    count, span = lines.shape[:2]
    along = np.linspace(0.01 * span, 0.99 * span - 1, _SAMPLES).astype(int)
    lines = lines[::-1] if far else lines
    if not _plain(lines[:1, along].astype(np.float32))[0]:
        return None
    strip = lines[: int(_DEEPEST * count) + 4, along].astype(np.float32)
    depth = _depth(strip)
    if not depth:
        return None
    colour = np.median(strip[depth // 2], axis=0)
    across = np.full(_SAMPLES, count - depth / 2 if far else depth / 2)
    points = np.stack([across, along + 0.5] if upright else [along + 0.5, across], axis=1)
    places = np.floor(moved(np.linalg.inv(geometry.T_result_source), points)).astype(int)
    nearest = np.clip(places, 0, np.array(geometry.source_wh) - 1)
    outside = (places != nearest).any(axis=1)
    under = before[nearest[:, 1], nearest[:, 0]].astype(np.float32)
    differs = np.abs(under - colour).max(axis=1) > 14
    had_one = _plain(under[None])[0] and not outside.any() and np.abs(under - colour).max(axis=1).mean() < 45
    if differs.mean() < 0.3 or had_one:
        return None
    start, stop = (count - depth, count) if far else (0, depth)
    box = (start, 0, stop, span) if upright else (0, start, span, stop)
    return Bar(side, depth, box, tuple(int(value) for value in colour), bool(outside.mean() > 0.5))


def _plain(lines: Floats) -> Floats:
    """For each line, whether it is of one colour, but for an encoder's ringing and for grain."""
    apart = np.abs(lines - np.median(lines, axis=1, keepdims=True)).mean(axis=2)
    return (np.median(apart, axis=1) < 6) & ((apart < 16).mean(axis=1) > 0.9)


def _depth(strip: Floats) -> int:
    """The lines up to the last straight edge with only plain lines outside it: a frame may be striped."""
    plain = int(np.argmin(np.append(_plain(strip[:-3]), False)))
    steps = np.abs(strip[2 : plain + 3] - strip[: plain + 1]).max(axis=2)  # over two lines, for a resized bar
    edges = np.flatnonzero((steps > 14).mean(axis=1) > 0.4)
    edges = edges[edges < plain]
    if not len(edges):
        return 0
    depth = int(edges[-1]) + 1
    drift = np.abs(np.median(strip[max(int(edges[0]) - 1, 0)] - strip[0], axis=0)).max()
    return depth if drift < 8 else 0  # a sky above a level horizon shades off, and a bar does not
