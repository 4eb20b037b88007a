"""What is worked out once for a mesh: that it is safe to draw, and points spread over its surface."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from veredit.core.arrays import Floats, Ints
from veredit.core.errors import UsageError
from veredit.robots.mesh import Mesh, PosedMesh

SPACING_M = 0.0025
_MOST_DRAWS = 500_000
_R2 = np.array([0.7548776662466927, 0.5698402909980532])  # steps of a low-discrepancy sequence


@dataclass(frozen=True, eq=False)
class Surface:
    """Points about `SPACING_M` apart, which stand for the mesh where detail does not matter."""

    points_m: Floats
    """(P, 3), each in its link's frame."""
    link: Ints
    link_count: int


_SURFACES: WeakKeyDictionary[Mesh, Surface] = WeakKeyDictionary()


def surface_of(posed: PosedMesh) -> Surface:
    """Raises if compiled code, which checks no index, could not read the mesh."""
    surface = _SURFACES.get(posed.mesh)
    if surface is None:
        _check(posed.mesh)
        surface = _SURFACES[posed.mesh] = _scatter(posed.mesh)
    shape = posed.T_camera_link.shape
    if shape[1:] != (4, 4) or shape[0] < surface.link_count:
        raise UsageError(f"This mesh needs a pose of shape ({surface.link_count}, 4, 4), not {shape}.")
    return surface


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


def _scatter(mesh: Mesh) -> Surface:
    link_count = int(mesh.link.max(initial=-1)) + 1
    a, b, c = (mesh.vertices_m.take(corner, axis=0) for corner in mesh.faces.T)
    ab, ac = b - a, c - a
    running_area = np.cumsum(np.linalg.norm(np.cross(ab, ac), axis=1) / 2, dtype=np.float64)
    area = float(running_area[-1]) if len(running_area) else 0.0
    if area == 0:
        return Surface(np.empty((0, 3), np.float32), np.empty(0, np.int32), link_count)

    draws = np.arange(min(int(3 * area / SPACING_M**2) + 1, _MOST_DRAWS)) + 0.5
    face = np.searchsorted(running_area, draws * area / len(draws))
    weights = draws[:, None] * _R2 % 1
    weights = np.where(weights.sum(axis=1, keepdims=True) > 1, 1 - weights, weights).astype(np.float32)
    points = a[face] + weights[:, :1] * ab[face] + weights[:, 1:] * ac[face]
    link = mesh.link[mesh.faces[face, 0]]

    cells = np.floor(points / SPACING_M).astype(np.int64) & 0xFFFF
    _, kept = np.unique(cells @ (1, 1 << 16, 1 << 32) + (link.astype(np.int64) << 48), return_index=True)
    return Surface(points[kept], link[kept], link_count)
