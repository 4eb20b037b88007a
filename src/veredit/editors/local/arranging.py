"""Moving a thing, and making it larger or smaller."""

import numpy as np

from veredit.core.arrays import Floats, Mask
from veredit.editors.base import FinalEditError, Task
from veredit.editors.local import cutouts, lifting, placing
from veredit.editors.local.cutouts import Cutout
from veredit.editors.local.sites import Site
from veredit.editors.local.wishes import Wish, wished
from veredit.editors.local.workbench import Made, Workbench
from veredit.language import Change, Place, amounts, definite, nouns
from veredit.language.patterns import within
from veredit.vision import boxes, shapes
from veredit.vision.boxes import Box

_STEPS = (0.08, 0.25, 0.45)  # of the picture: for a slight, a plain and a strong request
_SCALES = (1.17, 1.5, 2.0)
_LEAST_STEP, _LEAST_SCALE, _MOST_SCALE = 0.03, 0.05, 8
_NEARER = 1.3  # how much larger a thing is in the foreground


def declines(change: Change, task: Task) -> str | None:
    target = change.target
    if target and task.mask is None and nouns.head(target.name) in nouns.PARTS and target.owner:
        return f"The local editor moves and resizes whole things, and {definite(target)} is a part of one."
    if change.action == "move" and change.place is None:
        return f"“{change.text}” does not say where to: name a direction, a side or another thing."
    if change.factor and not _LEAST_SCALE <= change.factor <= _MOST_SCALE:
        return f"The local editor resizes by {_LEAST_SCALE} to {_MOST_SCALE} times, not {change.factor:g}."
    return None


def make(bench: Workbench) -> Made:
    change, rgb = bench.change, bench.task.rgb
    masks, notes = lifting.picked(bench, change.target)
    name = definite(change.target) if change.target else "the subject"
    wish = wished(bench, change.place) if change.action == "move" and change.place else None
    masks = [shapes.union(masks, rgb.shape)] if wish else sorted(masks, key=lambda it: shapes.box(it)[3])
    site = lifting.cleared(bench, masks, wish)
    for mask in masks:
        cutout, mending = lifting.lifted(bench, mask, name)
        notes += mending
        box = _moved(bench, site, cutout, mask, wish, name) if wish else _resized(bench, site, cutout, name)
        stands = lifting.stands(change.target) and not (wish and wish.is_aloft)
        site = site.with_thing(cutout, box, stands=stands, behind=wish.screen if wish else None)
        if not cutout.cut and boxes.share_inside(box, (0, 0, *site.size_wh)) < 0.98:
            notes += (f"Part of {name} is now outside the picture.",)
    return Made(site.rgb, notes)


def _moved(bench: Workbench, site: Site, cutout: Cutout, home: Mask, wish: Wish, name: str) -> Box:
    place, start = wish.place, np.array(cutout.box_xyxy, float)
    scale = {"front": _NEARER, "back": 1 / _NEARER, None: 1.0}[place.depth]
    places = placing.options(site, cutout, [cutout.size_wh * min(scale, *site.size_wh / cutout.size_wh)])
    steps = (boxes.centre(places) - boxes.centre(start)) / site.size_wh
    if place.is_direction and place.side_xy:
        way = np.array([side or 0 for side in place.side_xy], float)
        if (exact := _stated_step(bench.change.text, way, site)) is not None:
            return bench.pick([_shifted(cutout, exact, site, name)])
        cost = _heading(steps, way / np.linalg.norm(way), bench.by_degree(*_STEPS))
        cost += _drift(steps, place)
    else:
        cost = wish.cost(site, places) + _drift(steps, place)
        cost[np.linalg.norm(steps, axis=1) < _LEAST_STEP] = np.inf
    cost += placing.crowding(site, places) + (0 if wish.support is not None else 1.5) * site.strangeness(
        places, home
    )
    if ways := placing.best(places, cost):
        return bench.pick(ways)
    raise _stuck(cutout, name)


def _heading(steps: Floats, way: Floats, wanted: float) -> Floats:
    """Short of the full step is fine, if less than half of it is a poor move."""
    along = steps @ way
    aside = np.linalg.norm(steps - along[:, None] * way, axis=1)
    cost = (1.5 * (along / wanted - 1)) ** 2 + 4 * (along < 0.5 * wanted) + (aside / 0.06) ** 2
    return np.where((along >= _LEAST_STEP) & (aside < along), cost, np.inf)


def _drift(steps: Floats, place: Place) -> Floats:
    """For going a way that was not asked for."""
    unasked = [side is None for side in place.side_xy or (None, 0 if place.depth else None)]
    return np.square(steps[:, unasked] / (1.0 if place.anchors else 0.12)).sum(axis=1)


def _stated_step(text: str, way: Floats, site: Site) -> Floats | None:
    if pixels := within(r"\b([0-9]{1,5}) ?(?:px|pixels?)\b", text):
        return way * int(pixels[1])
    factor = amounts.factor(text, 1) if within("%|percent", text) else None
    return None if factor is None else way * (factor - 1) * site.size_wh


def _shifted(cutout: Cutout, step_px: Floats, site: Site, name: str) -> Box:
    box = placing.rounded(cutout.box_xyxy + np.tile(step_px, 2))
    if boxes.share_inside(box, (0, 0, *site.size_wh)) < 0.25:
        raise FinalEditError(f"That would move {name} out of the picture. Ask for a smaller step.")
    _check_cut(cutout, box, site, name)
    return box


def _resized(bench: Workbench, site: Site, cutout: Cutout, name: str) -> Box:
    """It keeps its footing, or its middle if it hangs, and stays at a border that cuts it."""
    change, start = bench.change, np.array(cutout.box_xyxy, float)
    if change.factor:
        scale = bench.pick([change.factor])
    else:
        scale = bench.by_degree(*_SCALES) ** ((change.sign or 1) * bench.pick((1, 1.4, 0.7)))
        scale = min(scale, max(0.98 * min(site.size_wh / cutout.size_wh), 1.25))
    size = cutout.size_wh * scale
    foot = start[3] if lifting.stands(change.target) else (start[1] + start[3] + size[1]) / 2
    place = placing.inside(placing.standing(np.array([boxes.centre(start)[0], foot]), size), site.size_wh)
    if size[1] > site.size_wh[1]:
        place[1::2] -= place[1]  # a head matters more than feet
    for at, side in enumerate(cutouts.SIDES):
        gap = place[at] if at < 2 else place[at] - site.size_wh[at - 2]
        if side in cutout.cut and (gap > 0) == (at < 2):
            place[at % 2 :: 2] -= gap
    _check_cut(cutout, box := placing.rounded(place), site, name)
    return box


def _check_cut(cutout: Cutout, box: Box, site: Site, name: str) -> None:
    gaps = (*box[:2], *(site.size_wh - box[2:]))
    if any(gap > 1 and side in cutout.cut for side, gap in zip(cutouts.SIDES, gaps, strict=True)):
        raise _stuck(cutout, name)


def _stuck(cutout: Cutout, name: str) -> FinalEditError:
    if not cutout.cut:
        return FinalEditError(f"There is no room to move {name} that way, and keep it in the picture.")
    sides = " and the ".join(cutout.cut)
    return FinalEditError(
        f"The picture cuts {name} off at the {sides}, and the local editor cannot draw the rest."
    )
