"""Triangles with materials: what a robot model gives and the renderer takes."""

from dataclasses import dataclass

from veredit.core.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Mesh:
    """An articulated mesh. Each vertex belongs to one link and is given in that link's frame.

    All arrays are C-contiguous, float32 or int32.
    """

    vertices_m: Floats
    """(V, 3)."""
    normals: Floats
    """(V, 3), of unit length. Vertices are repeated along sharp edges."""
    faces: Ints
    """(F, 3). CAD exports do not keep to one winding, so both sides of a face count."""
    albedo: Floats
    """(V, 3) linear RGB, 0 to 1."""
    roughness: Floats
    """(V,), 0 to 1."""
    metallic: Floats
    """(V,), 0 to 1."""
    link: Ints
    """(V,) the index of each vertex's link."""
    translucency: float = 0.0
    """0 for plastic and metal, up to 1 for flesh, where red light seeps into the shade."""


@dataclass(frozen=True, eq=False)
class PosedMesh:
    """A mesh in front of a camera."""

    mesh: Mesh
    T_camera_link: Floats
    """(L, 4, 4)."""
