"""Click-to-select: SAM's outlines of what lies at a point."""

from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from veredit.core.arrays import Mask
from veredit.core.images import read_picture
from veredit.review.work import Task
from veredit.studio import files
from veredit.studio.making import drafts, masks, pictures
from veredit.vision import sam, shapes

_VIEWS_KEPT = 12  # so that a team does not take turns at the encoder
_TIDIED_PX = 1024
_SPECK = 0.02  # of the outline's area
_MARGIN = 0.003  # of the longer side: an outline that is exact leaves a fringe of the thing behind


def run(task: Task) -> dict[str, Any] | None:
    """`outlines` are masks as runs, from the smallest to the largest, and `best` is SAM's own choice."""
    order, config = task.job.order, task.config
    draft, crop = drafts.get(task.project, order["draft"]), tuple(order["crop"])
    view = _view(config.segmenter, config.device, files.path_of(task.project, draft.file), crop)
    if order["point"] is None:
        return None
    point = np.subtract(order["point"], crop[:2]) + 0.5
    segments = sorted(view.segments([point]), key=lambda it: int((it.logits > 0).sum()))
    merits = [it.confidence * it.stability for it in segments]
    outlines = [masks.runs_of(_on_grid(it, draft.size_wh, crop)) for it in segments]
    return {"outlines": outlines, "best": merits.index(max(merits))}


@cache
def _model(name: str, device: str) -> sam.Sam:
    return sam.Sam(sam.DEFAULT_MODEL if name == "auto" else name, device)


@lru_cache(_VIEWS_KEPT)
def _view(name: str, device: str, photo: Path, crop_xyxy: masks.Box) -> sam.SamView:
    return _model(name, device).look(pictures.cut(read_picture(photo).on_white, crop_xyxy))


def _on_grid(segment: sam.Segment, size_wh: masks.Size, crop_xyxy: masks.Box) -> Mask:
    grid_wh = masks.grid_of(size_wh)
    left, top, right, bottom = np.rint(np.multiply(crop_xyxy, grid_wh * 2) / (size_wh * 2)).astype(int)
    small = _tidied(segment.resized(*shapes.shrunk_size(right - left, bottom - top, _TIDIED_PX)) > 0)
    soft = cv2.GaussianBlur(small * np.uint8(255), (3, 3), 0)
    grid = np.zeros(grid_wh[::-1], bool)
    grid[top:bottom, left:right] = cv2.resize(soft, (right - left, bottom - top)) > 127
    return grid


def _tidied(mask: Mask) -> Mask:
    """Without specks and pinholes, and with a margin."""
    least = _SPECK * np.count_nonzero(mask)
    solid = ~_without_specks(~_without_specks(mask, least), least)
    return shapes.grown(solid, max(1, _MARGIN * max(mask.shape)))


def _without_specks(mask: Mask, least_area: float) -> Mask:
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    return mask & (stats[:, cv2.CC_STAT_AREA] >= least_area)[labels]
