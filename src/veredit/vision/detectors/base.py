"""What every detector gives."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from veredit.core.arrays import Floats, Rgb


@dataclass(frozen=True, eq=False)
class Sighting:
    """One encoded picture: a fixed set of candidate boxes, which any name can then be tried on."""

    boxes_xyxy: Floats
    """(N, 4) in the picture's pixels."""
    confidence: Callable[[str], Floats]
    """(N,) from 0 to 1, scaled so that 0.5 is the threshold that the detector is usually run at."""


class Detector(Protocol):
    name: str

    def knows(self, name: str) -> bool:
        """Whether it can look for this."""
        ...

    def look(self, rgb: Rgb) -> Sighting: ...
