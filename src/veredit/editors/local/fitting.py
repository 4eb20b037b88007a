"""How large a new thing should be: by the user's mask, by a face, or by what else is in the picture."""

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask
from veredit.editors.local import placing
from veredit.editors.local.cutouts import Cutout
from veredit.editors.local.finding import locate
from veredit.editors.local.wishes import Wish
from veredit.editors.local.workbench import Workbench
from veredit.language import Thing, nouns
from veredit.language.patterns import listed, within
from veredit.verify.grounding.inventory import inventory
from veredit.vision import boxes, shapes
from veredit.vision.boxes import Box

HATS = listed("hat cap helmet crown tiara beanie sombrero fedora")
GLASSES = listed("glasses sunglasses goggles eyeglasses spectacles")

_LENGTHS_M = {
    name: length
    for length, names in {
        0.09: "apple orange lemon egg tomato strawberry donut muffin cookie mouse",
        0.13: "cup mug phone camera candle can glass",
        0.2: "ball banana bowl book spoon fork knife sandwich flower bird",
        0.3: "plate bottle vase cake pizza hat helmet clock laptop keyboard rabbit duck",
        0.5: "cat bag backpack plant lamp puppy",
        0.85: "dog chair suitcase toilet sink skateboard television hydrant",
        1.2: "child boy girl sheep table desk",
        1.75: "person man woman bicycle bench couch sofa refrigerator bear",
        2.2: "motorcycle horse cow zebra bed surfboard",
        4.0: "car elephant giraffe",
        8.0: "truck bus boat tree house",
    }.items()
    for name in names.split()
}
"""The longer side of common things."""
_USUAL, _LEAST, _MOST = 0.3, 0.14, 0.55  # of the picture
_FITTING_PX = 96


def natural_size(bench: Workbench, thing: Thing | None, cutout: Cutout, wish: Wish | None) -> Floats:
    """Its width and height, in scale with the anchor or else with the chief thing whose size is known."""
    rgb = bench.task.rgb
    scene = bench.studies.of(rgb).scene
    rulers = [(it, np.array(found.box_xyxy) * len(rgb) / len(scene.rgb)) for it, found in inventory(scene)]
    if wish:
        rulers[:0] = [
            (it, np.array(shapes.box(mask)))
            for it, mask in zip(wish.place.anchors, wish.anchors, strict=False)
        ]
    per_metre = [max(box[2:] - box[:2]) / length for it, box in rulers if (length := _length_m(it))]
    fill = min(rgb.shape[1::-1] / cutout.size_wh)
    length = _length_m(thing)
    scale = length * per_metre[0] / cutout.size_wh.max() if length and per_metre else _USUAL * fill
    scale = float(np.clip(scale, _LEAST * fill, _MOST * fill))
    if wish and wish.support is not None and wish.place.relation != "front":
        left, _, right, _ = shapes.box(wish.support)
        scale = min(scale, 0.7 * (right - left) / cutout.size_wh[0])
    if thing and within(r"\b(?:small|little|tiny|mini)\b", thing.phrase):
        scale *= 0.65
    elif thing and within(r"\b(?:big|large|huge|giant)\b", thing.phrase):
        scale *= 1.5
    return cutout.size_wh * scale


def fitted(cutout: Cutout, mask: Mask, most_scale: float = np.inf) -> Box:
    """The largest box that keeps the cut-out inside the mask, as low and as central as it can be."""
    box = shapes.box(mask)
    room = cv2.resize(
        mask[boxes.window(box)].astype(np.float32), (_FITTING_PX,) * 2, interpolation=cv2.INTER_AREA
    )
    cell_wh = np.subtract(box[2:], box[:2]) / _FITTING_PX
    largest = min(*(cell_wh * _FITTING_PX / cutout.size_wh), most_scale)
    for scale in largest * np.geomspace(1, 0.2, 24):
        columns, rows = (
            np.clip(np.rint(cutout.size_wh * scale / cell_wh), 1, _FITTING_PX).astype(int).tolist()
        )
        shape = cv2.resize(cutout.alpha, (columns, rows), interpolation=cv2.INTER_AREA)
        outside = cv2.matchTemplate(1 - room, shape, cv2.TM_CCORR) / shape.sum()
        if outside.min() < 0.002:
            break
    fits = shapes.positions(outside <= outside.min() + 0.001) - 0.5
    corner = box[:2] + cell_wh * fits[np.linalg.norm(fits - fits.mean(axis=0), axis=1).argmin()]
    return placing.rounded(np.concatenate([corner, corner + cutout.size_wh * scale]))


def shares(mask: Mask, number: int) -> list[Mask]:
    """One for each of several things: the mask's own pieces if it has enough, or else slices of it."""
    if len(pieces := shapes.pieces(mask, 0.02 * mask.sum(), number)) == number:
        return pieces
    columns = np.arange(mask.shape[1])
    ends = np.quantile(np.nonzero(mask)[1], np.linspace(0, 1, number + 1), method="nearest")
    return [mask & (columns >= ends[at]) & (columns <= ends[at + 1]) for at in range(number)]


def worn(bench: Workbench, kind: str, cutout: Cutout, wearer: Thing, scale: float) -> Box:
    """Where one of `HATS` or `GLASSES` goes. Raises FinalEditError if no face is found."""
    owner = wearer.owner if nouns.head(wearer.name) in nouns.PARTS else wearer
    left, top, right, bottom = shapes.box(
        locate(bench, Thing("face", "face", owner=owner), use_mask=False).masks[0]
    )
    size = cutout.size_wh * scale * (1.5 if kind in HATS else 1.05) * (right - left) / cutout.size_wh[0]
    foot = top + 0.2 * (bottom - top) if kind in HATS else top + 0.38 * (bottom - top) + size[1] / 2
    return placing.rounded(placing.standing(np.array([(left + right) / 2, foot]), size))


def _length_m(thing: Thing | None) -> float | None:
    return _LENGTHS_M.get(nouns.head(thing.name)) if thing else None
