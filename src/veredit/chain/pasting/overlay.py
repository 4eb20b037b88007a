"""Laying a reply over the picture that the editor was given."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from veredit.chain.pasting.alignment import correction, detail_of
from veredit.chain.pasting.bending import bend_of, straightened
from veredit.core.arrays import Floats, Mask, Rgb
from veredit.verify.pixels import SourcePixels, watermark
from veredit.verify.pixels.bars import find_bars, inner_box
from veredit.verify.pixels.geometry import (
    Geometry,
    Size,
    corners,
    fitting,
    footprint,
    moved,
    moved_box,
    size_of,
)
from veredit.verify.pixels.planes import resized
from veredit.verify.pixels.registration import register
from veredit.vision import boxes, shapes
from veredit.vision.boxes import Box

_LONGEST_SIDE_PX = 1536
_EXACT_PX = 0.06
_THIN = 0.045  # of the longer side: a strip that the reply's mirror image can fill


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
        reach_px = _THIN * self.side_px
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


def lay_over(source: SourcePixels, reply: Rgb) -> Overlay:
    """A reply that cannot be registered is stretched over the source, and its geometry is not `related`."""
    rough = register(source.landmarks, reply)
    native_wh = size_of(source.native)
    reply_side_px = rough.sampling * max(source.rgb.shape[:2])
    side_px = max(native_wh) if reply_side_px > 0.85 * max(native_wh) else math.ceil(reply_side_px)
    size_wh = shapes.shrunk_size(*native_wh, min(side_px, _LONGEST_SIDE_PX))
    transform = rough.T_result_source @ fitting(size_wh, rough.source_wh)
    geometry = replace(rough, T_result_source=transform, source_wh=size_wh)
    overlay = Overlay(source, reply, resized(source.native, *size_wh), geometry)
    if not rough.related:
        return overlay
    overlay = _aligned(_unstamped(overlay))
    bars = find_bars(overlay.before, reply, overlay.geometry)
    if bars := [it for it in bars if it.padded or it.depth_px < _THIN * max(reply.shape)]:
        overlay = overlay.cut(inner_box(bars, size_of(reply), round(2 * max(geometry.sampling, 1))))
    if (bend := bend_of(overlay.before, overlay.after, overlay.usable)) is not None:
        return replace(overlay, reply=straightened(overlay.reply, bend, overlay.geometry))
    return overlay


def _unstamped(overlay: Overlay) -> Overlay:
    if not (box := watermark.colour_bar(overlay.reply)):
        return overlay
    reply = cv2.inpaint(
        overlay.reply, boxes.filled([box], overlay.reply.shape).view(np.uint8), 3, cv2.INPAINT_TELEA
    )
    stamp = moved_box(np.linalg.inv(overlay.geometry.T_result_source), box, overlay.size_wh)
    return replace(overlay, reply=reply, stamps_xyxy=(stamp,))


def _aligned(overlay: Overlay) -> Overlay:
    old, frame = detail_of(overlay.before), corners((0, 0, *overlay.size_wh))
    for _ in range(4):
        step = correction(old, detail_of(overlay.after), shapes.eroded(overlay.usable, 6))
        gap_px = np.abs(moved(step, frame) - frame).max()
        if gap_px < _EXACT_PX:
            break
        geometry = replace(overlay.geometry, T_result_source=overlay.geometry.T_result_source @ step)
        overlay = replace(overlay, geometry=geometry)
    return overlay
