"""How much each goal of retargeting counts.

Each number is the square root of a weight, scaled so that errors compare as metres at a fingertip. With
`bone = 0.016`, a bone that points one radian astray costs as much as a fingertip that is 16 mm off.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Weights:
    bone: float
    palm: float
    knuckles: float
    drag: float
    friction: float
    tip: float = 1.0
    thumb_base: float = 0.5
    """A share of `bone`. Robots mount their thumbs in many ways, few of them human."""
    pinches: tuple[float, ...] = (0.0, 2.0, 1.2, 0.5, 0.5)
    """By the human finger that meets the thumb."""
    gap: float = 0.7
    past_palm: float = 0.05
    rest: float = 0.002
    creep_rad: float = 0.001
    forearm: float = 0.003
    """So slight that a wrist at its limit does not tilt the palm."""
    wrist: float = 0.05
    """The share of `rest`, `drag` and `friction` that wrist joints get, to match `forearm`."""


DEXTEROUS = Weights(bone=0.016, palm=0.05, knuckles=0.15, drag=0.08, friction=0.018)
"""For hands with about three motors a finger, or more."""

LINKED = Weights(bone=0.006, palm=0.03, knuckles=0.4, drag=0.06, friction=0.015)
"""For hands whose fingers bend through linkages. Such a finger cannot copy a human's shape, so the
knuckles keep the palm out of the held object. No spare joints make up for a stiff palm or for lag."""
