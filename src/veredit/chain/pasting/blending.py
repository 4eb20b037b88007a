"""Pasting chosen parts of a reply into the source, with no seam."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from scipy import ndimage

from veredit.chain.pasting.colours import to_rgb
from veredit.chain.pasting.degradation import Degradation
from veredit.chain.pasting.detail import lend_detail, lost_grain
from veredit.chain.pasting.findings import Findings
from veredit.chain.pasting.kinds import keeps_shapes
from veredit.chain.pasting.overlay import Overlay, shifting
from veredit.chain.pasting.window import enlarged, span_of, strips, window_of
from veredit.core.arrays import Floats, Mask, Rgb
from veredit.language import Change
from veredit.verify.pixels.geometry import moved_box, size_of
from veredit.vision import boxes, shapes
from veredit.vision.boxes import Box
from veredit.vision.fill import fill
from veredit.vision.fill.membrane import membrane
from veredit.vision.restoring import Restorer

_SOLID_PX, _FEATHER_PX, _RING_PX = 1.0, 2.5, 10  # in working pixels, outwards from the change
_MOST_OFFSET_LEVELS = 16
_GAP = 0.02  # of the longer side
_APART_PX = 24  # parts twice this far apart get windows of their own


@dataclass(frozen=True, eq=False)
class Blender:
    findings: Findings
    degradation: Degradation
    restorer: Restorer | None
    changes: Sequence[Change]

    def __call__(self, chosen: Mask) -> tuple[Rgb, Mask]:
        """`chosen` is at working size."""
        overlay = self.findings.overlay
        rgb = overlay.source.native.copy()
        mask = np.zeros(rgb.shape[:2], bool)
        chosen = _extended(chosen, overlay, all(it.action == "add" for it in self.changes))
        unseen, chosen = chosen & overlay.lost, chosen & ~(overlay.lost & ~shapes.grown(overlay.usable, 4))
        count, labels = cv2.connectedComponents(shapes.grown(chosen, _APART_PX).view(np.uint8))
        for label in range(1, count):
            area = labels == label
            self._paste(rgb, mask, shapes.box(area), chosen & area)
        if unseen.any():
            hole = shapes.resized_mask(shapes.grown(unseen, 3), *size_of(rgb))
            return fill(rgb, hole), mask | hole
        return rgb, mask

    def _paste(self, rgb: Rgb, mask: Mask, near: Box, part: Mask) -> None:
        findings, overlay, around = self.findings, self.findings.overlay, boxes.window(near)
        distance = shapes.distance_to(part[around])
        opacity = np.clip((_SOLID_PX + _FEATHER_PX - distance) / _FEATHER_PX, 0, 1)
        offset = self._offset(around, distance)
        T_near_native = shifting(-near[0], -near[1]) @ overlay.T_working_native
        box = moved_box(np.linalg.inv(T_near_native), shapes.box(shapes.grown(opacity > 0, 1)), size_of(rgb))
        fresh = window_of(overlay, box, self.degradation, self.restorer)
        lent = None
        if self.degradation.is_coarse and self.changes and all(map(keeps_shapes, self.changes)):
            lent = lend_detail(overlay.before[around], findings.corrected[around], overlay.usable[around])
        grain = 0.0
        if self.degradation.is_coarse and any(it.action in ("remove", "move") for it in self.changes):
            wide = moved_box(np.linalg.inv(overlay.T_working_native), near, size_of(rgb))
            grain = lost_grain(rgb[boxes.window(wide)], opacity == 0, overlay.resolution)
        random = np.random.default_rng(0)
        for strip in strips(box):
            window = boxes.window(strip)
            old = rgb[window]
            new = findings.drift.undone(
                fresh[strip[1] - box[1] : strip[3] - box[1]], old, span_of(strip, size_of(rgb))
            )
            if lent:
                new = lent.over(new, old, T_near_native, strip)
            if grain:
                new += grain * random.standard_normal((*old.shape[:2], 1), np.float32)
            alpha = enlarged(opacity, T_near_native, strip)
            new += enlarged(offset, T_near_native, strip) - old
            rgb[window] = to_rgb(old + new * alpha[..., None])
            mask[window] |= alpha > 0

    def _offset(self, around: tuple[slice, slice], distance: Floats) -> Floats:
        """What the colours still lack along the rim, carried smoothly inwards."""
        findings, overlay = self.findings, self.findings.overlay
        lack = overlay.before[around].astype(np.float32) - findings.corrected[around]
        ring = (distance > _SOLID_PX + 1) & (distance < _RING_PX) & overlay.usable[around]
        weight = ring * np.float32(0.1) / (1 + np.square(lack).sum(axis=2) / _MOST_OFFSET_LEVELS**2) ** 2
        return membrane(lack, weight, slack=1e-4)


def _extended(chosen: Mask, overlay: Overlay, only_adds: bool) -> Mask:
    """A change that reaches the reply's edge goes on beyond it, or old pixels would show there.

    It crosses a thin strip, and goes into a wide one for about its own width. A new thing that would be cut
    off all the same is left as it is.
    """
    if not (shapes.grown(chosen, 1.5) & ~overlay.usable).any():
        return chosen
    distance, (rows, columns) = ndimage.distance_transform_edt(~overlay.usable, return_indices=True)
    beyond = shapes.closed(chosen[rows, columns], _GAP * overlay.side_px) & ~overlay.usable
    too_far = beyond & overlay.lost & (distance > 3 * shapes.deepest(chosen)[1])
    return chosen | (beyond & ~(shapes.touching(beyond, too_far) & overlay.lost if only_adds else too_far))
