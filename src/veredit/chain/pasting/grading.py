"""A reply's new colours, carried over to the source's own pixels."""

from collections.abc import Sequence

import cv2
import numpy as np

from veredit.chain.pasting.colours import to_rgb
from veredit.chain.pasting.findings import Findings
from veredit.chain.pasting.pasted import Pasted
from veredit.chain.pasting.window import span_of, strips
from veredit.core.arrays import Floats, Rgb
from veredit.language import Change
from veredit.verify.pixels.geometry import size_of
from veredit.verify.pixels.planes import grey
from veredit.vision import boxes

_CASTLESS = ("brightness", "contrast", "saturation", "greyscale")
_MOST_CAST = 0.1  # of a pixel's grey
_LEAST_LEVELS = 1.5


def regraded(findings: Findings, changes: Sequence[Change]) -> Pasted:
    """A cast that was not asked for is left out."""
    source, qualities = findings.overlay.source.native, {it.quality for it in changes}
    is_castless = bool(qualities) and qualities <= set(_CASTLESS)
    cast, rest_levels = _cast(findings, follows_source="greyscale" not in qualities)
    is_grey = is_castless and "greyscale" in qualities and rest_levels < 3
    rgb = np.empty_like(source)
    for strip in strips((0, 0, *size_of(source))):
        new = findings.drift.forward(source[boxes.window(strip)], span_of(strip, size_of(source)))
        rgb[boxes.window(strip)] = _without(to_rgb(new), cast, is_grey) if is_castless else to_rgb(new)
    is_changed = cv2.absdiff(rgb[::4, ::4], source[::4, ::4]).mean() > _LEAST_LEVELS
    return Pasted.whole(rgb) if is_changed else Pasted.nothing(source)


def _cast(findings: Findings, follows_source: bool) -> tuple[Floats, float]:
    """What each channel gains with a pixel's grey, beyond a scaling of the source's own colour.

    Also gives how much colour that leaves unexplained.
    """
    overlay = findings.overlay
    old, new = (it[overlay.usable][None, ::11].copy() for it in (overlay.before, overlay.after))
    old_colour, new_colour = ((it - grey(it)[..., None])[0] for it in (old, new))
    terms = np.dstack([grey(new)[0, :, None, None] * np.eye(3), old_colour[..., None] * follows_source])
    free = (new[0].max(axis=1) < 250) & (new[0].min(axis=1) > 5)
    terms, wanted = terms[free].reshape(-1, 4), new_colour[free].ravel()
    weights = np.linalg.solve(terms.T @ terms + (len(terms) + 1) * np.diag([4, 4, 4, 0.01]), terms.T @ wanted)
    rest_levels = float(np.sqrt(np.square(wanted - terms @ weights).sum() / (len(wanted) + 1)))
    return np.clip(weights[:3], -_MOST_CAST, _MOST_CAST).astype(np.float32), rest_levels


def _without(rgb: Rgb, cast: Floats, is_grey: bool) -> Rgb:
    levels = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    if is_grey:
        return cv2.cvtColor(levels, cv2.COLOR_GRAY2RGB)
    room = np.minimum(levels, 6 * (255 - levels.astype(np.float32)))  # white stays white
    return to_rgb(rgb - room[..., None] * cast)
