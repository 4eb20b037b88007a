"""How much resolution, sharpness and cleanness a reply lost, which decides whether it is restored."""

from dataclasses import dataclass

import numpy as np

from veredit.chain.pasting.findings import Findings
from veredit.verify.pixels.geometry import Geometry, fitting, size_of
from veredit.verify.pixels.native import look_closely
from veredit.verify.pixels.tone import Tone
from veredit.vision import shapes

_FEWER_PIXELS, _BLURRED_PX, _NOISY_LEVELS = 0.8, 0.8, 2.5
_MOST_BLUR_PX = 2.5  # undoing more only makes rings
_LEAST_UNEDITED = 0.1


@dataclass(frozen=True)
class Degradation:
    resolution: float
    """The reply's pixels for each of the source's, along a side."""
    blur_px: float = 0.0
    """In the pixels of the reply or of the source, whichever are larger. 0 if it is slight, as is `noise`."""
    noise: float = 0.0

    @property
    def is_coarse(self) -> bool:
        return self.resolution < _FEWER_PIXELS

    def __bool__(self) -> bool:
        return self.is_coarse or self.blur_px > 0 or self.noise > 0


def measure_degradation(findings: Findings) -> Degradation:
    """On the unedited part."""
    overlay, optics = findings.overlay, findings.optics
    source = overlay.source
    if (findings.kept & ~findings.changed).mean() < _LEAST_UNEDITED:
        return Degradation(overlay.resolution)
    if overlay.geometry.sampling > 1.25 and overlay.size_wh != size_of(source.native):
        small_wh = size_of(source.rgb)
        transform = overlay.geometry.T_result_source @ fitting(small_wh, overlay.size_wh)
        geometry = Geometry(transform, small_wh, size_of(overlay.reply), 1.0, 1.0)
        kept, no_colours = shapes.resized_mask(findings.kept, *small_wh), np.empty((0, 3))
        if closeup := look_closely(source, overlay.reply, geometry, Tone(kept, no_colours, no_colours), kept):
            optics = closeup.optics
    return Degradation(
        overlay.resolution,
        min(optics.blur_px, _MOST_BLUR_PX) if optics.blur_px > _BLURRED_PX else 0.0,
        optics.noise if optics.noise > _NOISY_LEVELS else 0.0,
    )
