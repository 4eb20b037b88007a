"""Copies of a thing that is there, and a set number of them."""

from dataclasses import replace

import numpy as np

from veredit.core.arrays import Mask
from veredit.editors.base import FinalEditError, Task
from veredit.editors.local import cutouts, figures, fitting, lifting, placing, sites
from veredit.editors.local.cutouts import Cutout
from veredit.editors.local.finding import locate
from veredit.editors.local.sites import Site
from veredit.editors.local.wishes import Wish, wished
from veredit.editors.local.workbench import Made, Workbench
from veredit.language import Change, Thing, definite
from veredit.language.patterns import within
from veredit.vision import boxes, shapes
from veredit.vision.boxes import Box

MOST_COPIES = 12
_SCALES = (1.15, 1.0, 0.88, 0.76, 0.65, 0.55, 0.45)
_MOST_COVERED = 0.3
_ELBOW_ROOM = 0.25  # of a copy's longer side


def declines(change: Change, task: Task) -> str | None:
    thing = change.target or change.new
    if thing is None and task.mask is None and change.action == "count":
        return f"“{change.text}” does not say what to count: name it."
    if change.new and (change.new.count or 0) > MOST_COPIES:
        return f"The local editor makes at most {MOST_COPIES} copies in a step."
    return None


def asks_for_copies(change: Change) -> bool:
    """Whether an `add` is for more of what is there."""
    words = r"\b(?:duplicate|clone|cop(?:y|ies)|another|more|second|third|fourth|extra|additional)\b"
    return change.action == "add" and bool(change.original or within(words, change.text))


def make(bench: Workbench) -> Made:
    change = bench.change
    if change.action == "add":
        number = (change.new.count or (2 if change.new.plural else 1)) if change.new else 1
        return _copied(bench, change.original or change.new, number)
    masks = _all(bench, change.target)
    wanted = _wanted(change, len(masks))
    if wanted == len(masks) or wanted < 1:
        raise FinalEditError(
            f"The local editor counts {len(masks)} already, so “{change.text}” changes nothing."
        )
    if wanted - len(masks) > MOST_COPIES:
        raise FinalEditError(f"The local editor makes at most {MOST_COPIES} copies in a step.")
    note = f"Counted {len(masks)}, and made that {wanted}."
    if wanted > len(masks):
        made = _copied(bench, change.target, wanted - len(masks))
        return Made(made.rgb, (note, *made.notes))
    masks.sort(key=np.count_nonzero)
    surplus = bench.pick([masks[: len(masks) - wanted], masks[wanted:]])
    return Made(
        lifting.cleared(bench, surplus, spared=[it for it in masks if all(it is not s for s in surplus)]).rgb,
        (note,),
    )


def _wanted(change: Change, present: int) -> int:
    if change.count is not None:
        return change.count
    if change.sign > 0:
        return 2 * present if within(r"\bdouble\b", change.text) else present + max(present // 2, 1)
    return present // 2


def _all(bench: Workbench, thing: Thing | None) -> list[Mask]:
    """The user's mask narrows the search, and stands for things that are not found."""
    task = bench.task
    kind = thing and replace(thing, count=None, plural=True)
    if task.mask is None:
        return [figures.whole(bench, thing, it) for it in locate(bench, kind, every=True).masks]
    found = figures.landmarks(bench, kind, every=True) if kind else []
    masked = [figures.whole(bench, thing, it) for it in found if task.mask[it].mean() > 0.5]
    return masked or found or lifting.picked(bench, thing)[0]


def _copied(bench: Workbench, thing: Thing | None, number: int) -> Made:
    task, place = bench.task, bench.change.place
    masks = _all(bench, thing)
    models = sorted(((cutouts.cut_out(task.rgb, it), it) for it in masks[:3]), key=lambda it: _flaws(*it))
    models = [it for it in models if _flaws(*it) <= _flaws(*models[0]) + 0.3]
    wish = wished(bench, place) if place else None
    site = sites.survey(
        bench, task.rgb, apart=[*masks, *lifting.passable(wish)], more=masks + lifting.obstacles(wish)
    )
    stands = lifting.stands(thing) and not (wish and wish.is_aloft)
    is_where = task.mask is not None and task.mask_is_target and task.mask[masks[0]].mean() <= 0.5
    for made in range(number):
        cutout, home = models[made % len(models)]
        if task.mask is not None and is_where:
            ways = [fitting.fitted(cutout, fitting.shares(task.mask, number)[made], most_scale=1.3)]
        else:
            ways = _free_places(site, cutout, home, wish, stands)
        if not ways:
            name = definite(thing) if thing else "the subject"
            raise FinalEditError(
                f"The local editor finds free room for {made or 'no'} more of {name}. Say where, or give --mask."
            )
        box = ways[0] if made else bench.pick(ways)
        site = site.with_thing(cutout, box, stands=stands, behind=wish.screen if wish else None)
    return Made(site.rgb, ("The mask was taken for the place of the copy.",) if is_where else ())


def _flaws(cutout: Cutout, mask: Mask) -> float:
    """A poor model for a copy is cut by the border, small, or in pieces because something hides it."""
    pieces = shapes.pieces(cutout.alpha > 0.5, 0.03 * cutout.alpha.sum())
    return 2 * len(cutout.cut) + len(pieces) - 0.5 * float(np.log(mask.sum()))


def _free_places(site: Site, cutout: Cutout, home: Mask, wish: Wish | None, stands: bool) -> list[Box]:
    """Near the model and on a like surface. What stands further up the picture is further off, so smaller."""
    start = np.array(cutout.box_xyxy, float)
    places = placing.options(site, cutout, [cutout.size_wh * it for it in _SCALES])
    scales = (places[:, 3] - places[:, 1]) / cutout.size_wh[1]
    drop = (places[:, 3] - start[3]) / site.size_wh[1]
    due = np.clip(1 + drop / max(start[3] / site.size_wh[1], 0.4), 0.4, 1.3) if stands else 1
    cost = placing.crowding(site, places) + (np.log(scales / due) / 0.25) ** 2 + 2 * (1 - scales).clip(0)
    if wish is None or wish.support is None:
        cost += 3 * site.strangeness(places, home)
    if wish:
        cost += wish.cost(site, places)
    else:
        cost += (drop / 0.25) ** 2 + 2 * boxes.gap(places, start) / site.size_wh.max()
        cost += site.covering(places + _ELBOW_ROOM * np.array([-1, 0, 1, 0]) * cutout.size_wh.max()) * 4
    cost[site.covering(places) > _MOST_COVERED] = np.inf
    return placing.best(places, cost)
