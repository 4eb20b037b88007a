"""What every restorer takes and gives."""

import math
from typing import Protocol

from veredit.core.arrays import Rgb, check_rgb


class Restorer(Protocol):
    name: str
    """The one that really runs, as the user would type it. Never `auto`."""

    def __call__(
        self, rgb: Rgb, size_wh: tuple[int, int], *, blur_px: float = 0.0, noise: float = 0.0
    ) -> Rgb:
        """A clean, sharp picture that lies exactly on a plain resize of `rgb`, and has its colours.

        Args:
            size_wh: At least `rgb`'s.
            blur_px: The standard deviation of the Gaussian that blurred `rgb`, in its own pixels.
            noise: The standard deviation of its noise, in grey levels.
        """


def check_request(rgb: Rgb, size_wh: tuple[int, int], blur_px: float, noise: float) -> None:
    """Raise ValueError unless these are fit for a `Restorer`."""
    check_rgb(rgb)
    height, width = rgb.shape[:2]
    if not (0 < width <= size_wh[0] and 0 < height <= size_wh[1]):
        raise ValueError(
            f"Expected a picture with pixels and no larger than {size_wh}, not {(width, height)}."
        )
    if not (0 <= blur_px < math.inf and 0 <= noise < math.inf):
        raise ValueError(f"Expected blur_px and noise of 0 or more, not {blur_px} and {noise}.")
