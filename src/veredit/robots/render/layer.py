"""Renders meshes to a layer that can be laid over a picture."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from veredit.core.arrays import Floats, Ints
from veredit.core.camera import Camera
from veredit.core.errors import UsageError
from veredit.robots.mesh import PosedMesh
from veredit.robots.render.batch import new_batch
from veredit.robots.render.light import Light
from veredit.robots.render.occlusion import build_maps
from veredit.robots.render.raster import Box, Projected, camera_points, link_matrices, pixel_box, rasterise
from veredit.robots.render.reflectance import Lamp
from veredit.robots.render.shading import Model, Pixels, shade
from veredit.robots.render.surface import surface_of

BAND_SAMPLES = 2_000_000
"""The z-buffer holds about this many samples at a time."""
MOST_SAMPLES = 40_000_000
"""Anti-aliasing is turned down until the meshes' box needs no more samples than this."""


@dataclass(frozen=True, eq=False)
class Layer:
    """What a camera sees of some meshes. The arrays cover `box_xyxy` only."""

    box_xyxy: Box
    """The least box around all covered pixels, its far edges excluded. All 0 if there are none."""
    rgb: Floats
    """(h, w, 3) float32 linear light from 0 to 1, not premultiplied."""
    alpha: Floats
    """(h, w) float32: the share of each pixel that is covered."""
    depth_m: Floats
    """(h, w) float32: z of the pixel's nearest sample, and infinity where alpha is 0."""
    instance: Ints
    """(h, w) int16: that sample's index into the meshes, or -1."""
    link: Ints
    """(h, w) int16: that sample's link, or -1."""

    @property
    def window(self) -> tuple[slice, slice]:
        """The index of the box in a whole picture."""
        x0, y0, x1, y1 = self.box_xyxy
        return slice(y0, y1), slice(x0, x1)


def render(meshes: Sequence[PosedMesh], camera: Camera, light: Light, samples: int = 2) -> Layer:
    """Draw `meshes` with `samples` by `samples` samples a pixel, or fewer if `MOST_SAMPLES` says so."""
    if not 1 <= samples <= 8:
        raise UsageError(f"A pixel takes 1 to 8 samples a side, not {samples}.")
    for posed in meshes:
        surface_of(posed)
    points = [camera_points(posed) for posed in meshes]
    while True:
        fine = camera.resized(camera.width * samples, camera.height * samples)
        projected = [Projected.of(p, posed.mesh.faces, fine) for p, posed in zip(points, meshes, strict=True)]
        x0, y0, x1, y1 = pixel_box(projected, camera, samples)
        if samples == 1 or (x1 - x0) * (y1 - y0) * samples**2 <= MOST_SAMPLES:
            break
        samples -= 1

    pixels = _empty_pixels(y1 - y0, x1 - x0)
    if x1 > x0:
        maps, lamp, models = build_maps(meshes, light), Lamp.of(light), _models(meshes, points)
        rows = max(1, BAND_SAMPLES // ((x1 - x0) * samples**2))
        for top in range(y0, y1, rows):
            bottom = min(top + rows, y1)
            nearness, face = rasterise(
                projected, (x0 * samples, top * samples, x1 * samples, bottom * samples)
            )
            ray_x, ray_y, _ = fine.unproject(np.array([x0, top]) * samples + 0.5)
            rays = tuple(np.float32(value) for value in (ray_x, 1 / fine.fx, ray_y, 1 / fine.fy))
            band = Pixels._make(array[top - y0 : bottom - y0] for array in pixels)
            for model in models:
                shade(model, lamp, maps, rays, nearness, face, band, new_batch())
            np.divide(band.alpha, samples**2, out=band.alpha)
    return _trimmed(pixels, x0, y0)


def _models(meshes: Sequence[PosedMesh], points: Sequence[Floats]) -> list[Model]:
    models, first_face = [], 0
    for instance, (posed, points_m) in enumerate(zip(meshes, points, strict=True)):
        mesh, surface = posed.mesh, surface_of(posed)
        arrays = (mesh.normals, mesh.faces, mesh.albedo, mesh.roughness, mesh.metallic, mesh.link)
        edges = (surface.bevel_of_face, surface.bevels)
        models.append(
            Model(
                points_m,
                *arrays,
                *edges,
                link_matrices(posed),
                np.float32(mesh.translucency),
                first_face,
                instance,
            )
        )
        first_face += len(mesh.faces)
    return models


def _empty_pixels(height: int, width: int) -> Pixels:
    return Pixels(
        rgb=np.zeros((height, width, 3), np.float32),
        alpha=np.zeros((height, width), np.float32),
        depth_m=np.full((height, width), np.inf, np.float32),
        instance=np.full((height, width), -1, np.int16),
        link=np.full((height, width), -1, np.int16),
    )


def _trimmed(pixels: Pixels, x0: int, y0: int) -> Layer:
    covered = pixels.instance >= 0
    rows, columns = np.flatnonzero(covered.any(axis=1)), np.flatnonzero(covered.any(axis=0))
    if not len(rows):
        return Layer((0, 0, 0, 0), *_empty_pixels(0, 0))
    top, bottom, left, right = int(rows[0]), int(rows[-1]) + 1, int(columns[0]), int(columns[-1]) + 1
    box = (x0 + left, y0 + top, x0 + right, y0 + bottom)
    return Layer(box, *Pixels._make(array[top:bottom, left:right] for array in pixels))
