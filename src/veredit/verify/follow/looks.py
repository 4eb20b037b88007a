"""Requests about how something looks: those that pixels can measure, and those that nothing here can."""

from veredit.core.arrays import Mask
from veredit.language import Change, Thing
from veredit.verify import pixels, scoring
from veredit.verify.follow.targets import not_found
from veredit.verify.grounding.case import Case, Shift
from veredit.verify.grounding.inventory import inventory
from veredit.verify.grounding.scene import FAINT
from veredit.verify.model import Answer
from veredit.vision import boxes, colour_names, shapes

BACKGROUND = "background"


def adjusted(case: Case, change: Change) -> Answer:
    if change.target is None:
        return pixels.follow(change, case.comparison)
    if (within := _pixels_of(case, change.target)) is None:
        return not_found(case, change.target)
    return pixels.follow(change, case.comparison, within=within)


def backdrop(case: Case, change: Change) -> Answer:
    """A plain background of a named colour. The picture's edge is taken to be mostly background."""
    assert change.colour
    rim = shapes.rim(case.shape) & case.comparison.usable
    before, after = (
        colour_names.share(it[rim], change.colour) for it in (case.before.rgb, case.comparison.after)
    )
    passed = after >= 0.55 if after >= 0.55 or after < 0.3 else None
    evidence = f"{after:.0%} of the picture's edge is {change.colour}, against {before:.0%} in the source."
    measures = {"colour_share_before": before, "colour_share_after": after}
    return Answer(
        passed, evidence, scoring.graded(passed, 6 * after - 2), measures, [case.comparison.whole_box]
    )


def outcome(case: Case, change: Change) -> Answer:
    """A pose, a style or a text is never passed or failed here, but the matcher's view moves the score."""
    words = change.outcome or change.text
    is_whole = change.whole_picture or not case.cores
    shifts = [case.shift(words, case.comparison.whole_box)] if is_whole else case.shifts(words)
    named = [it for it in (change.target, change.target and change.target.owner) if it]
    targets = (
        [found.box_xyxy for thing in named for found in case.before.select(thing)] if len(shifts) > 1 else []
    )

    def promise(shift: Shift) -> tuple[bool, float]:
        return any(boxes.intersection(shift.box_xyxy, box) for box in targets), shift.gain

    if not (shift := max(filter(None, shifts), key=promise, default=None)):
        return Answer(None, "Nothing here measures this.", boxes_xyxy=case.cores[:1])
    evidence = f"Nothing here measures this. As a hint, for “{words}” {shift}."
    grade = scoring.graded(None, (shift.gain + shift.after) / 6)
    return Answer(None, evidence, grade, shift.measures, [] if is_whole else [shift.box_xyxy])


def _pixels_of(case: Case, thing: Thing) -> Mask | None:
    is_background = thing.name == BACKGROUND
    found = (
        [it for _, it in inventory(case.before)[:3]] if is_background else case.before.select(thing, FAINT)
    )
    if not found:
        return None
    if not (is_background or thing.plural):
        found = [max(found, key=lambda it: it.confidence * (0.1 + case.touched(it.box_xyxy)))]
    outlines = [case.before.outline(it.box_xyxy) for it in found]
    mask = shapes.union(
        [
            boxes.filled([it.box_xyxy], case.shape) if outline is None else outline
            for it, outline in zip(found, outlines, strict=True)
        ],
        case.shape,
    )
    mask = ~shapes.grown(mask, 0.01 * max(case.shape)) if is_background else mask
    return mask if mask.any() else None
