"""Did an adjustment or a reframing that was asked for happen?"""

import math
from dataclasses import replace

import numpy as np

from veredit.core.arrays import Floats, Mask, check_mask
from veredit.language import degrees
from veredit.language.changes import Change
from veredit.verify.model import Answer
from veredit.verify.pixels.checks import detail
from veredit.verify.pixels.checks.colour import WARM_AB
from veredit.verify.pixels.checks.framing import framing_measures, turn_words
from veredit.verify.pixels.checks.grading import PASS, unmeasured
from veredit.verify.pixels.comparison import Comparison
from veredit.verify.pixels.geometry import Framing, size_of
from veredit.verify.pixels.optics import bands
from veredit.verify.pixels.planes import lab, length, local_mean, local_rms, quantile, rms
from veredit.vision import shapes

_HUES_DEG = {
    "pink": 350, "red": 30, "orange": 60, "brown": 72, "beige": 85, "gold": 85, "blond": 88, "yellow": 98,
    "green": 140, "teal": 195, "blue": 275, "purple": 315,
}  # fmt: skip
"""In CIELAB."""
_WRONG_WAY = -0.5  # of what is needed: further than this, a failure is beyond doubt


def follow(change: Change, comparison: Comparison, within: Mask | None = None) -> Answer:
    """For an `adjust` or a `reframe`. `within` masks the thing to adjust in the source, at any size."""
    if change.action not in ("adjust", "reframe"):
        raise ValueError(f"Pixels alone can follow an 'adjust' or a 'reframe', not {change.action!r}.")
    if not comparison.related:
        return unmeasured("the source cannot be found in the result")
    if change.action == "reframe":
        return _reframed(change, comparison)
    usable = comparison.usable
    if within is not None:
        check_mask(within)
        places = [usable & shapes.resized_mask(np.ascontiguousarray(within), *size_of(usable))]
    elif change.target is not None and comparison.changed.any():
        places = [
            comparison.changed,
            usable,
        ]  # a thing that fills the picture changes it all, and is no region
    else:
        places = [usable]
    return max((_adjusted(change, comparison, where) for where in places), key=lambda found: found.grade or 0)


def _adjusted(change: Change, comparison: Comparison, where: Mask) -> Answer:
    if not where.any():
        return unmeasured("the result does not show what was to be adjusted")
    if change.quality is None:
        return unmeasured("the instruction names no quality to adjust")
    if change.quality in ("sharpness", "noise"):
        return _detail(change, comparison, where, whole=where is comparison.usable)
    pixels = np.flatnonzero(where)
    pixels = pixels[:: len(pixels) // 20000 + 1]
    old, new = (lab(rgb.reshape(-1, 3)[pixels]) for rgb in (comparison.before, comparison.after))
    return _in_measure(_colours(change, old, new), change, float(old[:, 0].mean()))


def _in_measure(answer: Answer, change: Change, lightness: float) -> Answer:
    """More is not always better, or a black picture would be the best answer to "darken it"."""
    room = lightness if change.sign < 0 else 100 - lightness
    limits = {  # for a slight, a plain and a strong request
        "lightness_cie": (0.35 * room + 3, 0.68 * room + 3, 0.88 * room + 3),
        "contrast_percent": (40, 75, 92) if change.sign < 0 else (50, 130, 250),
        "saturation_percent": (55, 88, 200) if change.sign < 0 else (70, 180, 350),
        "warmth_cie": (16, 35, 60),
    }
    name = next((it for it in answer.measures if it in limits), None)
    if not (answer.passed and name) or change.quality == "greyscale":
        return answer
    degree = 0 if degrees.is_slight(change.text) else 2 if degrees.is_strong(change.text) else 1
    excess = abs(answer.measures[name]) / limits[name][degree]
    grade = min(answer.grade or 0, float(np.interp(excess, (0.7, 1, 1.4), (1, PASS, 0.05))))
    words = answer.evidence if excess <= 1 else f"{answer.evidence[:-1]}, which is too much."
    return replace(answer, passed=excess <= 1, evidence=words, grade=grade)


def _enough(size: float, needed: float, sign: int, words: str, measures: dict[str, float]) -> Answer:
    """The grade is 0.5 at what is needed, and 1 at twice that. With no sign, either way will do."""
    progress = (size * sign if sign else abs(size)) / needed
    verdict = (
        "."
        if progress >= 1
        else ", which is the wrong way."
        if progress < _WRONG_WAY
        else ", which is too little."
    )
    return Answer(
        progress >= 1, words + verdict, float(np.clip(PASS * progress, 0, 1)), measures, hard=progress < 0.15
    )


def _either(done: bool, words: str, measures: dict[str, float]) -> Answer:
    return Answer(done, words, float(done), measures, hard=not done)


def _colours(change: Change, old: Floats, new: Floats) -> Answer:
    old_chroma, new_chroma = (float(length(colours[:, 1:]).mean()) for colours in (old, new))
    cast = (new - old)[:, 1:].mean(axis=0)
    if change.quality == "brightness":
        size = float(np.mean(new[:, 0] - old[:, 0]))
        room = float(np.mean(old[:, 0] if change.sign < 0 else 100 - old[:, 0]))
        needed = float(np.clip(0.15 * room, 1, 3))
        return _enough(
            size,
            needed,
            change.sign,
            f"The lightness changed by {size:+.1f} (CIE L*)",
            {"lightness_cie": size},
        )
    if change.quality == "contrast":
        size = 100 * float((new[:, 0].std() + 0.5) / (old[:, 0].std() + 0.5) - 1)
        return _enough(
            size, 6, change.sign, f"The contrast changed by {size:+.0f}%", {"contrast_percent": size}
        )
    if change.quality == "greyscale" and change.sign >= 0:
        left = quantile(length(new[:, 1:]), 0.98 if change.target is None else 0.85)  # masks are rough
        words = f"The strongest colours have a chroma of {left:.1f} (CIELAB), where grey has up to 5."
        return Answer(
            left <= 5,
            words,
            float(np.interp(left, (2.5, 5, 15), (1, PASS, 0))),
            {"chroma_cie": left},
            hard=left > 12,
        )
    if change.quality in ("saturation", "greyscale"):
        size = 100 * ((new_chroma + 1) / (old_chroma + 1) - 1)
        sign = change.sign if change.quality == "saturation" else 1
        return _enough(size, 9, sign, f"The saturation changed by {size:+.0f}%", {"saturation_percent": size})
    if change.quality == "warmth":
        size = float(cast @ WARM_AB)
        return _enough(
            size, 2.5, change.sign, f"The warmth changed by {size:+.1f} (CIELAB)", {"warmth_cie": size}
        )
    if change.colour not in _HUES_DEG:
        size = rms(length((new - old)[:, 1:]))
        return _enough(size, 4, 1, f"The hues moved by {size:.1f} (CIELAB)", {"tint_cie": size})
    angle = math.radians(_HUES_DEG[change.colour])
    towards, aside = np.array([[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]])
    size = float(cast @ towards)
    size = math.copysign(max(abs(size) - 0.6 * abs(float(cast @ aside)), 0), size)
    if (
        change.sign >= 0 and new[:, 1:].std(axis=0).sum() < 0.6 * old[:, 1:].std(axis=0).sum()
    ):  # toned, as sepia is
        mean = new[:, 1:].mean(axis=0)
        size = max(size, float(mean @ towards - 0.6 * abs(mean @ aside)))
    return _enough(
        size,
        3,
        change.sign or 1,
        f"The colours moved towards {change.colour} by {size:.1f} (CIELAB)",
        {"tint_cie": size},
    )


def _detail(change: Change, comparison: Comparison, where: Mask, whole: bool) -> Answer:
    inner = shapes.eroded(where, 3)
    where = inner if inner.any() else where
    old, new = comparison.source.planes[0], comparison.after_planes[0]
    if change.quality == "noise":
        was, now = (quantile(local_rms(plane - local_mean(plane, 3), 7)[where], 0.3) for plane in (old, new))
        size = math.copysign(math.sqrt(abs(now**2 - was**2)), now - was)
        size = max(size, detail.grain(comparison), key=abs) if whole else size
        needed = 2.0 if change.sign >= 0 else max(0.6 * was, 0.5)
        return _enough(
            size,
            needed,
            change.sign,
            f"The noise changed by {size:+.1f} grey levels",
            {"noise_sigma_levels": size},
        )
    old_bands, new_bands = bands(old), bands(new)
    before, after = ((both[0] + both[1])[where] for both in (old_bands, new_bands))
    if rms(before) < 0.3:
        return unmeasured("there is no detail there to sharpen or blur")
    # Neither noise, which does not follow the source's detail, nor more contrast at all sizes is sharpness.
    gain = float(np.mean(before * after)) / rms(before) ** 2
    contrast = float(np.clip((new[where].std() + 1) / (old[where].std() + 1), 0.5, 2))
    size = 100 * ((gain if change.sign > 0 else rms(after) / rms(before)) / contrast - 1)
    if whole and comparison.closeup:
        size = max(size, 100 * float(comparison.closeup.optics.response[-1] - 1), key=abs)
    needed = 10 if change.sign > 0 else 25
    return _enough(
        size, needed, change.sign, f"The fine detail changed by {size:+.0f}%", {"detail_percent": size}
    )


def _reframed(change: Change, comparison: Comparison) -> Answer:
    view = comparison.geometry.framing()
    measures = framing_measures(view)
    turned = f"The picture is {turn_words(view) or 'neither flipped nor turned'}."
    match change.reframing:
        case "zoom_in" | "zoom_out" if wanted := degrees.aspect(change.text):
            width, height = comparison.geometry.result_wh
            words = (
                f"The result is {width / height:.2f} times as wide as high, and {wanted:.2f} was asked for."
            )
            return _either(abs(math.log(width / height / wanted)) < 0.04, words, {"aspect": width / height})
        case "zoom_in" | "zoom_out":
            return _zoomed(change, view, measures)
        case "mirror":
            return _either(view.mirrored and view.quarter_turns == 0, turned, measures)
        case "upside_down":
            return _either(view.quarter_turns == 2, turned, measures)
        case "rotate":
            return _rotated(change, view, measures)
        case "shift":
            return _shifted(change, view, comparison, measures)
        case "border":
            return _bordered(comparison, view, measures)
        case "resample":
            old, new = size_of(comparison.source.native), comparison.geometry.result_wh
            size = 100 * max((new[0] / old[0] - 1, new[1] / old[1] - 1), key=abs)
            words = f"The size went from {old[0]} x {old[1]} to {new[0]} x {new[1]} pixels"
            return _enough(size, 2, change.sign, words, {"size_percent": size})
    return unmeasured("the instruction names no way to reframe")


def _zoomed(change: Change, view: Framing, measures: dict[str, float]) -> Answer:
    sign = 1 if change.reframing == "zoom_in" else -1
    zoom = max(view.zoom_xy, key=lambda ratio: abs(math.log(ratio)))
    words = f"The view is {max(zoom, 1 / zoom):.2f} times {'closer' if zoom >= 1 else 'wider'}"
    size = math.log(zoom)
    if not change.factor or change.factor <= 0 or change.factor == 1:
        return _enough(size, 0.06, sign, words, measures)
    wanted = abs(math.log(change.factor))
    if sign * size > 1.6 * wanted:
        return Answer(False, f"{words}, far more than the {math.exp(wanted):.2f} asked for.", 0.4, measures)
    return _enough(size, 0.5 * wanted, sign, words, measures)


def _rotated(change: Change, view: Framing, measures: dict[str, float]) -> Answer:
    way = "clockwise" if view.rotation_deg >= 0 else "anticlockwise"
    words = f"The picture is rotated by {abs(view.rotation_deg):.1f} degrees {way}"
    if view.mirrored:
        return _either(False, f"The picture is {turn_words(view)}, not rotated.", measures)
    if not change.factor:
        return _enough(view.rotation_deg, 1.0, change.sign, words, measures)
    miss = abs((view.rotation_deg - change.factor + 180) % 360 - 180) / float(
        np.clip(0.3 * abs(change.factor), 0.5, 10)
    )
    words += "." if miss <= 1 else f", where {change.factor:g} clockwise was asked for."
    return Answer(
        miss <= 1, words, float(np.interp(miss, (0.3, 1, 3), (1, PASS, 0))), measures, hard=miss > 3
    )


def _shifted(change: Change, view: Framing, comparison: Comparison, measures: dict[str, float]) -> Answer:
    shift = 100 * np.array(view.shift_xy_px) / comparison.geometry.source_wh
    way = np.array([side or 0 for side in (change.place.side_xy if change.place else None) or (0, 0)], float)
    size = float(shift @ way / length(way) if way.any() else length(shift))
    # Panning the camera to the left moves the content to the right.
    camera = any(word in change.text.lower().split() for word in ("pan", "camera", "view"))
    words = f"The content moved {shift[0]:+.1f}% to the right and {shift[1]:+.1f}% down"
    return _enough(size, 2.5, -1 if camera and way.any() else 1, words, measures)


def _bordered(comparison: Comparison, view: Framing, measures: dict[str, float]) -> Answer:
    bars, vignette = comparison.bars, abs(comparison.tone.vignette)
    if bars:
        depth_px = max(bar.depth_px for bar in bars)
        words = f"There is a new border of {depth_px} px on {len(bars)} of the four sides."
        return Answer(len(bars) > 1, words, 1.0 if len(bars) > 1 else 0.4, {"border_px": float(depth_px)})
    if vignette > 2:
        return _enough(
            vignette, 4, 1, f"There is a new vignette of {vignette:.1f} (CIE L*)", {"vignette_cie": vignette}
        )
    rim = shapes.rim(comparison.changed.shape)
    share = float(comparison.changed[rim].mean())
    if max(view.zoom_xy) < 0.98 or (share > 0.7 and comparison.changed.mean() < share - 0.2):
        return _either(True, "The picture has something new all round its edge.", measures)
    return _either(
        False, f"There is no new border: {100 * share:.0f}% of the picture's edge changed.", measures
    )
