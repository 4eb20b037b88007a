"""Whether an edit was only faded in, so that the source shows through it."""

import re
from collections.abc import Sequence

import cv2
import numpy as np

from veredit.core.arrays import Floats, Rgb
from veredit.language import Change
from veredit.verify.grounding.case import Case
from veredit.verify.model import Answer
from veredit.verify.pixels.checks.grading import PASS, Scale, unmeasured
from veredit.vision import shapes

_COVERING = ("add", "remove", "replace", "count", "move", "other", "text")
_SHEER = re.compile(
    r"\b(glass|water|smoke|steam|fog|mist|haze|cloud|rain|snow|shad|reflect|light|sun|glow|flare|ghost|veil|lace"
    r"|bubble|ice|tattoo|blush|make-?up|lipstick|stain|dirt|dust|rust|tint|watermark|transparen|translucen"
    r"|see-through|faint|fade|sheer|blur|wrinkle|freckle|stubble|tan\b|wet|dark|bright)",
    re.IGNORECASE,
)
_WINDOW_PX, _LEAST_PIXELS = 13, 150
_LEAST_DETAIL = 4.0  # the source's variance, summed over the channels
_MOST_SPREAD = 0.3
_SHOWING = Scale(0.2, 0.27, 0.36)
_DOUBTFUL = 0.6


def should_be_solid(changes: Sequence[Change]) -> bool:
    """Whether every request is for something that hides what was there."""
    return all(
        (it.action in _COVERING or (it.action == "background" and it.new and not it.colour))
        and (it.action == "background" or not it.whole_picture)
        and not _SHEER.search(it.new.phrase if it.new else it.text)
        for it in changes
    )


def solid(case: Case, changes: Sequence[Change]) -> Answer:
    """Where it changed most, none of the source's detail should be left. A faded edit keeps an even share."""
    if not case.changed.any():
        return unmeasured("nothing changed")
    core = shapes.eroded(case.difference > 0.4 * np.quantile(case.difference[case.changed], 0.95), 2)
    old, new = _detail(case.before.rgb), _detail(case.after.rgb)
    old_energy, both, new_energy = (
        cv2.blur((a * b).sum(axis=2), (_WINDOW_PX, _WINDOW_PX))
        for a, b in ((old, old), (old, new), (new, new))
    )
    drawn = new_energy - both**2 / (old_energy + 1e-3)
    telling = core & (old_energy > _LEAST_DETAIL) & (old_energy > 0.5 * drawn)
    if telling.sum() < _LEAST_PIXELS:
        return unmeasured("the source has too little detail there to show through")
    low, middle, high = np.quantile(both[telling] / old_energy[telling], (0.25, 0.5, 0.75))
    # Over all of it too, or the shadow of a busy new thing would pass for the thing.
    share = float(np.clip(min(middle, both[core].sum() / old_energy[core].sum()), 0, 1))
    grade, measures = _SHOWING(share), {"source_share": share}
    evidence = f"{share:.0%} of the source's detail shows through the edit."
    if grade >= PASS:
        return Answer(True, evidence, grade, measures)
    if share > 0.9 or high - low > _MOST_SPREAD:
        return Answer(None, f"{evidence} It may be a new surface on the same thing.", None, measures)
    if any(it.action == "other" for it in changes):
        evidence += " It looks half done, unless a new surface on the same thing was meant."
        return Answer(None, evidence, _DOUBTFUL, measures, [shapes.box(core)])
    return Answer(False, f"{evidence} It looks half done.", grade, measures, [shapes.box(core)])


def _detail(rgb: Rgb) -> Floats:
    values = rgb.astype(np.float32)
    return cv2.GaussianBlur(values, (0, 0), 0.7) - cv2.GaussianBlur(values, (0, 0), 2)
