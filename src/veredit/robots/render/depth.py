"""The depth of bare meshes, such as a dataset's objects."""

from collections.abc import Sequence

import numpy as np

from veredit.core.arrays import Floats, Ints
from veredit.core.camera import Camera
from veredit.core.errors import UsageError
from veredit.robots.render.raster import Projected, rasterise


def depth_map(objects: Sequence[tuple[Floats, Ints, Floats]], camera: Camera) -> Floats:
    """(H, W) float32: z of the nearest object at each pixel's centre, and infinity where there is none.

    An object is its (V, 3) vertices in metres, its (F, 3) faces and its (4, 4) `T_camera_object`. One whose
    pose holds NaN is unknown, and is left out.
    """
    projected = []
    for vertices_m, faces, T_camera_object in objects:
        _check(vertices_m, faces, T_camera_object)
        if np.isfinite(T_camera_object).all():
            T = T_camera_object.astype(np.float32)
            points_m = np.ascontiguousarray(
                vertices_m.astype(np.float32, copy=False) @ T[:3, :3].T + T[:3, 3]
            )
            projected.append(Projected.of(points_m, np.ascontiguousarray(faces, np.int32), camera))
    with np.errstate(divide="ignore"):
        return 1 / rasterise(projected, (0, 0, camera.width, camera.height))[0]


def _check(vertices_m: Floats, faces: Ints, T_camera_object: Floats) -> None:
    shapes = vertices_m.shape, faces.shape, T_camera_object.shape
    if (shapes[0][1:], shapes[1][1:], shapes[2]) != ((3,), (3,), (4, 4)):
        raise UsageError(f"An object needs (V, 3) vertices, (F, 3) faces and a (4, 4) pose, not {shapes}.")
    if faces.size and (faces.min() < 0 or faces.max() >= len(vertices_m)):
        raise UsageError(f"An object's faces must index its {len(vertices_m)} vertices. Export it again.")
    if not np.isfinite(vertices_m).all():
        raise UsageError("An object's vertices hold NaN or infinity. Repair the model or export it again.")
