"""Whether a box is where a place says. Left and right are the viewer's. None means that a box cannot tell."""

from collections.abc import Sequence

import numpy as np

from veredit.language import Place, Relation
from veredit.vision import boxes
from veredit.vision.boxes import Box

# Gaps, as shares of the picture's longer side: up to the first a relation holds, past the second it does not.
_TOUCHING, _NEAR = (0.03, 0.15), (0.2, 0.45)


def related(box: Box, relation: Relation, anchors: Sequence[Box], shape: tuple[int, ...]) -> bool | None:
    if relation == "between" and len(anchors) == 2:
        first, second = boxes.centre(anchors)
        along = (boxes.centre(box) - first) @ (second - first) / max(np.sum((second - first) ** 2), 1)
        aside = boxes.gap(box, boxes.around(anchors)) / max(shape[:2])
        return bool(0.1 < along < 0.9 and aside < _NEAR[0])
    anchor = anchors[0]
    gap = float(boxes.gap(box, anchor)) / max(shape[:2])
    # From -1 at the anchor's left or top edge to 1 at the other.
    x, y = 2 * (boxes.centre(box) - boxes.centre(anchor)) / np.subtract(anchor[2:], anchor[:2])
    match relation:
        case "left" | "right" | "above" | "below":
            beyond = {"left": -x, "right": x, "above": -y, "below": y}[relation]
            return _band(-beyond, (-0.5, 0.0))
        case "on" | "in":
            return None if gap <= _TOUCHING[0] and y > 1.2 else _band(gap, _TOUCHING)
        case "behind" | "front":  # on level ground, what stands nearer ends lower in the picture
            is_likely = (box[3] >= anchor[3]) == (relation == "front")
            return _band(gap, _NEAR) if is_likely or gap > _NEAR[1] else None
        case _:
            return _band(gap, _NEAR)


def in_part(box: Box, place: Place, shape: tuple[int, ...]) -> bool | None:
    """For a place in the picture's own terms: "top left", "in the background"."""
    if place.side_xy is None:
        foot = box[3] / shape[0]
        return (foot > 0.6 if place.depth == "front" else foot < 0.8) or None
    offsets = 2 * boxes.centre(box) / shape[1::-1] - 1
    answers = [
        _band(-side * offset, (-0.15, 0.0)) if side else _band(abs(offset), (0.35, 0.55))
        for side, offset in zip(place.side_xy, offsets, strict=True)
        if side is not None
    ]
    return False if False in answers else all(answers) or None


def _band(value: float, limits: tuple[float, float]) -> bool | None:
    return True if value <= limits[0] else False if value > limits[1] else None
