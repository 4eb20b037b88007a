"""Requests for another view, whose geometry must not be undone."""

from collections.abc import Sequence

import numpy as np

from veredit.chain.pasting.colours import to_rgb
from veredit.chain.pasting.degradation import Degradation
from veredit.chain.pasting.findings import examine
from veredit.chain.pasting.kinds import is_reframing
from veredit.chain.pasting.overlay import Overlay
from veredit.chain.pasting.pasted import Pasted
from veredit.chain.pasting.window import sized, strips
from veredit.core.arrays import Rgb
from veredit.language import Change
from veredit.verify.pixels.geometry import Size, size_of
from veredit.vision import boxes
from veredit.vision.restoring import Restorer

_MOST_CUT = 0.15  # of a side, to fit a new framing to the source's shape
_STRAIGHT_DEG = 0.5


def flipped(overlay: Overlay, changes: Sequence[Change]) -> Pasted | None:
    """The source's own pixels, if only a flip or a turn was asked, and the reply has a flip or none."""
    geometry, source = overlay.geometry, overlay.source.native
    framing = geometry.framing()
    is_flip = all(it.reframing in ("mirror", "upside_down", "rotate") for it in changes if is_reframing(it))
    if (
        not (geometry.related and is_flip)
        or framing.quarter_turns % 2
        or abs(framing.tilt_deg) > _STRAIGHT_DEG
    ):
        return None
    across, down = np.sign(np.diag(geometry.T_result_source)[:2]).astype(int)
    return Pasted.nothing(source) if across == down == 1 else Pasted.whole(source[::down, ::across].copy())


def pasted(reply: Rgb, overlay: Overlay, changes: Sequence[Change], restorer: Restorer | None) -> Pasted:
    """The reply's own view at the source's size, unstretched. It is trimmed to fit, or else gets bars."""
    geometry, frame_wh = overlay.geometry, size_of(overlay.source.native)
    if geometry.related and all(is_reframing(it) or not it.whole_picture for it in changes):
        reply = _untinted(reply, overlay)
    stretch = geometry.framing().stretch if geometry.related else 1
    may_cut = not any(it.reframing == "border" for it in changes)
    width, height = _fitted(reply.shape[1] / stretch / reply.shape[0], frame_wh, may_cut)
    degradation = Degradation(float(np.sqrt(reply.shape[0] * reply.shape[1] / (width * height))))
    left, top = max(width - frame_wh[0], 0) // 2, max(height - frame_wh[1], 0) // 2
    rgb = sized(reply, (width, height), degradation, restorer)[top:, left:][: frame_wh[1], : frame_wh[0]]
    spare = frame_wh[1] - rgb.shape[0], frame_wh[0] - rgb.shape[1], 0
    result = Pasted.whole(np.pad(rgb, [(it // 2, it - it // 2) for it in spare])).restored(
        degradation, restorer
    )
    return (
        result.noting("The new view has another shape than the picture, so it has black bars.")
        if any(spare)
        else result
    )


def _fitted(aspect: float, frame_wh: Size, may_cut: bool) -> Size:
    """A border must not be cut, so it is stretched."""
    width, height = frame_wh
    ratio = aspect * height / width
    mismatch = 1 - min(ratio, 1 / ratio)
    if mismatch < (0.01 if may_cut else _MOST_CUT):
        return frame_wh
    if (ratio > 1) == (mismatch < _MOST_CUT):
        return max(round(height * aspect), 1), height
    return width, max(round(width / aspect), 1)


def _untinted(reply: Rgb, overlay: Overlay) -> Rgb:
    drift, rgb = examine(overlay).drift, np.empty_like(reply)
    for strip in strips((0, 0, *size_of(reply))):
        tinted = reply[boxes.window(strip)]
        rgb[boxes.window(strip)] = to_rgb(drift.undone(tinted, np.zeros_like(tinted), (0, 0, 0, 0)))
    return rgb
