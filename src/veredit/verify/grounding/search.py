"""A thorough search for one thing: faint finds are vetted, and small things are looked for close up."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from veredit.core.arrays import Mask
from veredit.language import Thing
from veredit.verify.grounding.scene import SURE, Found, Scene, moved
from veredit.verify.grounding.stuff import is_stuff, stuff
from veredit.verify.grounding.vetting import Vetted, as_log_odds, vetted
from veredit.vision import boxes, shapes
from veredit.vision.boxes import Box

_FAINTEST, _OF_THE_BEST = 0.02, 0.3
# Log odds. Close-ups offer many more candidates, so one from there must do better.
_ENOUGH, _ENOUGH_CLOSE_UP, _PLAIN = -0.5, 1.5, 1.5
_BEHIND_THE_BEST = 2.0
_MOST_VETTED, _MOST_VETTED_OF_MANY = 3, 8
_TILE, _SMALL, _TINY = 0.6, 0.25, 0.05  # of the picture's sides
_PROMINENCE = 0.6  # log odds for each e-fold of area


@dataclass(frozen=True)
class Search:
    found: list[Found]
    """Those that fit the words, the one most likely meant first."""
    instead: str | None = None
    """With none found: what the nearest miss looks like."""
    is_doubtful: bool = False
    """Whether even the best of them is faint."""


def search(scene: Scene, thing: Thing, within: Mask | None = None, *, tiles: bool = True) -> Search:
    """With `within`, only those that lie largely in that mask. Without `tiles` it is quicker to give up."""
    if is_stuff(thing) and (found := stuff(scene, thing)):
        return Search(found)
    if (owners := _owners(scene, thing, within)) is not None:
        within, thing = owners, replace(thing, owner=None)
    candidates = _vetted(scene, thing, scene.find(thing, _FAINTEST, within, _OF_THE_BEST))
    kept = _credible(candidates, _ENOUGH)
    is_a_swarm = thing.plural and len(kept) > 2 and all(_extent(scene, it.found) < _TINY for it in kept)
    if (not kept or is_a_swarm) and scene.can_find(thing):
        for window in _windows(scene, within, tiles):
            news = [
                it
                for it in _close_up(scene, thing, window, within)
                if not any(boxes.intersection(it.box_xyxy, old.found.box_xyxy) for old in kept)
            ]
            kept += _credible(_vetted(scene, thing, news), _ENOUGH_CLOSE_UP if within is None else _ENOUGH)
    if not kept:
        return Search([], next((it.instead for it in candidates[:1] if it.found.confidence >= SURE), None))
    kept.sort(key=lambda it: -it.log_odds - _prominence(it.found))
    is_doubtful = max(it.log_odds for it in kept) < _PLAIN / 2
    return Search(scene.narrowed(thing, [it.found for it in kept]), is_doubtful=is_doubtful)


def _owners(scene: Scene, thing: Thing, within: Mask | None) -> Mask | None:
    """The boxes of those that it belongs to."""
    if not (thing.owner and (owners := search(scene, thing.owner, tiles=False).found)):
        return None
    meant = boxes.filled([it.box_xyxy for it in owners[: None if thing.owner.plural else 1]], scene.rgb.shape)
    if not scene.find(thing, _FAINTEST, meant):  # what one holds or leads may lie beside one
        meant = shapes.grown(meant, 0.1 * max(meant.shape))
    return meant if within is None else within


def _vetted(scene: Scene, thing: Thing, found: list[Found]) -> list[Vetted]:
    """The matcher is slow, so of a crowd only the first few get its opinion."""
    found = sorted(found, key=lambda it: -as_log_odds(it.confidence) - _prominence(it))
    is_choice = thing.plural or thing.which or thing.place or thing.count or thing.colour
    most = _MOST_VETTED_OF_MANY if is_choice else _MOST_VETTED
    first = [vetted(scene, thing, it) for it in found[:most]]
    is_a_crowd = is_choice and _credible(first, _ENOUGH)
    return first + [vetted(scene, thing, it, closely=False) for it in found[most:] if is_a_crowd]


def _prominence(found: Found) -> float:
    return _PROMINENCE * float(np.log(boxes.area(found.box_xyxy)))


def _credible(candidates: list[Vetted], enough: float) -> list[Vetted]:
    best = max((it.log_odds for it in candidates), default=0.0)
    least = max(enough, min(best - _BEHIND_THE_BEST, _PLAIN))
    kept = sorted((it for it in candidates if it.log_odds >= least), key=lambda it: -it.log_odds)
    if kept and not kept[0].instead:  # beside true chairs, what looks more like a couch is none
        kept = [it for it in kept if not it.instead]
    return kept


def _extent(scene: Scene, found: Found) -> float:
    left, top, right, bottom = found.box_xyxy
    return max((right - left) / scene.rgb.shape[1], (bottom - top) / scene.rgb.shape[0])


def _windows(scene: Scene, within: Mask | None, tiles: bool) -> list[Box]:
    shape = scene.rgb.shape
    if within is not None and within.any():
        window = boxes.square_around(shapes.box(within), 1.3, _SMALL * max(shape), shape)
        if boxes.area(window) < 0.6 * within.size:
            return [window]
    corners = product((0, 1 - _TILE), repeat=2) if tiles else ()
    return [
        boxes.whole(np.array([x, y, x + _TILE, y + _TILE]) * (shape[1::-1] * 2), shape) for x, y in corners
    ]


def _close_up(scene: Scene, thing: Thing, window: Box, within: Mask | None) -> list[Found]:
    """The small ones: a large one would have shown in the whole picture."""
    part = None if within is None else within[boxes.window(window)]
    found = [
        Found(moved(it.box_xyxy, *window[:2]), it.confidence, window)
        for it in scene.close_up(window).find(thing, 5 * _FAINTEST if part is not None else SURE / 2, part)
    ]
    return [it for it in found if _extent(scene, it) < _SMALL]
