"""What the filters' arguments mean, and how far they may go. Checkpoints depend on all but the last."""

import math

import numpy as np

from veredit.core.arrays import Floats

FILTERS = ("brightness", "temperature", "tint", "contrast", "highlights", "shadows", "saturation")
"""The first three are in stops of light: of all, of red over blue, and of green over both."""

LOG_GAINS = np.array([[1, 1, 1], [0.5, 0, -0.5], [-0.7, 0.3, -0.7]], np.float32) * (math.log(2) / 2.2)
"""What a stop of each of those three does to the logarithms of the encoded red, green and blue."""

LUMA = (0.2126, 0.7152, 0.0722)
PIVOT = 0.4
"""The grey that `contrast` leaves alone."""

REACH = (2.0, 2.0, 0.8, 0.6, 1.0, 1.0, 0.8)
"""The most that the network can ask for. Within it, no tone curve folds back."""

_ROBOT_REACH = np.array([0.35, 0.2, 0.06, 0.06, 0.25, 0.25, 0.12])


def for_robot(arguments: Floats) -> Floats:
    """Cut down to a touch-up: the render is lit from the scene already, and its colours are its identity."""
    return np.clip(np.nan_to_num(arguments), -_ROBOT_REACH, _ROBOT_REACH)
