"""From the chances of each class in a frame of a clip to its masks."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask
from veredit.core.hands import TIPS, WRIST, palm_axis, palm_length
from veredit.vision import shapes
from veredit.vision.appearance import ARM, BACKGROUND, HAND, THING

# Erasing a little background costs nothing, and erasing a little of an object does.
_HUMAN_MARGIN = np.array([[-0.4, 1, 1, -1.2]], np.float32)
_ZONE_PX = 120
# The tangent of the half angle in which a forearm leaves its wrist: mostly, and at most.
_FOREARM_SPREAD, _WIDEST_SPREAD = 0.55, 2.5
_ALONG_FOREARM, _AT_FINGERS = (1, 1, 1, 0.03), (1, 1, 0.1, 1)
_CARRIED = 1.5  # in palm lengths
_THINNEST_THING = 0.045  # a radius, in palm lengths
_SHARP_PX = 4
_TOUCH = 0.02  # this and the rest are shares of the longer side
_THINNEST_ARM = 0.012
_SEAM = 0.02


@dataclass(frozen=True, eq=False)
class Settled:
    """The masks have the size of the chances."""

    human: Mask
    hands: Mask
    things: Mask
    held: Mask
    """The things that a hand touches."""
    stray: Mask
    """What looks like skin and lies by the joints, and yet is not in `human`."""
    margin: Floats
    """Positive inside the human. It is smooth at the outline, which can thus be enlarged."""
    confidence: float
    """The overlap with the true mask that the chances expect, from 0 to 1."""
    unposed: int
    """How many hands show where no joints are."""


class Zones:
    """Where the joints say that fingers and forearms are, give or take a tracker's error."""

    def __init__(self, hands_px: Sequence[Floats], shape: tuple[int, ...]) -> None:
        self._size_wh = shape[1], shape[0]
        width, height = shapes.shrunk_size(*self._size_wh, _ZONE_PX)
        forearms, behind, fingers, hands = (np.zeros((height, width), np.uint8) for _ in range(4))
        for joints in (np.clip(it * width / shape[1], -1e4, 1e4) for it in hands_px):
            palm, back = min(palm_length(joints), _ZONE_PX), shapes.unit(-palm_axis(joints))
            across = np.array([-back[1], back[0]])
            for zone, spread in ((forearms, _FOREARM_SPREAD), (behind, _WIDEST_SPREAD)):
                sides = [0.5 * palm * across, 2 * _ZONE_PX * (back + spread * across)]
                corners = [*sides, *(it - 2 * (it @ across) * across for it in sides[::-1])]
                cv2.fillConvexPoly(zone, (joints[WRIST] + corners).astype(np.int32), 1)
            cv2.circle(fingers, joints[TIPS].mean(axis=0).astype(int).tolist(), round(1.2 * palm), 1, -1)
            hands |= shapes.hand_silhouette(joints, 0.7 * palm, hands.shape)
        self._forearms, self._fingers = forearms.view(bool), fingers.view(bool)
        self._grasps_px = np.reshape([joints[TIPS[:2]].mean(axis=0) for joints in hands_px], (-1, 2))
        self.hands, self.forearms, self.behind = (
            shapes.resized_mask(it.view(bool), *self._size_wh) for it in (hands, forearms, behind)
        )
        self.hand_count = len(hands_px)
        self.palm_px = max((palm_length(it) for it in hands_px), default=0.1 * max(shape[:2]))

    def with_nearest_grasp(self, places: Mask) -> Mask:
        """Where a thing may be that was at `places`: a hand may have carried it off."""
        if not (places.any() and len(self._grasps_px)):
            return places
        apart_px = shapes.sample(shapes.distance_to(places), self._grasps_px)
        if apart_px.min() > _CARRIED * self.palm_px:
            return places
        return places | shapes.disc(self._grasps_px[apart_px.argmin()], 0.7 * self.palm_px, places.shape)

    def weigh(self, look: Floats) -> Floats:
        """A cuff may have an object's colour, but it is not at the fingertips, nor the object on the arm."""
        weights = np.ones((*self._fingers.shape, 4), np.float32)
        weights[self._forearms & ~self._fingers] = _ALONG_FOREARM
        weights[self._fingers & ~self._forearms] = _AT_FINGERS
        weighed = cv2.multiply(look, cv2.resize(cv2.blur(weights, (3, 3)), self._size_wh))
        return cv2.divide(weighed, cv2.transform(weighed, np.ones((4, 4), np.float32)))


def settle(chances: Floats, look: Floats, zones: Zones, blur_px: float = 0) -> Settled:
    """`look` holds the chances by the frame's look alone. `blur_px` is how far the hands move in a frame."""
    side = max(chances.shape[:2])
    margin = cv2.transform(chances, _HUMAN_MARGIN)
    background, hand, arm, thing = (cv2.extractChannel(chances, it) for it in (BACKGROUND, HAND, ARM, THING))
    near_joints, forearms = zones.hands, zones.forearms
    skin = cv2.extractChannel(look, HAND)
    loose = _loose_cloth((margin > 0) & (arm > hand) & (skin < 0.2), zones)
    things = _solid(((thing > background) & (margin <= 0)) | loose, zones.palm_px)

    fingertips = near_joints & (hand + thing > background) & (hand > 0.05) & ~shapes.grown(things, 1.5)
    likely = ((margin > 0) | fingertips) & ~loose
    thick = _square(cv2.MORPH_ERODE, likely, _THINNEST_ARM * side)
    entering = shapes.touching(likely, shapes.rim(likely.shape)) & (thick | shapes.eroded(skin > 0.95, 2))
    human = shapes.touching(
        likely, (shapes.eroded(hand + arm > 0.8, 1.5) & (near_joints | (thick & (hand > 0.9)))) | entering
    )
    if blur_px > _SHARP_PX:  # fast fingers take on the colour of what lies behind them
        smear = _square(cv2.MORPH_DILATE, human & (hand > arm), min(blur_px, 0.4 * zones.palm_px))
        human |= smear & near_joints & (skin > np.where(things, 0.3, 0.04))
    arms = _square(cv2.MORPH_CLOSE, human & (arm > hand), _SEAM * side)
    human |= arms & (forearms | ~things)
    human |= _holes(human, 0.07 * side) & ~(things & ~forearms)
    margin = np.where(human, np.maximum(margin, 0.2), np.minimum(margin, -0.2))

    hands = human & (hand > 0.5 * arm) & ~forearms
    things &= ~human
    held = shapes.touching(shapes.closed(things, 2) & ~human, _square(cv2.MORPH_DILATE, hands, _TOUCH * side))
    stray = near_joints & (skin > 0.97) & ~human & ~things
    return Settled(
        human,
        hands,
        things,
        held,
        shapes.touching(shapes.opened(stray, 2), shapes.grown(human, 2)),
        margin,
        shapes.expected_overlap(human, hand + arm),
        _unposed(human, hands, zones),
    )


def _unposed(human: Mask, hands: Mask, zones: Zones) -> int:
    """A hand on a limb of its own may be smaller than one that touches a posed hand."""
    posed = shapes.touching(human, zones.hands)
    apart = _square(cv2.MORPH_OPEN, hands & ~zones.hands & ~(zones.behind & posed), 0.1 * zones.palm_px)
    sizes = ((apart & posed, 0.6), (apart & ~posed, 0.4))
    return sum(len(shapes.pieces(it, (size * zones.palm_px) ** 2, most=2)) for it, size in sizes)


def _loose_cloth(cloth: Mask, zones: Zones) -> Mask:
    """What looks like a sleeve, but is joined to no wrist and to no border: the dark inside of a box, say."""
    if zones.hand_count < 2:  # it may be the other arm
        return np.zeros_like(cloth)
    solid = _square(cv2.MORPH_OPEN, cloth, 1)
    loose = solid & ~shapes.touching(solid, shapes.rim(cloth.shape) | zones.forearms)
    return cloth & _square(cv2.MORPH_DILATE, loose, 2)


def _solid(things: Mask, palm_px: float) -> Mask:
    """Without specks and slivers, which are mostly pink fingertips and blurred edges."""
    things = shapes.opened(things, 1.5)
    return shapes.touching(things, _square(cv2.MORPH_ERODE, things, max(_THINNEST_THING * palm_px, 1.5)))


def _square(operation: int, mask: Mask, radius_px: float) -> Mask:
    """Morphology with a square, which takes the same time at any size."""
    kernel = np.ones((2 * round(radius_px) + 1,) * 2, np.uint8)
    return cv2.morphologyEx(mask.view(np.uint8), operation, kernel).view(bool)


def _holes(mask: Mask, widest_px: float) -> Mask:
    """The small gaps that the mask encloses, alone or with the picture's border."""
    gaps = (~mask).view(np.uint8)
    outlines, _ = cv2.findContours(gaps, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    # The outline of a gap runs one way round, and that of a piece of the mask the other.
    small = [it for it in outlines if -(widest_px**2) < cv2.contourArea(it, oriented=True) <= 0]
    return cv2.drawContours(np.zeros_like(gaps), small, -1, 1, cv2.FILLED).view(bool) & ~mask
