"""The parts that keep their colour when a thing is painted: a car's windows, a cat's eyes, a face."""

from veredit.core.arrays import Mask
from veredit.editors.local.workbench import Workbench
from veredit.language import Thing, nouns
from veredit.verify.grounding.scene import FAINT, LIKELY
from veredit.vision import boxes, shapes

VEHICLES = (
    "car", "van", "truck", "lorry", "bus", "taxi", "jeep", "suv", "vehicle", "train", "tram", "tractor",
    "motorcycle", "motorbike", "scooter", "bike", "bicycle",
)  # fmt: skip
_TRIMMINGS = (
    (VEHICLES, ("wheel", "car window", "windshield", "license plate", "headlight")),
    (nouns.ANIMALS, ("eye",)),
    (nouns.PEOPLE, ("human face", "human hand", "human arm", "hair")),
    (("house", "building", "wall"), ("window", "door")),
    (
        ("coat", "jacket", "suit", "dress", "shirt", "sweater", "hoodie", "uniform"),
        ("human head", "human face", "hair"),
    ),
    (("hair",), ("human face",)),
)
_LEAST_CONFIDENCE = {"eye": FAINT, "license plate": 0.6, "headlight": 0.6, "door": 0.6}
_MOST_OF_A_KIND, _LARGEST_SHARE = 6, 0.35


def trimmings(bench: Workbench, thing: Thing | None, mask: Mask) -> Mask:
    """Those of the thing that has this mask, at the picture's size."""
    parts = next((parts for kinds, parts in _TRIMMINGS if thing and nouns.head(thing.name) in kinds), ())
    if not parts:
        return shapes.union([], mask.shape)
    scene = bench.studies.of(bench.task.rgb).scene
    small = shapes.resized_mask(mask, *scene.rgb.shape[1::-1])
    near = boxes.filled([shapes.box(small)], small.shape)
    outlines = [
        outline
        for name in parts
        for found in scene.find(Thing(name, name), _LEAST_CONFIDENCE.get(name, LIKELY), touching=near)[
            :_MOST_OF_A_KIND
        ]
        if (outline := scene.outline(found.box_xyxy)) is not None
        if (outline & small).sum() < _LARGEST_SHARE * small.sum()
    ]
    return shapes.resized_mask(shapes.union(outlines, small.shape), *mask.shape[::-1])
