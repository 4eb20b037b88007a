"""Which of a reply's changed regions the request accounts for. In doubt, a region is kept."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from veredit.chain.pasting.findings import Findings
from veredit.chain.pasting.kinds import is_focusing, keeps_shapes
from veredit.chain.pasting.pasted import left_out
from veredit.core.arrays import Mask
from veredit.language import Change, Thing, indefinite
from veredit.verify.follow.targets import picked_out
from veredit.verify.grounding.scene import FAINT, LIKELY, SURE, Found, Scene
from veredit.verify.pixels import Region, watermark
from veredit.verify.pixels.geometry import size_of
from veredit.verify.pixels.planes import length, quantile, resized, smooth
from veredit.verify.pixels.regions import find_regions
from veredit.verify.studies import Studies
from veredit.vision import boxes, shapes

_SHADOW_REACH, _THING_REACH = 0.05, 0.1  # of the longer side
_MOST_CROPS = 4  # that the matcher is asked about
_ON_TARGET = ("remove", "replace", "recolour", "adjust", "resize", "text")


class Chooser:
    """Regions are at the size of the scenes, which the models see."""

    def __init__(self, findings: Findings, changed: Mask, studies: Studies) -> None:
        pixels = findings.overlay.source
        self._studies, self._changed = studies, changed
        self._drift_levels = findings.drift.size_levels
        self._old, self._new = pixels.rgb, resized(findings.corrected, *size_of(pixels.rgb))
        small = shapes.resized_mask(shapes.grown(changed, 1), *size_of(self._old))
        self._regions = find_regions(small, self._old, self._new)

    @cached_property
    def _before(self) -> Scene:
        return self._studies.scene(self._old)

    @cached_property
    def _after(self) -> Scene:
        return self._studies.scene(self._new)

    def choose(self, changes: Sequence[Change]) -> tuple[Mask, list[str]]:
        """What to paste, and notes on what is left out."""
        regions = self._regions
        notes: list[str] = []
        if len(regions) < 2:
            return self._changed, notes
        for spared, what in (
            (self._unstamped, "a watermark"),
            (self._unredrawn, "texture that was only drawn anew"),
            (self._accounted, "what the request does not account for"),
        ):
            if len(regions) > 1 and len(kept := spared(regions, changes)) < len(regions):
                share = sum(it.area_share for it in regions if it not in kept)
                notes.append(left_out(what, share))
                regions = kept
        dropped = shapes.union([it.mask for it in self._regions if it not in regions], self._old.shape)
        return self._changed & ~shapes.resized_mask(shapes.grown(dropped, 3), *size_of(self._changed)), notes

    def _unstamped(self, regions: list[Region], changes: Sequence[Change]) -> list[Region]:
        if any(
            it.action == "text" or (it.place and it.place.side_xy and it.place.side_xy[1] == 1)
            for it in changes
        ):
            return regions
        rest = [it for it in regions if not watermark.is_stamp(it.box_xyxy, self._old, self._new)]
        return rest if len(rest) >= len(changes) else regions

    def _unredrawn(self, regions: list[Region], changes: Sequence[Change]) -> list[Region]:
        if any(is_focusing(it) for it in changes):
            return regions
        may_be_faint = any(keeps_shapes(it) or it.action == "other" for it in changes)
        rest = [
            it for it in regions if not self._looks_the_same(it, 0 if may_be_faint else self._drift_levels)
        ]
        return self._with_neighbours(rest, regions) if len(rest) >= max(len(changes), 1) else regions

    def _looks_the_same(self, region: Region, slack_levels: float) -> bool:
        """Whether it differs pixel by pixel and hardly at all from a step back, or within the slack."""
        window = boxes.window(boxes.whole(np.add(region.box_xyxy, (-8, -8, 8, 8)), self._old.shape))
        change = self._new[window].astype(np.float32) - self._old[window]
        fine, coarse = (length(it)[region.mask[window]] for it in (change, smooth(change, 3)))
        return quantile(coarse, 0.9) < min(max(0.3 * quantile(fine, 0.9), slack_levels), 20)

    def _accounted(self, regions: list[Region], changes: Sequence[Change]) -> list[Region]:
        held: list[Region] = []
        for change in changes:
            if not (own := self._of(change, regions)):
                return regions
            held += own
        return self._with_neighbours(held, regions) if held else regions

    def _of(self, change: Change, regions: list[Region]) -> list[Region]:
        """Empty if it is not known where the change belongs."""
        target = change.target
        if change.action == "add" and change.new:
            return _showing(self._after, change.new, regions)
        if target is None:
            return []
        if change.on_new:
            return _showing(self._after, target, regions)
        if change.action == "move":
            left = _showing(self._before, target, regions)
            reached = left and _showing(self._after, target, regions, anywhere=True)
            return left + reached if set(reached) - set(left) else []
        if change.action in _ON_TARGET or (change.action == "other" and change.outcome):
            held = _showing(self._before, target, regions)
            return held or (_showing(self._before, target.owner, regions) if target.owner else [])
        return []

    def _with_neighbours(self, held: list[Region], regions: list[Region]) -> list[Region]:
        """A shadow or a reflection may lie apart from its thing."""
        shape = self._old.shape
        reach = shapes.grown(shapes.union([it.mask for it in held], shape), _SHADOW_REACH * max(shape))
        return [it for it in regions if reach[it.mask].mean() >= 0.5]


def _showing(scene: Scene, thing: Thing, regions: list[Region], anywhere: bool = False) -> list[Region]:
    """The regions that lie on the thing, and those that may lie on another which the words fit as well."""
    found = scene.find(thing, LIKELY) if anywhere else scene.select(thing, LIKELY)
    hits = [(region, it) for region in regions for it in found if _lies_on(region, it)]
    held = [it for it in regions if any(it is region for region, _ in hits)]
    others = [it for it in regions if it not in held]
    if not held or not others:
        return held
    is_sure = max(it.confidence for _, it in hits) >= SURE
    if not is_sure and _mass(others[:1]) > _mass(held):
        return []
    if picked_out(thing, found) and not (anywhere or thing.plural):
        return held
    held += [it for it in others if _may_show(scene, thing, it)]
    if thing.plural or indefinite(thing) == thing.phrase:
        unfound = [it for it in others if it not in held]
        likenesses = [scene.likeness(indefinite(thing), it.box_xyxy) for it in unfound[:_MOST_CROPS]]
        strangers = [
            it for it, odds in zip(unfound, likenesses, strict=False) if odds is not None and odds < 0
        ]
        return [it for it in regions if it not in strangers]
    return held


def _may_show(scene: Scene, thing: Thing, region: Region) -> bool:
    """Whether it holds a faint find, or is a part of one."""
    if scene.find(thing, FAINT, shapes.grown(region.mask, 3)):
        return True
    near = shapes.grown(region.mask, _THING_REACH * max(region.mask.shape))
    return any(_lies_on(region, it) for it in scene.find(thing, FAINT, near))


def _lies_on(region: Region, found: Found) -> bool:
    inside = region.mask[boxes.window(found.box_xyxy)].sum()
    return bool(inside > min(0.5 * region.mask.sum(), 0.3 * boxes.area(found.box_xyxy)))


def _mass(regions: list[Region]) -> float:
    return sum(it.area_share * it.strength for it in regions)
