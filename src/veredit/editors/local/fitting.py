"""Fitting a cut-out into the user's mask, or to a face."""

import cv2
import numpy as np

from veredit.core.arrays import Mask
from veredit.editors.local import placing
from veredit.editors.local.cutouts import Cutout
from veredit.editors.local.finding import locate
from veredit.editors.local.workbench import Workbench
from veredit.language import Thing, nouns
from veredit.language.patterns import listed
from veredit.vision import boxes, shapes
from veredit.vision.boxes import Box

HATS = listed("hat cap helmet crown tiara beanie sombrero fedora")
GLASSES = listed("glasses sunglasses goggles eyeglasses spectacles")

_FITTING_PX = 96


def fitted(cutout: Cutout, mask: Mask, most_scale: float = np.inf, share: float = 1.0) -> Box:
    """The largest box that keeps the cut-out inside the mask, or a `share` of that, in the mask's middle."""
    box = shapes.box(mask)
    room = cv2.resize(
        mask[boxes.window(box)].astype(np.float32), (_FITTING_PX,) * 2, interpolation=cv2.INTER_AREA
    )
    cell_wh = np.subtract(box[2:], box[:2]) / _FITTING_PX
    largest = share * min(*(cell_wh * _FITTING_PX / cutout.size_wh), most_scale)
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
