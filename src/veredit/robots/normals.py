"""Vertex normals for CAD meshes: smooth across gentle edges, and split along sharp ones."""

import math

import numpy as np

from veredit.core.arrays import Floats, Ints

_WELD_M = 1e-6
_CREASE_COS = math.cos(math.radians(38))
_NORMAL_STEPS = 64
"""Corners of one vertex share it when their normals agree to one part in this many."""


def creased_normals(vertices_m: Floats, faces: Ints) -> tuple[Floats, Floats, Ints]:
    """Return new vertices, their unit normals, and the faces that have an area.

    A corner's normal is the mean of those of the faces around its vertex that lie within the crease
    angle of its own face. Each counts by its area, so that a bevel does not bend the flat beside it.
    """
    first, welded = _unique_rows(np.round(vertices_m / _WELD_M).astype(np.int64))
    points, faces = vertices_m[first], welded[faces]
    a, b, c = points[faces.T]
    area_vectors = np.cross(b - a, c - a)
    areas = np.linalg.norm(area_vectors, axis=1)
    kept = areas > _WELD_M**2
    faces, areas, face_normals = faces[kept], areas[kept], area_vectors[kept] / areas[kept, None]

    corner, neighbour = _corners_sharing_a_vertex(faces.ravel())
    others = face_normals[neighbour // 3]
    cosines = np.einsum("ij,ij->i", face_normals[corner // 3], others)
    # The sign turns round a neighbour that is wound the other way.
    weights = np.sign(cosines) * (np.abs(cosines) > _CREASE_COS) * areas[neighbour // 3]
    sums = np.stack([np.bincount(corner, weights * axis, faces.size) for axis in others.T], axis=1)
    normals = sums / np.linalg.norm(sums, axis=1, keepdims=True)

    keys = np.column_stack([faces.ravel(), np.round(normals * _NORMAL_STEPS).astype(np.int64)])
    first, shared = _unique_rows(keys)
    return points[faces.ravel()[first]], normals[first], shared.reshape(-1, 3)


def _corners_sharing_a_vertex(vertex_of_corner: Ints) -> tuple[Ints, Ints]:
    """Every ordered pair of such corners, including each corner with itself."""
    order = np.argsort(vertex_of_corner, kind="stable")
    degree = np.bincount(vertex_of_corner)
    group_start, group_size = (np.cumsum(degree) - degree)[vertex_of_corner], degree[vertex_of_corner]
    corner = np.repeat(np.arange(len(order)), group_size)
    rank = np.arange(len(corner)) - (np.cumsum(group_size) - group_size)[corner]
    return corner, order[group_start[corner] + rank]


def _unique_rows(rows: Ints) -> tuple[Ints, Ints]:
    """As `np.unique(axis=0)` gives index and inverse, but several times faster."""
    order = np.lexsort(rows.T[::-1])
    is_new = np.ones(len(rows), bool)
    is_new[1:] = np.diff(rows[order], axis=0).any(axis=1)
    inverse = np.empty(len(rows), np.int64)
    inverse[order] = np.cumsum(is_new) - 1
    return order[is_new], inverse
