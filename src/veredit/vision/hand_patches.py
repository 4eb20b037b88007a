"""The parts of a limb map that look like hands, and how well a reading of joints explains each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.core.hands import KNUCKLES, PALM, WRIST, palm_axis
from veredit.vision import shapes
from veredit.vision.hand_networks import UP, Crop, Sighting
from veredit.vision.limb_finder import LimbMap, from_border, reaching_arms

_MAP_PX = 240
_LEAST_RADIUS = 3.0
_THUMB_BASE = [1, 2]
_MIN_PATCH_SHARE = 0.001
# A hand's length over half its width, seen from its back and from its side.
_SHORTEST_PER_RADIUS, _LONGEST_PER_RADIUS = 3.8, 6.5


@dataclass(frozen=True, eq=False)
class Patch:
    """A part of the limb map that looks like a hand."""

    mask: Mask
    """At the scale of its `PatchMap`."""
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


class PatchMap:
    """A small copy of a picture's limb map. Joints and crops stay in the picture's pixels."""

    def __init__(self, rgb: Rgb, limbs: LimbMap) -> None:
        self._small = shapes.shrunk(rgb, _MAP_PX)
        size_wh = self._small.shape[1::-1]
        self._scale = max(size_wh) / max(rgb.shape[:2])
        self._hand = cv2.resize(limbs.hand, size_wh, interpolation=cv2.INTER_AREA)
        self._limb = cv2.resize(limbs.limb, size_wh, interpolation=cv2.INTER_AREA)
        self._arms, self._entering = reaching_arms(self._limb), from_border(self._limb)
        self._thickness = shapes.distance_to(np.pad(self._limb < 0.6, 1, constant_values=True))[1:-1, 1:-1]

    @property
    def hands(self) -> Mask:
        return (self._limb > 0.5) & (self._hand > 0.45 * self._limb)

    def largest(self, among: Mask) -> Patch | None:
        masks = shapes.pieces(shapes.opened(among, 1.5), _MIN_PATCH_SHARE * among.size, most=1)
        return self._patch(masks[0]) if masks else None

    def at(self, point_px: Floats) -> Patch | None:
        return self.largest(
            shapes.touching(self.hands, shapes.disc(point_px * self._scale, 2, self._limb.shape))
        )

    def support(self, sighting: Sighting) -> float:
        """How far the map agrees that there is a limb under these joints, from 0 to 1."""
        return float(shapes.sample(self._limb, sighting.joints_px * self._scale).mean())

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
            up = shapes.unit(shapes.unit(centre - entry.mean(axis=0)) + 0.5 * UP)
        else:
            up = UP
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

    def handless_arms(self, hands: Sequence[Sighting], unread: Sequence[Patch]) -> list[Patch]:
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
            if reach[arm].max() > 1.5 * radius and inward[far].min() > 0 and self._hand[end].max() > 0.4:
                patches.append(replace(self._patch(end), is_sure=True))
        return patches

    def fit(self, sighting: Sighting, patch: Patch) -> float:
        """From 0 to 1: the network believes it, it covers the patch, and its wrist meets the arm."""
        joints = sighting.joints_px * self._scale
        near = self.silhouette(sighting, 0.11)
        # A patch may be two hands that touch, so covering half of it is no great fault.
        points = shapes.positions(patch.mask)
        ahead = points[(points - joints[WRIST]) @ palm_axis(joints) > 0]
        covered = min(shapes.sample(near, ahead).sum() / max(len(ahead), 0.45 * len(points)) / 0.85, 1) ** 0.7
        seen = shapes.in_view(joints, self._limb.shape)
        on_limb = np.where(seen, shapes.sample(self._limb, joints), 0.7)
        placed = min(0.45 * on_limb[WRIST] + 0.3 * on_limb[PALM].mean() + 0.45 * on_limb.mean(), 1)
        placed *= min(0.55 + 0.55 * on_limb[_THUMB_BASE].mean(), 1)  # on a forearm, a thumb finds no place
        on_arm = (shapes.sample(self._limb - self._hand, joints) * seen)[KNUCKLES].mean()
        past_patch = shapes.sample(patch.distance, joints[WRIST]) / (sighting.size_px * self._scale)
        placed *= np.clip(1.25 - on_arm, 0, 1) * np.clip(1.3 - 2 * past_patch * on_limb[WRIST], 0.2, 1)
        heading = shapes.unit(palm_axis(joints)) @ patch.crop.up
        aligned = np.clip(0.7 + 0.6 * heading, 0, 1) if patch.has_arm else 1
        # Shown a fist, the network may draw a whole small hand on it, and shown a forearm, a long palm.
        size = sighting.size_px * self._scale
        radius = min(shapes.sample(self._thickness, joints[[WRIST, 1, 9]]).max(), patch.radius) + 1e-6
        too_long = size / (1.15 * _LONGEST_PER_RADIUS * patch.radius + 1e-6) if patch.has_arm else 1
        sized = min(size / (_SHORTEST_PER_RADIUS * radius), 1 / max(too_long, 1)) ** 2
        return float(sighting.presence**0.7 * covered * placed * aligned * sized)

    def silhouette(self, sighting: Sighting, thickness: float) -> Mask:
        radius = thickness * sighting.size_px * self._scale
        return shapes.hand_silhouette(sighting.joints_px * self._scale, radius, self._limb.shape)

    def is_part_of(self, patch: Patch, hand: Sighting) -> bool:
        """True of fingertips that show beyond a held object, and of a forearm taken for a hand."""
        heading = shapes.unit(palm_axis(hand.joints_px))
        forearm = self.silhouette(replace(hand, joints_px=hand.joints_px - 0.7 * hand.size_px * heading), 0.3)
        to_wrist = shapes.unit(hand.joints_px[WRIST] - patch.crop.centre_px)
        is_in_line = min(patch.crop.up @ to_wrist, heading @ to_wrist + 0.2) > 0.8
        if is_in_line and (forearm & patch.mask).any():
            return True
        is_large = patch.mask.sum() > (0.36 * hand.size_px * self._scale) ** 2
        if is_large and self._hand[patch.mask].mean() > 0.75:
            return False
        return bool((self.silhouette(hand, 0.45) | forearm)[patch.mask].mean() > 0.5)
