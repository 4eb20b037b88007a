"""Plants the faults of real editors in a good edit, for measuring judges. It knows nothing of their checks.

A weak fault is just visible side by side, and a strong one is what anybody would send back. Lengths are
shares of the shorter side, so that a fault looks the same at any size.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from veredit.core.arrays import Mask, Rgb

STRENGTHS = ("weak", "medium", "strong")

Values = NDArray[Any]
"""(H, W, 3) colours from 0 to 255, not yet rounded or clipped, or (H, W) weights from 0 to 1."""

_VISIBLE_LEVELS = 18
_JITTER = 0.12


@dataclass(frozen=True, eq=False)
class Scene:
    source: Rgb
    """At the result's size."""
    result: Rgb
    other_photo: Rgb

    @property
    def size_wh(self) -> tuple[int, int]:
        return self.result.shape[1], self.result.shape[0]

    @property
    def side(self) -> int:
        return min(self.size_wh)

    @cached_property
    def region(self) -> Mask:
        return edit_region(self.source, self.result)


@dataclass(frozen=True)
class Fault:
    description: str
    """What goes wrong, and what `amounts` measure."""
    apply: Callable[[Scene, float, Generator], Values]
    amounts: tuple[float, float, float]
    """One for each of `STRENGTHS`. Each use varies it a little."""


def plant(kind: str, strength: str, source: Rgb, result: Rgb, other_photo: Rgb, rng: Generator) -> Rgb:
    """A copy of `result` with one fault. Only `crop` and `stretch` change its size."""
    if kind not in FAULTS or strength not in STRENGTHS:
        raise ValueError(f"Expected one of {list(FAULTS)} and of {STRENGTHS}, not {kind!r} and {strength!r}.")
    fault = FAULTS[kind]
    amount = fault.amounts[STRENGTHS.index(strength)] * rng.uniform(1 - _JITTER, 1 + _JITTER)
    scene = Scene(_resized(source, result.shape[1], result.shape[0]), result, other_photo)
    return _rounded(fault.apply(scene, amount, rng))


def edit_region(source: Rgb, result: Rgb) -> Mask:
    """Where two pictures of one size plainly differ, less DALL-E's colour bar. It is never empty."""
    height, width = result.shape[:2]
    difference = cv2.absdiff(source, result).max(axis=2).astype(np.float32)
    difference[_bar(result)] = 0
    rim = min(height, width) // 80  # resizing leaves slivers there
    difference = np.pad(difference[rim : height - rim, rim : width - rim], rim)
    difference = _blurred(difference, min(height, width) / 128)
    changed = (difference >= min(_VISIBLE_LEVELS, difference.max() / 2)).astype(np.uint8)
    changed = cv2.morphologyEx(changed, cv2.MORPH_CLOSE, _disc(min(height, width) / 40))
    _, labels, stats, _ = cv2.connectedComponentsWithStats(changed)
    areas = stats[1:, cv2.CC_STAT_AREA]
    return np.isin(labels, 1 + np.flatnonzero(areas >= areas.max() / 10))


def _bar(rgb: Rgb) -> tuple[slice, slice]:
    """Where DALL-E puts its colour bar."""
    return np.s_[int(rgb.shape[0] * 0.98) :, int(rgb.shape[1] * 0.918) :]


def _moved(rgb: Rgb, move: Callable[[Rgb], Rgb]) -> Rgb:
    """Moves the picture from under its colour bar, if it has one: a bar adrift would give the fault away."""
    bar = _bar(rgb)
    if np.ptp(rgb[bar], axis=2).mean() < 90 or rgb[bar].std(axis=1).mean() < 45:
        return move(rgb)
    hole = np.zeros(rgb.shape[:2], np.uint8)
    hole[bar] = 1
    moved = move(cv2.inpaint(rgb, hole, 3, cv2.INPAINT_TELEA)).copy()
    moved[bar] = rgb[bar]
    return moved


def _rounded(values: Values) -> Rgb:
    return np.ascontiguousarray(np.clip(np.rint(values.astype(np.float32)), 0, 255).astype(np.uint8))


def _resized(values: Values, width: float, height: float) -> Values:
    method = cv2.INTER_AREA if width * height < values.shape[0] * values.shape[1] else cv2.INTER_CUBIC
    return cv2.resize(values, (max(1, round(width)), max(1, round(height))), interpolation=method)


def _blurred(values: Values, sigma_px: float) -> Values:
    return cv2.GaussianBlur(values.astype(np.float32), (0, 0), sigma_px)


def _disc(radius_px: float) -> Values:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * round(radius_px) + 1,) * 2)


def _mixed(below: Values, above: Values, weight: Values) -> Values:
    return below + weight[..., None] * (above.astype(np.float32) - below)


def _sign(rng: Generator) -> int:
    return int(rng.choice((-1, 1)))


def _direction(rng: Generator) -> Values:
    angle = rng.uniform(0, 2 * np.pi)
    return np.array([np.cos(angle), np.sin(angle)])


def _lab(rgb: Rgb) -> Values:
    return cv2.cvtColor(rgb.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)


def _from_lab(lab: Values) -> Values:
    return cv2.cvtColor(lab.astype(np.float32), cv2.COLOR_Lab2RGB) * 255


def _jpeg(rgb: Rgb, quality: float) -> Rgb:
    _, data = cv2.imencode(".jpg", rgb[..., ::-1], (cv2.IMWRITE_JPEG_QUALITY, round(quality)))
    return cv2.imdecode(data, cv2.IMREAD_COLOR)[..., ::-1]


def _warped(scene: Scene, matrix: Values) -> Values:
    """An editor invents what comes into view, for which a mirror image stands in."""
    options = {"flags": cv2.INTER_CUBIC, "borderMode": cv2.BORDER_REFLECT_101}
    return _moved(scene.result, lambda rgb: cv2.warpAffine(rgb, matrix, scene.size_wh, **options))


def _no_edit(scene: Scene, wear: float, rng: Generator) -> Values:
    if not wear:
        return scene.source
    width, height = scene.size_wh
    scale = 1 - wear * rng.uniform(0.03, 0.1)
    resampled = _resized(_resized(scene.source, width * scale, height * scale), width, height)
    worn = resampled + rng.normal(0, wear, resampled.shape) + rng.uniform(-wear, wear, 3)
    return _jpeg(_rounded(worn), 95 - 7 * wear)


def _partial(scene: Scene, share: float, rng: Generator) -> Values:
    unevenness = _resized(rng.uniform(-0.1, 0.1, (4, 4)), *scene.size_wh)
    return _mixed(scene.result, scene.source, np.clip(share + unevenness, 0, 1))


def _zoom(scene: Scene, amount: float, rng: Generator) -> Values:
    centre = rng.uniform(0.3, 0.7, 2) * scene.size_wh
    scale = (1 + amount) ** (1 if rng.random() < 0.75 else -1)
    return _warped(scene, cv2.getRotationMatrix2D(tuple(centre), 0, scale))


def _shift(scene: Scene, amount: float, rng: Generator) -> Values:
    return _warped(scene, np.column_stack([np.eye(2), _direction(rng) * amount * scene.side]))


def _crop(scene: Scene, share: float, rng: Generator) -> Values:
    axis = int(rng.integers(2))
    length = scene.result.shape[axis]
    lost = round(length * share)
    start = round(lost * rng.choice((0.5, rng.random())))
    return scene.result.take(range(start, start + length - lost), axis)


def _stretch(scene: Scene, amount: float, rng: Generator) -> Values:
    width, height = np.multiply(scene.size_wh, rng.permutation([1, (1 + amount) ** _sign(rng)]))
    return _resized(scene.result, width, height)


def _rotation(scene: Scene, degrees: float, rng: Generator) -> Values:
    centre = rng.uniform(0.45, 0.55, 2) * scene.size_wh
    return _warped(scene, cv2.getRotationMatrix2D(tuple(centre), degrees * _sign(rng), 1))


def _mirror(scene: Scene, share: float, rng: Generator) -> Values:
    """Weakly, a strip at one side repeats its neighbour. Strongly, the whole picture is turned over."""
    columns = np.arange(scene.size_wh[0])
    if share > 0.5:
        columns = columns[::-1]
    else:
        from_side, strip = columns[:: _sign(rng)], round(len(columns) * share)
        from_side[:strip] = from_side[strip : 2 * strip][::-1]
    return _moved(scene.result, lambda rgb: rgb[:, columns])


def _tint(scene: Scene, chroma: float, rng: Generator) -> Values:
    lab = _lab(scene.result)
    # A cast fades towards black, as a wrong white balance does.
    lab[..., 1:] += chroma * _direction(rng) * np.clip(lab[..., :1] / 45, 0, 1)
    return _from_lab(lab)


def _exposure(scene: Scene, stops: float, rng: Generator) -> Values:
    return scene.result * 2 ** (stops * _sign(rng) / 2.2)


def _contrast(scene: Scene, amount: float, rng: Generator) -> Values:
    middle = scene.result.mean()
    return middle + (scene.result - middle) * (1 + amount) ** _sign(rng)


def _saturation(scene: Scene, amount: float, rng: Generator) -> Values:
    lab = _lab(scene.result)
    # A nearly grey photo has little colour to lose.
    fades = rng.random() < 0.4 and np.linalg.norm(lab[..., 1:], axis=2).mean() > 12
    lab[..., 1:] *= max(0, 1 - amount * 0.6) if fades else 1 + amount
    return _from_lab(lab)


def _blur(scene: Scene, sigma: float, rng: Generator) -> Values:
    sigma_px = sigma * scene.side
    if rng.random() < 0.5:
        return _blurred(scene.result, sigma_px)
    small = _resized(scene.result, *np.divide(scene.size_wh, 1 + 1.8 * sigma_px))
    return _resized(small, *scene.size_wh)


def _noise(scene: Scene, levels: float, rng: Generator) -> Values:
    grain = rng.normal(size=(*scene.result.shape[:2], rng.choice((1, 3))))
    grain = np.atleast_3d(_blurred(grain, rng.uniform(0.1, 0.6)))
    return scene.result + grain * levels / grain.std()


def _oversharpening(scene: Scene, gain: float, rng: Generator) -> Values:
    return scene.result + gain * (
        scene.result - _blurred(scene.result, rng.uniform(1, 2.2) * scene.side / 512)
    )


def _blocking(scene: Scene, quality: float, rng: Generator) -> Values:
    top, left = rng.integers(8, size=2) * rng.integers(2)  # the grid is off, where it was cropped afterwards
    padded = np.pad(scene.result, ((top, 0), (left, 0), (0, 0)), mode="edge")
    return _jpeg(padded, quality)[top:, left:]


def _border(scene: Scene, thickness: float, rng: Generator) -> Values:
    across, down = rng.choice([(1, 1), (1, 0), (0, 1)]) * max(1, round(thickness * scene.side))
    width, height = scene.size_wh
    colour = rng.choice([(255, 255, 255), (0, 0, 0), rng.integers(256, size=3)], p=(0.45, 0.4, 0.15))
    inside = np.s_[down : height - down, across : width - across]
    framed = np.full(scene.result.shape, colour)
    shrunk = _resized(scene.result, width - 2 * across, height - 2 * down)
    framed[inside] = shrunk if rng.random() < 0.5 else scene.result[inside]
    return framed


def _seam(scene: Scene, step: float, rng: Generator) -> Values:
    """The edit's box comes back in another tone and slightly out of place, and is pasted without blending."""
    left, top, width, height = cv2.boundingRect(scene.region.astype(np.uint8))
    margin, inset = round(rng.uniform(0.01, 0.04) * scene.side), round(0.04 * scene.side)
    box = np.zeros(scene.region.shape, np.float32)
    box[max(0, top - margin) : top + height + margin, max(0, left - margin) : left + width + margin] = 1
    if box.mean() > 0.85:  # a box round everything would show no edge
        box = np.pad(box[inset : box.shape[0] - inset, inset : box.shape[1] - inset], inset)
    lab = _lab(_rounded(_shift(scene, step / 2500, rng)))
    lightness = lab[..., 0][box > 0].mean()
    lab[..., 0] += step * (1 if lightness < 30 else -1 if lightness > 70 else _sign(rng))
    lab[..., 1:] += 0.5 * step * _direction(rng)
    return _mixed(scene.result, _from_lab(lab), box)


def _within_edit(scene: Scene, spoilt: Values) -> Values:
    grown = cv2.dilate(scene.region.astype(np.uint8), _disc(scene.side / 100))
    return _mixed(scene.result, spoilt, _blurred(grown, scene.side / 170))


def _region_blur(scene: Scene, sigma: float, rng: Generator) -> Values:
    sigma_x, sigma_y = sigma * scene.side * rng.uniform(0.8, 1.25, 2)
    return _within_edit(scene, cv2.GaussianBlur(scene.result, (0, 0), sigma_x, sigmaY=sigma_y))


def _region_smear(scene: Scene, reach: float, rng: Generator) -> Values:
    """Drags the edit along a wavering field, as a melted inpainting looks."""
    grid = np.dstack(np.meshgrid(*map(np.arange, scene.size_wh)))
    field = _direction(rng) + _resized(rng.normal(0, 0.7, (14, 14, 2)), *scene.size_wh)
    places = [(grid + field * reach * scene.side * t).astype(np.float32) for t in np.linspace(-0.3, 0.7, 9)]
    dragged = [cv2.remap(scene.result, xy, None, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT) for xy in places]
    return _within_edit(scene, np.mean(dragged, axis=0))


def _blob_elsewhere(scene: Scene, radius: float, rng: Generator) -> Values:
    """Soft weights of a blob on something that stands out, as clear of the edit as there is room for."""
    radius_px = max(1.0, radius * scene.side)
    clearance = cv2.distanceTransform((~scene.region).astype(np.uint8), cv2.DIST_L2, 3)
    edge = min(round(radius_px * 0.7), scene.side // 4)
    inner = np.zeros(clearance.shape, bool)
    inner[edge : inner.shape[0] - edge, edge : inner.shape[1] - edge] = True
    allowed = inner & (clearance >= min(1.3 * radius_px + 0.05 * scene.side, 0.9 * clearance[inner].max()))
    lab, window = _lab(scene.result), (round(radius_px) * 2 + 1,) * 2
    contrast = np.linalg.norm(lab - cv2.blur(lab, window), axis=2)
    contrast[_bar(scene.result)] = 0
    interest = cv2.blur(contrast, window)
    spots = rng.choice(np.argwhere(allowed), 12)
    y, x = spots[interest[tuple(spots.T)].argmax()]
    angles = np.linspace(0, 2 * np.pi, 48, endpoint=False)
    reach = 1 + sum(rng.uniform(0, 0.35 / k) * np.cos(k * angles + rng.uniform(0, 7)) for k in (2, 3, 5))
    outline = np.array([x, y]) + (radius_px * reach * np.array([np.cos(angles), np.sin(angles)])).T
    blob = cv2.fillPoly(np.zeros(clearance.shape, np.float32), [np.rint(outline).astype(np.int32)], 1.0)
    return _blurred(blob, max(0.5, radius_px / 10))


def _foreign_patch(scene: Scene, radius: float, rng: Generator) -> Values:
    weight = _blob_elsewhere(scene, radius, rng)
    other = _resized(scene.other_photo, *scene.size_wh)
    # The blob's centre shows some part of the other photo's middle.
    centre = np.argwhere(weight >= weight.max() / 2).mean(axis=0)
    offset = centre - rng.uniform(0.3, 0.7, 2) * weight.shape
    return _mixed(scene.result, np.roll(other, tuple(offset.astype(int)), axis=(0, 1)), weight)


def _local_recolour(scene: Scene, radius: float, rng: Generator) -> Values:
    """Recolours what is of one colour within a blob, so that the change follows the picture's own edges."""
    weight, lab = _blob_elsewhere(scene, radius, rng), _lab(scene.result)
    smooth = _blurred(lab, scene.side / 400)
    distance = np.linalg.norm(smooth - np.median(smooth[weight >= weight.max() / 2], axis=0), axis=2)
    alike = np.quantile(distance[weight >= weight.max() / 2], 0.7) + 2
    chroma = 15 + 200 * radius
    lab[..., 1:] += chroma * _direction(rng)
    lab[..., 0] = np.clip(lab[..., 0], chroma / 3, 100 - chroma / 3)  # black and white hold no colour
    return _mixed(scene.result, _from_lab(lab), weight * np.clip(4 - 3 * distance / alike, 0, 1))


def _erasure(scene: Scene, radius: float, rng: Generator) -> Values:
    weight = _blob_elsewhere(scene, radius, rng)
    filled = cv2.inpaint(scene.result, (weight > 0.1).astype(np.uint8), 3, cv2.INPAINT_TELEA)
    return _mixed(
        scene.result, _blurred(filled, scene.side / 300) + rng.normal(0, 2, (*weight.shape, 1)), weight
    )


FAULTS: dict[str, Fault] = {
    "no_edit": Fault("The source comes back; weakly, worn by re-encoding: levels", _no_edit, (3, 1, 0)),
    "partial": Fault("The edit fades into the source: the source's share", _partial, (0.25, 0.5, 0.78)),
    "zoom": Fault("The view zooms in or out: scale less 1", _zoom, (0.04, 0.12, 0.32)),
    "shift": Fault("The view slides: distance", _shift, (0.02, 0.06, 0.16)),
    "crop": Fault("Cropped to another aspect: share lost", _crop, (0.06, 0.18, 0.38)),
    "stretch": Fault("Resized to another aspect: ratio less 1", _stretch, (0.06, 0.2, 0.55)),
    "rotation": Fault("The view turns: degrees", _rotation, (1.5, 4.5, 12)),
    "mirror": Fault("A side or all of it is mirrored: share of the width", _mirror, (0.06, 0.2, 1)),
    "tint": Fault("A colour cast: CIELAB chroma", _tint, (5, 12, 26)),
    "exposure": Fault("Brighter or darker: stops", _exposure, (0.35, 0.9, 2)),
    "contrast": Fault("Harsher or flatter: ratio less 1", _contrast, (0.16, 0.45, 1.2)),
    "saturation": Fault("Garish or faded: gain in chroma", _saturation, (0.3, 0.8, 1.8)),
    "blur": Fault("Soft, or upscaled from a small picture: sigma", _blur, (0.0017, 0.0036, 0.008)),
    "noise": Fault("Grey or coloured grain: levels", _noise, (5, 12, 28)),
    "oversharpening": Fault("Halos: gain of an unsharp mask", _oversharpening, (0.7, 2, 5)),
    "blocking": Fault("JPEG blocks: quality", _blocking, (25, 11, 4)),
    "border": Fault("A frame or bars: thickness", _border, (0.01, 0.04, 0.11)),
    "seam": Fault("The edit's box shows: step in lightness", _seam, (4, 10, 22)),
    "region_blur": Fault("The edit alone is blurred: sigma", _region_blur, (0.0028, 0.007, 0.017)),
    "region_smear": Fault("The edit alone is smeared: distance", _region_smear, (0.01, 0.028, 0.075)),
    "foreign_patch": Fault(
        "Part of another photo appears elsewhere: radius", _foreign_patch, (0.04, 0.08, 0.16)
    ),
    "local_recolour": Fault("Something else changes colour: radius", _local_recolour, (0.05, 0.1, 0.19)),
    "erasure": Fault("Something else is painted away: radius", _erasure, (0.04, 0.085, 0.17)),
}
