"""The thing that a reference picture shows, cut out and lit a little like its new scene."""

from dataclasses import replace

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.core.colour import to_linear
from veredit.editors.base import FinalEditError
from veredit.editors.local import cutouts, figures, tones
from veredit.editors.local.cutouts import Cutout
from veredit.editors.local.workbench import Workbench
from veredit.language import Thing, definite
from veredit.vision import boxes, shapes

_FLAT = ("picture", "painting", "poster", "photo", "photograph", "image")
_GRAPHICS = ("logo", "sticker", "watermark", "icon", "badge", "signature")  # no light falls on these
_PLAIN_LEVELS = 14  # a backdrop that varies by less is plain
_MATCHED = 0.35  # of the way to the scene's light
_FADE = 0.08  # of its size, along a side that the reference's border cut


def shown(bench: Workbench, thing: Thing | None) -> tuple[Cutout, tuple[str, ...]]:
    """From the first reference that has the thing, or else the first one's subject. The notes come second."""
    references = bench.task.references
    found = (_named(bench, it, thing) for it in references) if len(references) > 1 else ()
    reference = references[next((at for at, mask in enumerate(found) if mask is not None), 0)]
    rgb = np.ascontiguousarray(reference[..., :3])
    if reference.shape[2] == 4:
        box = shapes.box(reference[..., 3] > 8)
        if not boxes.area(box):
            raise FinalEditError("The reference is wholly transparent. Give one that shows something.")
        window = boxes.window(box)
        cutout = Cutout(rgb[window].copy(), reference[window][..., 3] / np.float32(255), box)
    elif thing and thing.name in _FLAT:
        cutout = Cutout(rgb, np.ones(rgb.shape[:2], np.float32), (0, 0, rgb.shape[1], rgb.shape[0]))
    else:
        cutout = cutouts.cut_out(rgb, _outline(bench, rgb, thing))
    notes = ("The reference's border cuts the thing off, so it fades out there.",) if cutout.cut else ()
    is_graphic = thing is not None and thing.name in _GRAPHICS
    return _faded(cutout) if is_graphic else _lit_like(_faded(cutout), bench.task.rgb), notes


def _on(bench: Workbench, reference: Rgb) -> Workbench:
    rgb = np.ascontiguousarray(reference[..., :3])
    return replace(bench, task=replace(bench.task, rgb=rgb, mask=None, keeps=(), attempt=0, feedback=()))


def _named(bench: Workbench, reference: Rgb, thing: Thing | None) -> Mask | None:
    there = _on(bench, reference)
    masks = figures.landmarks(there, replace(thing, count=None, plural=False, place=None)) if thing else []
    return figures.whole(there, thing, masks[0]) if masks else None


def _outline(bench: Workbench, rgb: Rgb, thing: Thing | None) -> Mask:
    keyed, named = _keyed(rgb), _named(bench, rgb, thing)
    if named is not None:
        is_alone = keyed is not None and 0.9 < keyed.sum() / named.sum() < 1.3
        return named | keyed if keyed is not None and is_alone else named
    if keyed is not None:
        return keyed
    if found := figures.prominent(there := _on(bench, rgb)):
        return figures.whole(there, *found[0])
    raise FinalEditError(
        f"The local editor does not find {definite(thing) if thing else 'a subject'} in the reference. "
        "Give one with a plain or a transparent background."
    )


def _keyed(rgb: Rgb) -> Mask | None:
    """All that stands out from a plain backdrop, if there is one."""
    rim = shapes.rim(rgb.shape)
    is_like = cv2.absdiff(rgb, np.full_like(rgb, np.median(rgb[rim], axis=0))).max(axis=2) < _PLAIN_LEVELS
    mask = ~shapes.touching(is_like, rim)
    return mask if is_like[rim].mean() > 0.95 and mask.any() else None


def _faded(cutout: Cutout) -> Cutout:
    alpha = cutout.alpha.copy()
    depth = max(round(_FADE * min(alpha.shape)), 1)
    ramp = np.linspace(0, 1, depth + 1, dtype=np.float32)[1:, None]
    for side, rows in zip(cutouts.SIDES, (alpha.T, alpha, alpha.T[::-1], alpha[::-1]), strict=True):
        if side in cutout.cut:
            rows[:depth] *= ramp
    return replace(cutout, alpha=alpha, cut=())


def _lit_like(cutout: Cutout, scene: Rgb) -> Cutout:
    """A scene's brightest parts tell the colour and the strength of its light. A grey scene greys it."""
    pixels = shapes.shrunk(scene, 128).reshape(-1, 3)
    rgb = tones.saturated(cutout.rgb, 0) if np.ptp(pixels, axis=1).max() < 8 else cutout.rgb
    light: Floats = np.quantile(to_linear(pixels), 0.97, axis=0) + 0.02
    strength = float(tones.luminance(light))
    rgb = tones.filtered(rgb, np.clip((light / strength) ** _MATCHED, 0.85, 1.15))
    return replace(
        cutout, rgb=tones.brightened(rgb, 1.5 * _MATCHED * min(float(np.log2(strength / 0.85)), 0))
    )
