"""Straightening a reply that was drawn anew with everything a little out of place."""

import cv2
import numpy as np

from veredit.chain.pasting.alignment import agreement, detail_of
from veredit.core.arrays import Floats, Mask, Rgb
from veredit.verify.pixels.geometry import Geometry, Size, fitting, pulled, size_of
from veredit.verify.pixels.landmarks import relief_of
from veredit.verify.pixels.planes import cells, cells_inside, grey, length, quantile, resized
from veredit.vision import shapes
from veredit.vision.fill.membrane import membrane

_SIDE_PX, _LEAST_SIDE_PX, _TILE_PX = 512, 64, 12
_STRAIGHT_PX, _FARTHEST_PX = 0.3, 12.0
_FEWEST_TILES = 10


def bend_of(before: Rgb, after: Rgb, usable: Mask) -> Floats | None:
    """A coarse field of how far right and down `after` shows each place, in its pixels.

    None unless most of the detail is out of place: if only some is, that is the edit.
    """
    size_wh = shapes.shrunk_size(*size_of(before), _SIDE_PX)
    if min(size_wh) < _LEAST_SIDE_PX:
        return None
    old, new = (resized(it, *size_wh) for it in (before, after))
    usable = shapes.resized_mask(usable, *size_wh)
    flows, matched = _tile_flows(old, new, usable)
    if matched.sum() < _FEWEST_TILES or quantile(length(flows[matched]), 0.4) < _STRAIGHT_PX:
        return None
    bend = _smoothed(flows, matched, size_wh)
    bend += _smoothed(*_tile_flows(old, _displaced(new, bend), usable), size_wh)
    return bend * np.float32(before.shape[1] / size_wh[0])


def straightened(reply: Rgb, bend: Floats, geometry: Geometry) -> Rgb:
    """The reply in its own frame, without a bend that was measured in the source's."""
    to_source = np.linalg.inv(geometry.T_result_source)
    flow = cv2.transform(bend, geometry.T_result_source[:2, :2])
    return _displaced(
        reply, pulled(flow, fitting(geometry.source_wh, size_of(bend)) @ to_source, size_of(reply))
    )


def _tile_flows(old: Rgb, new: Rgb, usable: Mask) -> tuple[Floats, Mask]:
    """How far each tile moved, and whether its detail was found there."""
    finder = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    finder.setFinestScale(1)
    flow = finder.calc(relief_of(grey(old)), relief_of(grey(new)), None)
    detail, flows = detail_of(old), cells(flow, _TILE_PX)
    matched = agreement(detail, detail_of(_displaced(new, flow)), _TILE_PX) > 0.75
    matched &= cells_inside(usable, _TILE_PX, 0.7) & (length(flows) < _FARTHEST_PX)
    return flows, matched & (cells(detail * detail, _TILE_PX) > 3)


def _smoothed(flows: Floats, matched: Mask, size_wh: Size) -> Floats:
    """For each pixel. Tiles that disagree with those around them are left out."""
    wanted, votes = np.dstack([flows, np.zeros_like(flows[..., 0])]), matched.astype(np.float32)
    for stiffness in (4, 1, 0.5):
        field = membrane(wanted, votes / stiffness)
        votes = matched / (1 + np.square(length(field - wanted) / 1.5)) ** 2
    lacking = [(0, size % _TILE_PX) for size in size_wh[::-1]]
    return np.pad(cv2.resize(field[..., :2], None, fx=_TILE_PX, fy=_TILE_PX), [*lacking, (0, 0)], "edge")


def _displaced(rgb: Rgb, flow: Floats) -> Rgb:
    return cv2.remap(rgb, flow, None, cv2.INTER_CUBIC | cv2.WARP_RELATIVE_MAP, borderMode=cv2.BORDER_REFLECT)
