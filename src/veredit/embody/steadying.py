"""A quantity that is measured a few times a second, and used in every frame."""

import math

from veredit.core.arrays import Floats

_INTERVAL_S = 0.25
_MEMORY_S = 1.5
_GLIDE_S = 0.4


class Steadied:
    """A weighted mean of the recent readings, which `value` follows without a step.

    The mean starts from the first reading, and not from a guess. Only a new reading fades the old ones, so
    it holds still through a gap.
    """

    def __init__(self) -> None:
        self.value: Floats | None = None
        self._mean: Floats | None = None
        self._weight = 0.0
        self._waited_s = math.inf

    @property
    def is_due(self) -> bool:
        return self._waited_s >= _INTERVAL_S

    def advance(self, dt_s: float | None) -> None:
        """Go on to the next frame. None starts afresh."""
        if dt_s is None:
            self.value, self._mean, self._weight, self._waited_s = None, None, 0.0, math.inf
        elif self.value is not None and self._mean is not None and dt_s > 0:
            self._waited_s += dt_s
            self.value = self.value + (self._mean - self.value) * -math.expm1(-dt_s / _GLIDE_S)

    def add(self, reading: Floats, weight: float) -> None:
        """`weight` is above 0, and 1 for a reading that can be trusted."""
        self._weight = self._weight * math.exp(-self._waited_s / _MEMORY_S) + weight
        self._waited_s = 0.0
        if self._mean is None:
            self.value = self._mean = reading
        else:
            self._mean = self._mean + (reading - self._mean) * (weight / self._weight)
