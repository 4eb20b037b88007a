"""Posed meshes under one light, to be drawn and to cast their shadow."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from veredit.core.arrays import Floats, Ints
from veredit.core.camera import Camera
from veredit.core.errors import UsageError
from veredit.robots.mesh import PosedMesh
from veredit.robots.render.batch import new_batch
from veredit.robots.render.contact import cast_shadow
from veredit.robots.render.layer import Layer, resolve
from veredit.robots.render.light import Light
from veredit.robots.render.occlusion import Maps, build_maps
from veredit.robots.render.points import Model
from veredit.robots.render.raster import Box, Projected, move, overlap, rasterise, union
from veredit.robots.render.reflectance import Lamp
from veredit.robots.render.shading import CELL, NODE_FIELDS, Samples, shade
from veredit.robots.render.simplifying import simple_surface
from veredit.robots.render.surface import BULKY_COARSENESS, Placed, exact_surface

BAND_SAMPLES = 2_200_000
"""The z-buffer holds about this many samples at a time."""
MOST_SAMPLES = 40_000_000
"""Anti-aliasing is turned down until the meshes' box needs no more samples than this."""


def render(meshes: Sequence[PosedMesh], camera: Camera, light: Light, samples: int = 2) -> Layer:
    """Draw `meshes` in the least box that holds them. See `Stage.layers` for `samples`."""
    return Stage(meshes, light).layer(camera, samples)


def shadow(
    meshes: Sequence[PosedMesh], camera: Camera, light: Light, box_xyxy: Box, receiver_depth_m: Floats
) -> Floats:
    """See `Stage.shadow`."""
    return Stage(meshes, light).shadow(camera, box_xyxy, receiver_depth_m)


class Stage:
    """`bulky` meshes, such as arms, count after `meshes`. They get coarser shadows, in maps of their own.

    With `simplify`, each mesh is drawn with far fewer faces. That pays where it is drawn many times.
    """

    def __init__(
        self,
        meshes: Sequence[PosedMesh],
        light: Light,
        bulky: Sequence[PosedMesh] = (),
        *,
        simplify: bool = False,
    ) -> None:
        def place(posed: PosedMesh, coarseness: int) -> Placed:
            return Placed.of(
                posed, simple_surface(posed.mesh, coarseness) if simplify else exact_surface(posed.mesh)
            )

        self._light, self._lamp = light, Lamp.of(light)
        self._fine, self._bulky = [place(posed, 1) for posed in meshes], [place(posed, 2) for posed in bulky]
        self._placed = self._fine + self._bulky

    def layer(self, camera: Camera, samples: int = 2) -> Layer:
        """All meshes, in the least box that holds them."""
        samples, projected, boxes = self._project(camera, samples, 0)
        return self._draw(union(boxes), camera, samples, projected).trimmed()

    def layers(self, camera: Camera, samples: int = 2, margin_px: int = 0) -> list[Layer]:
        """One for each group of meshes that lie apart in the picture, with `margin_px` clear around it.

        A pixel has `samples` by `samples` samples, or fewer if `MOST_SAMPLES` says so.
        """
        samples, projected, boxes = self._project(camera, samples, margin_px)
        groups: list[Box] = []
        for box in boxes:
            while touching := [group for group in groups if overlap(group, box)]:
                groups, box = [group for group in groups if group not in touching], union([box, *touching])
            groups.append(box)
        return [self._draw(group, camera, samples, projected) for group in groups]

    def shadow(self, camera: Camera, box_xyxy: Box, receiver_depth_m: Floats) -> Floats:
        """The share of its light that each pixel of `box_xyxy` loses: (h, w) float32, from 0 to 1.

        `receiver_depth_m` is (h, w): z of the scene at those pixels. Where it is not finite and positive,
        nothing receives a shadow. The shadow is dark and sharp at contact, and blurs and fades with distance.
        To apply it, multiply linear light by `1 - strength * shadow`.
        """
        maps = self._bulky_maps if self._bulky else self._fine_maps if self._fine else None
        return cast_shadow(maps, camera, self._light, box_xyxy, receiver_depth_m)

    @cached_property
    def _fine_maps(self) -> Maps:
        return build_maps(self._fine, self._bulky, self._light)

    @cached_property
    def _bulky_maps(self) -> Maps:
        return build_maps(self._placed, [], self._light, BULKY_COARSENESS)

    @cached_property
    def _models(self) -> list[Model]:
        models, first_face = [], 0
        for placed in self._placed:
            look = placed.surface.look
            points_m = move(look.vertices_m, look.link, placed.matrices)
            models.append(Model(look, points_m, placed.matrices, np.float32(placed.translucency), first_face))
            first_face += len(look.faces)
        return models

    def _project(
        self, camera: Camera, samples: int, margin_px: int
    ) -> tuple[int, list[Projected], list[Box]]:
        """The samples a side, the meshes at that size, and the boxes of pixels of those in view."""
        if not 1 <= samples <= 8:
            raise UsageError(f"A pixel takes 1 to 8 samples a side, not {samples}.")
        fine = camera.resized(camera.width * samples, camera.height * samples)
        projected = [
            Projected.of(model.points_m, model.look.faces, fine, placed.is_one_sided)
            for model, placed in zip(self._models, self._placed, strict=True)
        ]
        boxes = [_pixel_box(it.box_xyxy, camera, samples, margin_px) for it in projected if it.box_xyxy[2]]
        x0, y0, x1, y1 = union(boxes)
        if samples > 1 and (x1 - x0) * (y1 - y0) * samples**2 > MOST_SAMPLES:
            return self._project(camera, samples - 1, margin_px)
        return samples, projected, boxes

    def _draw(self, box_xyxy: Box, camera: Camera, samples: int, projected: Sequence[Projected]) -> Layer:
        x0, y0, x1, y1 = box_xyxy
        fine = camera.resized(camera.width * samples, camera.height * samples)
        shape, links = (y1 - y0, x1 - x0), [model.look.face_link for model in self._models]
        rows = CELL * max(BAND_SAMPLES // max(CELL * shape[1] * samples**2, 1), 1)
        if samples == 1 and rows >= shape[0]:
            rgba, nearness, face = self._shade(box_xyxy, fine, projected)
            return Layer(
                box_xyxy, rgba, nearness[: shape[0], : shape[1]], face[: shape[0], : shape[1]], links
            )
        pixels = np.zeros((*shape, 4), np.float32), np.zeros(shape, np.float32), np.empty(shape, np.int32)
        for top in range(y0, y1, rows):
            bottom = min(top + rows, y1)
            band = self._shade((x0 * samples, top * samples, x1 * samples, bottom * samples), fine, projected)
            resolve(samples, *band, *(array[top - y0 : bottom - y0] for array in pixels))
        return Layer(box_xyxy, *pixels, links)

    def _shade(
        self, box_xyxy: Box, camera: Camera, projected: Sequence[Projected]
    ) -> tuple[Floats, Floats, Ints]:
        x0, y0, x1, y1 = box_xyxy
        columns, rows = -((x0 - x1) // CELL), -((y0 - y1) // CELL)
        nearness, face = rasterise(projected, (x0, y0, x0 + CELL * columns + 1, y0 + CELL * rows + 1))
        ray_x, ray_y = (x0 + 0.5 - camera.cx) / camera.fx, (y0 + 0.5 - camera.cy) / camera.fy
        rays = np.float32(ray_x), np.float32(1 / camera.fx), np.float32(ray_y), np.float32(1 / camera.fy)
        samples = Samples(nearness, face, np.zeros((y1 - y0, x1 - x0, 4), np.float32), rays)
        nodes = np.empty((rows + 1, columns + 1, NODE_FIELDS), np.float32)
        for index, (model, mesh) in enumerate(zip(self._models, projected, strict=True)):
            if shared := overlap(mesh.box_xyxy, box_xyxy):
                left, top, right, bottom = shared
                cells = (
                    (left - x0) // CELL,
                    (top - y0) // CELL,
                    -((x0 - right) // CELL),
                    -((y0 - bottom) // CELL),
                )
                maps = self._fine_maps if index < len(self._fine) else self._bulky_maps
                shade(model, self._lamp, maps, samples, cells, nodes, new_batch(), new_batch())
        return samples.rgba, nearness, face


def _pixel_box(samples_xyxy: Box, camera: Camera, samples: int, margin_px: int) -> Box:
    """It starts on a whole cell, so that the nodes of shading keep their places from frame to frame."""
    x0, y0 = (max(edge // samples - margin_px, 0) // CELL * CELL for edge in samples_xyxy[:2])
    x1, y1 = (-(-edge // samples) + margin_px for edge in samples_xyxy[2:])
    return x0, y0, min(x1, camera.width), min(y1, camera.height)
