"""Is the unedited part as sharp and as clean as it was?"""

import math

from veredit.verify.model import Answer
from veredit.verify.pixels.checks.grading import Fault, Scale, answer, excused, jpeg_grade, unmeasured
from veredit.verify.pixels.checks.requests import Requests
from veredit.verify.pixels.comparison import Comparison
from veredit.verify.pixels.encoding import rounding_step

_BLUR_PX = Scale(0.43, 0.6, 1.15)
_SHARPENING = Scale(0.07, 0.25, 0.85)
_SHRINKING = Scale(2.0, 2.7, 4.5)
_BLOCK_PX = Scale(1.0, 1.4, 2.7)
_NOISE = Scale(1.2, 2.7, 7.0)
_MOTTLE = Scale(1.5, 2.1, 3.4)
_LEVEL_STEP = Scale(2.5, 5.0, 14.0)
_RESAMPLING_PX = 0.55  # the blur of interpolating between the result's pixels, there and back


def blur_px(comparison: Comparison) -> float:
    """Beyond what resampling explains. A large photo's own pixels count for less than working ones."""
    geometry, close = comparison.geometry, comparison.closeup
    resampling = _RESAMPLING_PX if geometry.resampled else 0.0
    coarseness = max(1 / geometry.sampling, 1)
    if geometry.in_place and geometry.sampling > 1.25:
        resampling = (
            _RESAMPLING_PX / geometry.sampling
            if geometry.result_wh != comparison.source.native.shape[1::-1]
            else 0.0
        )
    elif not geometry.in_place and geometry.resampled:
        coarseness = max(coarseness, 1 / geometry.framing().zoom)
    blur = _beyond(comparison.optics.blur_px, resampling * coarseness) / max(1 / geometry.sampling, 1)
    if close:
        same_grid = geometry.in_place and geometry.result_wh == comparison.source.native.shape[1::-1]
        fine = _beyond(close.optics.blur_px, 0 if same_grid else 0.8)
        blur = max(blur, fine / math.sqrt(close.magnification))
    return blur


def sharpening(comparison: Comparison) -> float:
    close = comparison.closeup
    return max(
        comparison.optics.sharpening, close.optics.sharpening / close.magnification**0.25 if close else 0
    )


def grain(comparison: Comparison) -> float:
    """The noise that was added, in grey levels. Negative if some was taken away."""
    close = comparison.closeup
    fine = close.optics.noise / close.magnification**0.25 if close else 0.0
    return max(comparison.optics.noise, fine, key=abs)


def sharpness(comparison: Comparison, requests: Requests) -> Answer:
    blur, gain, geometry = blur_px(comparison), sharpening(comparison), comparison.geometry
    shrinking = geometry.framing().zoom / geometry.sampling
    block_px = comparison.encoding.block_px / geometry.sampling
    if (
        comparison.encoding.block_px == 1
        or comparison.source.encoding.block_px > 1
        or _blocky_jpeg(comparison)
    ):
        block_px = 1.0
    measures = {
        "blur_sigma_px": blur,
        "sharpening_percent": 100 * gain,
        "resolution_ratio": 1 / shrinking,
        "block_px": block_px,
    }
    if requests.restyled:
        return excused("another texture all over", measures)
    boxes, faults = [comparison.whole_box], []
    if not requests.reframes("resample", "zoom_in"):
        width, height = geometry.result_wh
        faults.append(
            Fault(
                _SHRINKING(shrinking),
                f"The result has only {width} x {height} pixels, and has lost the source's detail.",
                boxes,
            )
        )
    if not requests.adjusts("sharpness", way=-1) and not requests.names("pixelate", "pixelated", "mosaic"):
        faults.append(
            Fault(_BLOCK_PX(block_px), f"The picture is pixelated, in blocks of {block_px:.0f} px.", boxes)
        )
        denoised = requests.adjusts("noise", way=-1) or _blocky_jpeg(comparison)
        if block_px <= 1:
            words = f"The unedited part is blurred, as by a Gaussian of sigma {blur:.1f} px."
            faults.append(Fault(_BLUR_PX(_beyond(blur, 0.9) if denoised else blur), words, boxes))
    if not requests.adjusts("sharpness", way=1):
        words = f"The unedited part is oversharpened: its fine detail is {100 * gain:.0f}% stronger."
        faults.append(
            Fault(_SHARPENING(gain - 0.3 * requests.adjusts("contrast", "brightness")), words, boxes)
        )
    flawless = "The unedited part is as sharp as it was."
    if requests.adjusts("sharpness"):
        flawless = "The sharpness changed only as the instruction allows."
    found = answer(faults, flawless, measures)
    if found.grade == 1 and comparison.optics.textured_tiles < 4:
        return unmeasured("the unedited part has too little detail")
    return found


def noise(comparison: Comparison, requests: Requests) -> Answer:
    added, optics = max(grain(comparison), 0.0), comparison.optics
    new, old = comparison.encoding, comparison.source.encoding
    level_step = rounding_step(comparison.before, comparison.after, comparison.unedited)
    if new.level_step > 1.8 * old.level_step and optics.mottle > 0.2 and comparison.unedited.mean() > 0.5:
        level_step = max(level_step, new.level_step)
    measures = {"noise_sigma_levels": added, "mottle_levels": optics.mottle, "level_step": level_step}
    if new.jpeg_quality < 100:
        measures["jpeg_quality"] = float(new.jpeg_quality)
    if requests.restyled:
        return excused("another texture all over", measures)
    if not optics.tiles:
        return unmeasured()
    boxes, faults = [comparison.whole_box], []
    # Stronger contrast, exposure or sharpness brings out the noise and the blocks that were there.
    leeway = 1.6 if requests.adjusts("sharpness", "contrast", "brightness", "saturation", "noise") else 1.0
    if new.jpeg_quality < 0.85 * old.jpeg_quality and optics.mottle > 0.3:
        faults.append(
            Fault(
                jpeg_grade(new.jpeg_quality),
                f"The picture has the blocks of a JPEG of quality {new.jpeg_quality}.",
                boxes,
            )
        )
    if level_step > 1:
        words = f"The picture is posterised: its tones come in steps of about {level_step:.0f} levels."
        faults.append(Fault(_LEVEL_STEP(level_step / leeway), words, boxes))
    if not requests.adjusts("noise", way=1):
        words = f"The unedited part has gained noise, with a sigma of {added:.1f} grey levels."
        faults.append(Fault(_NOISE(added / leeway), words, boxes))
    mostly_kept = comparison.unedited.sum() > 0.4 * comparison.covered.sum()  # or the edit leaks in
    if mostly_kept and not requests.adjusts("noise", way=1):
        words = f"Smooth areas have gained blotches or bands of {optics.mottle:.1f} grey levels."
        # What the models of colour and blur miss of a strong change is not the encoder's doing.
        slack = 0.08 * comparison.tone.drift + 0.15 * added + 0.3 * optics.sharpening
        faults.append(Fault(_MOTTLE((optics.mottle - slack) / leeway), words, boxes, certain=False))
    flawless = "The unedited part has no new noise, blocks or bands."
    if requests.adjusts("noise", way=1):
        flawless = "The grain changed only as the instruction allows."
    return answer(faults, flawless, measures)


def _blocky_jpeg(comparison: Comparison) -> bool:
    """`noise` answers for it, and for the detail that it takes."""
    return (
        comparison.encoding.jpeg_quality < 100
        and comparison.encoding.block_px <= 8
        and comparison.optics.blur_px < 1.5
    )


def _beyond(sigma_px: float, explained_px: float) -> float:
    return math.sqrt(max(sigma_px**2 - explained_px**2, 0))
