"""From a reply to the picture that goes on to the next step."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from veredit import language
from veredit.chain.pasting import local, reframing, whole
from veredit.chain.pasting.blending import Blender
from veredit.chain.pasting.degradation import Degradation, measure_degradation
from veredit.chain.pasting.findings import Findings, examine
from veredit.chain.pasting.grading import regraded
from veredit.chain.pasting.kinds import is_focusing, is_grading, is_reframing
from veredit.chain.pasting.overlay import Overlay
from veredit.chain.pasting.pasted import Pasted, left_out
from veredit.chain.pasting.registering import lay_over
from veredit.chain.pasting.sparing import spared_things
from veredit.chain.pasting.window import sized
from veredit.core.arrays import Mask, Rgb
from veredit.editors.base import EditError, Task
from veredit.language import Change
from veredit.language.keeps import kept_things
from veredit.verify.pixels import SourcePixels
from veredit.verify.pixels.geometry import size_of
from veredit.verify.pixels.source import valid
from veredit.verify.studies import Studies
from veredit.vision import shapes
from veredit.vision.restoring import Restorer

_LEAST_LIKENESS = 0.1  # of a new style or framing, in which no landmark need be found
_MOST = 0.6  # of the picture
_PLAIN_LEVELS, _BOLD_LEVELS = 8, 35  # of a change of colour: more than rounding, and more than any drift


def paste_back(task: Task, reply: Rgb, studies: Studies, restorer: Restorer | None) -> Pasted:
    """The task's picture with only the intended change of the reply, which may be of any size and shape.

    Raises EditError if the reply is another picture, or cannot be registered.
    """
    reading, source = language.read(task.instruction), studies.of(task.rgb).pixels
    changes = reading.changes
    pasted = _Paster(valid(reply), task.mask, task.mask_is_target, studies, restorer).paste(source, changes)
    keeps = [*reading.keeps, *(thing for words in task.keeps for thing in kept_things(words))]
    if keeps and pasted.mask.any() and not any(map(is_reframing, changes)):
        spared, notes = spared_things(studies.scene(source.rgb), keeps, changes, pasted.mask)
        pasted = pasted.within(~shapes.resized_mask(spared, *size_of(task.rgb)), task.rgb).noting(*notes)
    return pasted.measuring({"pasted_share": float(pasted.mask.mean())})


def unpasted(task: Task, reply: Rgb, restorer: Restorer | None) -> Pasted:
    """The paper's plain chain: all of the reply at the task's size, restored if it is degraded."""
    reply = valid(reply)
    degradation = Degradation(float(np.sqrt(reply.size / task.rgb.size)))
    changes = language.read(task.instruction).changes
    if restorer and not any(is_focusing(it) or (it.whole_picture and not is_grading(it)) for it in changes):
        overlay = lay_over(SourcePixels(task.rgb), reply)
        if overlay.geometry.related:
            degradation = replace(measure_degradation(examine(overlay)), resolution=degradation.resolution)
    rgb = sized(reply, size_of(task.rgb), degradation, restorer)
    return Pasted.whole(rgb).restored(degradation, restorer)


@dataclass(frozen=True, eq=False)
class _Paster:
    reply: Rgb
    mask: Mask | None
    mask_is_target: bool
    studies: Studies
    restorer: Restorer | None

    def paste(self, source: SourcePixels, changes: Sequence[Change]) -> Pasted:
        overlay, overall = lay_over(source, self.reply), [it for it in changes if it.whole_picture]
        is_free = any(it.action != "adjust" for it in overall)
        if not (overlay.geometry.related or (is_free and overlay.geometry.likeness > _LEAST_LIKENESS)):
            raise EditError(
                "The editor's reply is another picture: too little of the source can be found in it to paste "
                "the change back. Try again, or use another editor."
            )
        if self.mask is not None:
            return self._masked(overlay, changes, self.mask)
        if any(map(is_reframing, changes)):
            return self._reframed(overlay, changes)
        if overall:
            return self._overall(overlay, changes)
        findings = examine(overlay)
        if _is_overall(findings, changes):
            note = "The reply changes the picture as a whole, and that was taken for the edit."
            return whole.pasted(overlay, changes, self.restorer).noting(note)
        chosen, notes = local.intended(findings, changes, self.studies)
        return self._blended(findings, changes, chosen).noting(*notes)

    def _blended(self, findings: Findings, changes: Sequence[Change], chosen: Mask) -> Pasted:
        overlay = findings.overlay
        if not chosen.any():
            return Pasted.nothing(overlay.source.native).measuring(findings.measures)
        degradation = measure_degradation(findings)
        if any(is_focusing(it) for it in changes):
            degradation = Degradation(degradation.resolution)
        rgb, mask = Blender(findings, degradation, self.restorer, changes)(chosen)
        pasted = Pasted(rgb, mask, measures=findings.measures)
        if (shapes.grown(chosen, 4) & overlay.lost).any():
            pasted = pasted.noting("The editor cropped the change. What it cut off was filled in.")
        return pasted.restored(degradation, self.restorer)

    def _masked(self, overlay: Overlay, changes: Sequence[Change], mask: Mask) -> Pasted:
        source = overlay.source.native
        inside = shapes.grown(shapes.resized_mask(mask, *overlay.size_wh), 1)
        findings = examine(overlay, inside)
        changed = findings.changed
        notes: list[str] = []
        if any(it.whole_picture for it in changes):  # the editor may not have heeded the mask
            is_heeded = (changed & inside).sum() > 0.5 * inside.sum() and (changed & ~inside).mean() < 0.05
            if not (is_heeded and overlay.geometry.related):
                return whole.pasted(overlay, changes, self.restorer).within(mask, source)
        elif not self.mask_is_target:
            changed, notes = local.intended(findings, changes, self.studies, inside)
        beyond = local.destination(findings, changes, inside, self.studies)
        if (share := (changed & ~shapes.grown(inside | beyond, 6)).mean()) > 0:
            notes.append(left_out("what lies outside the mask", share))
        allowed = mask | shapes.resized_mask(shapes.grown(beyond, 5), *size_of(mask))
        pasted = self._blended(findings, changes, changed & inside | beyond)
        return pasted.within(allowed, source).noting(*notes)

    def _overall(self, overlay: Overlay, changes: Sequence[Change]) -> Pasted:
        """New colours come first, and the rest is pasted into them."""
        overall, rest = ([it for it in changes if it.whole_picture is kind] for kind in (True, False))
        if not (rest and all(map(is_grading, overall))):
            return whole.pasted(overlay, changes, self.restorer)
        return self._then(regraded(examine(overlay, is_asked=True), overall), rest)

    def _reframed(self, overlay: Overlay, changes: Sequence[Change]) -> Pasted:
        if (flipped := reframing.flipped(overlay, changes)) is None:
            return reframing.pasted(self.reply, overlay, changes, self.restorer)
        return self._then(flipped, [it for it in changes if not is_reframing(it)])

    def _then(self, first: Pasted, rest: Sequence[Change]) -> Pasted:
        if not rest:
            return first
        second = self.paste(SourcePixels(first.rgb), rest)
        return replace(second, mask=first.mask | second.mask, notes=first.notes + second.notes)


def _is_overall(findings: Findings, changes: Sequence[Change]) -> bool:
    """Whether a request that the rules cannot place was answered all over the picture."""
    if not all(it.action == "other" or (it.action == "recolour" and not it.target) for it in changes):
        return False
    drift_levels, share = findings.drift.size_levels, findings.changed.mean()
    if any(it.target for it in changes):
        return drift_levels > _BOLD_LEVELS
    return bool(share > _MOST or drift_levels > (_BOLD_LEVELS if share else _PLAIN_LEVELS))
