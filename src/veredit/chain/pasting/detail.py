"""Giving a reply that is coarser than the source the source's own fine detail and grain."""

from dataclasses import dataclass

import numpy as np

from veredit.chain.pasting.window import enlarged
from veredit.core.arrays import Floats, Mask, Rgb
from veredit.verify.pixels.planes import cells, grey, local_mean, quantile, smooth
from veredit.vision import shapes
from veredit.vision.boxes import Box

_WINDOW_PX = 7
_FLAT = 4.0  # a variance, under which detail is taken to be as strong as it was


@dataclass(frozen=True, eq=False)
class LentDetail:
    """All at working size."""

    before_grey: Floats
    after: Floats
    gains: Floats
    """(H, W, 3) how strongly each channel of the reply shows the source's detail."""
    sureness: Floats
    """From 0 to 1, that it shows the same detail at all."""

    def over(self, new: Floats, old: Rgb, T_working_native: Floats, box: Box) -> Floats:
        """A box of the reply, `new`, with the detail of the same box of the source, `old`."""
        before_grey, after, gains, sureness = (
            enlarged(it, T_working_native, box)
            for it in (self.before_grey, self.after, self.gains, self.sureness)
        )
        detailed = after + gains * (grey(old) - before_grey)[..., None]
        return new + (detailed - new) * sureness[..., None]


def lend_detail(before: Rgb, after: Rgb, usable: Mask) -> LentDetail:
    before_grey, values = grey(before), after.astype(np.float32)
    old, new = before_grey - smooth(before_grey, 2), values - smooth(values, 2)
    energy = local_mean(old * old, _WINDOW_PX)[..., None] + _FLAT
    both = local_mean(new * old[..., None], _WINDOW_PX) + _FLAT
    share = (both * both / energy).sum(axis=2) / (local_mean(new * new, _WINDOW_PX) + _FLAT).sum(axis=2)
    sureness = smooth(np.clip(2.5 * share - 1, 0, 1), 1) * usable
    return LentDetail(before_grey, values, np.clip(both / energy, -1, 2.5), sureness)


def lost_grain(source: Rgb, unedited: Mask, resolution: float) -> float:
    """The sigma of what a coarser reply cannot show in the smoother parts. A fill without it looks waxy.

    `unedited` spans the same window as `source`, at any size.
    """
    plane = grey(source)
    energy = cells(np.square(plane - smooth(plane, 0.5 / resolution)), 16)
    return float(np.sqrt(quantile(energy[shapes.resized_mask(unedited, *energy.shape[::-1])], 0.25)))
