"""A reply and its source, in one frame."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.verify.pixels import SourcePixels
from veredit.verify.pixels.geometry import (
    Geometry,
    Size,
    fitting,
    footprint,
    moved_box,
    size_of,
)
from veredit.vision import boxes, shapes
from veredit.vision.boxes import Box

THIN = 0.045  # of the longer side: a strip that the reply's mirror image can fill


@dataclass(frozen=True, eq=False)
class Overlay:
    """It works at about the reply's resolution, since no finer difference can mean anything."""

    source: SourcePixels
    reply: Rgb
    """Less any bars."""
    before: Rgb
    """The source at working size, as are all masks."""
    geometry: Geometry
    """From the working pixels to those of `reply`."""
    stamps_xyxy: tuple[Box, ...] = ()
    """In working pixels: where a watermark was painted out of `reply`."""

    @property
    def size_wh(self) -> Size:
        return size_of(self.before)

    @property
    def side_px(self) -> int:
        return max(self.size_wh)

    @cached_property
    def T_working_native(self) -> Floats:
        return fitting(size_of(self.source.native), self.size_wh)

    @property
    def resolution(self) -> float:
        """The reply's pixels for each of the source's own, along a side."""
        return self.geometry.sampling * float(self.T_working_native[0, 0])

    @cached_property
    def after(self) -> Rgb:
        return self.geometry.registered(self.reply)

    @cached_property
    def covered(self) -> Mask:
        """Where the reply shows the source's view."""
        return footprint(self.geometry.T_result_source, (0, 0, *size_of(self.reply)), self.size_wh)

    @cached_property
    def usable(self) -> Mask:
        """Less watermarks and the outermost pixels, into which resampling mixes what lies beyond."""
        usable = self.covered & ~boxes.filled(self.stamps_xyxy, self.covered.shape)
        if self.geometry.in_place and not self.geometry.resampled:
            return usable
        return usable & shapes.eroded(np.pad(self.covered, 1), 2)[1:-1, 1:-1]

    @cached_property
    def lost(self) -> Mask:
        """What the editor cropped away, where that is more than a thin strip."""
        reach_px = THIN * self.side_px
        return shapes.grown(shapes.distance_to(self.covered) > reach_px, 1.5 * reach_px) & ~self.covered

    def cut(self, box: Box) -> "Overlay":
        """With only that box of the reply."""
        reply = np.ascontiguousarray(self.reply[boxes.window(box)])
        if reply.shape == self.reply.shape or not reply.size:
            return self
        transform = shifting(-box[0], -box[1]) @ self.geometry.T_result_source
        geometry = replace(self.geometry, T_result_source=transform, result_wh=size_of(reply))
        return replace(self, reply=reply, geometry=geometry)

    def within(self, box: Box) -> "Overlay":
        """With only what the reply shows in a box of working pixels."""
        return self.cut(moved_box(self.geometry.T_result_source, box, self.geometry.result_wh))


def shifting(right_px: float, down_px: float) -> Floats:
    return np.array([[1.0, 0, right_px], [0, 1, down_px], [0, 0, 1]])
