"""From the words for a place to what each box would cost. A cost of 1 is a plain miss."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from veredit.core.arrays import Floats, Mask
from veredit.editors.local import figures
from veredit.editors.local.finding import locate
from veredit.editors.local.sites import Site, footing
from veredit.editors.local.workbench import Workbench
from veredit.language import Place, nouns
from veredit.vision import boxes, shapes

_OFF_CENTRE = 0.3  # of the picture: where the middle of "the left" is
_WHOLLY_IN = ("wall", "sky", "ceiling", "air", "window", "door", "screen")


@dataclass(frozen=True, eq=False)
class Wish:
    """A place, with the things that it refers to."""

    place: Place
    anchors: tuple[Mask, ...] = ()

    @property
    def support(self) -> Mask | None:
        """What the thing is to be on, in or before, and so may cover."""
        return self.anchors[0] if self.anchors and self.place.relation in ("on", "in", "front") else None

    @property
    def screen(self) -> Mask | None:
        """What the thing is to be behind."""
        return self.anchors[0] if self.anchors and self.place.relation == "behind" else None

    @property
    def is_aloft(self) -> bool:
        is_hung = any(nouns.head(it.name) in _WHOLLY_IN for it in self.place.anchors)
        return self.place.relation == "above" or (is_hung and self.place.relation in ("on", "in"))

    def cost(self, site: Site, places: Floats) -> Floats:
        """For each of (N, 4) boxes."""
        cost = self._related(site, places) if self.anchors else np.zeros(len(places))
        centres = boxes.centre(places) / site.size_wh
        for axis, side in enumerate(self.place.side_xy or ()):
            if side is not None:
                miss = centres[:, axis] - 0.5 - _OFF_CENTRE * side
                cost = cost + (miss / (0.13 if side else 0.05)) ** 2
        if self.place.depth:
            foot = 0.95 if self.place.depth == "front" else 0.5
            cost = cost + ((places[:, 3] / site.size_wh[1] - foot) / 0.25) ** 2
        return cost

    def _related(self, site: Site, places: Floats) -> Floats:
        left, top, right, bottom = anchor = shapes.box(self.anchors[0])
        width, height = (places[:, 2:] - places[:, :2]).T
        middle, slack = (left + right) / 2, 0.06 * site.size_wh.max()

        def at(x: Floats | float, foot: Floats | float, tight: float = 1) -> Floats:
            across = (boxes.centre(places)[:, 0] - x) / (slack + 0.3 * width)
            return tight * np.hypot(across, (places[:, 3] - foot) / (slack + 0.2 * height)) ** 1.5

        def either_side(apart: Floats, foot: Floats | float) -> Floats:
            return np.minimum(at(middle - apart, foot), at(middle + apart, foot))

        beside = (right - left) / 2 + 0.6 * width
        level = (top + bottom + height) / 2 if "sky" in self.place.anchors[0].name else bottom
        relations: dict[str | None, Callable[[], Floats]] = {
            "left": lambda: at(middle - beside, level),
            "right": lambda: at(middle + beside, level),
            "above": lambda: at(middle, top - 0.2 * height),
            "below": lambda: at(middle, bottom + 1.1 * height),
            "behind": lambda: either_side(0.6 * beside, bottom - 0.25 * (bottom - top)),
            "front": lambda: either_side(0.25 * beside, bottom + 0.25 * height),
            "between": lambda: at(*_between(self.anchors), tight=2),
        }
        if self.place.relation not in ("on", "in"):
            near = np.minimum(either_side(beside, level), 1 + at(middle, bottom + height))
            return relations.get(self.place.relation, lambda: near)()
        surface = site.small(self.anchors[0])
        is_surface = nouns.head(self.place.anchors[0].name) in nouns.SURFACES
        is_roomy = boxes.area(anchor) > 4 * np.median(boxes.area(places))
        if self.place.relation == "on" and not (is_surface or self.is_aloft or is_roomy):
            columns = np.flatnonzero(self.anchors[0][top : top + (bottom - top) // 8 + 1].any(axis=0))
            return at(columns.mean(), top + 0.12 * np.minimum(height, bottom - top), tight=20)
        x, y = shapes.deepest(surface)[0] * site.size_wh / surface.shape[::-1]
        surface = shapes.closed(surface, 0.03 * max(surface.shape))
        off = 1 - site.mean(surface, places if self.is_aloft else footing(places))
        return 6 * off + at(x, y + (0.5 if self.is_aloft else 0.25) * height, tight=0.15)


def wished(bench: Workbench, place: Place) -> Wish:
    """Raises FinalEditError if a thing that the place refers to is not found."""
    if not (place.relation and place.anchors):
        return Wish(place)
    if place.relation == "between" and len(set(place.anchors)) == 1:
        return Wish(place, tuple(locate(bench, place.anchors[0], every=True, use_mask=False).masks[:2]))
    found = [(it, locate(bench, it, use_mask=False).masks) for it in place.anchors]
    shape = bench.task.rgb.shape
    return Wish(place, tuple(figures.whole(bench, it, shapes.union(masks, shape)) for it, masks in found))


def _between(masks: tuple[Mask, ...]) -> tuple[float, float]:
    """The middle of their feet."""
    left, _, right, bottom = np.mean([shapes.box(it) for it in masks], axis=0)
    return (left + right) / 2, bottom
