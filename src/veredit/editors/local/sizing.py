"""How large a thing should look, from the size of what else is in the picture."""

from dataclasses import dataclass

import numpy as np

from veredit.core.arrays import Floats
from veredit.editors.local.cutouts import Cutout
from veredit.editors.local.wishes import Wish
from veredit.editors.local.workbench import Workbench
from veredit.language import Thing, nouns
from veredit.language.patterns import within
from veredit.verify.grounding.inventory import inventory
from veredit.vision import boxes, shapes
from veredit.vision.boxes import Box

_LENGTHS_M = {
    name: length
    for length, names in {
        0.09: "apple orange lemon egg tomato strawberry donut muffin cookie mouse",
        0.13: "cup mug phone camera candle can glass",
        0.2: "ball banana bowl book spoon fork knife sandwich flower bird",
        0.3: "plate bottle vase cake pizza hat helmet clock laptop keyboard rabbit duck",
        0.5: "cat bag backpack plant lamp puppy",
        0.95: "dog chair suitcase toilet sink skateboard television hydrant",
        1.2: "child boy girl sheep table desk",
        1.75: "person man woman skier surfer player bicycle bench couch sofa refrigerator bear",
        2.2: "motorcycle horse cow zebra bed surfboard",
        4.0: "car elephant giraffe",
        8.0: "truck bus boat tree house",
    }.items()
    for name in names.split()
}
"""The longer side of common things."""
_EYE_LEVEL_M = 1.6
_NEAREST_HORIZON, _USUAL_HORIZON, _FURTHEST_HORIZON = 0.25, 0.7, 1.5  # above a thing's foot, of the picture
_USUAL, _LEAST, _MOST = 0.27, 0.14, 0.55  # of the picture


@dataclass(frozen=True, eq=False)
class Size:
    """A thing's width and height where it stands on one row. On level ground they grow from the horizon."""

    size_wh: Floats
    foot_px: float = 0.0
    horizon_px: float = np.inf
    """How far above that row the horizon is."""

    def miss(self, places: Floats) -> Floats:
        """What it costs to have the size of each of (N, 4) boxes where that box stands."""
        due = np.clip(1 + (places[:, 3] - self.foot_px) / self.horizon_px, 0.3, 2.2)
        return (np.log((places[:, 3] - places[:, 1]) / self.size_wh[1] / due) / 0.25) ** 2


def like(thing: Thing | None, box: Box, height_px: float) -> Size:
    """That of a thing which stands in the box, in a picture so high."""
    size_wh, length = np.subtract(box[2:], box[:2], dtype=float), _length_m(thing)
    horizon = _EYE_LEVEL_M * size_wh.max() / length / height_px if length else _USUAL_HORIZON
    return Size(size_wh, box[3], height_px * float(np.clip(horizon, _NEAREST_HORIZON, _FURTHEST_HORIZON)))


def natural(bench: Workbench, thing: Thing | None, cutout: Cutout, wish: Wish | None) -> Size:
    """In scale with the anchor, or else with the chief thing whose size is known."""
    fill = min(bench.task.rgb.shape[1::-1] / cutout.size_wh)
    scale, ground = _USUAL * fill, Size(cutout.size_wh)
    if (length := _length_m(thing)) and (ruler := next(iter(_rulers(bench, wish)), None)):
        ground = like(*ruler, len(bench.task.rgb))
        scale = length / (_length_m(ruler[0]) or 1) * ground.size_wh.max() / cutout.size_wh.max()
        scale = float(np.clip(scale, _LEAST * fill, _MOST * fill))
    if wish and wish.support is not None and wish.place.relation != "front":
        left, _, right, _ = shapes.box(wish.support)
        scale, ground = min(scale, 0.7 * (right - left) / cutout.size_wh[0]), Size(cutout.size_wh)
    if thing and within(r"\b(?:small|little|tiny|mini)\b", thing.phrase):
        scale *= 0.65
    elif thing and within(r"\b(?:big|large|huge|giant)\b", thing.phrase):
        scale *= 1.5
    return Size(cutout.size_wh * scale, ground.foot_px, ground.horizon_px)


def _rulers(bench: Workbench, wish: Wish | None) -> list[tuple[Thing, Box]]:
    rgb = bench.task.rgb
    scene = bench.studies.of(rgb).scene
    anchors = zip(wish.place.anchors, map(shapes.box, wish.anchors), strict=False) if wish else ()
    scale = len(rgb) / len(scene.rgb)
    others = [
        (it, boxes.whole(np.multiply(found.box_xyxy, scale), rgb.shape)) for it, found in inventory(scene)
    ]
    others.sort(key=lambda it: not nouns.is_living(it[0].name))  # what stands upright is not foreshortened
    return [(thing, box) for thing, box in (*anchors, *others) if _length_m(thing)]


def _length_m(thing: Thing | None) -> float | None:
    return _LENGTHS_M.get(nouns.head(thing.name)) if thing else None
