"""What becomes of a reply."""

from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from veredit.chain.pasting.degradation import Degradation
from veredit.core.arrays import Mask, Rgb
from veredit.vision.restoring import Restorer


@dataclass(frozen=True, eq=False)
class Pasted:
    rgb: Rgb
    """Of the task's size, and the task's own pixels outside `mask`."""
    mask: Mask
    """With the feather. It is empty if the reply holds no intended change."""
    restorer: str | None = None
    """The name of the one that was used."""
    notes: tuple[str, ...] = ()
    measures: dict[str, float] = field(default_factory=dict)
    """How the reply had drifted, and how much of it was taken."""

    @classmethod
    def whole(cls, rgb: Rgb) -> "Pasted":
        return cls(rgb, np.ones(rgb.shape[:2], bool))

    @classmethod
    def nothing(cls, source: Rgb) -> "Pasted":
        note = "The editor's reply holds no change that the request accounts for."
        return cls(source, np.zeros(source.shape[:2], bool), notes=(note,))

    def noting(self, *notes: str) -> "Pasted":
        return replace(self, notes=self.notes + notes)

    def measuring(self, measures: dict[str, float]) -> "Pasted":
        return replace(self, measures=self.measures | measures)

    def restored(self, degradation: Degradation, restorer: Restorer | None) -> "Pasted":
        """Names the restorer if there was work for it."""
        name = restorer.name if restorer and degradation else None
        return replace(self, restorer=name).measuring(
            {"resolution": degradation.resolution, "blur_px": degradation.blur_px, "noise": degradation.noise}
        )

    def within(self, allowed: Mask, source: Rgb) -> "Pasted":
        """With the source's pixels back outside `allowed`."""
        mask = self.mask & allowed
        return replace(self, rgb=cv2.copyTo(self.rgb, mask.view(np.uint8), source.copy()), mask=mask)


def left_out(what: str, area_share: float) -> str:
    return f"Left out of the editor's reply: {what} ({area_share:.2%} of the picture)."
