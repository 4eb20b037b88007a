"""Finds the hands in one picture, and reads their joints.

The palm network misses fists, tool grips and hands cut by the border. So the search starts from the
limb map: each patch of hand gets its own zoomed, upright and colour-corrected crops, and the reading that
best explains the patch wins. The whole picture and its tiles are searched for what the map missed.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter

import cv2
import numpy as np

from veredit.core.arrays import Floats, Rgb
from veredit.core.hands import PALM
from veredit.vision import shapes
from veredit.vision.hand_networks import UP, Crop, HandNetworks, Sighting
from veredit.vision.hand_patches import Patch, PatchMap
from veredit.vision.limb_finder import LimbMap

USUAL_SKIN = np.array([195, 150, 130])
_MAX_PATCHES = 8
_GOOD_FIT = 0.72
_PLAIN_PRESENCE, _PLAIN_FIT = 0.92, 0.45
_MIN_FIT = 0.22
_LONE_FIT = 0.7  # for a patch that may be no hand at all
# (turn in radians, zoom) of the crops tried on a patch until one fits well.
_ATTEMPTS = [(0, 1), (0, 0.6), (0, 1.35), (0.7, 1.1), (-0.7, 1.1), (0, 0.8), (1.4, 1.1), (-1.4, 1.1)]


@dataclass(frozen=True, eq=False)
class Findings:
    hands: list[Sighting]
    unread: list[Patch]
    """What looks like a hand, but gave no joints that fit it."""


class HandSearch:
    """One search of one picture."""

    def __init__(self, networks: HandNetworks, rgb: Rgb, limbs: LimbMap) -> None:
        self._networks, self._rgb = networks, rgb
        self._map = PatchMap(rgb, limbs)

    def run(self, expected: Sequence[Crop] = ()) -> Findings:
        """`expected` are crops to try first, such as those of the frame before."""
        hands: list[Sighting] = []
        unread: list[Patch] = []
        remaining = self._map.hands
        for _ in range(_MAX_PATCHES):
            if (patch := self._map.largest(remaining)) is None:
                break
            is_new = not any(self._map.is_part_of(patch, hand) for hand in hands)
            is_wanted = is_new and (patch.is_sure or len(hands) < 2)
            sighting = self._read(patch, expected) if is_wanted else None
            if sighting is not None and _is_another(sighting, hands):
                hands.append(sighting)
                remaining &= ~self._map.silhouette(sighting, 0.16)  # what is left may be a second hand
            else:
                remaining &= ~shapes.grown(patch.mask, 2)
                if is_new and patch.is_sure:
                    unread.append(patch)
        unread = [patch for patch in unread if not any(self._map.is_part_of(patch, hand) for hand in hands)]
        for patch in self._map.handless_arms(hands, unread):
            sighting = self._read(patch, expected)
            if sighting is not None and _is_another(sighting, hands):
                hands.append(sighting)
            else:
                unread.append(patch)
        for crop in self._sweep(tiles=len(hands) + len(unread) < 2):
            if not any(_covers(hand, crop.centre_px) for hand in hands):
                sighting = self._confirmed(crop)
                if sighting and _is_another(sighting, hands):
                    hands.append(sighting)
                    unread = [patch for patch in unread if not self._map.is_part_of(patch, sighting)]
        return Findings(hands, unread)

    def read_at(self, point_px: Floats) -> Sighting | None:
        """The hand of the patch under a point, which is taken to be one wherever it lies."""
        patch = self._map.at(point_px)
        return self._read(replace(patch, is_sure=True), ()) if patch else None

    def _read(self, patch: Patch, expected: Sequence[Crop]) -> Sighting | None:
        rgb = with_usual_skin(self._rgb, patch.colour)
        best, best_fit = None, 0.0
        for crop in self._crops(rgb, patch, expected):
            sighting = self._networks.joints(rgb, crop)
            fit = self._map.fit(sighting, patch)
            if max(0.1, 0.6 * best_fit) < fit < _GOOD_FIT:
                again = self._networks.joints(rgb, Crop.around(sighting.joints_px))
                sighting, fit = max((sighting, fit), (again, self._map.fit(again, patch)), key=itemgetter(1))
            # The patch may be two hands, or run up a forearm. A sure reading need not explain all of it.
            is_plain = sighting.presence > _PLAIN_PRESENCE and fit > _PLAIN_FIT
            if fit > best_fit or is_plain:
                best, best_fit = sighting, fit
            if best_fit > _GOOD_FIT or is_plain:
                break
        if best is None or best_fit < (_MIN_FIT if patch.is_sure else _LONE_FIT):
            return None
        return with_second_opinion(self._networks, rgb, best)

    def _crops(self, rgb: Rgb, patch: Patch, expected: Sequence[Crop]) -> Iterator[Crop]:
        reach_px = 0.3 * patch.crop.side_px
        yield from (it for it in expected if np.linalg.norm(it.centre_px - patch.crop.centre_px) < reach_px)
        view = replace(patch.crop, side_px=1.8 * patch.crop.side_px)
        yield from (palm.crop for palm in self._networks.palms(rgb, view, 0.3)[:2])
        for number, (turn, zoom) in enumerate(_ATTEMPTS if patch.is_sure else _ATTEMPTS[:1]):
            ahead_px = 0.4 * max(1 - zoom, 0) * patch.crop.side_px * patch.crop.up  # away from the forearm
            crop = Crop(
                patch.crop.centre_px + ahead_px, zoom * patch.crop.side_px, patch.crop.up, number % 2 > 0
            )
            yield crop.turned(turn)

    def _sweep(self, tiles: bool) -> Iterator[Crop]:
        height, width = self._rgb.shape[:2]
        side = max(width, height)
        views = [Crop(np.array([width, height]) / 2, side, UP)]
        if tiles:
            row = max(height - side / 5, height / 2)  # reaches past the bottom border
            views += [Crop(np.array([x * width, row]), side / 2, UP) for x in (0.2, 0.5, 0.8)]
        for view in views:
            yield from (palm.crop for palm in self._networks.palms(self._rgb, view, 0.5)[:4])

    def _confirmed(self, crop: Crop) -> Sighting | None:
        """A hand with no patch of its own. The less the limb map agrees, the surer the network must be."""
        sighting = self._networks.joints(self._rgb, crop)
        if sighting.presence < 0.5:
            return None
        sighting = self._networks.joints(self._rgb, Crop.around(sighting.joints_px))
        return sighting if sighting.presence > 0.98 - 0.4 * self._map.support(sighting) else None


def with_second_opinion(networks: HandNetworks, rgb: Rgb, sighting: Sighting) -> Sighting:
    """The mean of the reading and its mirror image's, which cancels the network's bias toward one side."""
    mirror = networks.joints(rgb, replace(Crop.around(sighting.joints_px), mirrored=True))
    apart = np.linalg.norm(sighting.joints_px - mirror.joints_px, axis=1).mean() / sighting.size_px
    agrees = apart < 0.1 and mirror.presence > sighting.presence - 0.3
    same_side = abs(mirror.rightness - sighting.rightness) < 0.5  # otherwise their depths are opposite
    if agrees and not same_side:
        return replace(sighting, rightness=(sighting.rightness + mirror.rightness) / 2)
    return sighting.blended(mirror, 0.5) if agrees else sighting


def with_usual_skin(rgb: Rgb, skin: Floats) -> Rgb:
    """The picture with its channels scaled toward the skin that the networks know best."""
    gains = np.clip(USUAL_SKIN / np.maximum(skin, 8), 0.7, 5) ** 0.8
    return cv2.transform(rgb, np.diag(gains))


def same_hand(one: Sighting, other: Sighting) -> bool:
    apart = np.linalg.norm(one.joints_px[PALM].mean(axis=0) - other.joints_px[PALM].mean(axis=0))
    return bool(apart < 0.3 * max(one.size_px, other.size_px))


def _is_another(sighting: Sighting, hands: Sequence[Sighting]) -> bool:
    """A hand much smaller than one already found needs a sure reading."""
    if any(same_hand(sighting, other) for other in hands):
        return False
    return sighting.presence > 0.95 or all(sighting.size_px > 0.45 * other.size_px for other in hands)


def _covers(hand: Sighting, point_px: Floats) -> bool:
    return bool(np.linalg.norm(hand.joints_px.mean(axis=0) - point_px) < 0.35 * hand.size_px)
