"""Finding what has no shape of its own, such as the sky or a wall. A detector is poor at that."""

from functools import lru_cache
from itertools import product

import numpy as np
from scipy.special import softmax

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.language import Thing, nouns
from veredit.verify.grounding.inventory import inventory
from veredit.verify.grounding.scene import Found, Scene
from veredit.vision import boxes, shapes
from veredit.vision.fill.grids import spread

_CAPTIONS = {
    "sky": ("the sky", "a cloudy sky", "a clear blue sky"),
    "grass": ("grass", "a lawn"),
    "water": ("water", "the sea", "waves"),
    "sand": ("sand", "bare earth"),
    "snow": ("snow",),
    "road": ("an asphalt road", "a pavement"),
    "floor": ("a floor", "a carpet", "a wooden floor", "a tiled floor", "a tennis court"),
    "wall": ("a wall", "a painted wall", "a brick wall", "a tiled wall"),
    "ceiling": ("a ceiling",),
    "other": (
        "a person", "an animal", "a vehicle", "trees", "a building", "a mountain", "food", "a table", "a bed",
        "a couch", "a cabinet", "a door", "a window", "a sign", "a fence", "an appliance", "a bag", "flowers",
    ),
}  # fmt: skip
_GROUND = ("grass", "sand", "snow", "road", "floor")
_KINDS_OF = {kind: (kind,) for kind in _CAPTIONS if kind != "other"} | {
    **dict.fromkeys(("lawn", "field", "meadow"), ("grass",)),
    **dict.fromkeys(("sea", "ocean", "lake", "river", "pond"), ("water",)),
    **dict.fromkeys(("street", "pavement", "sidewalk", "asphalt"), ("road",)),
    **dict.fromkeys(("beach", "dirt"), ("sand",)),
    **dict.fromkeys(("floor", "flooring", "carpet", "court"), ("floor",)),
    "ground": _GROUND,
}
_GRID, _MOST_REGIONS, _LEAST_AREA_SHARE = 6, 8, 0.02
_CONTEXT = 0.5  # how much the whole picture's own likeness counts, beside the region's
_LEAST_CHANCE, _LEAST_CHANCE_IF_ALIKE, _ALIKE_LEVELS = 0.35, 0.08, 34
_MANY_OTHERS = 1.5  # log odds. The best of so many captions fits anything a little


def is_stuff(thing: Thing) -> bool:
    return nouns.head(thing.name) in _KINDS_OF


def stuff(scene: Scene, thing: Thing) -> list[Found]:
    """All of it as one find, or none. This needs the segmenter and the matcher."""
    kinds = _KINDS_OF[nouns.head(thing.name)]
    chances = [(region, sum(named[it] for it in kinds)) for region, named in _named_regions(scene)]
    if not (sure := [region for region, chance in chances if chance >= _LEAST_CHANCE]):
        return []
    colours = [scene.rgb[it].mean(axis=0) for it in sure]
    alike = [
        region
        for region, chance in chances
        if chance >= _LEAST_CHANCE_IF_ALIKE
        if abs(scene.rgb[region].mean(axis=0) - colours).max(axis=1).min() < _ALIKE_LEVELS
    ]
    pixels = _with_its_gaps(scene.rgb, shapes.union(alike, scene.rgb.shape), is_sky=kinds == ("sky",))
    return [Found(shapes.box(pixels), max(chance for _, chance in chances), pixels=pixels)]


def _with_its_gaps(rgb: Rgb, pixels: Mask, *, is_sky: bool) -> Mask:
    """It also shows between its regions, and the sky between branches."""
    cell_px = max(pixels.shape) / 160
    inner = shapes.eroded(pixels, cell_px)
    if not inner.any():
        return pixels
    levels = rgb.astype(np.float32)
    alike = abs(levels - spread(levels, inner.astype(np.float32))).max(axis=2) < _ALIKE_LEVELS
    reach = shapes.closed(pixels, 3 * cell_px)
    if is_sky:
        reach[: int(0.9 * shapes.box(pixels)[3])] = True
    return pixels | alike & reach


@lru_cache(maxsize=2)
def _named_regions(scene: Scene) -> list[tuple[Mask, dict[str, float]]]:
    if not (matcher := scene.eyes.matcher):
        return []

    def log_odds(region: Mask) -> Floats:
        embedding = matcher.look(_alone(scene.rgb, region))
        captions = ([f"a photo of {it}." for it in group] for group in _CAPTIONS.values())
        return np.array([matcher.log_odds(embedding, it).max() for it in captions])

    context = _CONTEXT * log_odds(np.ones(scene.rgb.shape[:2], bool))
    context[-1] = context[:-1].max() - _MANY_OTHERS  # there are other things in any scene
    return [
        (it, dict(zip(_CAPTIONS, softmax(log_odds(it) + context + _by_height(it)).tolist(), strict=True)))
        for it in _regions(scene)
    ]


def _alone(rgb: Rgb, region: Mask) -> Rgb:
    """Its own colours go on round it: a cut-out of the sky would show the shapes of the trees."""
    inner = shapes.eroded(region, 3)
    known, window = inner if inner.any() else region, boxes.window(shapes.box(region))
    return np.rint(spread(rgb[window].astype(np.float32), known[window].astype(np.float32))).astype(np.uint8)


def _by_height(region: Mask) -> Floats:
    """Log odds against each kind, where the region is too high or too low in the picture for it."""
    _, top, _, bottom = np.divide(shapes.box(region), region.shape[0])
    is_misplaced = dict.fromkeys(("sky", "ceiling"), top > 0.15) | {"wall": top > 0.55}
    is_misplaced |= dict.fromkeys(("floor", "road", "sand", "grass", "snow"), bottom < 0.5)
    return np.array([-8.0 * is_misplaced.get(kind, False) for kind in _CAPTIONS])


def _regions(scene: Scene) -> list[Mask]:
    """The picture's large even parts that are no part of a thing. None overlaps another."""
    if not (view := scene.view):
        return []
    height, width = scene.rgb.shape[:2]
    regions: list[Mask] = []
    taken = np.zeros((height, width), bool)
    for y, x in product((np.arange(_GRID) + 0.5) / _GRID, repeat=2):
        if not taken[int(y * height), int(x * width)]:
            readings = view.segments([np.array([x * width, y * height])])
            best = max(readings, key=lambda it: it.confidence * it.stability)
            region = (best.resized(width, height) > 0) & ~shapes.grown(taken, 2)
            if region.mean() >= _LEAST_AREA_SHARE:
                regions.append(region)
                taken |= region
    things = [it.box_xyxy for _, it in inventory(scene) if boxes.area(it.box_xyxy) < taken.size / 2]
    regions = [
        it for it in regions if not any(boxes.share_inside(shapes.box(it), box) > 0.85 for box in things)
    ]
    return sorted(regions, key=lambda it: -it.sum())[:_MOST_REGIONS]
