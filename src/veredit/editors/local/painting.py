"""Putting a new colour on a thing, under the light that it already has."""

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.editors.local.coats import Coat, rising
from veredit.editors.local.matting import Matte, continued, guided
from veredit.editors.local.shades import lab_of, levels_of
from veredit.vision import shapes

_FULL_WHITE, _DIMMEST = 92.0, 0.7  # the lightness of white in a bright scene, and the least share of it
_MOST_CAST = 9.0  # chroma
_DETAIL_EDGE = 4.0  # lightness
_HUE_PLAY = 0.35  # how much of the old paint's variation in hue the new one keeps


def in_this_light(lab: Floats, rgb: Rgb) -> Floats:
    """A paint's colour, as dim and as warm as the picture's brightest parts say that the light is."""
    scene = lab_of(shapes.shrunk(rgb, 128)).reshape(-1, 3)
    brightest = scene[scene[:, 0] >= np.percentile(scene[:, 0], 90)]
    white = np.median(brightest, axis=0)
    exposure = np.clip((np.percentile(scene[:, 0], 98) + 16) / (_FULL_WHITE + 16), _DIMMEST, 1)
    cast = 0.5 * white[1:] * min(_MOST_CAST / max(np.hypot(*white[1:]), 1e-3), 1) * lab[0] / 100
    return np.array([lab[0] * exposure, *(lab[1:] * exposure + cast)], np.float32)


def painted(rgb: Rgb, edge: Matte, coat: Coat, new_lab: Floats) -> Rgb:
    """Where `edge` gives the thing no share of a pixel, that pixel stays as it is."""
    levels = rgb.astype(np.float32)
    lab = lab_of(levels)
    body = edge.core & (coat.cover * coat.strength > 0.5)
    lightness = _lightness(np.ascontiguousarray(lab[..., 0]), body if body.any() else edge.core, new_lab[0])
    lightness = lab[..., 0] + rising(coat.strength, 0.0, 0.7) * (lightness - lab[..., 0])
    tint = _ramp(new_lab, lightness) * coat.strength[..., None] + _HUE_PLAY * _hue_play(lab, coat, new_lab)
    new = levels + coat.cover[..., None] * (levels_of(np.dstack([lightness, tint])) - levels)
    return np.rint(np.clip(_to_the_edge(levels, new, edge), 0, 255)).astype(np.uint8)


def _lightness(old: Floats, body: Mask, wanted: float) -> Floats:
    """Shading is carried over to the new level. Fine detail keeps its size, so that noise does not grow."""
    base = guided(old, old, max(max(old.shape) // 150, 2), _DETAIL_EDGE).clip(0, 100)
    low, middle, high = np.percentile(base[body], (10, 50, 90))
    # What is bright on dark paint is mostly reflection, which shows as the lit side of a pale one.
    pivot = float(np.clip(middle + (high - middle) * np.clip((wanted - middle) / 110, 0, 0.6), 3, 97))
    matt = ((wanted + 16) / (pivot + 16)) ** 0.5
    slope = min(matt, max(36 / max(high - low, 1), min(matt, 1)))
    darker = wanted * (np.minimum(base, pivot) / pivot) ** (slope * pivot / max(wanted, 1))
    if wanted > pivot:  # a power would crush the shadows, in which a pale thing stays fairly light
        darker = np.maximum(darker, wanted - slope * 1.3 * (pivot - np.minimum(base, pivot)))
    room = 100 - wanted
    lighter = room * np.tanh(slope * np.maximum(base - pivot, 0) / max(room, 1))
    return np.clip(darker + lighter + (old - base) * float(np.clip(slope, 0.7, 1.25)), 0, 100)


def _ramp(lab: Floats, lightness: Floats) -> Floats:
    """(H, W, 2) the paint's a and b at each lightness: it runs to black in shade, and to white in glare."""
    colour = levels_of(lab[None, None])[0, 0]
    steps = np.linspace(0, 1, 32)[:, None]
    lit = colour * 255 / max(colour.max(), 1)
    lit = colour + 0.6 * (lit - colour) * min(np.hypot(*lab[1:]) / 40, 1)
    path = np.vstack([steps * colour, colour + steps * (lit - colour), lit + steps * (255 - lit)])
    known = lab_of(path[None])[0]
    table = np.column_stack([np.interp(np.arange(256) / 2.55, known[:, 0], known[:, it]) for it in (1, 2)])
    return table.astype(np.float32)[np.rint(lightness * 2.55).astype(np.uint8)]


def _hue_play(lab: Floats, coat: Coat, new_lab: Floats) -> Floats:
    """(H, W, 2) what the old colours have besides the old paint, such as the reflections of things."""
    tint, along = cv2.GaussianBlur(lab[..., 1:], (0, 0), 1.5), coat.lab[1:].astype(np.float32)
    along /= max(float(np.hypot(*along)), 1e-3)
    aside = tint - (tint @ along)[..., None] * along
    return np.clip(aside, -10, 10) * min(0.4 + float(np.hypot(*new_lab[1:])) / 40, 1)


def _to_the_edge(old: Floats, new: Floats, edge: Matte) -> Floats:
    """A pixel on the edge is part thing, part what is behind. Only the first part changes."""
    alpha = edge.alpha[..., None]
    front, new_front = continued(old, edge.core), continued(new, edge.core)
    rest = old - edge.behind - alpha * (front - edge.behind)
    # Cameras smear colour further than brightness, and what is left of the old one would be a fringe.
    paint = front - front.mean(axis=2, keepdims=True)
    fringe = np.maximum((rest * paint).sum(axis=2), 0) / ((paint * paint).sum(axis=2) + 100)
    is_changed = rising(abs(new_front - front).max(axis=2), 5, 40)
    mixed = old + alpha * (new_front - front) - (fringe * is_changed * edge.band)[..., None] * paint
    return np.where(edge.core[..., None], new, mixed)
