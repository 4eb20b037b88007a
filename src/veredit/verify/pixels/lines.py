"""Finding new edges that run exactly along rows or columns, as the sides of a paste or a tile do."""

from dataclasses import dataclass

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask
from veredit.verify.model import Box
from veredit.verify.pixels.planes import Ycc, correlation

_FAINTEST = 3.5  # grey levels
_MOST = 60


@dataclass(frozen=True)
class Line:
    upright: bool
    position_px: int
    """It lies before this column or row."""
    start_px: int
    stop_px: int
    step: float
    """In grey levels."""
    see_through: bool
    """Whether the source's texture goes on at both sides, so that the line cannot be a new thing's edge."""

    @property
    def length_px(self) -> int:
        return self.stop_px - self.start_px

    @property
    def box_xyxy(self) -> Box:
        near, far = max(self.position_px - 2, 0), self.position_px + 2
        return (
            (near, self.start_px, far, self.stop_px)
            if self.upright
            else (self.start_px, near, self.stop_px, far)
        )


def find_lines(old: Ycc, new: Ycc, where: Mask) -> list[Line]:
    """The longest first."""
    left, top, width, height = cv2.boundingRect(where.view(np.uint8))
    if min(width, height) < 12:
        return []
    window = np.s_[top : top + height, left : left + width]
    shortest = max(round(0.045 * max(where.shape)), 16) | 1
    planes = [plane[window] for plane in (*old, *new)]
    lines = _level_lines(planes, where[window], shortest, False, (left, top))
    turned = [cv2.transpose(plane) for plane in planes]
    lines += _level_lines(turned, np.ascontiguousarray(where[window].T), shortest, True, (top, left))
    return sorted(lines, key=lambda line: -line.length_px)


def _level_lines(
    planes: list[Floats], where: Mask, shortest: int, upright: bool, origin: tuple[int, int]
) -> list[Line]:
    changes = [cv2.blur(after - before, (3, 1)) for before, after in zip(planes[:3], planes[3:], strict=True)]
    size = cv2.magnitude(changes[0], cv2.magnitude(changes[1], changes[2]))
    rise = np.abs(changes[0][1:] - changes[0][:-1])
    for chroma in changes[1:]:
        rise += 0.7 * np.abs(chroma[1:] - chroma[:-1])
    # Row i of these is the gap after row i + 4.
    step, above, below = rise[4:-4], cv2.max(rise[2:-6], rise[1:-7]), cv2.max(rise[6:-2], rise[7:-1])
    peak = (step >= 0.9 * cv2.max(rise[3:-5], rise[5:-3])) & (step > _FAINTEST) & where[4:-5]
    cut = (step > 2 * above) & (size[2:-7] < 0.6 * step) | (step > 2 * below) & (size[7:-2] < 0.6 * step)
    marks = peak & (cut | (step > 4 * cv2.max(above, below)))
    dense = cv2.blur(marks * np.uint8(255), (shortest, 1), borderType=cv2.BORDER_CONSTANT) > 150
    rows = np.flatnonzero(dense.any(axis=1))
    lines: list[Line] = []
    for row in rows[np.argsort(-dense[rows].sum(axis=1), kind="stable")][:_MOST]:
        for start, stop in _runs(dense[row], marks[row], shortest):
            gap = int(row) + 5
            span = start + origin[0], stop + origin[0]
            if any(
                abs(o.position_px - gap - origin[1]) <= 2 and o.start_px < span[1] and span[0] < o.stop_px
                for o in lines
            ):
                continue
            old, new = (
                np.stack([plane[max(gap - 9, 0) : gap + 9, start:stop] for plane in three])
                for three in (planes[:3], planes[3:])
            )
            at = min(gap, 9)
            if _is_new(old, new, at):
                height = float(np.median(step[row, start:stop][marks[row, start:stop]]))
                lines.append(Line(upright, gap + origin[1], *span, height, _sees_through(old[0], new[0], at)))
    return lines


def _runs(dense: Mask, marks: Mask, shortest: int) -> list[tuple[int, int]]:
    places = np.flatnonzero(dense)
    runs = []
    for run in np.split(places, np.flatnonzero(np.diff(places) > 2 * shortest) + 1):
        start = max(int(run[0]) - shortest // 2, 0)
        marked = start + np.flatnonzero(marks[start : run[-1] + shortest // 2 + 1])
        if len(marked) and marked[-1] - marked[0] >= shortest:
            runs.append((int(marked[0]), int(marked[-1]) + 1))
    return runs


def _is_new(old: Floats, new: Floats, gap: int) -> bool:
    """False along an edge of the source: the side of something that was recoloured, covered or removed."""
    old_steps, new_steps = (
        np.abs(np.diff(strip[:, gap - 5 : gap + 5], axis=1)).sum(axis=0).mean(axis=1) for strip in (old, new)
    )
    had_edge = (
        old_steps[3:6].max() > 2 * np.median(old_steps) + 3 and old_steps[3:6].max() > 0.25 * new_steps[4]
    )
    return bool(new_steps[4] > 1.1 * old_steps[4] + 1 and not had_edge)


def _sees_through(old: Floats, new: Floats, gap: int) -> bool:
    sides = (np.s_[: gap - 2], np.s_[gap + 3 :])
    textures = [[(strip[side, 2:] - strip[side, :-2]).ravel() for strip in (old, new)] for side in sides]
    return all(correlation(before, after, floor=0.5) > 0.6 for before, after in textures)
