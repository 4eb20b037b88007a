"""Finds a mesh's sharp edges, so that shading can round them.

A CAD model's edges are perfectly sharp. A real part's are not, and the line of light on them is most of
what shows the form of a black, boxy part.
"""

import numpy as np

from veredit.core.arrays import Floats, Ints
from veredit.robots.mesh import Mesh

WIDTH_M = 0.001
_WELD_M = 2e-5
_LEAST_COSINE, _MOST_COSINE = -0.5, 0.85


def find_bevels(mesh: Mesh) -> tuple[Ints, Floats]:
    """For each face a row of the second array, or -1 if no sharp edge touches it.

    A row is (3, 6), for up to three edges: the normal beyond the edge, then each corner's distance from
    the edge in units of `WIDTH_M`.
    """
    row_of_face = np.full(len(mesh.faces), -1, np.int32)
    if mesh.translucency or not len(mesh.faces):  # flesh has no edges, and is a new mesh in every frame
        return row_of_face, np.empty((0, 3, 6), np.float32)
    starts, ends = mesh.faces[:, [1, 2, 0]].ravel(), mesh.faces[:, [2, 0, 1]].ravel()
    sharp, beyond = _sharp_sides(mesh, starts, ends)

    # A side that is not sharp takes an edge that meets it. Else the rounding would end at each face.
    at_vertex = np.full(len(mesh.vertices_m), -1)
    at_vertex[ends[sharp]] = at_vertex[starts[sharp]] = np.arange(len(sharp))
    edge = at_vertex[starts]
    edge[sharp] = np.arange(len(sharp))
    edge = edge.reshape(-1, 3)
    faces = np.flatnonzero(edge.max(axis=1) >= 0)
    row_of_face[faces] = np.arange(len(faces))
    edge = np.where(edge[faces] >= 0, edge[faces], edge[faces].max(axis=1, keepdims=True))

    origins = mesh.vertices_m[starts[sharp]]
    along = mesh.vertices_m[ends[sharp]] - origins
    along /= np.linalg.norm(along, axis=1, keepdims=True) + 1e-20
    origins, along = origins[edge], along[edge]
    widths = [
        np.linalg.norm(np.cross(mesh.vertices_m[corner, None] - origins, along), axis=2) / WIDTH_M
        for corner in mesh.faces[faces].T
    ]
    return row_of_face, np.ascontiguousarray(np.dstack([beyond[edge], *widths]), np.float32)


def _sharp_sides(mesh: Mesh, starts: Ints, ends: Ints) -> tuple[Ints, Floats]:
    """Which of the faces' sides meet another face at an angle, and that face's normal."""
    cells = np.rint(mesh.vertices_m / _WELD_M).astype(np.int64) & 0x3FFFF
    places = cells @ np.array([1, 1 << 18, 1 << 36]) + (mesh.link.astype(np.int64) << 54)
    welded = np.unique(places, return_inverse=True)[1]
    a, b = welded[starts], welded[ends]
    names = np.minimum(a, b) * len(welded) + np.maximum(a, b)
    order = np.argsort(names)
    twin = np.flatnonzero(np.diff(names[order]) == 0)
    one, other = order[twin], order[twin + 1]
    split = (starts[one] != ends[other]) & (starts[one] != starts[other])
    one, other = one[split], other[split]

    normals = [(mesh.normals[starts[sides]] + mesh.normals[ends[sides]]) / 2 for sides in (one, other)]
    cosine = (normals[0] * normals[1]).sum(axis=1)
    sharp = (cosine > _LEAST_COSINE) & (cosine < _MOST_COSINE)
    return np.concatenate([one[sharp], other[sharp]]), np.concatenate([normals[1][sharp], normals[0][sharp]])
