"""Follows a hand from frame to frame, with the joint network alone."""

from collections.abc import Iterator

import numpy as np

from veredit.core.arrays import Rgb
from veredit.core.hands import PALM
from veredit.vision import shapes
from veredit.vision.hand_networks import Crop, HandNetworks, Sighting
from veredit.vision.hand_search import same_hand, with_usual_skin

_MIN_PRESENCE = 0.4


def follow(networks: HandNetworks, hand: Sighting, frames: Iterator[Rgb]) -> Iterator[Sighting]:
    """The hand of the first frame in each later one, until it is lost."""
    first = next(frames)
    palm_px = (hand.joints_px[[*PALM, 1, 2]] + hand.joints_px[PALM].mean(axis=0)) / 2
    skin = np.median(shapes.sample(first, palm_px), axis=0)
    for rgb in frames:
        reading = networks.joints(with_usual_skin(rgb, skin), Crop.around(hand.joints_px))
        is_steady = same_hand(reading, hand) and 0.7 < reading.size_px / hand.size_px < 1.4
        if reading.presence < _MIN_PRESENCE or not is_steady:
            return
        yield reading
        hand = reading
