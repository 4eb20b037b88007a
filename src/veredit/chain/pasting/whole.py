"""Requests that may touch every pixel and move none: light and colour, styles and weather."""

from collections.abc import Sequence

import cv2
import numpy as np

from veredit.chain.pasting.colours import to_rgb
from veredit.chain.pasting.degradation import Degradation
from veredit.chain.pasting.detail import lend_detail
from veredit.chain.pasting.findings import Findings, examine
from veredit.chain.pasting.kinds import is_focusing, is_grading
from veredit.chain.pasting.overlay import Overlay
from veredit.chain.pasting.pasted import Pasted
from veredit.chain.pasting.window import enlarged, span_of, strips, window_of
from veredit.core.arrays import Floats, Rgb
from veredit.language import Change
from veredit.verify.pixels.geometry import size_of
from veredit.vision import boxes, shapes
from veredit.vision.restoring import Restorer

_CASTLESS = ("brightness", "contrast", "saturation", "greyscale")
_LEAST_LEVELS = 1.5
_RELIT_LEVELS = 9.0  # a change that one colour map misses by more differs from place to place
_SEAM = 0.02  # of the longer side


def pasted(
    overlay: Overlay, changes: Sequence[Change], restorer: Restorer | None, has_more: bool = False
) -> Pasted:
    """With `has_more`, the reply also holds local changes, which the caller pastes."""
    is_graded = all(map(is_grading, changes))
    is_focus = all(is_focusing(it) or it.reframing for it in changes) and not is_graded
    findings = examine(overlay, is_asked=not is_focus)
    drift, source = findings.drift, overlay.source.native
    if is_graded and (has_more or drift.miss_levels < _RELIT_LEVELS):
        result = (
            Pasted.whole(_regraded(findings, changes))
            if drift.size_levels > _LEAST_LEVELS
            else Pasted.nothing(source)
        )
    elif not is_focus and drift.size_levels < _LEAST_LEVELS and _is_as_it_was(findings):
        result = Pasted.nothing(source)
    else:
        degradation = Degradation(overlay.resolution)
        rgb = window_of(findings.overlay, (0, 0, *size_of(source)), degradation, restorer)
        _finish(rgb, findings, lends=is_graded and degradation.is_coarse, untints=is_focus)
        result = Pasted.whole(rgb).restored(degradation, restorer)
        if overlay.lost.any():
            result = result.noting(
                "The editor cropped the picture. What it cut off got only the new colours."
            )
    return result.measuring(findings.measures)


def _is_as_it_was(findings: Findings) -> bool:
    return not findings.changed.any() and findings.optics.blur_px < 1 and findings.optics.noise < 2


def _regraded(findings: Findings, changes: Sequence[Change]) -> Rgb:
    """The source itself, under the reply's colours. A cast that was not asked for is left out."""
    source, forward = findings.overlay.source.native, findings.drift.forward
    ramp = np.repeat(np.arange(256, dtype=np.uint8), 3).reshape(1, 256, 3)
    greys = np.clip(forward(ramp, (0, 0, 0, 0)), 0, 255)
    cast = (greys - cv2.cvtColor(greys, cv2.COLOR_RGB2GRAY)[..., None])[0]
    is_castless = bool(changes) and all(it.quality in _CASTLESS for it in changes)
    is_grey = is_castless and any(it.quality == "greyscale" for it in changes) and _has_one_hue(findings)
    rgb = np.empty_like(source)
    for strip in strips((0, 0, *size_of(source))):
        old = source[boxes.window(strip)]
        new = np.clip(forward(old, span_of(strip, size_of(source))), 0, 255)
        if is_grey:
            new = cv2.cvtColor(cv2.cvtColor(new, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
        elif is_castless:
            new -= cast[cv2.cvtColor(old, cv2.COLOR_RGB2GRAY)]
        rgb[boxes.window(strip)] = to_rgb(new)
    return rgb


def _has_one_hue(findings: Findings) -> bool:
    """Whether the reply's colour follows from its grey."""
    luma, blue, red = (plane[findings.overlay.usable][::7] for plane in findings.seen)
    chroma, terms = np.stack([blue, red], axis=1), np.vander(luma / 255, 3)
    return bool(np.std(chroma - terms @ np.linalg.lstsq(terms, chroma)[0]) < 2)


def _finish(rgb: Rgb, findings: Findings, *, lends: bool, untints: bool) -> None:
    """Of the whole reply in the source's frame. What it cropped away becomes the source, in its colours."""
    overlay, drift = findings.overlay, findings.drift
    source, to_working = overlay.source.native, overlay.T_working_native
    lent = lend_detail(overlay.before, overlay.after, overlay.usable) if lends else None
    own = np.clip(1 - shapes.distance_to(overlay.lost) / (_SEAM * overlay.side_px), 0, 1)
    for strip in strips((0, 0, *size_of(source))):
        window, span = boxes.window(strip), span_of(strip, size_of(source))
        old = source[window]
        new: Floats = drift.undone(rgb[window], old, span) if untints else rgb[window].astype(np.float32)
        if lent:
            new = lent.over(new, old, to_working, strip)
        if overlay.lost.any():
            graded = old if untints else drift.forward(old, span)
            new += (graded - new) * enlarged(own, to_working, strip)[..., None]
        rgb[window] = to_rgb(new)
