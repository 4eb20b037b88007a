"""Whether what was not asked about was left alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from veredit.core.arrays import Mask
from veredit.language import Change, definite, indefinite
from veredit.verify.follow.looks import BACKGROUND
from veredit.verify.follow.targets import not_found, sentence
from veredit.verify.follow.vanishing import UNTOUCHED
from veredit.verify.grounding.case import Case
from veredit.verify.grounding.scene import FAINT, SURE
from veredit.verify.model import Answer
from veredit.verify.pixels import Region
from veredit.verify.questions import Kept
from veredit.vision import boxes, colour_names, shapes
from veredit.vision.boxes import Box

# Shares of the picture's area. At each of the first three, the grade is a half.
_STRAY_AREA, _OUTSIDE_MASK_AREA, _SPILL_AREA = 0.004, 0.008, 0.22
_MASK_MARGIN, _SHADOW_REACH = 0.02, 0.05  # of the longer side
_MOST_ALTERED = 0.15
_SCENERY, _FOREGROUND_AREA = ("tree", "house", "plant", "flower", "flag", "sign", "lamp", "clock"), 0.03
_LEAST_DOUBTFUL = 0.6
_FADING = 0.2  # what it costs to make a thing unrecognisable without removing it


@dataclass(frozen=True)
class Claim:
    """Where one request accounts for change."""

    change: Change
    boxes_xyxy: list[Box]
    is_sure: bool

    @property
    def is_everywhere(self) -> bool:
        change = self.change
        is_overall = change.action in ("adjust", "reframe") and not change.target
        is_background = change.action == BACKGROUND or (change.target and change.target.name == BACKGROUND)
        return bool(change.whole_picture or is_background) and not is_overall


def confined(case: Case, claims: Sequence[Claim], mask: Mask | None) -> Answer:
    """Against the user's mask or, far more loosely, the target: an inpainter redraws its surroundings."""
    side = max(case.shape)
    if mask is not None:
        outside = case.changed & ~shapes.grown(mask, _MASK_MARGIN * side)
        share = _weighed(case, outside)
        grade = _grade(share, _OUTSIDE_MASK_AREA)
        evidence = f"{outside.mean():.1%} of the picture changed outside the mask."
        where = [shapes.box(piece) for piece in shapes.pieces(outside, most=4)] or [shapes.box(mask)]
        return Answer(grade >= 0.5, evidence, grade, {"outside_share": outside.mean()}, where, grade < 0.25)
    if any(claim.is_everywhere for claim in claims):
        return Answer(True, "The instruction may change any part of the picture.", 1.0)
    if not all(claim.is_sure for claim in claims):
        return Answer(None, "It is not known just where the change belongs. A mask would say.")
    allowed = [_with_margin(box, case.shape) for claim in claims for box in claim.boxes_xyxy]
    outside = case.plainly_changed & ~boxes.filled(allowed, case.shape)
    grade = _grade(float(outside.mean()), _SPILL_AREA, steepness=2)
    evidence = (
        f"{outside.mean():.1%} of the picture changed plainly, away from what the instruction is about."
    )
    where = allowed if grade >= 0.5 else [shapes.box(piece) for piece in shapes.pieces(outside, most=4)]
    return Answer(grade >= 0.5, evidence, grade, {"outside_share": outside.mean()}, where)


def single(case: Case, claims: Sequence[Claim], mask: Mask | None) -> Answer:
    regions = case.comparison.regions
    if any(claim.is_everywhere for claim in claims):
        return Answer(True, "The instruction may change any part of the picture.", 1.0)
    explained = shapes.union(
        [it.mask for it in regions if any(_holds(claim, it) for claim in claims)], case.shape
    )
    reach = shapes.grown(explained if mask is None else explained | mask, _SHADOW_REACH * max(case.shape))
    strays = [
        region
        for region in regions
        if (region.mask & reach).sum() < 0.5 * region.mask.sum()
        and not _is_more_of_the_same(case, region, claims)
    ]
    measures = {"regions": float(len(regions)), "stray_share": sum(it.area_share for it in strays)}
    if not strays:
        evidence = f"Changed regions: {len(regions)}, and none that the instruction does not account for."
        return Answer(True, evidence, 1.0, measures, [it.box_xyxy for it in regions])
    allowed = _STRAY_AREA * (1 if all(claim.is_sure for claim in claims) else 1.5)
    grade = _grade(_weighed(case, shapes.union([it.mask for it in strays], case.shape)), allowed)
    evidence = (
        f"{measures['stray_share']:.1%} of the picture changed apart from the edit, by "
        f"{strays[0].strength:.0f} (CIE76), and the instruction does not account for it."
    )
    passed: bool | None = grade >= 0.5
    if not passed and any(_may_scatter(claim) for claim in claims):
        passed, grade = None, _LEAST_DOUBTFUL + (1 - _LEAST_DOUBTFUL) * grade
    return Answer(passed, evidence, grade, measures, [it.box_xyxy for it in strays])


def kept(case: Case, subject: Kept, claims: Sequence[Claim]) -> Answer:
    thing, name = subject.thing, definite(subject.thing)
    if not subject.found:
        return not_found(case, thing)
    if (change := subject.changed_by) and change.action != "recolour":
        return _carried(case, next(claim for claim in claims if claim.change == change), name)
    found = max(subject.found, key=lambda it: case.touched(it.box_xyxy) * it.confidence)
    box, touched = found.box_xyxy, case.touched(found.box_xyxy)
    measures = {"changed_share": touched}
    if touched < UNTOUCHED / 4 or (touched < 2 * UNTOUCHED and not subject.is_named):
        return Answer(True, f"{touched:.0%} of the box round {name} changed.", 1.0, measures, [box])
    if subject.is_named and (outline := case.before.outline(box)) is not None:
        altered = float((outline & case.plainly_changed).sum() / max(outline.sum(), 1))
        grade = _grade(altered, _MOST_ALTERED, steepness=2)
        evidence = f"{altered:.0%} of {name} changed plainly, and the instruction says to keep it."
        return Answer(grade >= 0.5, evidence, grade, {"changed_share": altered}, [box])
    now = case.after.confidence_at(thing, box)
    measures |= {"confidence_before": found.confidence, "confidence_after": now}
    figures = f"the detector's confidence goes from {found.confidence:.2f} to {now:.2f}"
    if now >= 0.3 * found.confidence:
        return Answer(
            None if subject.is_named else True,
            sentence(f"{name} can still be seen: {figures}"),
            1 - _FADING * max(1 - now / found.confidence, 0),
            measures,
            [box],
        )
    if subject.changed_by:
        shift = case.shift(f"a {thing.name}", box)
        is_lost = now < FAINT and (shift is None or (shift.gain < -3 and shift.after < 1))
    elif all(claim.change.action == BACKGROUND for claim in claims):
        is_foreground = thing.name not in _SCENERY and boxes.area(box) > _FOREGROUND_AREA * case.changed.size
        is_lost = now < FAINT and bool(is_foreground)
    else:
        in_the_way = any(boxes.share_inside(box, it) > 0.3 for claim in claims for it in claim.boxes_xyxy)
        is_lost = now < FAINT and not in_the_way and all(it.is_sure and not it.is_everywhere for it in claims)
    passed = False if is_lost and found.confidence >= SURE else None
    evidence = sentence(f"{name} can no longer be made out: {figures}")
    return Answer(passed, evidence, 0.45 if passed is False else 1 - _FADING * 0.7, measures, [box])


def _carried(case: Case, claim: Claim, name: str) -> Answer:
    """A thing that was moved or resized keeps its colours, and one that was moved about its size."""
    if not claim.is_sure:
        return Answer(None, sentence(f"{name} could not be followed from the source to the result"))
    end, start = claim.boxes_xyxy
    old, new = case.before.middle(start), case.after.middle(end)
    colour = colour_names.commonest(old)
    was, now = colour_names.share(old, colour), colour_names.share(new, colour)
    scale = float(np.sqrt(boxes.area(end) / boxes.area(start)))
    grade = _grade(max(was - now, 0) / max(was, 0.5), 0.7, steepness=4)
    if claim.change.action == "move":  # what goes up or down the picture may be further or nearer
        rise = abs(float(boxes.centre(end)[1] - boxes.centre(start)[1])) / case.shape[0]
        grade *= _grade(abs(np.log(scale)), 0.4 + rise, steepness=4)
    evidence = f"{name} is {scale:.2f} times its old size, and {now:.0%} {colour} where it was {was:.0%}"
    measures = {"size_ratio": scale, "colour_share_before": was, "colour_share_after": now}
    return Answer(bool(grade >= 0.5), sentence(evidence), float(grade), measures, [end])


def _is_more_of_the_same(case: Case, region: Region, claims: Sequence[Claim]) -> bool:
    """Whether it holds another of the things that a request is about, or a part of the same one."""
    for change in (claim.change for claim in claims):
        for scene, thing in ((case.before, change.target), (case.after, change.new)):
            if thing is None or (change.new is thing and not _is_many(change)):
                continue
            found = scene.select(thing) + (scene.find(thing, FAINT, region.mask) if _is_many(change) else [])
            inside = boxes.filled([it.box_xyxy for it in found], case.shape)
            if (region.mask & inside).sum() > 0.4 * region.mask.sum():
                return True
            if _is_many(change) and (scene.likeness(indefinite(thing), case.core(region.mask)) or 0) > 0.5:
                return True
    return False


def _holds(claim: Claim, region: Region) -> bool:
    """Whether the region lies mostly in a claimed box, or fills a good part of one.

    Brushing a box is enough only where there are several things, of which the detector misses some.
    """
    for box in claim.boxes_xyxy:
        needed = 0 if _is_many(claim.change) else min(0.5 * region.mask.sum(), 0.4 * float(boxes.area(box)))
        if region.mask[boxes.window(box)].sum() > needed:
            return True
    return False


def _is_many(change: Change) -> bool:
    things = filter(None, (change.target, change.new))
    return change.action == "count" or any(it.plural or indefinite(it) == it.phrase for it in things)


def _may_scatter(claim: Claim) -> bool:
    """Whether the request might explain changes in several places that no model recognised."""
    change = claim.change
    is_open = change.action == "other" and (not change.target or not change.outcome)
    return not claim.is_sure and (_is_many(change) or is_open or change.action == "move")


def _with_margin(box: Box, shape: tuple[int, ...]) -> Box:
    margin = 0.15 * max(box[2] - box[0], box[3] - box[1]) + _SHADOW_REACH * max(shape)
    return boxes.whole(np.add(box, np.array([-1, -1, 1, 1]) * margin), shape)


def _weighed(case: Case, mask: Mask) -> float:
    """The share of the picture, with a faint change counting for less."""
    return float(np.clip(case.difference[mask] / 15, 0.15, 1).sum() / mask.size)


def _grade(amount: float, half: float, steepness: float = 1) -> float:
    return 1 / (1 + (amount / half) ** steepness)
