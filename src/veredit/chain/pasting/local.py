"""Requests about a part of the picture."""

from collections.abc import Sequence

import numpy as np

from veredit.chain.pasting.findings import Findings
from veredit.chain.pasting.intent import Chooser
from veredit.chain.pasting.kinds import is_about_background
from veredit.chain.pasting.sparing import subject
from veredit.core.arrays import Mask
from veredit.language import Change
from veredit.verify.pixels.checks.requests import Requests
from veredit.verify.studies import Studies
from veredit.vision import shapes

_LEAST_DESTINATION = 0.2  # of the area of the greatest change outside the mask


def intended(
    findings: Findings, changes: Sequence[Change], studies: Studies, inside: Mask | None = None
) -> tuple[Mask, list[str]]:
    """What to paste, at working size, and notes on what is left out."""
    changed = findings.changed if inside is None else findings.changed & inside
    if not changed.any() or not any(map(is_about_background, changes)):
        return Chooser(findings, changed, studies).choose(changes)
    if len(changes) > 1:
        return changed, []
    return changed & ~subject(findings, studies.scene(findings.overlay.source.rgb)), []


def destination(findings: Findings, changes: Sequence[Change], mask: Mask, studies: Studies) -> Mask:
    """Outside the user's mask, at working size: where the masked thing was moved, grown or copied to."""
    requests, changed = Requests(changes), findings.changed
    if requests.acts("move", "count") or requests.names("duplicate", "clone", "copy"):
        wanted = Chooser(findings, changed, studies).choose(changes)[0]
        parts = shapes.pieces(wanted & ~mask, most=16)
        least = _LEAST_DESTINATION * parts[0].sum() if parts else 0
        seeds = shapes.union([it for it in parts if it.sum() >= least], mask.shape)
        return shapes.touching(wanted, shapes.grown(seeds, 0.02 * findings.overlay.side_px))
    return shapes.touching(changed, mask) if requests.acts("resize") else np.zeros_like(mask)
