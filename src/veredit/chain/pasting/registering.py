"""Laying a reply over the picture that the editor was given."""

import math
from dataclasses import replace
from itertools import product

import cv2
import numpy as np

from veredit.chain.pasting.alignment import correction, detail_of
from veredit.chain.pasting.bending import bend_of, straightened
from veredit.chain.pasting.overlay import THIN, Overlay
from veredit.core.arrays import Rgb
from veredit.verify.pixels import SourcePixels, watermark
from veredit.verify.pixels.bars import find_bars, inner_box
from veredit.verify.pixels.geometry import (
    Geometry,
    corners,
    fitting,
    moved,
    moved_box,
    size_of,
)
from veredit.verify.pixels.landmarks import SIDE_PX, likeness_to
from veredit.verify.pixels.planes import grey, resized
from veredit.verify.pixels.registration import register
from veredit.vision import boxes, shapes

_LONGEST_SIDE_PX = 1536
_LEAST_SUPPORT, _RELATED = 0.15, 0.35
_EXACT_PX = 0.06


def lay_over(source: SourcePixels, reply: Rgb) -> Overlay:
    """A reply that cannot be registered is laid over the source as best it can, but is not `related`."""
    rough = register(source.landmarks, reply)
    if rough.support < _LEAST_SUPPORT:
        rough = _by_outlines(source, reply, rough)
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
    if bars := [it for it in bars if it.padded or it.depth_px < THIN * max(reply.shape)]:
        overlay = overlay.cut(inner_box(bars, size_of(reply), round(2 * max(geometry.sampling, 1))))
    if (bend := bend_of(overlay.before, overlay.after, overlay.usable)) is not None:
        return replace(overlay, reply=straightened(overlay.reply, bend, overlay.geometry))
    return overlay


def _by_outlines(source: SourcePixels, reply: Rgb, rough: Geometry) -> Geometry:
    """A new style hides the landmarks, but its coarse outlines tell a stretch from a crop or a padding."""
    view = grey(shapes.shrunk(reply, SIDE_PX))
    ratios = np.divide(rough.result_wh, rough.source_wh)
    to_view = fitting(rough.result_wh, size_of(view))
    from_landmarks = fitting(size_of(source.landmarks.grey), rough.source_wh)
    best, least = rough, max(rough.likeness + 0.08, 0.2)
    for scales, zoom in product((ratios, ratios[[0, 0]], ratios[[1, 1]]), (1, 1.025)):
        transform = np.diag([*(zoom * scales), 1])
        transform[:2, 2] = (ratios - zoom * scales) * rough.source_wh / 2
        if (likeness := likeness_to(source.landmarks, view, to_view @ transform @ from_landmarks)) > least:
            related, least = rough.related or likeness > _RELATED, likeness
            best = replace(rough, T_result_source=transform, likeness=likeness, related=related)
    return best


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
