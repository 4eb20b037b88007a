"""The z-buffer: which triangle each sample sees.

A vertex on screen is (x, y, nearness). Nearness is positive, grows toward the viewer and is linear
across the screen: 1/z for a camera, height for a light. A buffer holds 0 where it is empty.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from veredit.core.arrays import Floats, Ints
from veredit.core.camera import Camera
from veredit.core.errors import UsageError
from veredit.robots.mesh import PosedMesh
from veredit.robots.render.jit import exact_kernel, kernel

NEAR_M = 0.01
NO_NAMES: Ints = np.empty(0, np.int32)

Box = tuple[int, int, int, int]


def link_matrices(posed: PosedMesh) -> Floats:
    """(L, 3, 4) float32, as the compiled code takes them."""
    if not np.isfinite(posed.T_camera_link).all():
        raise UsageError(
            "A mesh's pose holds NaN or infinity, so it cannot be drawn. Check its joint values."
        )
    return np.ascontiguousarray(posed.T_camera_link[:, :3], np.float32)


def camera_points(posed: PosedMesh) -> Floats:
    """(V, 3) the vertices in the camera's frame."""
    return move(posed.mesh.vertices_m, posed.mesh.link, link_matrices(posed))


@dataclass(frozen=True, eq=False)
class Projected:
    """One mesh on a camera's screen, cut at the near plane."""

    screen: Floats
    """(V, 3). Nearness is negative behind the near plane."""
    faces: Ints
    cut_screen: Floats
    """(3 C, 3) the corners of what is left of the faces that cross the near plane."""
    cut_from: Ints
    """(C,) the face that each came from."""
    bounds_xyxy: Floats

    @classmethod
    def of(cls, points_m: Floats, faces: Ints, camera: Camera) -> "Projected":
        lens = np.array([camera.fx, camera.fy, camera.cx, camera.cy], np.float32)
        screen, bounds = np.empty_like(points_m), np.array([np.inf, np.inf, -np.inf, -np.inf], np.float32)
        cut_screen, cut_from = screen[:0], NO_NAMES
        if _project(points_m, lens, screen, bounds):
            cut_m, cut_from = _cut(points_m, faces)
            cut_screen = np.empty_like(cut_m)
            _project(cut_m, lens, cut_screen, bounds)
        return cls(screen, faces, cut_screen, cut_from, bounds)


def pixel_box(meshes: Sequence[Projected], camera: Camera, samples: int) -> Box:
    """The pixels of `camera` that meshes may cover, which were projected at `samples` times its size."""
    if not meshes:
        return 0, 0, 0, 0
    bounds = np.array([mesh.bounds_xyxy for mesh in meshes]) / samples
    size = (camera.width, camera.height)
    x0, y0 = np.floor(np.clip(bounds[:, :2].min(axis=0), 0, size))
    x1, y1 = np.ceil(np.clip(bounds[:, 2:].max(axis=0), 0, size))
    return (int(x0), int(y0), int(x1), int(y1)) if x1 > x0 and y1 > y0 else (0, 0, 0, 0)


def rasterise(meshes: Sequence[Projected], box_xyxy: Box) -> tuple[Floats, Ints]:
    """The nearness and the face at each sample of the box.

    Faces are numbered through all meshes in turn. The face is undefined where the nearness is 0.
    """
    x0, y0, x1, y1 = box_xyxy
    nearness, face = np.zeros((y1 - y0, x1 - x0), np.float32), np.empty((y1 - y0, x1 - x0), np.int32)
    first = 0
    for mesh in meshes:
        if mesh.bounds_xyxy[1] < y1 and mesh.bounds_xyxy[3] > y0:
            draw(mesh.screen, mesh.faces, first, NO_NAMES, x0, y0, nearness, face)
            if len(mesh.cut_from):
                corners = np.arange(len(mesh.cut_screen), dtype=np.int32).reshape(-1, 3)
                draw(mesh.cut_screen, corners, first, mesh.cut_from, x0, y0, nearness, face)
        first += len(mesh.faces)
    return nearness, face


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
def _project(points: Floats, lens: Floats, screen: Floats, bounds: Floats) -> bool:
    """Fill `screen` and widen `bounds`. True if any point lies behind the near plane."""
    fx, fy, cx, cy = lens[0], lens[1], lens[2], lens[3]
    left, top, right, bottom = bounds[0], bounds[1], bounds[2], bounds[3]
    behind = False
    for i in range(len(points)):
        if points[i, 2] < np.float32(NEAR_M):
            screen[i, 0], screen[i, 1], screen[i, 2] = 0, 0, -1
            behind = True
            continue
        nearness = np.float32(1) / points[i, 2]
        x, y = points[i, 0] * nearness * fx + cx, points[i, 1] * nearness * fy + cy
        screen[i, 0], screen[i, 1], screen[i, 2] = x, y, nearness
        left, top, right, bottom = min(left, x), min(top, y), max(right, x), max(bottom, y)
    bounds[0], bounds[1], bounds[2], bounds[3] = left, top, right, bottom
    return behind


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
    screen: Floats, faces: Ints, first: int, names: Ints, x0: int, y0: int, nearness: Floats, face: Ints
) -> None:
    """Scan-convert faces into buffers whose corner is (x0, y0).

    Face `i` is written as `first + i`, or as `first + names[i]` if there are names. Two faces that share
    an edge compute it with the same arithmetic, so no sample falls between them.
    """
    height, width = nearness.shape
    left, top = np.float32(x0), np.float32(y0)
    right, bottom = np.float32(x0 + width), np.float32(y0 + height)
    half = np.float32(0.5)
    for i in range(len(faces)):
        a, b, c = np.uint32(faces[i, 0]), np.uint32(faces[i, 1]), np.uint32(faces[i, 2])
        ya, yb, yc = screen[a, 1], screen[b, 1], screen[c, 1]
        xa, xb, xc = screen[a, 0], screen[b, 0], screen[c, 0]
        row0 = max(np.ceil(min(ya, yb, yc) - half), top)
        row1 = min(np.ceil(max(ya, yb, yc) - half), bottom)
        column0 = max(np.ceil(min(xa, xb, xc) - half), left)
        column1 = min(np.ceil(max(xa, xb, xc) - half), right)
        # Most faces of a dense mesh fall between samples. One test for all causes mispredicts least.
        if min(row1 - row0, column1 - column0, screen[a, 2], screen[b, 2], screen[c, 2]) <= 0:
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
        name = np.int32(first + (names[i] if len(names) else i))

        for row in range(int(row0), int(row1)):
            y = row + 0.5
            long_x = ax + (y - ay) * long_slope
            upper_x, lower_x = ax + (y - ay) * upper_slope, bx + (y - by) * lower_slope
            short_x = upper_x if y < by else lower_x
            start = math.ceil(max(min(long_x, short_x) - 0.5, column0))
            stop = math.ceil(min(max(long_x, short_x) - 0.5, column1))
            value = an + (start + 0.5 - ax) * per_x + (y - ay) * per_y
            v = np.uint32(row - y0)
            for column in range(start - x0, stop - x0):
                u = np.uint32(column)
                held, here = nearness[v, u], np.float32(value)
                face[v, u] = name if here > held else face[v, u]
                nearness[v, u] = max(here, held)
                value += per_x
