"""Is the picture free of a new frame, bars and a vignette?"""

from veredit.verify.model import Answer
from veredit.verify.pixels.checks.grading import Fault, Scale, answer, excused, unmeasured
from veredit.verify.pixels.checks.requests import Requests
from veredit.verify.pixels.comparison import Comparison

_DEPTH_PERCENT = Scale(0.0, 0.15, 0.9)  # of the longer side
_VIGNETTE_CIE = Scale(1.0, 2.5, 8.0)


def borders(comparison: Comparison, requests: Requests) -> Answer:
    if not comparison.related:
        return unmeasured("the result is another picture")
    bars, vignette = comparison.bars, comparison.tone.vignette
    depth_px = max((bar.depth_px for bar in bars), default=0)
    measures = {"border_px": float(depth_px), "border_sides": float(len(bars)), "vignette_cie": vignette}
    if requests.reframes("border"):
        return excused("a border", measures)
    faults = []
    # A tilt leaves empty corners, and a plain backdrop ends wherever the subject begins.
    backdrop = requests.acts("background") and not any(bar.padded for bar in bars) and len(bars) < 4
    if bars and not backdrop and not requests.names("letterbox", "polaroid", "banner"):
        sides = "all round" if len(bars) == 4 else "at the " + " and ".join(bar.side for bar in bars)
        words = f"The picture has a new {_shade(bars[0].colour)} border {sides}, {depth_px} px wide."
        percent = 100 * depth_px / max(comparison.geometry.result_wh) * (0.7 if len(bars) == 1 else 1)
        boxes = [comparison.from_result(bar.box_xyxy) for bar in bars if not bar.padded]
        faults.append(Fault(_DEPTH_PERCENT(percent), words, boxes or [comparison.whole_box]))
    if not requests.restyled and not requests.names("vignette", "spotlight"):
        way = "lighter" if vignette > 0 else "darker"
        words = f"The picture has a new vignette: its corners are {way} by {abs(vignette):.1f} (CIE L*)."
        faults.append(Fault(_VIGNETTE_CIE(abs(vignette)), words, [comparison.whole_box], certain=False))
    return answer(faults, "There is no border, bar or vignette that was not asked for.", measures)


def _shade(colour: tuple[int, ...]) -> str:
    if max(colour) - min(colour) > 25:
        return "coloured"
    return "black" if max(colour) < 45 else "white" if min(colour) > 215 else "grey"
