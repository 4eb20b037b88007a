"""A picture as ground to put things on: what stands in it, and what its surfaces look like."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.editors.local import compositing, cutouts
from veredit.editors.local.cutouts import Cutout
from veredit.editors.local.finding import kept
from veredit.editors.local.workbench import Workbench
from veredit.language import nouns
from veredit.language.patterns import listed
from veredit.verify.grounding.inventory import inventory
from veredit.vision import boxes, shapes
from veredit.vision.boxes import Box

ALOFT = listed("""
    kite airplane aeroplane plane jet helicopter drone balloon moon sun star cloud rainbow butterfly bee
    picture painting poster photo mirror clock window sign logo sticker watermark icon badge signature text
    flag chandelier fish""")
"""What does not rest on the ground."""

_SIDE_PX, _MOST_THINGS, _LEAST_CONFIDENCE = 192, 12, 0.55
_SURFACE_CIE76 = 18  # a surface that differs by this is most likely another


@dataclass(frozen=True, eq=False)
class Site:
    rgb: Rgb
    """At full size."""
    things: tuple[Mask, ...]
    """What should not be covered, at any size."""
    kept: Mask
    """What must not be covered, at full size."""

    @property
    def size_wh(self) -> Floats:
        return np.array(self.rgb.shape[1::-1], float)

    @cached_property
    def _looks(self) -> Floats:
        """(h, w, 4) colour and roughness. Lightness counts for less, as shade changes it."""
        lab = cv2.cvtColor(shapes.shrunk(self.rgb, _SIDE_PX) / np.float32(255), cv2.COLOR_RGB2Lab)
        smooth = cv2.GaussianBlur(lab, (0, 0), 1.5)
        roughness = cv2.GaussianBlur(np.linalg.norm(lab - smooth, axis=2), (0, 0), 1.5)
        return np.dstack([smooth * (0.6, 1, 1), 1.5 * roughness]).astype(np.float32)

    def small(self, mask: Mask) -> Mask:
        return shapes.resized_mask(mask, *self._looks.shape[1::-1])

    def mean(self, plane: Floats | Mask, places: Floats) -> Floats:
        """Of a small plane, in each of (N, 4) boxes of the full picture."""
        sums, size = cv2.integral(plane.astype(np.float32)), np.array(plane.shape[::-1])
        cells = np.rint(places * np.tile(size / self.size_wh, 2)).astype(int)
        near = np.clip(cells[:, :2], 0, size - 1)
        (left, top), (right, bottom) = near.T, np.clip(cells[:, 2:], near + 1, size).T
        total = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
        return total / ((right - left) * (bottom - top))

    def covering(self, places: Floats) -> Floats:
        """From 0 to 1: the share of each box that things take up, or of the thing that it hides most."""
        masks = [it for it in map(self.small, (*self.things, self.kept)) if it.any()]
        shares = boxes.area(places) / self.size_wh.prod()
        hidden = [self.mean(it, places) * np.clip(shares / it.mean(), 1, 6) for it in masks]
        return np.minimum(np.max([np.zeros(len(places)), *hidden], axis=0), 1)

    def clutter(self, places: Floats) -> Floats:
        """From 0 to 1: how far each box is from one even surface. It tells of things that have no name."""
        planes = cv2.split(self._looks[..., :3])
        variance = sum(self.mean(it**2, places) - self.mean(it, places) ** 2 for it in planes)
        return np.tanh(np.sqrt(np.maximum(variance, 0)) / _SURFACE_CIE76)

    def strangeness(self, places: Floats, home: Mask) -> Floats:
        """From 0 to 1: how unlike the surface at the foot of each box is that round the foot of `home`."""
        body = self.small(home)
        _, top, _, bottom = shapes.box(body)
        reach = max(0.15 * np.sqrt(body.sum()), 3)
        ground = shapes.grown(body, 2 * reach) & ~shapes.grown(body, reach / 2)
        ground[: max(round(bottom - 0.2 * (bottom - top)), 0)] = False
        if not ground.any():
            return np.zeros(len(places))
        distance = np.linalg.norm(self._looks - np.median(self._looks[ground], axis=0), axis=2)
        return self.mean(np.tanh((distance / _SURFACE_CIE76) ** 2), footing(places))

    def openness(self, places: Floats) -> Floats:
        """From 0 to 1: how much of the foot of each box is sky."""
        lightness, a, b, roughness = cv2.split(self._looks)
        is_like = (roughness < 3) & (lightness > 30) & (b < 3) & (np.abs(a) < 15)
        is_like &= (b < -10) | (np.arange(len(b))[:, None] < 0.45 * len(b))
        return self.mean(shapes.touching(is_like, np.indices(b.shape)[0] == 1), footing(places))

    def with_thing(self, cutout: Cutout, box: Box, *, stands: bool, behind: Mask | None = None) -> "Site":
        """With the cut-out in the box. What stands nearer the camera stays in front, as does `behind`."""
        has_shadow = stands and "bottom" not in cutout.cut and self.openness(np.array([box]))[0] < 0.8
        rgb = cutouts.laid(self.rgb, cutout, box, has_shadow=has_shadow)
        inside = boxes.filled([boxes.whole(box, rgb.shape)], rgb.shape)
        nearer = [
            shapes.resized_mask(it, *rgb.shape[1::-1])
            for it in self.things
            if stands
            and shapes.box(it)[3] / len(it) > box[3] / len(rgb) + 0.02
            and (self.small(it) & self.small(inside)).any()
        ]
        front = shapes.union([*nearer, *([] if behind is None else [behind])], rgb.shape)
        rgb = compositing.blended(self.rgb, rgb, np.maximum(compositing.opacity(self.rgb, front), self.kept))
        white = Cutout(np.full_like(cutout.rgb, 255), cutout.alpha, box)
        shown = cutouts.laid(np.zeros_like(rgb), white, box, has_shadow=False)[..., 0] > 127
        return Site(rgb, (*self.things, self.small(shown & ~front)), self.kept)


def survey(bench: Workbench, rgb: Rgb, *, apart: list[Mask], more: list[Mask]) -> Site:
    """Of `rgb`, which is the task's picture or that with something erased.

    Args:
        apart: What is not in the way, such as the thing being moved. Nor is what these stand on.
        more: What is in the way, besides things of the usual kinds.
    """
    scene = bench.studies.of(bench.task.rgb).scene
    small = [shapes.resized_mask(it, *scene.rgb.shape[1::-1]) for it in apart]
    own, homes = shapes.union(small, scene.rgb.shape), np.reshape([shapes.box(it) for it in small], (-1, 4))
    things = list(more)
    for thing, found in inventory(scene, _LEAST_CONFIDENCE)[:_MOST_THINGS]:
        box = found.box_xyxy
        bears = (boxes.share_inside(footing(homes), box) > 0.6) & (boxes.area(box) > 2 * boxes.area(homes))
        is_ground = bears.any() or nouns.head(thing.name) in nouns.SURFACES - {"plate"}
        outline = None if is_ground else scene.outline(box)
        if outline is not None and (outline & own).sum() < 0.5 * outline.sum():
            things.append(outline & ~own)
    return Site(rgb, tuple(things), kept(bench) & ~shapes.union(apart, rgb.shape))


def footing(places: Floats) -> Floats:
    """(N, 4) a strip round the lower edge of each box."""
    left, top, right, bottom = np.transpose(places)
    size = np.minimum(right - left, bottom - top)
    return np.column_stack([left, bottom - 0.2 * size, right, bottom + 0.08 * size])
