"""Adding what a reference picture shows, or putting it in a thing's place."""

import numpy as np

from veredit.core.arrays import Mask
from veredit.editors.base import Task
from veredit.editors.local import backgrounds, counting, fitting, lifting, placing, references, sites, sizing
from veredit.editors.local.cutouts import Cutout
from veredit.editors.local.sites import Site
from veredit.editors.local.sizing import Size
from veredit.editors.local.wishes import Wish, wished
from veredit.editors.local.workbench import Made, Workbench
from veredit.language import Change, indefinite, nouns
from veredit.verify.grounding.stuff import is_stuff
from veredit.vision import boxes, shapes
from veredit.vision.boxes import Box

_SCALES = (2.0, 1.6, 1.25, 1.0, 0.85, 0.7, 0.55)


def declines(change: Change, task: Task) -> str | None:
    what = indefinite(change.new) if change.new else "something new"
    if not task.references:
        return f"The local editor cannot draw {what}: give a picture of it with --reference."
    is_tailored = (
        _kind(change) in nouns.CLOTHES | nouns.PARTS and _kind(change) not in fitting.HATS | fitting.GLASSES
    )
    if is_tailored and task.mask is None and (change.target or _is_worn(change)):
        return f"The local editor cannot shape {what} to a body: give --mask to paste it as it is."
    return counting.declines(change, task)


def make(bench: Workbench) -> Made:
    task, change = bench.task, bench.change
    if change.target and is_stuff(change.target):
        return backgrounds.papered(bench, change.target)
    cutout, notes = references.shown(bench, change.new)
    stands = lifting.stands(change.new) and not _is_worn(change)
    if change.action == "replace":
        masks, more = lifting.picked(bench, change.target)
        site, notes = lifting.cleared(bench, masks), notes + more
        for mask in sorted(masks, key=lambda it: shapes.box(it)[3]):
            site = site.with_thing(cutout, _in_place_of(bench, site, cutout, mask, stands), stands=stands)
    else:
        site = _added(bench, cutout, stands)
    return Made(site.rgb if task.mask is None else np.where(task.mask[..., None], site.rgb, task.rgb), notes)


def _kind(change: Change) -> str:
    return nouns.head(change.new.name) if change.new else ""


def _is_worn(change: Change) -> bool:
    place = change.place
    if _kind(change) not in nouns.CLOTHES | nouns.PARTS or not (place and place.anchors):
        return False
    bearer = place.anchors[0].name
    return place.relation == "on" and (nouns.is_living(bearer) or nouns.head(bearer) in nouns.PARTS)


def _added(bench: Workbench, cutout: Cutout, stands: bool) -> Site:
    task, change = bench.task, bench.change
    number = (change.new.count if change.new else None) or 1
    if task.mask is not None:
        site, scale = Site(task.rgb, (), np.zeros_like(task.mask)), bench.pick((1.0, 0.7))
        for part in fitting.shares(task.mask, number):
            site = site.with_thing(cutout, fitting.fitted(cutout, part, share=scale), stands=stands)
        return site
    if change.place and _is_worn(change):
        box = fitting.worn(bench, _kind(change), cutout, change.place.anchors[0], bench.pick((1.0, 1.15)))
        return Site(task.rgb, (), np.zeros(task.rgb.shape[:2], bool)).with_thing(cutout, box, stands=False)
    wish = wished(bench, change.place) if change.place else None
    site = sites.survey(bench, task.rgb, apart=lifting.passable(wish), more=lifting.obstacles(wish))
    stands = stands and not (wish and wish.is_aloft)
    size = sizing.natural(bench, change.new, cutout, wish)
    size = size if stands else Size(size.size_wh)
    for made in range(number):
        ways = _free_places(site, cutout, size, wish, stands)
        box = ways[0] if made else bench.pick(ways)
        site = site.with_thing(cutout, box, stands=stands, behind=wish.screen if wish else None)
    return site


def _free_places(site: Site, cutout: Cutout, size: Size, wish: Wish | None, stands: bool) -> list[Box]:
    """Where the words leave it open, what stands goes low in the picture and what hangs goes high."""
    scales = [it for it in _SCALES if (size.size_wh * it <= 0.8 * site.size_wh).all()] or _SCALES[-1:]
    places = placing.options(site, cutout, [size.size_wh * it for it in scales])
    cost = placing.crowding(site, places) + size.miss(places)
    x, y = (boxes.centre(places) / site.size_wh).T
    if not (wish and wish.anchors):
        height = places[:, 3] / site.size_wh[1] - 0.88 if stands else y - 0.22
        cost += (height / 0.3) ** 2 + ((x - 0.5) / 0.7) ** 2 + stands * site.openness(places)
    return placing.best(places, cost + (wish.cost(site, places) if wish else 0))


def _in_place_of(bench: Workbench, site: Site, cutout: Cutout, old: Mask, stands: bool) -> Box:
    """About as large as the old thing, and on its footing."""
    if bench.task.mask is not None:
        return bench.pick([fitting.fitted(cutout, shapes.touching(bench.task.mask, old))])
    box = np.array(shapes.box(old), float)
    ratios = (box[2:] - box[:2]) / cutout.size_wh
    scale = min(np.sqrt(ratios.prod()), 1.25 * ratios.min()) * bench.pick((1.0, 1.2, 0.8))
    size = cutout.size_wh * min(scale, *site.size_wh / cutout.size_wh)
    x, y = boxes.centre(box)
    place = placing.standing(np.array([x, box[3] if stands else y + size[1] / 2]), size)
    return placing.rounded(placing.inside(place, site.size_wh))
