"""The parts that keep their colour when a thing is painted: a car's windows, a cat's eyes, a wearer's skin."""

from veredit.core.arrays import Mask
from veredit.editors.local.workbench import Workbench
from veredit.language import Thing, nouns
from veredit.verify.grounding.scene import FAINT, LIKELY
from veredit.vision import boxes, shapes

VEHICLES = (
    "car", "van", "truck", "lorry", "bus", "taxi", "jeep", "suv", "vehicle", "train", "tram", "tractor",
    "motorcycle", "motorbike", "scooter", "bike", "bicycle",
)  # fmt: skip
_OF_A_PERSON = {"human face": LIKELY, "human hand": LIKELY, "human arm": LIKELY}
_TRIMMINGS = {
    **dict.fromkeys(
        VEHICLES,
        {"wheel": LIKELY, "car window": LIKELY, "windshield": LIKELY, "license plate": 0.6, "headlight": 0.6},
    ),
    **dict.fromkeys(nouns.ANIMALS, {"eye": FAINT}),
    **dict.fromkeys(nouns.PEOPLE, _OF_A_PERSON | {"hair": LIKELY}),
    **dict.fromkeys(("house", "building", "wall"), {"window": LIKELY, "door": 0.6}),
    "hair": {"human face": LIKELY},
}
"""For each kind of thing, its parts and the least confidence at which each is believed."""

_MOST_OF_A_KIND, _LARGEST_SHARE = 6, 0.35


def trimmings(bench: Workbench, thing: Thing | None, mask: Mask) -> Mask:
    """Those of the thing that has this mask, at the picture's size."""
    parts = _TRIMMINGS.get(nouns.head(thing.name), {}) if thing else {}
    if not parts:
        return shapes.union([], mask.shape)
    scene = bench.studies.of(bench.task.rgb).scene
    small = shapes.resized_mask(mask, *scene.rgb.shape[1::-1])
    near = boxes.filled([shapes.box(small)], small.shape)
    outlines = [
        outline
        for name, least in parts.items()
        for found in scene.find(Thing(name, name), least, touching=near)[:_MOST_OF_A_KIND]
        if (outline := scene.outline(found.box_xyxy)) is not None
        if (outline & small).sum() < _LARGEST_SHARE * small.sum()
    ]
    return shapes.resized_mask(shapes.union(outlines, small.shape), *mask.shape[::-1])
