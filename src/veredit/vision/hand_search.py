"""Finds the hands in one picture, and reads their joints.

The palm network misses fists, tool grips and hands cut by the border. So the search starts from the
limb map: each patch of hand gets its own zoomed, upright and colour-corrected crops, and the reading that
best explains the patch wins. The whole picture and its tiles are searched for what the map missed.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from operator import itemgetter

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.core.hands import KNUCKLES, PALM, WRIST
from veredit.vision import shapes
from veredit.vision.hand_networks import Crop, HandNetworks, Sighting
from veredit.vision.limb_finder import LimbMap, from_border, reaching_arms

_UP = np.array([0.0, -1.0])
_USUAL_SKIN = np.array([195, 150, 130])
_MAP_PX = 240
_LEAST_RADIUS = 3.0
_MAX_PATCHES = 8
_MIN_PATCH_SHARE = 0.001
# A hand's length over half its width, seen from its back and from its side.
_SHORTEST_PER_RADIUS, _LONGEST_PER_RADIUS = 3.8, 6.5
_GOOD_FIT = 0.72
_MIN_FIT = 0.22
_LONE_FIT = 0.7  # for a patch that may be no hand at all
# (turn in radians, zoom) of the crops tried on a patch until one fits well.
_ATTEMPTS = [(0, 1), (0, 1.35), (0.7, 1.1), (-0.7, 1.1), (0, 0.8), (1.4, 1.1), (-1.4, 1.1)]


@dataclass(frozen=True, eq=False)
class Patch:
    """A part of the limb map that looks like a hand."""

    mask: Mask
    """At the scale of the search's own small map."""
    crop: Crop
    """Where the hand should be, with its arm at the bottom."""
    has_arm: bool
    """Whether `crop` was turned by an arm in view, or only by a guess."""
    is_sure: bool
    """Whether the map has no doubt, and the limb comes in over the border, as the wearer's must."""
    radius: float
    """Half the limb's width at the hand, at the scale of `mask`."""
    colour: Floats

    @cached_property
    def distance(self) -> Floats:
        return shapes.distance_to(self.mask)


@dataclass(frozen=True, eq=False)
class Findings:
    hands: list[Sighting]
    unread: list[Patch]
    """What looks like a hand, but gave no joints that fit it."""


class HandSearch:
    """One search of one picture."""

    def __init__(self, networks: HandNetworks, rgb: Rgb, limbs: LimbMap) -> None:
        self._networks, self._rgb = networks, rgb
        self._small = shapes.shrunk(rgb, _MAP_PX)
        size_wh = self._small.shape[1::-1]
        self._scale = max(size_wh) / max(rgb.shape[:2])
        self._hand = cv2.resize(limbs.hand, size_wh, interpolation=cv2.INTER_AREA)
        self._limb = cv2.resize(limbs.limb, size_wh, interpolation=cv2.INTER_AREA)
        self._arms, self._entering = reaching_arms(self._limb), from_border(self._limb)
        self._thickness = shapes.distance_to(np.pad(self._limb < 0.6, 1, constant_values=True))[1:-1, 1:-1]

    def run(self, expected: Sequence[Crop] = ()) -> Findings:
        """`expected` are crops to try first, such as those of the frame before."""
        hands: list[Sighting] = []
        unread: list[Patch] = []
        remaining = (self._limb > 0.5) & (self._hand > 0.45 * self._limb)
        for _ in range(_MAX_PATCHES):
            masks = shapes.pieces(shapes.opened(remaining, 1.5), _MIN_PATCH_SHARE * remaining.size)
            if not masks:
                break
            patch = self._patch(masks[0])
            is_new = not any(self._is_part_of(patch, hand) for hand in hands)
            is_wanted = is_new and (patch.is_sure or len(hands) < 2)
            sighting = self._read(patch, expected) if is_wanted else None
            if sighting is not None and _is_another(sighting, hands):
                hands.append(sighting)
                remaining &= ~self._silhouette(sighting, 0.16)  # what is left may be a second hand
            else:
                remaining &= ~shapes.grown(patch.mask, 2)
                if is_new and patch.is_sure:
                    unread.append(patch)
        unread = [patch for patch in unread if not any(self._is_part_of(patch, hand) for hand in hands)]
        for patch in self._handless_arms(hands, unread):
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
                    unread = [patch for patch in unread if not self._is_part_of(patch, sighting)]
        return Findings(hands, unread)

    def _patch(self, mask: Mask) -> Patch:
        points = shapes.positions(mask)
        limb = shapes.touching(self._limb > 0.4, mask)
        centre, radius = points.mean(axis=0), max(float(self._thickness[mask].max()), _LEAST_RADIUS)
        arm = limb & (self._hand < 0.45 * self._limb) & shapes.grown(mask, 3 * radius + 1)
        has_arm = bool(arm.sum() > 0.2 * len(points))
        entry = shapes.positions(mask & shapes.rim(mask.shape))
        if has_arm:
            up = shapes.unit(centre - shapes.positions(arm).mean(axis=0))
        elif len(entry):
            up = shapes.unit(shapes.unit(centre - entry.mean(axis=0)) + 0.5 * _UP)
        else:
            up = _UP
        if has_arm or len(entry):  # the map may take a bare forearm for more hand
            behind = (points @ up).max() - points @ up
            for _ in range(3):
                within = behind <= _LONGEST_PER_RADIUS * radius
                radius = max(float(shapes.sample(self._thickness, points[within]).max()), _LEAST_RADIUS)
            mask, points = mask.copy(), points[within]
            mask[mask] = within
            centre = points.mean(axis=0)
        extent = np.ptp(points @ np.array([[-up[1], up[0]], up]).T, axis=0).max()
        crop = Crop(centre / self._scale, max(1.45 * extent, 5.5 * radius) / self._scale, up)
        if has_arm:  # spread fingers blur into one blob, and a sleeve may be baggy
            radius = min(radius, max(1.3 * float(self._thickness[arm].max()), _LEAST_RADIUS))
        core = self._hand[mask] > (0.65 if (limb & self._arms).any() else 0.8)
        is_sure = bool(self._entering[mask].any() and core.sum() > _MIN_PATCH_SHARE * mask.size)
        colour = np.median(self._small[mask], axis=0)
        return Patch(mask, crop, has_arm, is_sure, radius, colour)

    def _handless_arms(self, hands: Sequence[Sighting], unread: Sequence[Patch]) -> list[Patch]:
        """The far end of each arm that ends inside the picture, and has no hand yet."""
        side = max(self._limb.shape)
        inward = shapes.distance_to(shapes.rim(self._limb.shape))
        arms = shapes.pieces(
            shapes.opened(self._arms & (self._limb - self._hand > 0.5), 0.012 * side), most=4
        )
        arms = [arm for arm in arms if inward[arm].min() < 0.08 * side and arm.mean() > 0.006][:2]
        wrists = [hand.joints_px[WRIST] for hand in hands] + [patch.crop.centre_px for patch in unread]
        for wrist in wrists:
            joined = shapes.touching(
                self._limb > 0.3, shapes.disc(wrist * self._scale, 0.04 * side, inward.shape)
            )
            gaps = [shapes.sample(shapes.distance_to(arm), wrist * self._scale) for arm in arms]
            own = [index for index in np.argsort(gaps) if (arms[index] & joined).any()]
            if own:
                del arms[own[0]]

        patches = []
        for arm in arms[: max(2 - len(wrists), 0)]:
            reach = shapes.distance_to(arm & (inward < inward[arm].min() + 3))
            radius = float(np.median(self._thickness[arm])) * 2
            far = arm & (reach > reach[arm].max() - radius)
            end = (self._limb > 0.4) & shapes.grown(far, 2 * radius) & (reach > reach[far].min())
            if reach[arm].max() > 3 * radius and inward[far].min() > 0 and self._hand[end].max() > 0.4:
                patches.append(replace(self._patch(end), is_sure=True))
        return patches

    def _read(self, patch: Patch, expected: Sequence[Crop]) -> Sighting | None:
        rgb = with_usual_skin(self._rgb, patch.colour)
        best, best_fit = None, 0.0
        for crop in self._crops(rgb, patch, expected):
            sighting = self._networks.joints(rgb, crop)
            fit = self._fit(sighting, patch)
            if max(0.1, 0.6 * best_fit) < fit < _GOOD_FIT:
                again = self._networks.joints(rgb, Crop.around(sighting.joints_px))
                sighting, fit = max((sighting, fit), (again, self._fit(again, patch)), key=itemgetter(1))
            if fit > best_fit:
                best, best_fit = sighting, fit
            if best_fit > _GOOD_FIT:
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
            yield replace(patch.crop.turned(turn), side_px=zoom * patch.crop.side_px, mirrored=number % 2 > 0)

    def _fit(self, sighting: Sighting, patch: Patch) -> float:
        """From 0 to 1: the network believes it, it covers the patch, and its wrist meets the arm."""
        joints = sighting.joints_px * self._scale
        near = self._silhouette(sighting, 0.11)
        # A patch may be two hands that touch, so covering half of it is no great fault.
        points = shapes.positions(patch.mask)
        ahead = points[(points - joints[WRIST]) @ (joints[KNUCKLES].mean(axis=0) - joints[WRIST]) > 0]
        covered = min(shapes.sample(near, ahead).sum() / max(len(ahead), 0.6 * len(points)) / 0.85, 1) ** 0.7
        seen = shapes.in_view(joints, self._limb.shape)
        on_limb = np.where(seen, shapes.sample(self._limb, joints), 0.7)
        placed = min(0.45 * on_limb[WRIST] + 0.3 * on_limb[PALM].mean() + 0.45 * on_limb.mean(), 1)
        on_arm = shapes.sample(self._limb - self._hand, joints[KNUCKLES])[seen[KNUCKLES]].sum() / len(
            KNUCKLES
        )
        past_patch = shapes.sample(patch.distance, joints[WRIST]) / (sighting.size_px * self._scale)
        placed *= np.clip(1.25 - on_arm, 0, 1) * np.clip(1.3 - 2 * past_patch * on_limb[WRIST], 0.2, 1)
        heading = shapes.unit(joints[KNUCKLES].mean(axis=0) - joints[WRIST]) @ patch.crop.up
        aligned = np.clip(0.7 + 0.6 * heading, 0, 1) if patch.has_arm else 1
        # Shown a fist, the network may draw a whole small hand on it, and shown a forearm, a long palm.
        size = sighting.size_px * self._scale
        radius = min(shapes.sample(self._thickness, joints[[WRIST, 1, 9]]).max(), patch.radius) + 1e-6
        too_long = size / (1.15 * _LONGEST_PER_RADIUS * patch.radius + 1e-6) if patch.has_arm else 1
        sized = min(size / (_SHORTEST_PER_RADIUS * radius), 1 / max(too_long, 1)) ** 2
        return float(sighting.presence**0.7 * covered * placed * aligned * sized)

    def _silhouette(self, sighting: Sighting, thickness: float) -> Mask:
        radius = thickness * sighting.size_px * self._scale
        return shapes.hand_silhouette(sighting.joints_px * self._scale, radius, self._limb.shape)

    def _is_part_of(self, patch: Patch, hand: Sighting) -> bool:
        """True of fingertips that show beyond a held object, and of a forearm taken for a hand."""
        heading = shapes.unit(hand.joints_px[KNUCKLES].mean(axis=0) - hand.joints_px[WRIST])
        forearm = self._silhouette(
            replace(hand, joints_px=hand.joints_px - 0.7 * hand.size_px * heading), 0.3
        )
        if forearm[patch.mask].mean() > 0.7 and patch.crop.up @ heading > 0.8:
            return True
        is_large = patch.mask.sum() > (0.36 * hand.size_px * self._scale) ** 2
        if is_large and self._hand[patch.mask].mean() > 0.75:
            return False
        return bool((self._silhouette(hand, 0.45) | forearm)[patch.mask].mean() > 0.5)

    def _sweep(self, tiles: bool) -> Iterator[Crop]:
        height, width = self._rgb.shape[:2]
        side = max(width, height)
        views = [Crop(np.array([width, height]) / 2, side, _UP)]
        if tiles:
            row = max(height - side / 5, height / 2)  # reaches past the bottom border
            views += [Crop(np.array([x * width, row]), side / 2, _UP) for x in (0.2, 0.5, 0.8)]
        for view in views:
            yield from (palm.crop for palm in self._networks.palms(self._rgb, view, 0.5)[:4])

    def _confirmed(self, crop: Crop) -> Sighting | None:
        """A hand with no patch of its own. The less the limb map agrees, the surer the network must be."""
        sighting = self._networks.joints(self._rgb, crop)
        if sighting.presence < 0.5:
            return None
        sighting = self._networks.joints(self._rgb, Crop.around(sighting.joints_px))
        support = shapes.sample(self._limb, sighting.joints_px * self._scale).mean()
        return sighting if sighting.presence > 0.98 - 0.4 * support else None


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
    gains = np.clip(_USUAL_SKIN / np.maximum(skin, 8), 0.7, 5) ** 0.8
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
