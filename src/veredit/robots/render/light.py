"""The light of a scene: one soft key light, and an ambient light that runs from ground to sky."""

import math
from dataclasses import dataclass
from typing import TypeAlias

from veredit.core.errors import UsageError

Triple: TypeAlias = tuple[float, float, float]


@dataclass(frozen=True)
class Light:
    """Colours are linear RGB: a white matte surface that faces the key shows about `key + sky`.

    Vectors are in the camera's frame, and are scaled to unit length. The defaults suit a room,
    seen by someone who looks down at a table.
    """

    direction: Triple = (-0.42, -0.68, -0.6)
    """Toward the key light."""
    key: Triple = (0.56, 0.55, 0.53)
    sky: Triple = (0.42, 0.43, 0.45)
    """The ambient light from above."""
    ground: Triple = (0.17, 0.155, 0.14)
    """The ambient light from below."""
    up: Triple = (0.0, -0.75, -0.66)
    softness: float = 0.3
    """The key light's radius over its distance, 0 to 1: 0 is the sun, 0.3 a window, 1 an overcast sky."""

    def __post_init__(self) -> None:
        for name in ("direction", "up", "key", "sky", "ground"):
            values = tuple(float(value) for value in getattr(self, name))
            if len(values) != 3 or not all(map(math.isfinite, values)):
                raise UsageError(f"A light's {name} must be three finite numbers, not {values}.")
            if name in ("direction", "up"):
                length = math.hypot(*values)
                if length == 0:
                    raise UsageError(f"A light's {name} has no length. Give a vector in the camera's frame.")
                values = tuple(value / length for value in values)
            elif min(values) < 0:
                raise UsageError(f"A light's {name} is a colour, so it cannot be negative: {values}.")
            object.__setattr__(self, name, values)
        if not 0 <= self.softness <= 1:
            raise UsageError(f"A light's softness must lie between 0 and 1, not {self.softness}.")
