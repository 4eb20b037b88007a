"""Does the result show the same view?"""

import math

from veredit.verify.model import Answer
from veredit.verify.pixels.bars import inner_box
from veredit.verify.pixels.checks.grading import Fault, Scale, answer
from veredit.verify.pixels.checks.requests import Requests
from veredit.verify.pixels.comparison import Comparison
from veredit.verify.pixels.geometry import Framing

_ZOOM_PERCENT = Scale(0.2, 1.0, 3.5)
_SHIFT_PERCENT = Scale(0.1, 0.4, 1.8)  # of the longer side
_STRETCH_PERCENT = Scale(0.3, 1.2, 4.0)
_TILT_DEG = Scale(0.1, 0.4, 1.4)
_TURNED = 0.05
_SNAPPED = 0.15  # what is charged of a change that only fits the size to an editor's grid
_UNASKED = ", which was not asked for."


def framing(comparison: Comparison, requests: Requests) -> Answer:
    geometry = comparison.geometry
    measures = {"landmarks_found_percent": 100 * geometry.support, "outline_correlation": geometry.likeness}
    if not geometry.related:
        words = (
            f"The result is another picture: it has {100 * geometry.support:.0f}% of the source's landmarks, "
            f"and the outlines correlate by {geometry.likeness:.2f}."
        )
        redrawn = requests.restyled or requests.acts("reframe")
        return Answer(False, words, 0.3 if redrawn else 0.0, measures, [comparison.whole_box], not redrawn)
    views = [geometry.framing()]
    if padding := [bar for bar in comparison.bars if bar.padded]:  # which `borders` answers for
        views.append(geometry.framing(inner_box(padding, geometry.result_wh)))
    answers = [
        answer(
            _faults(view, comparison, requests),
            "The view changed only as the instruction allows."
            if requests.acts("reframe")
            else "The view is the same.",
            measures | framing_measures(view),
        )
        for view in views
    ]
    return max(answers, key=lambda found: found.grade or 0)


def framing_measures(view: Framing) -> dict[str, float]:
    return {
        "zoom_percent": 100 * (view.zoom - 1),
        "shift_x_px": view.shift_xy_px[0],
        "shift_y_px": view.shift_xy_px[1],
        "stretch_percent": 100 * (view.stretch - 1),
        "rotation_deg": view.rotation_deg,
        "mirrored": float(view.mirrored),
    }


def turn_words(view: Framing) -> str:
    """Empty if it is upright and not mirrored."""
    if view.mirrored:
        return {0: "mirrored", 2: "flipped top to bottom"}.get(
            view.quarter_turns, "mirrored and turned on its side"
        )
    return ("", "turned clockwise by 90 degrees", "turned upside down", "turned anticlockwise by 90 degrees")[
        view.quarter_turns
    ]


def _faults(view: Framing, comparison: Comparison, requests: Requests) -> list[Fault]:
    geometry, boxes = comparison.geometry, [comparison.whole_box]
    weight = _SNAPPED if _snapped(view, comparison) else 0.5 if requests.restyled else 1.0
    faults = []

    def add(grade: float, words: str) -> None:
        faults.append(Fault(grade, f"The picture is {words}{_UNASKED}", boxes, geometry.support > 0.1))

    if not _turn_is_allowed(view, requests):
        add(_TURNED, turn_words(view))
    if not requests.reframes("rotate"):
        add(_TILT_DEG(abs(view.tilt_deg)), f"rotated by {abs(view.tilt_deg):.1f} degrees")
    if not requests.reframes("resample"):
        percent = 100 * (max(view.stretch, 1 / view.stretch) - 1)
        add(
            _STRETCH_PERCENT(weight * percent),
            f"stretched {'wider' if view.stretch > 1 else 'taller'} by {percent:.1f}%",
        )

    closer, further = 100 * (max(view.zoom_xy) - 1), 100 * (1 / min(view.zoom_xy) - 1)
    even = abs(math.log(view.zoom_xy[0] / view.zoom_xy[1])) < 0.4 * abs(math.log(view.zoom))
    if not requests.reframes("zoom_in", "rotate", "shift", "resample") and not (
        requests.reframes("border") and not even
    ):
        lost = 100 - 100 / max(view.zoom_xy)
        add(
            _ZOOM_PERCENT(weight * closer),
            f"zoomed in by {closer:.1f}%" if even else f"cropped by {lost:.1f}%",
        )
    if not requests.reframes("zoom_out", "rotate", "shift", "border", "resample"):
        add(_ZOOM_PERCENT(weight * further), f"{'zoomed out' if even else 'extended'} by {further:.1f}%")
    if not requests.reframes("shift", "zoom_in", "zoom_out", "border", "rotate"):
        # A zoom about a corner, or a crop of one side, moves the centre too.
        x, y = (
            max(abs(shift) - abs(1 - 1 / zoom) * side / 2, 0)
            for shift, zoom, side in zip(view.shift_xy_px, view.zoom_xy, geometry.source_wh, strict=True)
        )
        distance_px = math.hypot(*view.shift_xy_px)
        whole = 100 * distance_px / max(geometry.source_wh)
        percent = 100 * math.hypot(x, y) / max(geometry.source_wh)
        add(
            _SHIFT_PERCENT(weight * percent),
            f"shifted by {distance_px * geometry.sampling:.1f} px ({whole:.1f}% of its size)",
        )
    return faults


def _turn_is_allowed(view: Framing, requests: Requests) -> bool:
    if view.mirrored:
        flipped = view.quarter_turns == 2 and requests.reframes("upside_down")
        return flipped or (
            requests.reframes("mirror") and (view.quarter_turns % 2 == 0 or requests.reframes("rotate"))
        )
    return (
        not view.quarter_turns
        or requests.reframes("rotate")
        or (view.quarter_turns == 2 and requests.reframes("upside_down"))
    )


def _snapped(view: Framing, comparison: Comparison) -> bool:
    """Whether the view changed by no more than it takes to make the sides multiples of 8 to 64."""
    width, height = comparison.geometry.result_wh
    grid = math.gcd(width, height, 64)
    native_height, native_width = comparison.source.native.shape[:2]
    reshaped = abs(math.log(width * native_height / (height * native_width)))
    slack = min(grid / min(width, height), 0.08)
    if grid < 8 or not 0 < reshaped <= slack:
        return False
    trimmed = 0 <= native_width - width < grid and 0 <= native_height - height < grid
    change = max(abs(math.log(ratio)) for ratio in (*view.zoom_xy, view.stretch))
    shift = math.hypot(*view.shift_xy_px) / max(comparison.geometry.source_wh)
    return max(change, shift) <= (slack if trimmed else reshaped) + 0.003
