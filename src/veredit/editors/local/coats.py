"""Which of a thing's pixels are its main coat of paint, and not its lettering, trim or tyres."""

from dataclasses import dataclass

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.editors.local.matting import guided
from veredit.editors.local.shades import lab_of
from veredit.vision import colour_names

_LEAST_SATURATION = 0.2  # chroma over lightness + 16, which shade leaves alone. Below it, paint is neutral
_HUE_DEG = (22.0, 42.0)  # from the coat's own: up to the first is the same paint, past the second is not
_LEAST_CHROMA = 12.0  # a cast in the light gives grey nearly as much
_LEAST_COLOURED, _LEAST_COLOURED_OF_A_VEHICLE, _LEAST_COAT = 0.28, 0.12, 0.25  # shares of the thing
_MOST_PIXELS = 20_000


@dataclass(frozen=True, eq=False)
class Coat:
    lab: Floats
    """Its usual colour."""
    cover: Floats
    """(H, W) from 0 to 1: whether each pixel has this paint in it at all."""
    strength: Floats
    """(H, W) from 0 to 1: how little of that is washed out, by a highlight or by white print."""


def main_coat(rgb: Rgb, mask: Mask, colour: str | None, breadth: float, *, is_vehicle: bool = False) -> Coat:
    """That of the thing in the mask.

    Args:
        colour: The old paint's name, if the request gives it.
        breadth: 1 as a rule. More takes in colours further from the main one, and infinity takes all.
        is_vehicle: Much of it is then glass, rubber and metal, so a little colour is enough.
    """
    lab = lab_of(cv2.GaussianBlur(rgb, (0, 0), 0.7))
    some = np.flatnonzero(mask)[:: int(mask.sum()) // _MOST_PIXELS + 1]
    sample = lab.reshape(-1, 3)[some]
    if colour and (named := colour_names.membership(rgb.reshape(-1, 3)[some], colour) > 0.4).mean() > 0.05:
        sample = sample[named]
    if np.isfinite(breadth):
        usual = _commonest(sample, _LEAST_COLOURED_OF_A_VEHICLE if is_vehicle else _LEAST_COLOURED)
        coat = (_coloured if is_coloured(usual) else _neutral)(lab, usual, breadth)
        if coat.cover[mask].mean() >= (0.05 if colour else _LEAST_COAT):
            return coat
    everywhere = np.ones(mask.shape, np.float32)
    return Coat(np.median(sample, axis=0), everywhere, everywhere)


def saturation(lab: Floats) -> Floats:
    return np.hypot(lab[..., 1], lab[..., 2]) / (lab[..., 0] + 16)


def rising(values: Floats, start: float, end: float) -> Floats:
    """Smoothly from 0 at `start` to 1 at `end`, which may be the lower."""
    along = np.clip((values - start) / (end - start), 0, 1)
    return (along * along * (3 - 2 * along)).astype(np.float32)


def is_coloured(lab: Floats) -> Mask:
    return (saturation(lab) > _LEAST_SATURATION) & (np.hypot(lab[..., 1], lab[..., 2]) > _LEAST_CHROMA)


def _commonest(sample: Floats, least_coloured: float) -> Floats:
    """A colour outranks as much grey, since tyres, glass and shadows are grey on anything."""
    coloured = sample[is_coloured(sample)]
    if len(coloured):
        hues = np.arange(0, 360, 10)
        alike = [
            _hue_gap(coloured, np.array([0, np.cos(it), np.sin(it)])) < _HUE_DEG[0] for it in np.radians(hues)
        ]
        if (most := max(alike, key=np.count_nonzero)).any():
            usual = np.median(coloured[most], axis=0)
            if most.sum() * min(np.hypot(*usual[1:]) / 20, 1) >= least_coloured * len(sample):
                return usual
    plain = sample[np.hypot(*sample.T[1:]) <= max(np.median(np.hypot(*sample.T[1:])), 15)]
    levels = np.arange(5, 100, 5)
    level = max(levels, key=lambda it: (abs(plain[:, 0] - it) < 18).sum() * (1 + it / 40))
    return np.median(plain[abs(plain[:, 0] - level) < 18], axis=0)


def _hue_gap(lab: Floats, usual: Floats) -> Floats:
    along = lab[..., 1] * usual[1] + lab[..., 2] * usual[2]
    return np.degrees(abs(np.arctan2(lab[..., 2] * usual[1] - lab[..., 1] * usual[2], along)))


def _coloured(lab: Floats, usual: Floats, breadth: float) -> Coat:
    gap = _hue_gap(lab, usual)
    # The hue of a near grey is noise, so it is covered, at next to no strength.
    is_faint = rising(np.hypot(lab[..., 1], lab[..., 2]), 9, 4)
    cover = np.maximum(rising(gap, _HUE_DEG[1] * breadth, _HUE_DEG[0] * breadth), is_faint)
    strength = saturation(lab) * np.cos(np.radians(np.minimum(gap / breadth, 90))) / saturation(usual)
    strength = np.clip(strength * breadth / 0.85, 0, 1).astype(np.float32)
    return Coat(usual, _tidied(cover, lab), _tidied(strength, lab))


def _neutral(lab: Floats, usual: Floats, breadth: float) -> Coat:
    lightness = lab[..., 0]
    richness = np.clip(
        lab[..., 1:] @ usual[1:] / (usual[1:] @ usual[1:] + 1), 0.7, 2.2
    )  # as the light varies
    tint = np.hypot(lab[..., 1] - richness * usual[1], lab[..., 2] - richness * usual[2])
    slack = breadth * min(4 + usual[0] / 7, 13) if usual[0] > 20 else 13 * breadth
    cover = rising(tint, 1.85 * slack, slack)
    if usual[0] > 20:
        cover *= rising(lightness, 0.3 * usual[0] / breadth, 0.6 * usual[0] / breadth)
    else:
        cover *= rising(lightness, usual[0] + 65 * breadth, usual[0] + 40 * breadth)
    return Coat(usual, _tidied(cover, lab), np.ones_like(cover))


def _tidied(plane: Floats, lab: Floats) -> Floats:
    """Without the blocks and the noise of a JPEG's colour."""
    return np.clip(
        guided(plane, np.ascontiguousarray(lab[..., 0]), max(max(plane.shape) // 200, 2), 3.0), 0, 1
    )
