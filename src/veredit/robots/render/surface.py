"""What is worked out once for a mesh: that it is safe to draw, its edges, and simpler shapes for shadows."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from veredit.core.arrays import Floats, Ints
from veredit.core.errors import UsageError
from veredit.robots.mesh import Mesh, PosedMesh
from veredit.robots.render.bevels import find_bevels

SPACING_M = 0.0025
_DENSE_FACES, _COARSE_CELL_M = 150_000, 0.0012
_MOST_DRAWS = 500_000
_R2 = np.array([0.7548776662466927, 0.5698402909980532])  # steps of a low-discrepancy sequence


@dataclass(frozen=True, eq=False)
class Surface:
    """Positions are in their link's frame."""

    points_m: Floats
    """(P, 3), about `SPACING_M` apart. They block the ambient light."""
    point_link: Ints
    vertices_m: Floats
    """Of the mesh itself, or of a coarser one if it is very dense. They block the key light."""
    vertex_link: Ints
    faces: Ints
    bevel_of_face: Ints
    bevels: Floats
    """See `find_bevels`."""
    link_count: int


_SURFACES: WeakKeyDictionary[Mesh, Surface] = WeakKeyDictionary()


def surface_of(posed: PosedMesh) -> Surface:
    """Raises if compiled code, which checks no index, could not read the mesh."""
    surface = _SURFACES.get(posed.mesh)
    if surface is None:
        _check(posed.mesh)
        surface = _SURFACES[posed.mesh] = _prepare(posed.mesh)
    shape = posed.T_camera_link.shape
    if shape[1:] != (4, 4) or shape[0] < surface.link_count:
        raise UsageError(f"This mesh needs a pose of shape ({surface.link_count}, 4, 4), not {shape}.")
    return surface


def _prepare(mesh: Mesh) -> Surface:
    points_m, point_link = _scatter(mesh)
    vertices_m, vertex_link, faces = _coarsen(mesh)
    bevel_of_face, bevels = find_bevels(mesh)
    link_count = int(mesh.link.max(initial=-1)) + 1
    return Surface(points_m, point_link, vertices_m, vertex_link, faces, bevel_of_face, bevels, link_count)


def _check(mesh: Mesh) -> None:
    count = len(mesh.vertices_m)
    layouts = {
        **dict.fromkeys(("vertices_m", "normals", "albedo"), ((count, 3), "float32")),
        **dict.fromkeys(("roughness", "metallic"), ((count,), "float32")),
        "link": ((count,), "int32"),
        "faces": ((len(mesh.faces), 3), "int32"),
    }
    for name, (shape, dtype) in layouts.items():
        array = getattr(mesh, name)
        if array.shape != shape or array.dtype != dtype:
            raise UsageError(f"A mesh's {name} must be {dtype} {shape}, not {array.dtype} {array.shape}.")
        if not np.isfinite(array).all():
            raise UsageError(f"A mesh's {name} hold NaN or infinity. Repair the model or export it again.")
    if mesh.faces.size and (mesh.faces.min() < 0 or mesh.faces.max() >= count or mesh.link.min() < 0):
        raise UsageError(f"A mesh's faces must index its {count} vertices, and its links must count from 0.")


def _scatter(mesh: Mesh) -> tuple[Floats, Ints]:
    a, b, c = (mesh.vertices_m.take(corner, axis=0) for corner in mesh.faces.T)
    ab, ac = b - a, c - a
    running_area = np.cumsum(np.linalg.norm(np.cross(ab, ac), axis=1) / 2, dtype=np.float64)
    area = float(running_area[-1]) if len(running_area) else 0.0
    if area == 0:
        return np.empty((0, 3), np.float32), np.empty(0, np.int32)

    draws = np.arange(min(int(3 * area / SPACING_M**2) + 1, _MOST_DRAWS)) + 0.5
    face = np.searchsorted(running_area, draws * area / len(draws))
    weights = draws[:, None] * _R2 % 1
    weights = np.where(weights.sum(axis=1, keepdims=True) > 1, 1 - weights, weights).astype(np.float32)
    points = a[face] + weights[:, :1] * ab[face] + weights[:, 1:] * ac[face]
    link = mesh.link[mesh.faces[face, 0]]

    _, kept = np.unique(_cells(points, link, SPACING_M), return_index=True)
    return points[kept], link[kept]


def _coarsen(mesh: Mesh) -> tuple[Floats, Ints, Ints]:
    """Merge the vertices that share a cell, and drop the faces that collapse."""
    if len(mesh.faces) < _DENSE_FACES:
        return mesh.vertices_m, mesh.link, mesh.faces
    _, kept, merged = np.unique(
        _cells(mesh.vertices_m, mesh.link, _COARSE_CELL_M), return_index=True, return_inverse=True
    )
    faces = merged[mesh.faces].astype(np.int32)
    return mesh.vertices_m[kept], mesh.link[kept], faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]


def _cells(points_m: Floats, link: Ints, size_m: float) -> Ints:
    """A number for each point that names its link and its cell in a grid."""
    cells = np.floor(points_m / size_m).astype(np.int64) & 0xFFFF
    return cells @ np.array([1, 1 << 16, 1 << 32]) + (link.astype(np.int64) << 48)
