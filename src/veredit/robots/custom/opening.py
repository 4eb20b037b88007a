"""Opens a hand whose joints' zero is a half or a whole fist, since it is read best with straight fingers."""

import numpy as np

from veredit.core.arrays import Floats
from veredit.robots.custom.digits import Digit, hinges
from veredit.robots.custom.solid import Solid, moved

_STEPS = 17
_LEAST_GAIN = 1.1
"""A hand whose fingers can reach no further than this is open already."""


def opened(solid: Solid, palm: int, digits: list[Digit]) -> Floats | None:
    """The motors with each finger stretched away from the palm, or None if they rest about so."""
    if not len(solid.points(palm)) or any(digit.bars for digit in digits):
        return None
    tree, q, centre = solid.tree, solid.rest.copy(), solid.points(palm).mean(axis=0)

    def reach_m(digit: Digit, motor: int, value: float) -> float:
        poses = tree.link_poses(np.where(np.arange(len(q)) == motor, value, q))
        return float(np.linalg.norm(moved(poses[digit.tip_link], tips[digit]) - centre))

    tips, gains = {digit: solid.local(digit.tip_link, digit.tip) for digit in digits}, []
    for digit in digits:
        _, bodies = hinges(solid, digit) or (None, [])
        motors = [solid.motor(body) for body in bodies if solid.travel(body) is not None]
        before_m = reach_m(digit, -1, 0.0)
        for motor in motors[::-1] * 3:
            values = [q[motor], *np.linspace(tree.lower[motor], tree.upper[motor], _STEPS)]
            q[motor] = values[int(np.argmax([reach_m(digit, motor, value) for value in values]))]
        gains.append(reach_m(digit, -1, 0.0) / before_m)
    return q if np.median(gains) > _LEAST_GAIN else None
