"""Putting a new colour on a thing, under the light that it already has."""

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.editors.local.coats import Coat, is_coloured, rising
from veredit.editors.local.matting import Matte, continued, guided
from veredit.editors.local.shades import lab_of, levels_of
from veredit.vision import boxes, shapes

_FULL_WHITE, _DIMMEST = 86.0, 0.75  # the lightness of white in a bright scene, and the least share of it
_DIMMEST_WHITE = 0.94  # any dimmer, and it is taken for grey
_MOST_CAST = 9.0  # chroma
_DETAIL_EDGE, _GREAT_LIFT = 4.0, 10.0  # lightness
_DEEPEST_SHADE = 0.5  # of a pale thing's lightness
_OLD_LEVEL_KEPT, _LIGHTEST_KEEPING = 0.2, 65.0
_HUE_PLAY = 0.35  # how much of the old paint's variation in hue the new one keeps


def in_this_light(lab: Floats, rgb: Rgb, mask: Mask, coat: Coat) -> Floats:
    """A paint's colour, as dim and as warm as the brightest things say that the light on the thing is."""
    around = rgb[boxes.window(boxes.square_around(shapes.box(mask), 1.5, max(rgb.shape) / 4, rgb.shape))]
    scene, near = (lab_of(shapes.shrunk(it, 128).astype(np.float32)).reshape(-1, 3) for it in (rgb, around))
    level = (np.percentile(scene[:, 0], 98) + np.percentile(near[:, 0], 85)) / 2
    exposure = np.clip((max(level, coat.lab[0]) + 16) / (_FULL_WHITE + 16), _DIMMEST, 1)
    if not is_coloured(lab):
        exposure = max(exposure, _DIMMEST_WHITE)
    elif coat.lab[0] < lab[0] < _LIGHTEST_KEEPING:  # it may be dark for want of light
        exposure = min(exposure, 1 - _OLD_LEVEL_KEPT * (1 - coat.lab[0] / lab[0]) ** 0.5)
    if is_coloured(coat.lab):
        cast = np.median(scene[scene[:, 0] >= np.percentile(scene[:, 0], 90), 1:], axis=0) * lab[0] / 100
    else:
        cast = coat.lab[1:] * min((lab[0] + 16) / (coat.lab[0] + 16), 1)
    cast = 0.6 * cast * min(_MOST_CAST / max(np.hypot(*cast), 1e-3), 1)
    return np.array([lab[0] * exposure, *(lab[1:] * exposure + cast)], np.float32)


def painted(rgb: Rgb, edge: Matte, coat: Coat, new_lab: Floats) -> Rgb:
    """Where `edge` gives the thing no share of a pixel, that pixel stays as it is."""
    levels = rgb.astype(np.float32)
    lab = lab_of(levels)
    body = edge.core & (coat.cover * coat.strength > 0.5)
    lightness = _lightness(
        np.ascontiguousarray(lab[..., 0]),
        body if body.any() else edge.core,
        new_lab[0],
        glares=not is_coloured(coat.lab),
    )
    lightness = lightness * _rounding(edge.alpha > 0.5, float(new_lab[0] - coat.lab[0]), float(coat.lab[0]))
    lightness = lab[..., 0] + rising(coat.strength, 0.0, 0.7) * (lightness - lab[..., 0])
    tint = _ramp(new_lab, lightness) * rising(coat.strength, 0.03, 0.7)[..., None] + _HUE_PLAY * _hue_play(
        lab, coat, new_lab
    )
    new = levels + coat.cover[..., None] * (levels_of(np.dstack([lightness, tint])) - levels)
    return np.rint(np.clip(_to_the_edge(levels, new, edge), 0, 255)).astype(np.uint8)


def _lightness(old: Floats, body: Mask, wanted: float, *, glares: bool) -> Floats:
    """Shading is carried over to the new level. Fine detail keeps its size, so that noise does not grow."""
    base = guided(old, old, max(max(old.shape) // 150, 2), _DETAIL_EDGE).clip(0, 100)
    low, middle, high = np.percentile(base[body], (10, 50, 90))
    # What is bright on dark paint is mostly reflection, which shows as the lit side of a pale one.
    pivot = float(np.clip(middle + (high - middle) * np.clip((wanted - middle) / 160, 0, 0.35), 3, 97))
    matt = ((wanted + 16) / (pivot + 16)) ** 0.5
    slope = min(matt**1.3 if matt > 1 else matt, max(36 / max(high - low, 1), min(matt, 1)))
    darker = wanted * (np.minimum(base, pivot) / pivot) ** (slope * pivot / max(wanted, 1))
    if (
        wanted > pivot + _GREAT_LIFT
    ):  # a power would crush the shadows, in which a pale thing stays fairly light
        depth = _DEEPEST_SHADE * wanted
        darker = np.maximum(
            darker, wanted - depth * np.tanh(1.3 * slope * np.maximum(pivot - base, 0) / depth)
        )
    # Glare on a coloured paint shows by being pale, so what is merely bright there is only well lit.
    room = 100 - wanted if glares else min(100 - wanted, 10 + 0.3 * wanted)
    lighter = room * np.tanh(slope * np.maximum(base - pivot, 0) / max(room, 1))
    return np.clip(darker + lighter + (old - base) * float(np.clip(slope, 0.7, 1.25)), 0, 100)


def _rounding(mask: Mask, lift: float, old_lightness: float) -> Floats:
    """(H, W) a factor on lightness. Black hides form, so that is guessed: rounded, and lit from above."""
    need = np.clip(lift / 55, 0, 1) * np.clip((32 - old_lightness) / 20, 0, 1)
    if not (need and mask.any()):
        return np.ones(mask.shape, np.float32)
    small = shapes.resized_mask(mask, *shapes.shrunk_size(mask.shape[1], mask.shape[0], 192))
    sigma = max(shapes.deepest(small)[1] / 3, 1)
    body = cv2.GaussianBlur(small.astype(np.float32), (0, 0), sigma)
    facing_up = cv2.Sobel(body, -1, 0, 1, scale=sigma / 3)
    height = np.linspace(0, 1, len(small), dtype=np.float32)[:, None]
    light = 1 + need * (0.08 + 0.2 * facing_up - 0.32 * (1 - body) - 0.14 * height)
    return cv2.resize(light.astype(np.float32), mask.shape[::-1], interpolation=cv2.INTER_LINEAR)


def _ramp(lab: Floats, lightness: Floats) -> Floats:
    """(H, W, 2) the paint's a and b at each lightness: it runs to black in shade, and to white in glare."""
    colour = levels_of(lab[None, None])[0, 0]
    steps = np.linspace(0, 1, 32)[:, None]
    lit = colour * 255 / max(colour.max(), 1)
    lit = colour + 0.4 * (lit - colour) * min(np.hypot(*lab[1:]) / 40, 1)
    shaded = colour * steps ** (1 + 0.5 * (1 - colour / max(colour.max(), 1)))  # light that bounces is richer
    path = np.vstack([shaded, colour + steps * (lit - colour), lit + steps * (255 - lit)])
    known = lab_of(path[None])[0]
    table = np.column_stack([np.interp(np.arange(256) / 2.55, known[:, 0], known[:, it]) for it in (1, 2)])
    return table.astype(np.float32)[np.rint(lightness.clip(0, 100) * 2.55).astype(np.uint8)]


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
