"""The z-buffer: which triangle each sample sees.

A vertex on screen is (x, y, nearness). Nearness is positive, grows toward the viewer and is linear
across the screen: 1/z for a camera, height for a light. A buffer holds 0 where it is empty.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from veredit.core.arrays import Floats, Ints
from veredit.core.camera import Camera
from veredit.core.errors import UsageError
from veredit.robots.mesh import PosedMesh
from veredit.robots.render.jit import exact_kernel, kernel
from veredit.robots.render.lanes import LANES, write_nearer

NEAR_M = 0.01

Box = tuple[int, int, int, int]


def link_matrices(posed: PosedMesh) -> Floats:
    """(L, 3, 4) float32, as the compiled code takes them."""
    if not np.isfinite(posed.T_camera_link).all():
        raise UsageError(
            "A mesh's pose holds NaN or infinity, so it cannot be drawn. Check its joint values."
        )
    return np.ascontiguousarray(posed.T_camera_link[:, :3], np.float32)


class Triangles(NamedTuple):
    """Those faces of a mesh that may cover a sample."""

    screen: Floats
    """(V, 3)."""
    faces: Ints
    names: Ints
    """Each one's number in the mesh."""

    @classmethod
    def among(
        cls, screen: Floats, faces: Ints, facing: int, size_wh: tuple[int, int], bounds: Floats
    ) -> "Triangles":
        """Widens `bounds` to hold them. `facing` is the sign of a front face's area, or 0 to keep all."""
        kept, names = np.empty_like(faces), np.empty(len(faces), np.int32)
        count = _choose(screen, faces, np.float32(facing), *map(np.float32, size_wh), kept, names, bounds)
        return cls(screen, kept[:count], names[:count])


@dataclass(frozen=True, eq=False)
class Projected:
    """One mesh on a camera's screen, cut at the near plane."""

    parts: list[Triangles]
    face_count: int
    box_xyxy: Box
    """The samples that it may cover. All 0 if there are none."""

    @classmethod
    def of(cls, points_m: Floats, faces: Ints, camera: Camera, is_one_sided: bool = False) -> "Projected":
        lens = np.array([camera.fx, camera.fy, camera.cx, camera.cy], np.float32)
        screen, bounds = np.empty_like(points_m), np.array([np.inf, np.inf, 0, 0], np.float32)
        view = (-1 if is_one_sided else 0, (camera.width, camera.height), bounds)
        is_cut = _project(points_m, lens, screen)
        parts = [Triangles.among(screen, faces, *view)]
        if is_cut:
            cut_m, cut_from = _cut(points_m, faces)
            screen = np.empty_like(cut_m)
            _project(cut_m, lens, screen)
            cut = Triangles.among(screen, np.arange(len(cut_m), dtype=np.int32).reshape(-1, 3), *view)
            parts.append(cut._replace(names=cut_from[cut.names]))
        x0, y0, x1, y1 = map(int, bounds) if bounds[2] else (0, 0, 0, 0)
        return cls(parts, len(faces), (x0, y0, x1, y1))


def new_buffers(height: int, width: int) -> tuple[Floats, Ints]:
    """An empty nearness and an undefined face for each sample, with the spare memory that `draw` needs."""
    nearness, face = np.zeros(height * width + LANES, np.float32), np.empty(height * width + LANES, np.int32)
    return nearness[:-LANES].reshape(height, width), face[:-LANES].reshape(height, width)


def rasterise(meshes: Sequence[Projected], box_xyxy: Box) -> tuple[Floats, Ints]:
    """The nearness and the face at each sample of the box.

    Faces are numbered through all meshes in turn. The face is undefined where the nearness is 0.
    """
    x0, y0, x1, y1 = box_xyxy
    nearness, face = new_buffers(y1 - y0, x1 - x0)
    first = 0
    for mesh in meshes:
        if overlap(mesh.box_xyxy, box_xyxy):
            for part in mesh.parts:
                draw(*part, first, x0, y0, nearness, face)
        first += mesh.face_count
    return nearness, face


def overlap(one: Box, other: Box) -> Box | None:
    x0, y0, x1, y1 = (
        max(one[0], other[0]),
        max(one[1], other[1]),
        min(one[2], other[2]),
        min(one[3], other[3]),
    )
    return (x0, y0, x1, y1) if x1 > x0 and y1 > y0 else None


def union(boxes: Sequence[Box]) -> Box:
    """All 0 if there are none."""
    x0, y0, x1, y1 = zip(*(boxes or [(0, 0, 0, 0)]), strict=True)
    return min(x0), min(y0), max(x1), max(y1)


def move(points: Floats, link: Ints, matrices: Floats) -> Floats:
    """Apply to each point the (3, 4) matrix of its link."""
    moved = np.empty((len(points), 3), np.float32)
    _move(points, link, matrices, moved)
    return moved


@kernel
def _move(points: Floats, link: Ints, matrices: Floats, moved: Floats) -> None:
    for i in range(len(points)):
        k = np.uint32(link[i])
        x, y, z = points[i, 0], points[i, 1], points[i, 2]
        for j in range(3):
            moved[i, j] = (
                matrices[k, j, 0] * x + matrices[k, j, 1] * y + matrices[k, j, 2] * z + matrices[k, j, 3]
            )


@kernel
def _project(points: Floats, lens: Floats, screen: Floats) -> bool:
    """Fill `screen`, whose nearness is negative behind the near plane. True if any point lies there."""
    fx, fy, cx, cy = lens[0], lens[1], lens[2], lens[3]
    behind = False
    for i in range(len(points)):
        if points[i, 2] < np.float32(NEAR_M):
            screen[i, 0], screen[i, 1], screen[i, 2] = 0, 0, -1
            behind = True
            continue
        nearness = np.float32(1) / points[i, 2]
        x, y = points[i, 0] * nearness * fx + cx, points[i, 1] * nearness * fy + cy
        screen[i, 0], screen[i, 1], screen[i, 2] = x, y, nearness
    return behind


@exact_kernel
def _choose(
    screen: Floats,
    faces: Ints,
    facing: np.float32,
    width: np.float32,
    height: np.float32,
    kept: Ints,
    names: Ints,
    bounds: Floats,
) -> int:
    """Most faces look away or fall between samples, in no order that a branch could predict."""
    zero, half, count = np.float32(0), np.float32(0.5), np.uint32(0)
    left, top, right, bottom = bounds[0], bounds[1], bounds[2], bounds[3]
    for i in range(len(faces)):
        a, b, c = np.uint32(faces[i, 0]), np.uint32(faces[i, 1]), np.uint32(faces[i, 2])
        xa, xb, xc = screen[a, 0], screen[b, 0], screen[c, 0]
        ya, yb, yc = screen[a, 1], screen[b, 1], screen[c, 1]
        x0, x1 = max(np.ceil(min(xa, xb, xc) - half), zero), min(np.ceil(max(xa, xb, xc) - half), width)
        y0, y1 = max(np.ceil(min(ya, yb, yc) - half), zero), min(np.ceil(max(ya, yb, yc) - half), height)
        area = facing * ((xb - xa) * (yc - ya) - (xc - xa) * (yb - ya)) + np.float32(1e-4)
        shows = min(x1 - x0, y1 - y0, screen[a, 2], screen[b, 2], screen[c, 2], area) > zero
        kept[count, 0], kept[count, 1], kept[count, 2], names[count] = a, b, c, i
        count = np.uint32(count + shows)
        aside = np.float32(1e30) * np.float32(not shows)
        left, top = min(left, x0 + aside), min(top, y0 + aside)
        right, bottom = max(right, x1 - aside), max(bottom, y1 - aside)
    bounds[0], bounds[1], bounds[2], bounds[3] = left, top, right, bottom
    return int(count)


def _cut(points: Floats, faces: Ints) -> tuple[Floats, Ints]:
    """The triangles that remain of the faces that cross the near plane, and the face of each."""
    near = np.float32(NEAR_M)
    behind = (points[:, 2] < near).view(np.uint8)
    count = behind[faces[:, 0]] + behind[faces[:, 1]] + behind[faces[:, 2]]

    def turned(which: Ints, odd_one: int) -> list[Floats]:
        """Corners, with the one that is alone on its side of the plane first."""
        first = (behind[faces[which]] == odd_one).argmax(axis=1)
        return [points[faces[which, (first + step) % 3]] for step in range(3)]

    def crossing(seen: Floats, unseen: Floats) -> Floats:
        point = seen + (unseen - seen) * ((near - seen[:, 2:]) / (unseen[:, 2:] - seen[:, 2:]))
        point[:, 2] = near
        return point

    tips, quads = np.flatnonzero(count == 2), np.flatnonzero(count == 1)
    a, b, c = turned(tips, 0)
    triangles = [(a, crossing(a, b), crossing(a, c))]
    a, b, c = turned(quads, 1)
    triangles += [(b, c, crossing(c, a)), (b, crossing(c, a), crossing(b, a))]
    corners = np.concatenate([np.stack(triangle, axis=1) for triangle in triangles])
    return corners.reshape(-1, 3), np.concatenate([tips, quads, quads]).astype(np.int32)


@exact_kernel
def draw(
    screen: Floats, faces: Ints, names: Ints, first: int, x0: int, y0: int, nearness: Floats, face: Ints
) -> None:
    """Scan-convert faces into `new_buffers` whose corner is (x0, y0).

    Face `i` is written as `first + names[i]`. Two faces that share an edge compute it with the same
    arithmetic, so no sample falls between them.
    """
    height, width = nearness.shape
    left, top = np.float32(x0), np.float32(y0)
    right, bottom = np.float32(x0 + width), np.float32(y0 + height)
    half, last = np.float32(0.5), x0 + width
    for i in range(len(faces)):
        a, b, c = np.uint32(faces[i, 0]), np.uint32(faces[i, 1]), np.uint32(faces[i, 2])
        ya, yb, yc = screen[a, 1], screen[b, 1], screen[c, 1]
        xa, xb, xc = screen[a, 0], screen[b, 0], screen[c, 0]
        row0 = max(np.ceil(min(ya, yb, yc) - half), top)
        row1 = min(np.ceil(max(ya, yb, yc) - half), bottom)
        column0 = max(np.ceil(min(xa, xb, xc) - half), left)
        column1 = min(np.ceil(max(xa, xb, xc) - half), right)
        if min(row1 - row0, column1 - column0) <= 0:
            continue

        a, b = (b, a) if yb < ya else (a, b)
        b, c = (c, b) if yc < max(ya, yb) else (b, c)
        a, b = (b, a) if yc < min(ya, yb) else (a, b)
        ax, ay, an = np.float64(screen[a, 0]), np.float64(screen[a, 1]), np.float64(screen[a, 2])
        bx, by, bn = np.float64(screen[b, 0]), np.float64(screen[b, 1]), np.float64(screen[b, 2])
        cx, cy, cn = np.float64(screen[c, 0]), np.float64(screen[c, 1]), np.float64(screen[c, 2])
        area = (bx - ax) * (cy - ay) - (cx - ax) * (by - ay)
        if area == 0:
            continue
        per_x = ((bn - an) * (cy - ay) - (cn - an) * (by - ay)) / area
        per_y = ((cn - an) * (bx - ax) - (bn - an) * (cx - ax)) / area
        long_slope = (cx - ax) / (cy - ay)
        upper_slope, lower_slope = (bx - ax) / max(by - ay, 1e-30), (cx - bx) / max(cy - by, 1e-30)
        name = np.int32(first + names[i])

        for row in range(int(row0), int(row1)):
            y = row + 0.5
            long_x = ax + (y - ay) * long_slope
            upper_x, lower_x = ax + (y - ay) * upper_slope, bx + (y - by) * lower_slope
            short_x = upper_x if y < by else lower_x
            start = math.ceil(max(min(long_x, short_x) - 0.5, column0))
            stop = math.ceil(min(max(long_x, short_x) - 0.5, column1))
            value = an + (start + 0.5 - ax) * per_x + (y - ay) * per_y
            origin = (row - y0) * width - x0
            while True:  # an empty span goes through once, which costs less than to ask
                write_nearer(
                    nearness,
                    face,
                    origin + min(start, last),
                    np.int32(stop - start),
                    np.float32(value),
                    np.float32(per_x),
                    name,
                )
                start, value = start + LANES, value + LANES * per_x
                if start >= stop:
                    break
