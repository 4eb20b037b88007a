"""The main things in a picture, whatever the instruction says."""

from veredit.language import Thing
from veredit.verify.grounding.scene import SURE, Found, Scene
from veredit.vision import boxes

KINDS = (
    "person", "dog", "cat", "horse", "cow", "sheep", "bird", "bear", "elephant", "zebra", "giraffe", "car",
    "truck", "bus", "train", "bicycle", "motorcycle", "boat", "airplane", "rocket", "chair", "couch", "bed",
    "bench", "lamp", "toilet", "sink", "refrigerator", "television", "laptop", "phone", "keyboard",
    "camera", "clock", "book", "vase", "plant", "flower", "tree", "house", "sign", "flag", "cup", "bottle",
    "bowl", "plate", "spoon", "fork", "knife", "pizza", "cake", "sandwich", "apple", "banana", "ball",
    "bag", "umbrella", "hat", "helmet", "teddy bear", "surfboard", "skateboard",
)  # fmt: skip
_LEAST_AREA_SHARE = 0.004


def inventory(scene: Scene, least: float = SURE) -> list[tuple[Thing, Found]]:
    """Each under its likeliest name, the most prominent first."""
    things = [Thing(name, name) for name in KINDS]
    sights = [(thing, found) for thing in things for found in scene.find(thing, least)]
    least_area = _LEAST_AREA_SHARE * scene.rgb.shape[0] * scene.rgb.shape[1]
    kept: list[tuple[Thing, Found]] = []
    for thing, found in sorted(sights, key=lambda sight: -sight[1].confidence):
        is_new = all(boxes.overlap(found.box_xyxy, other.box_xyxy) < 0.5 for _, other in kept)
        if is_new and boxes.area(found.box_xyxy) >= least_area:
            kept.append((thing, found))
    return sorted(kept, key=lambda sight: -(sight[1].confidence ** 2) * boxes.area(sight[1].box_xyxy) ** 0.5)
