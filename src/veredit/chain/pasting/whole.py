"""Requests that may touch every pixel and move none: light and colour, styles and weather."""

from collections.abc import Sequence

import numpy as np

from veredit.chain.pasting.colours import to_rgb
from veredit.chain.pasting.degradation import Degradation
from veredit.chain.pasting.detail import lend_detail
from veredit.chain.pasting.findings import Findings, examine
from veredit.chain.pasting.grading import regraded
from veredit.chain.pasting.kinds import is_focusing, is_grading
from veredit.chain.pasting.overlay import Overlay
from veredit.chain.pasting.pasted import Pasted
from veredit.chain.pasting.window import enlarged, span_of, strips, window_of
from veredit.core.arrays import Floats, Rgb
from veredit.language import Change
from veredit.verify.pixels.geometry import size_of
from veredit.vision import boxes, shapes
from veredit.vision.restoring import Restorer

_RELIT_LEVELS = 9.0  # a change that one colour map misses by more differs from place to place
_SEAM = 0.02  # of the longer side


def pasted(overlay: Overlay, changes: Sequence[Change], restorer: Restorer | None) -> Pasted:
    """The source under the reply's colours if that is all that changed, and otherwise all of the reply."""
    is_graded = bool(changes) and all(map(is_grading, changes))
    keeps_colours = bool(changes) and all(is_focusing(it) or it.reframing for it in changes)
    findings = examine(overlay, is_asked=not keeps_colours)
    is_mapped = findings.drift.miss_levels < _RELIT_LEVELS
    if is_mapped and (
        is_graded or not (keeps_colours or any(map(is_focusing, changes)) or _is_redrawn(findings))
    ):
        return regraded(findings, changes).measuring(findings.measures)
    degradation = Degradation(overlay.resolution)
    rgb = window_of(findings.overlay, (0, 0, *size_of(overlay.source.native)), degradation, restorer)
    _finish(rgb, findings, lends=is_graded and degradation.is_coarse, untints=keeps_colours)
    notes = ("The editor cropped the picture. What it cut off got only the new colours.",)
    result = Pasted.whole(rgb).restored(degradation, restorer).measuring(findings.measures)
    return result.noting(*notes) if overlay.lost.any() else result


def _is_redrawn(findings: Findings) -> bool:
    optics = findings.optics
    is_refocused = optics.blur_px > 0.8 or optics.sharpening > 0.3 or abs(optics.noise) > 1.5
    return is_refocused or bool(findings.changed.any())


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
