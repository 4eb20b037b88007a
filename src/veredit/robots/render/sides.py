"""Finds which side of each face can be seen, by looking at each link from all around.

CAD exports keep to no winding, and hold screws and motors that never show. A mesh that has been through
this is drawn without its back faces.
"""

import numpy as np

from veredit.core.arrays import Floats, Ints
from veredit.robots.render.directions import frame_along, hemisphere
from veredit.robots.render.raster import Triangles, draw, new_buffers

_FRAMES = [frame_along(sign * axis) for axis in hemisphere(24) for sign in (1, -1)]
_VIEW_PX = 256
_MOST_FROM_BEHIND = 0.05  # a piece that shows more of its back is a sheet, or is wound at random


def outward_faces(points_m: Floats, link: Ints, faces: Ints, names: Ints | None = None) -> Ints:
    """The faces wound toward where they can be seen from: some twice, and hidden pieces' not at all.

    The result is of `names`, which is the same faces with other numbers for their corners, if it is given.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    seen = np.zeros((len(faces), 2))
    for index in np.unique(link[faces[:, 0]]):
        own = link[faces[:, 0]] == index
        seen[own] = _sightings(points_m, faces[own])
    edges = coo_array((np.ones(faces.size), (faces.ravel(), faces[:, [1, 2, 0]].ravel())), (len(link),) * 2)
    piece = connected_components(edges, directed=False)[1][faces[:, 0]]
    totals = np.column_stack([np.bincount(piece, side)[piece] for side in seen.T])
    shows = (seen > 0) | (totals > _MOST_FROM_BEHIND * totals.sum(axis=1, keepdims=True))
    names = faces if names is None else names
    return np.concatenate([names[shows[:, 0]], names[shows[:, 1], ::-1]])


def _sightings(points_m: Floats, faces: Ints) -> Floats:
    """(F, 2) how many samples see each face's front, and its back."""
    used, corners = np.unique(faces, return_inverse=True)
    faces, points = corners.reshape(-1, 3).astype(np.int32), points_m[used].astype(float)
    points -= (points.min(axis=0) + points.max(axis=0)) / 2
    points *= (_VIEW_PX / 2 - 1) / (np.linalg.norm(points, axis=1).max() + 1e-30)
    normals = np.cross(points[faces[:, 1]] - points[faces[:, 0]], points[faces[:, 2]] - points[faces[:, 0]])
    seen = np.zeros((len(faces), 2))
    for frame in _FRAMES:
        screen = (points @ frame.T + _VIEW_PX / 2).astype(np.float32)
        nearness, face = new_buffers(_VIEW_PX, _VIEW_PX)
        draw(
            *Triangles.among(screen, faces, 0, (_VIEW_PX,) * 2, np.zeros(4, np.float32)),
            0,
            0,
            0,
            nearness,
            face,
        )
        side = (normals @ frame[2] < 0).astype(int)
        seen[np.arange(len(faces)), side] += np.bincount(face[nearness > 0], minlength=len(faces))
    return seen
