"""Finding new edges that are dead straight, as the sides of a paste or a tile are.

Rows and columns are searched everywhere. Other directions are searched along the outline of the change.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.verify.model import Box
from veredit.verify.pixels.geometry import moved, pulled
from veredit.verify.pixels.planes import Ycc, correlation, length

_REACH_PX = 11  # of the strip at each side of a line
_MOST = 16  # rows of one search that are looked into
_ACROSS = np.array([[0.0, 1, 0], [1, 0, 0], [0, 0, 1]])


@dataclass(frozen=True, eq=False)
class Line:
    ends_px: Floats
    """(2, 2)"""
    step: float
    """In grey levels."""
    crispness: float
    """The share of the step that is taken between two neighbouring pixels. A lens gives about a half."""
    untouched_sides: int
    """On how many sides the source is left as it was."""
    see_through: bool
    """Whether the source shows on both sides, so that the line cannot be a new thing's edge."""

    @property
    def length_px(self) -> float:
        return float(length(self.ends_px[1] - self.ends_px[0]))

    @property
    def direction(self) -> Floats:
        return (self.ends_px[1] - self.ends_px[0]) / self.length_px

    @property
    def box_xyxy(self) -> Box:
        (left, top), (right, bottom) = (
            np.maximum(self.ends_px.min(axis=0) - 2, 0),
            self.ends_px.max(axis=0) + 2,
        )
        return int(left), int(top), int(right), int(bottom)

    def meets(self, other: "Line", within_px: float) -> bool:
        """Whether the two make a square corner."""
        gaps = length(self.ends_px[:, None] - other.ends_px)
        return bool(abs(self.direction @ other.direction) < 0.1 and gaps.min() < within_px)


def find_lines(old: Ycc, new: Ycc, where: Mask, changed: Mask, faintest: float) -> list[Line]:
    """The longest first. `faintest` is the least step that counts, in grey levels."""
    shortest = max(round(0.045 * max(where.shape)), 16) | 1
    if min(where.shape) < 2 * _REACH_PX + 2:
        return []
    planes, inside = [*old, *new], where.view(np.uint8)
    lines = [*_level_lines(planes, inside, np.eye(3), shortest, faintest)]
    lines += _level_lines(
        [cv2.transpose(p) for p in planes], cv2.transpose(inside), _ACROSS, shortest, faintest
    )
    for transform, size_wh in _slanted_strips(changed, 3 * shortest):
        strips = [pulled(plane, transform, size_wh) for plane in planes]
        within = pulled(np.pad(inside[1:-1, 1:-1], 1), transform, size_wh, cv2.INTER_NEAREST)
        lines += _level_lines(strips, within, transform, 2 * shortest + 1, faintest, slack_px=1)
    distinct: list[Line] = []
    for line in sorted(lines, key=lambda line: -line.length_px):
        if not any(_lies_on(line, other) for other in distinct):
            distinct.append(line)
    return distinct


def _lies_on(line: Line, other: Line) -> bool:
    x, y = other.direction
    along, aside = np.array([[x, y], [-y, x]]) @ (line.ends_px - other.ends_px[0]).T
    return bool(np.abs(aside).max() < 6 and 0 < along.mean() < other.length_px)


def _slanted_strips(changed: Mask, shortest: int) -> Iterator[tuple[Floats, tuple[int, int]]]:
    """For each long straight stretch of the outline, the transform from a strip along it, and its size."""
    for outline in cv2.findContours(changed.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
        if len(outline) < 2 * shortest:
            continue
        points = outline[:, 0]
        turns = sorted(
            int(np.abs(points - turn).sum(axis=1).argmin()) for turn in cv2.approxPolyDP(outline, 4, True)
        )
        for first, last in zip(turns, [*turns[1:], turns[0] + len(points)], strict=True):
            stretch = points.take(np.arange(first, last), axis=0, mode="wrap").astype(np.float32) + 0.5
            if len(stretch) < 0.7 * shortest:
                continue
            x, y, *centre = cv2.fitLine(stretch, cv2.DIST_HUBER, 0, 0.01, 0.001).ravel().tolist()
            span = int(length(stretch[-1] - stretch[0]))
            if span >= shortest and min(abs(x), abs(y)) * span > 3:
                transform = np.array([[x, -y, 0], [y, x, 0], [0, 0, 1]])
                half = np.array([span / 2 + 4, _REACH_PX + 7])
                transform[:2, 2] = (stretch[0] + stretch[-1]) / 2 - transform[:2, :2] @ half
                aside = np.dot(np.array(centre) - (stretch[0] + stretch[-1]) / 2, (-y, x))
                transform[:2, 2] += aside * np.array([-y, x])
                yield transform, (span + 8, 2 * _REACH_PX + 14)


def _level_lines(
    planes: list[Floats], where: Rgb, transform: Floats, shortest: int, faintest: float, slack_px: int = 0
) -> Iterator[Line]:
    """The lines along rows. `slack_px` lets a line wander by a row, as a resampled one does."""
    changes = [
        cv2.blur(after - before, (3 + 4 * slack_px, 1))
        for before, after in zip(planes[:3], planes[3:], strict=True)
    ]
    rise = cv2.absdiff(changes[0][1:], changes[0][:-1])
    for chroma in changes[1:]:
        rise = cv2.scaleAdd(cv2.absdiff(chroma[1:], chroma[:-1]), 0.7, rise)
    # Row i of these is the gap before row i + 5.
    step = rise[4:-4]
    calmer = cv2.min(cv2.max(rise[2:-6], rise[1:-7]), cv2.max(rise[6:-2], rise[7:-1]))
    least = cv2.max(0.85 * cv2.max(rise[3:-5], rise[5:-3]), 2 * calmer)
    marks = ((step >= least) & (step > faintest)).view(np.uint8) & where[4:-5]
    if slack_px:
        marks, step = (cv2.dilate(plane, np.ones((3, 1), np.uint8)) for plane in (marks, step))
    dense = cv2.blur(marks * np.uint8(255), (shortest, 1), borderType=cv2.BORDER_CONSTANT) > 160
    dense[: _REACH_PX - 5] = dense[len(dense) + 5 - _REACH_PX :] = False
    counts = np.count_nonzero(dense, axis=1)
    for row in np.argsort(-counts, kind="stable")[: min(_MOST, np.count_nonzero(counts))]:
        gap = int(row) + 5
        for start, stop in _runs(dense[row], marks[row], shortest):
            strips = np.stack([plane[gap - _REACH_PX : gap + _REACH_PX, start:stop] for plane in planes])
            height = float(np.median(step[row, start:stop][marks[row, start:stop] > 0]))
            ends = moved(transform, np.array([[start, gap], [stop, gap]], float))
            if line := _described(strips[:3], strips[3:], ends, height):
                yield line


def _runs(dense: Mask, marks: Rgb, shortest: int) -> Iterator[tuple[int, int]]:
    places = np.flatnonzero(dense)
    for run in np.split(places, np.flatnonzero(np.diff(places) > 2 * shortest) + 1):
        start = max(int(run[0]) - shortest // 2, 0)
        marked = start + np.flatnonzero(marks[start : run[-1] + shortest // 2 + 1])
        if len(marked) and marked[-1] - marked[0] >= shortest:
            yield int(marked[0]), int(marked[-1]) + 1


def _described(old: Floats, new: Floats, ends_px: Floats, step: float) -> Line | None:
    """From (3, rows, columns) strips with the line in the middle. None along an edge of the source."""
    change, near = new - old, np.s_[_REACH_PX - 2 : _REACH_PX + 1]
    luma, *chroma = np.abs(np.diff(change, axis=1))[:, near].mean(axis=(1, 2))
    telling = np.s_[1:] if sum(chroma) > 2 * luma else np.s_[:]
    old_steps, new_steps = (
        np.abs(np.diff(strip[telling], axis=1)).sum(axis=0).mean(axis=1) for strip in (old, new)
    )
    old_edge, new_edge = old_steps[near].max(), new_steps[near].max()
    had_edge = old_edge > 2 * np.median(old_steps) + 1 and old_edge > 0.25 * new_edge
    if had_edge or new_edge < 1.03 * old_edge + 0.5:
        return None
    rises = np.median(np.abs(np.diff(change, axis=1)).sum(axis=0), axis=1)
    crispness = rises[near].max() / (rises[near].sum() + 1e-3)
    untouched, showing, least = 0, 0, np.inf
    for side in (np.s_[:, : _REACH_PX - 4], np.s_[:, _REACH_PX + 4 :]):
        size = np.abs(change[side]).sum(axis=0).mean(axis=0)
        before, after = (strip[side][0] - strip[side][0].mean(axis=1, keepdims=True) for strip in (old, new))
        textures = [(rows[:, 3:] - rows[:, :-3]).ravel() for rows in (before, after)]
        calm = np.median(size) < 1.5 + 0.12 * step + 0.25 * np.median(old_steps)
        least = min(least, float(np.median(size)))
        untouched += bool(calm)
        showing += bool(calm or correlation(textures[0], textures[1], floor=0.3) > 0.65)
    if untouched == 2 and new_edge < 2 * old_edge:  # fine stripes that were resampled
        return None
    return Line(
        ends_px,
        step,
        float(crispness),
        untouched,
        showing == 2 and step > 0.5 * least and (untouched > 0 or step > 12),
    )
