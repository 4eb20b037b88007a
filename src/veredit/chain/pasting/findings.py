"""What a reply changed, once its drift of framing, colour and sharpness is set aside."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from veredit.chain.pasting.colours import Drift, fit_drift, to_rgb
from veredit.chain.pasting.overlay import Overlay
from veredit.core.arrays import Floats, Mask, Rgb
from veredit.verify.pixels.change_map import change_map
from veredit.verify.pixels.optics import Optics, fit_optics
from veredit.verify.pixels.planes import Ycc, grey, quantile, slope, smooth, ycc
from veredit.vision import shapes

_FRAY = 0.02  # of the longer side: how deep a shift may leave junk along the reply's edge
_SHADOW_REACH = 0.06
_SPUR_PX = 10


@dataclass(frozen=True, eq=False)
class Findings:
    overlay: Overlay
    drift: Drift
    optics: Optics
    """In working pixels."""
    expected: Ycc
    """What the reply would be with no edit."""
    seen: Ycc
    """What it is."""
    kept: Mask
    """Roughly, the unedited part."""

    @property
    def measures(self) -> dict[str, float]:
        framing = self.overlay.geometry.framing()
        return {
            "zoom": framing.zoom,
            "shift_px": float(np.hypot(*framing.shift_xy_px) / self.overlay.T_working_native[0, 0]),
            "stretch": framing.stretch,
            "colour_drift_levels": self.drift.size_levels,
            "covered_share": float(self.overlay.covered.mean()),
        }

    @cached_property
    def corrected(self) -> Rgb:
        """The reply in the source's frame and colours, and the source itself where it does not reach."""
        overlay = self.overlay
        undone = to_rgb(self.drift.undone(overlay.after, overlay.before))
        return cv2.copyTo(undone, overlay.covered.view(np.uint8), overlay.before.copy())

    @cached_property
    def changed(self) -> Mask:
        usable = self.overlay.usable
        changed = change_map(self.expected, self.expected, self.seen, self.kept, usable, self.optics.noise)
        if not changed.any():
            return changed
        return self._with_shadows(self._pruned(_without_slivers(changed, self.overlay)))

    def _pruned(self, changed: Mask) -> Mask:
        """Beside a strong change, the map runs on along old edges that resampling only softened."""
        apart = sum(np.abs(smooth(new - old, 1)) for old, new in zip(self.expected, self.seen, strict=True))
        reach = np.ones((2 * _SPUR_PX + 1,) * 2, np.uint8)
        edges = cv2.dilate(slope(self.expected[0]), np.ones((5, 5), np.uint8))
        plain = changed & (apart > np.minimum(3 + 0.5 * edges, 0.25 * cv2.dilate(apart, reach)))
        body = shapes.opened(changed, _SPUR_PX / 2) & shapes.closed(plain, _SPUR_PX)
        body |= shapes.eroded(changed, _SPUR_PX)  # where a new thing matches the old pixels by chance
        return body | shapes.touching(plain, shapes.eroded(plain, 1)) if body.any() else changed

    def _with_shadows(self, changed: Mask) -> Mask:
        """A shadow or a glow fades out by degrees, and cutting it where it is faint would leave a rim."""
        outside = self.overlay.usable & ~shapes.grown(changed, 3)
        sigma_px = self.overlay.side_px / 340
        fading = np.abs(smooth(np.where(outside, self.seen[0] - self.expected[0], np.float32(0)), sigma_px))
        usual = quantile(fading[::4, ::4][(outside & self.kept)[::4, ::4]], 0.9)
        faint = fading > 1.5 + 2 * usual + 0.1 * smooth(slope(self.expected[0]), sigma_px)
        faint &= shapes.distance_to(changed) < _SHADOW_REACH * self.overlay.side_px
        fringe = shapes.touching(faint, shapes.grown(changed, 3 + sigma_px))
        return (
            shapes.closed(changed | fringe, 2 + sigma_px) & self.overlay.usable if fringe.any() else changed
        )


def examine(overlay: Overlay, editable: Mask | None = None, *, is_asked: bool = False) -> Findings:
    """The drift is measured outside `editable`, if that leaves enough. With `is_asked` it is the edit."""
    basis = overlay.usable
    if editable is not None and (basis & ~editable).mean() > 0.05:
        basis = basis & ~editable
    drift = fit_drift(overlay.before, overlay.after, basis, is_asked=is_asked)
    tinted = to_rgb(drift.forward(overlay.before))
    overlay = _unfrayed(overlay, grey(tinted))
    seen = ycc(cv2.copyTo(overlay.after, overlay.covered.view(np.uint8), tinted.copy()))
    optics, expected, kept = fit_optics(ycc(tinted), seen, drift.kept & overlay.usable)
    return Findings(overlay, drift, optics, expected, seen, kept)


def _unfrayed(overlay: Overlay, expected: Floats) -> Overlay:
    """Without the outer lines that a shift filled with black, or with the far side of the picture."""
    left, top, right, bottom = shapes.box(overlay.covered)
    depth_px = round(_FRAY * overlay.side_px) + 3
    if min(right - left, bottom - top) < 6 * depth_px:
        return overlay
    differs = (np.abs(grey(overlay.after) - expected) > 8 + slope(expected)) & overlay.covered
    differs = differs[top:bottom, left:right]
    cuts = []
    for lines in (differs.T, differs, differs.T[::-1], differs[::-1]):
        shares = lines[: depth_px + 3].mean(axis=1)
        inland = lines[depth_px : depth_px + 3].any(axis=0)
        frayed = np.flatnonzero((lines[:depth_px] & ~inland).mean(axis=1) > 0.3)
        cuts.append(int(frayed[-1]) + 3 if len(frayed) and shares[:2].max() > 0.3 else 0)
    if not any(cuts):
        return overlay
    return overlay.within((left + cuts[0], top + cuts[1], right - cuts[2], bottom - cuts[3]))


def _without_slivers(changed: Mask, overlay: Overlay) -> Mask:
    """Along the reply's edge, only what is thick or goes on inland is an edit."""
    band_px = 4 + 0.006 * overlay.side_px
    inland = shapes.eroded(np.pad(overlay.covered, 1), band_px)[1:-1, 1:-1]
    if not inland.any() or not (changed & ~inland).any():
        return changed
    return changed & shapes.grown(changed & inland, 1.5 * band_px)
