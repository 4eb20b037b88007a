"""Where each attribute lies: all that a fair edit of it may change. The mapping is ours."""

from collections.abc import Iterable

import numpy as np

from veredit.core.arrays import Mask
from veredit.formats.faces.attributes import Attribute
from veredit.formats.faces.parts import FACE, Part, Parts
from veredit.vision import shapes

_MARGIN = 0.08
"""In spans, as all lengths here are: about 9 px of a face that fills half of 512."""


def region(attribute: Attribute, parts: Parts) -> Mask:
    """Raises InputError if the parts are not a face's."""
    return shapes.grown(_core(attribute, parts), _MARGIN * parts.span_px)


def regions(attributes: Iterable[Attribute], parts: Parts) -> Mask:
    return shapes.union([region(it, parts) for it in attributes], parts.labels.shape)


def _core(attribute: Attribute, parts: Parts) -> Mask:
    (across, down), span = parts.grid, parts.span_px
    face = parts.of(*FACE)
    match attribute:
        case "anime":
            return np.ones(face.shape, bool)
        case "age" | "gender":
            return parts.of(*FACE, Part.HAIR, Part.EAR, Part.NECK)
        case "hair":
            return parts.of(Part.HAIR)
        case "skin":
            return parts.of(Part.SKIN, Part.NOSE, Part.EAR, Part.NECK)
        case "eyes":
            return parts.of(Part.EYE)
        case "expression":
            # A smile is wider than the lips at rest, and an open mouth reaches further down.
            mouth = np.hypot(across / 0.65, (down - 1.05) / 0.4) < 1
            return mouth | shapes.grown(parts.of(Part.EYE, Part.BROW, Part.LIP, Part.MOUTH), 0.08 * span)
        case "glasses":
            return parts.of(Part.GLASSES) | (shapes.grown(face, 0.1 * span) & (down > -0.3) & (down < 0.42))
        case "beard":
            jaw = shapes.distance_to(face) < span * np.clip(0.4 * (down - 1), 0.1, 0.4)
            below_nose = down > 0.65 - 0.6 * np.maximum(abs(across) - 0.45, 0)
            return jaw & below_nose & ~parts.of(Part.NOSE, Part.LIP, Part.MOUTH)
