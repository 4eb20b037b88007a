"""The limb that a person points at.

SAM outlines whatever lies under the point, a table too. An outline counts as a limb only if the limb finder,
looking close up, or a reading of joints bears it out. Both need to be far less sure than they are alone.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.core.hands import PALM, WRIST, Side, palm_axis, palm_length
from veredit.vision import shapes
from veredit.vision.hand_hunt import holds, hunt
from veredit.vision.hand_networks import HandNetworks, Sighting
from veredit.vision.hand_search import USUAL_SKIN, HandSearch
from veredit.vision.limb_finder import LimbFinder, LimbMap
from veredit.vision.sam import SamView

_MAP_PX = 320
_CLOSE_UPS = (0.5, 0.22)  # their sides, as shares of the picture's longer side
_FAINT = 0.25
_LEAST_EXPLAINED = 0.75
_MOSTLY = 0.7
_LEAST_PRESENCE = 0.6
_UNSURE, _CERTAIN = 0.75, 0.95
_TOLD_ODDS = 50.0


@dataclass(frozen=True, eq=False)
class Pointed:
    limb: Mask
    hand: Mask
    """The part of `limb` that is not its arm. It is empty for a sleeve alone."""
    sighting: Sighting | None
    support: float = 0
    """How far the limb finder agrees, from 0 to 1."""

    def is_read_by(self, joints_px: Floats) -> bool:
        """Whether these joints are this hand's. Those of a hand that touches it mostly lie beside it."""
        inside = joints_px[shapes.in_view(joints_px, self.hand.shape)]
        if not len(inside):
            return False
        return bool(
            shapes.sample(shapes.grown(self.hand, 0.15 * palm_length(joints_px)), inside).mean() > 0.5
        )

    def lacks_pose(self, hands_px: Sequence[Floats]) -> bool:
        """Whether it has a hand, and that lies by none of these joints."""
        posed = [shapes.hand_silhouette(it, 0.5 * palm_length(it), self.hand.shape) for it in hands_px]
        return bool(self.hand.any() and shapes.union(posed, self.hand.shape)[self.hand].mean() < 0.3)


def amended(limbs: LimbMap, pointed: Sequence[Pointed]) -> LimbMap:
    """The map, made sure of what was pointed at."""
    for it in pointed:
        is_new = it.limb & (limbs.limb < _CERTAIN)
        kept = np.ones_like(limbs.limb)
        if it.limb.any() and limbs.limb[it.limb].mean() < _UNSURE:  # its haze would be outlined with the limb
            kept[shapes.touching(limbs.limb > _FAINT, it.limb) & (limbs.limb < _UNSURE)] = 0.4
        hand = np.where(is_new, _CERTAIN * it.hand, kept * limbs.hand).astype(np.float32)
        arm = np.where(is_new, _CERTAIN * ~it.hand, kept * limbs.arm).astype(np.float32)
        limbs = LimbMap(hand, arm, limbs.inside)
    return limbs


def is_of_the_hand(thing: Mask, pointed: Sequence[Pointed]) -> bool:
    """Whether what was taken for a held object is part of a hand that was pointed at, as pink fingers are."""
    hands = (shapes.resized_mask(it.hand, *thing.shape[::-1]) for it in pointed)
    return any((hand & thing).sum() > _MOSTLY * thing.sum() for hand in hands)


def told_rightness(sighting: Sighting, told: Sequence[tuple[Pointed, Side | None]]) -> float:
    """The log odds of a right hand by the last hint on this one, or else 0. They outweigh all else."""
    sides = [side for it, side in told if side and it.is_read_by(sighting.joints_px)]
    return 0.0 if not sides else _TOLD_ODDS if sides[-1] == "right" else -_TOLD_ODDS


def limb_at(
    networks: HandNetworks,
    finder: LimbFinder,
    view: SamView,
    rgb: Rgb,
    limbs: LimbMap,
    point_px: Floats,
    followed: Sighting | None = None,
) -> Pointed | None:
    """None if nothing speaks for a limb there. `followed` is a reading of it that is at hand."""
    point_px = np.clip(point_px, 0, np.subtract(rgb.shape[1::-1], 0.5))
    close = _close_up(finder, rgb, limbs, point_px)
    faint = shapes.shrunk(close.limb, _MAP_PX)
    scale = max(faint.shape) / max(rgb.shape[:2])

    def outline(sighting: Sighting | None) -> Mask | None:
        joints_px = None if sighting is None else sighting.joints_px
        return _outline(view, faint, scale, point_px, joints_px, rgb.shape[1::-1])

    def posed(readings: Iterable[Sighting]) -> Pointed | None:
        for sighting in readings:
            if (limb := outline(sighting)) is not None:
                joints_px = sighting.joints_px
                hand = shapes.hand_silhouette(joints_px, 0.45 * palm_length(joints_px), limb.shape)
                return Pointed(limb, limb & hand, sighting, float(close.limb[limb].mean()))
        return None

    if found := posed(_readings(networks, rgb, close, point_px, followed)):
        return found
    if (limb := outline(None)) is None:
        return None
    hand = shapes.opened(limb & (close.hand > close.arm) & (close.limb > _FAINT), 2)
    bare = _as_skin(rgb, limb, point_px)
    found = posed(_readings(networks, bare, amended(close, [Pointed(limb, hand, None)]), point_px))
    return found or Pointed(limb, hand, None, float(close.limb[limb].mean()))


def _as_skin(rgb: Rgb, limb: Mask, point_px: Floats) -> Rgb:
    """The limb in skin's colour and with its own shading, since the joint network knows no gloves."""
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY).astype(np.float32) + 4
    near = limb & shapes.disc(point_px, 0.08 * max(limb.shape), limb.shape)
    shade = np.clip(grey / np.median(grey[near if near.any() else limb]), 0.3, 1.3)
    return np.where(limb[..., None], shade[..., None] * USUAL_SKIN, rgb).astype(np.uint8)


def _close_up(finder: LimbFinder, rgb: Rgb, limbs: LimbMap, point_px: Floats) -> LimbMap:
    """For each pixel, the surest of the whole picture's map and those of brightened crops round the point."""
    hand, arm = limbs.hand.copy(), limbs.arm.copy()
    size_wh = np.array(rgb.shape[1::-1])
    for share in _CLOSE_UPS:
        sides = np.minimum(max(round(share * size_wh.max()), 32), size_wh)
        left, top = np.clip(point_px - sides / 2, 0, size_wh - sides).astype(int)
        place = np.s_[top : top + sides[1], left : left + sides[0]]
        gain = np.clip(200 / max(float(np.percentile(rgb[place], 98)), 1), 1, 6)
        seen = finder(cv2.convertScaleAbs(rgb[place], alpha=gain))
        is_surer = seen.limb > hand[place] + arm[place]
        hand[place][is_surer], arm[place][is_surer] = seen.hand[is_surer], seen.arm[is_surer]
    return LimbMap(hand, arm, limbs.inside)


def _readings(
    networks: HandNetworks, rgb: Rgb, close: LimbMap, point_px: Floats, followed: Sighting | None = None
) -> Iterator[Sighting]:
    mapped = HandSearch(networks, rgb, close).read_at(point_px)
    if mapped and mapped.presence > _LEAST_PRESENCE and holds(mapped, point_px):
        yield mapped
    if followed:
        yield followed
    yield from hunt(networks, rgb, point_px)[:2]


def _outline(
    view: SamView,
    faint: Floats,
    scale: float,
    point_px: Floats,
    joints_px: Floats | None,
    size_wh: tuple[int, ...],
) -> Mask | None:
    """Of SAM's answers, the one with the most that could be this limb and the least else."""
    spot = shapes.disc(point_px * scale, 2, faint.shape)
    plausible = shapes.touching(faint > _FAINT, spot)
    if joints_px is None and faint[spot].mean() < _FAINT:
        return None
    prompts, things = [[point_px]], np.zeros_like(spot)
    if (plain := plausible & (faint > 0.5)).any():
        prompts.append([point_px, shapes.deepest(plain)[0] / scale])
    if joints_px is not None:
        joints = joints_px * scale
        plausible = plausible | _forearm(joints, faint.shape)
        plausible |= shapes.hand_silhouette(joints, 0.3 * palm_length(joints), faint.shape)
        palm = np.array([joints[PALM].mean(axis=0), joints[[WRIST, WRIST, 9]].mean(axis=0)])
        prompts.append([point_px, *palm[shapes.in_view(palm, faint.shape)] / scale])
        if shapes.sample(faint, palm).mean() > _UNSURE:  # then the map also knows what the hand holds
            things = shapes.opened(faint < _FAINT, 0.1 * palm_length(joints)) & ~_forearm(joints, faint.shape)

    best, best_gain = None, 0.0
    for segment in (it for prompt in prompts for it in view.segments(prompt)):
        mask = shapes.touching(segment.resized(*faint.shape[::-1]) > 0, spot)
        gain = float((plausible[mask] - _LEAST_EXPLAINED).sum()) * segment.stability**2
        if gain > best_gain and (joints_px is None or _fits(mask, joints_px * scale)):
            best, best_gain = (segment, mask), gain
    if best is None:
        return None
    within = shapes.grown(shapes.touching(best[1] & ~things, plausible), 1) & ~things
    limb = (best[0].resized(*size_wh) > 0) & shapes.resized_mask(within, *size_wh)
    return limb if limb.any() else None


def _forearm(joints: Floats, shape: tuple[int, ...]) -> Mask:
    """Where the forearm of a hand with these joints can lie."""
    palm, back = palm_length(joints), shapes.unit(-palm_axis(joints))
    across = np.array([-back[1], back[0]])
    corners = np.array([(0, -0.5), (0, 0.5), (4, 1.8), (4, -1.8)]) @ [back, across] * palm + joints[WRIST]
    return cv2.fillConvexPoly(np.zeros(shape, np.uint8), corners.astype(np.int32), 1).view(bool)


def _fits(mask: Mask, joints: Floats) -> bool:
    """Whether the bones lie on the outline."""
    bones = shapes.hand_silhouette(joints, 1, mask.shape)
    return bool(bones.any() and shapes.grown(mask, 0.1 * palm_length(joints))[bones].mean() > _MOSTLY)
