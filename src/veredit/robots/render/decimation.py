"""Fewer faces for nearly the same shape: edges collapse while their quadric error is small.

The measure is Garland and Heckbert's. A vertex only ever moves onto a neighbour, so it keeps its material.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from veredit.core.arrays import Floats, Ints, Mask
from veredit.robots.mesh import Mesh
from veredit.robots.render.jit import helper, kernel

_WELD_M = 2e-6
_BORDER_WEIGHT = 2
_SAME_COLOUR = 0.03
_MOST_PASSES = 40
_CREASE_COSINE = 0.79
_NORMAL_STEPS = 64


class Welded(NamedTuple):
    """A mesh whose vertices are joined across its sharp edges."""

    original: Ints
    """For each place, one of the mesh's vertices there."""
    place: Ints
    """For each of the mesh's vertices."""

    @classmethod
    def of(cls, mesh: Mesh) -> "Welded":
        material = np.column_stack([mesh.albedo, mesh.roughness, mesh.metallic])
        keys = np.rint(np.column_stack([mesh.vertices_m / _WELD_M, material * 255, mesh.link])).astype(
            np.int32
        )
        rows = keys.view(f"V{keys.itemsize * keys.shape[1]}").ravel()
        _, original, place = np.unique(rows, return_index=True, return_inverse=True)
        return cls(original, place)


def decimated(mesh: Mesh, welded: Welded, tolerances_m: Sequence[float]) -> Iterator[Ints]:
    """Ever fewer faces of the same places, which stray from the mesh by about each tolerance in turn."""
    points = np.column_stack([mesh.vertices_m[welded.original], np.ones(len(welded.original))])
    albedo, faces = mesh.albedo[welded.original], _proper(welded.place[mesh.faces])
    quadrics = _quadrics(points, faces)
    for tolerance_m in tolerances_m:
        faces = _collapsed(points, albedo, quadrics, faces, tolerance_m)
        yield faces


def _collapsed(points: Floats, albedo: Floats, quadrics: Floats, faces: Ints, tolerance_m: float) -> Ints:
    for _ in range(_MOST_PASSES):
        starts, ends = faces.ravel(), faces[:, [1, 2, 0]].ravel()
        errors = np.empty(len(starts))
        _measure(points, quadrics, starts, ends, errors)
        cheap = np.flatnonzero(errors < tolerance_m**2)
        cheap = cheap[np.abs(albedo[starts[cheap]] - albedo[ends[cheap]]).max(axis=1) < _SAME_COLOUR]
        cheap = cheap[np.argsort(errors[cheap], kind="stable")]
        target, busy = np.arange(len(points)), np.zeros(len(points), bool)
        _collapse(
            points,
            quadrics,
            faces,
            *_faces_around(faces, len(points)),
            starts[cheap],
            ends[cheap],
            target,
            busy,
        )
        before, faces = len(faces), _proper(target[faces])
        if len(faces) >= 0.995 * before:
            break
    return faces


def with_faces(mesh: Mesh, welded: Welded, faces: Ints) -> Mesh:
    """A mesh of these faces of places. Normals are new: a fillet's would bend the flat that took it in."""
    points = mesh.vertices_m[welded.original].astype(float)
    areas = np.cross(points[faces[:, 1]] - points[faces[:, 0]], points[faces[:, 2]] - points[faces[:, 0]])
    normals = np.zeros((faces.size, 3))
    _sum_normals(faces, areas, face_normals(points, faces), *_faces_around(faces, len(points)), normals)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-30
    names = (np.rint(normals * _NORMAL_STEPS).astype(np.int64) & 255) @ (1, 1 << 8, 1 << 16) + (
        faces.ravel() << 24
    )
    _, corner, new_faces = np.unique(names, return_index=True, return_inverse=True)
    kept = welded.original[faces.ravel()[corner]]
    return Mesh(
        vertices_m=mesh.vertices_m[kept],
        normals=normals[corner].astype(np.float32),
        faces=new_faces.reshape(-1, 3).astype(np.int32),
        albedo=mesh.albedo[kept],
        roughness=mesh.roughness[kept],
        metallic=mesh.metallic[kept],
        link=mesh.link[kept],
        translucency=mesh.translucency,
    )


def face_normals(points: Floats, faces: Ints) -> Floats:
    a, b, c = (points.take(corner, axis=0) for corner in faces.T)
    normals = np.cross(b - a, c - a)
    return normals / (np.linalg.norm(normals, axis=1, keepdims=True) + 1e-30)


def _faces_around(faces: Ints, place_count: int) -> tuple[Ints, Ints]:
    """The faces at each place in turn, and where each place's start."""
    order = np.argsort(faces.ravel(), kind="stable")
    return order // 3, np.searchsorted(faces.ravel()[order], np.arange(place_count + 1))


def _proper(faces: Ints) -> Ints:
    return faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]


def _quadrics(points: Floats, faces: Ints) -> Floats:
    """(P, 4, 4): the planes at each place, which count alike. An open edge adds one that stands on it."""
    starts, ends = faces.ravel(), faces[:, [1, 2, 0]].ravel()
    along = (points[ends] - points[starts])[:, :3]
    normals = face_normals(points[:, :3], faces).repeat(3, axis=0)
    edges = np.minimum(starts, ends) * len(points) + np.maximum(starts, ends)
    _, edge, uses = np.unique(edges, return_inverse=True, return_counts=True)
    border = np.flatnonzero(uses[edge] == 1)
    lengths = np.linalg.norm(along[border], axis=1) + 1e-30
    fences = np.cross(along[border], normals[border]) * _BORDER_WEIGHT / lengths[:, None]

    owners = np.concatenate([starts, starts[border], ends[border]])
    normals = np.concatenate([normals, fences, fences])
    planes = [*normals.T, -(normals * points[owners, :3]).sum(axis=1)]
    sums = [np.bincount(owners, a * b, len(points)) for a in planes for b in planes]
    return np.stack(sums, axis=1).reshape(-1, 4, 4).astype(float)


@kernel
def _sum_normals(faces: Ints, areas: Floats, flat: Floats, around: Ints, bounds: Ints, sums: Floats) -> None:
    """For each corner, of the faces at its place that no crease parts from its own, by their area."""
    for corner in range(len(sums)):
        face, place = corner // 3, faces[corner // 3, corner % 3]
        for other in around[bounds[place] : bounds[place + 1]]:
            cosine = (
                flat[face, 0] * flat[other, 0]
                + flat[face, 1] * flat[other, 1]
                + flat[face, 2] * flat[other, 2]
            )
            if abs(cosine) > _CREASE_COSINE:
                for k in range(3):
                    sums[corner, k] += np.sign(cosine) * areas[other, k]


@kernel
def _measure(points: Floats, quadrics: Floats, starts: Ints, ends: Ints, errors: Floats) -> None:
    """The mean squared distance of each edge's end from the planes of its start."""
    for edge in range(len(starts)):
        quadric, point, total = quadrics[starts[edge]], points[ends[edge]], 0.0
        for i in range(4):
            for j in range(4):
                total += point[i] * quadric[i, j] * point[j]
        errors[edge] = total / (quadric[0, 0] + quadric[1, 1] + quadric[2, 2] + 1e-30)


@helper
def _area_vector(points: Floats, a: int, b: int, c: int) -> tuple[float, float, float]:
    ux, uy, uz = points[b, 0] - points[a, 0], points[b, 1] - points[a, 1], points[b, 2] - points[a, 2]
    vx, vy, vz = points[c, 0] - points[a, 0], points[c, 1] - points[a, 1], points[c, 2] - points[a, 2]
    return uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx


@helper
def _turns_a_face(points: Floats, faces: Ints, around: Ints, target: Ints, start: int, end: int) -> bool:
    for face in around:
        k = 0 if faces[face, 0] == start else 1 if faces[face, 1] == start else 2
        b, c = target[faces[face, (k + 1) % 3]], target[faces[face, (k + 2) % 3]]
        if b != end and c != end and b != c:
            (x, y, z), (u, v, w) = _area_vector(points, start, b, c), _area_vector(points, end, b, c)
            if x * u + y * v + z * w < 0.7 * np.sqrt((x * x + y * y + z * z) * (u * u + v * v + w * w)):
                return True
    return False


@kernel
def _collapse(
    points: Floats,
    quadrics: Floats,
    faces: Ints,
    around: Ints,
    bounds: Ints,
    starts: Ints,
    ends: Ints,
    target: Ints,
    busy: Mask,
) -> None:
    """Move each edge's start to its end, unless either has taken part in a collapse already."""
    for edge in range(len(starts)):
        start, end = starts[edge], ends[edge]
        if busy[start] or busy[end]:
            continue
        if not _turns_a_face(points, faces, around[bounds[start] : bounds[start + 1]], target, start, end):
            target[start], busy[start], busy[end] = end, True, True
            for i in range(4):
                for j in range(4):
                    quadrics[end, i, j] += quadrics[start, i, j]
