"""The things round one that is to go: those that must not be bitten or copied, and those that go with it."""

from veredit.core.arrays import Mask
from veredit.editors.local.workbench import Workbench
from veredit.language import Thing
from veredit.verify.grounding.inventory import inventory
from veredit.verify.grounding.scene import LIKELY, Found, Scene
from veredit.vision import boxes, shapes

_SCENERY = ("tree", "house", "plant", "bed")  # a fill may well go on with these
_CARRIED = (
    "backpack",
    "handbag",
    "hat",
    "helmet",
    "shoe",
    "tennis racket",
    "baseball bat",
    "baseball glove",
    "ski",
)
_BEARING = 0.4  # the share of a thing's surroundings
_MOST_NEIGHBOURS, _MOST_AREA_SHARE = 16, 0.35


def neighbours(bench: Workbench, things: Mask) -> Mask:
    """Others of their kind, and the picture's main things. Not what they lie on, or are a part of."""
    scene, target = bench.studies.of(bench.task.rgb).scene, bench.change.target
    small = shapes.resized_mask(things, *scene.rgb.shape[1::-1])
    found = scene.find(target) if target else []
    found += [it for kind, it in inventory(scene) if kind.name not in _SCENERY]
    around = [shapes.grown(it, 0.3 * it.sum() ** 0.5 + 2) for it in shapes.pieces(small)]
    others = shapes.union([], small.shape)
    for outline in _outlines(scene, found[:_MOST_NEIGHBOURS]):
        is_apart = (outline & small).sum() < 0.3 * outline.sum() and not any(
            _bears(outline, it, small) for it in around
        )
        if is_apart and (others | outline).mean() < _MOST_AREA_SHARE:
            others |= outline
    return shapes.resized_mask(others, *things.shape[::-1])


def with_belongings(bench: Workbench, mask: Mask) -> Mask:
    """A person's mask, with what they wear or carry. It would be left hanging in the air."""
    scene = bench.studies.of(bench.task.rgb).scene
    small = shapes.resized_mask(mask, *scene.rgb.shape[1::-1])
    touch = shapes.grown(small, 0.03 * small.sum() ** 0.5 + 2)
    found = [it for name in _CARRIED for it in scene.find(Thing(name, name), 2 * LIKELY)]
    near = [it for it in found if touch[boxes.window(it.box_xyxy)].any()]
    carried = [it for it in _outlines(scene, near) if (it & touch).any() and it.sum() < 0.6 * small.sum()]
    return mask | shapes.resized_mask(shapes.union(carried, small.shape), *mask.shape[::-1])


def _bears(outline: Mask, around: Mask, things: Mask) -> bool:
    """Whether the thing in the middle of `around` lies on this one, or is a part of it."""
    ring = around & ~things
    return bool((outline & ring).sum() > _BEARING * ring.sum() or outline[around & things].mean() > 0.5)


def _outlines(scene: Scene, found: list[Found]) -> list[Mask]:
    return [outline for it in found if (outline := scene.outline(it.box_xyxy)) is not None]
