"""The limb that a person points at.

SAM outlines whatever lies under the point, a table too. An outline counts as a limb only if the limb finder,
looking close up, or a reading of joints bears it out. Both need to be far less sure than they are alone.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.core.hands import PALM, WRIST, Side, palm_axis, palm_length
from veredit.vision import shapes
from veredit.vision.hand_hunt import holds, hunt
from veredit.vision.hand_networks import HandNetworks, Sighting
from veredit.vision.hand_search import HandSearch
from veredit.vision.limb_finder import LimbFinder, LimbMap
from veredit.vision.sam import SamView

_MAP_PX = 320
_CLOSE_UPS = (0.5, 0.22)  # their sides, as shares of the picture's longer side
_FAINT = 0.25
_LEAST_AT_POINT = 0.25
_LEAST_EXPLAINED = 0.75
_LEAST_ON_OUTLINE = 0.7
_CERTAIN = 0.95
_TOLD_ODDS = 50.0


@dataclass(frozen=True, eq=False)
class Pointed:
    limb: Mask
    hand: Mask
    """The part of `limb` that is not its arm. It is empty for a sleeve alone."""
    sighting: Sighting | None

    def lacks_pose(self, hands_px: Sequence[Floats]) -> bool:
        """Whether it has a hand, and none of these joints lie on that."""
        posed = [shapes.hand_silhouette(it, 0.5 * palm_length(it), self.hand.shape) for it in hands_px]
        return bool(self.hand.any() and shapes.union(posed, self.hand.shape)[self.hand].mean() < 0.3)


def amended(limbs: LimbMap, pointed: Sequence[Pointed]) -> LimbMap:
    """The map, made sure of what was pointed at."""
    for it in pointed:
        is_new = it.limb & (limbs.limb < _CERTAIN)
        hand = np.where(is_new, _CERTAIN * it.hand, limbs.hand).astype(np.float32)
        arm = np.where(is_new, _CERTAIN * ~it.hand, limbs.arm).astype(np.float32)
        limbs = LimbMap(hand, arm, limbs.inside)
    return limbs


def told_rightness(sighting: Sighting, told: Sequence[tuple[Pointed, Side | None]]) -> float:
    """The log odds of a right hand by the last hint on this one, or else 0. They outweigh all else."""
    sides = [side for it, side in told if side and it.hand.any() and not it.lacks_pose([sighting.joints_px])]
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

    for sighting in _readings(networks, rgb, close, point_px, followed):
        if (limb := outline(sighting)) is not None:
            hand = shapes.hand_silhouette(
                sighting.joints_px, 0.45 * palm_length(sighting.joints_px), limb.shape
            )
            return Pointed(limb, limb & hand, sighting)
    if (limb := outline(None)) is None:
        return None
    return Pointed(limb, shapes.opened(limb & (close.hand > close.arm) & (close.limb > _FAINT), 2), None)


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
    networks: HandNetworks, rgb: Rgb, close: LimbMap, point_px: Floats, followed: Sighting | None
) -> Iterator[Sighting]:
    if followed:
        yield followed
    if (mapped := HandSearch(networks, rgb, close).read_at(point_px)) and holds(mapped, point_px):
        yield mapped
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
    prompts = [[point_px]]
    if joints_px is None:
        if faint[spot].mean() < _LEAST_AT_POINT:
            return None
        prompts.append([point_px, shapes.deepest(plausible)[0] / scale])
    else:
        plausible = plausible | _hand_and_forearm(joints_px * scale, faint.shape)
        palm_px = np.array([joints_px[PALM].mean(axis=0), joints_px[[WRIST, WRIST, 9]].mean(axis=0)])
        prompts.append([point_px, *palm_px[shapes.in_view(palm_px * scale, faint.shape)]])

    best, best_gain = None, 0.0
    for segment in (it for prompt in prompts for it in view.segments(prompt)):
        mask = shapes.touching(segment.resized(*faint.shape[::-1]) > 0, spot)
        gain = float((plausible[mask] - _LEAST_EXPLAINED).sum())
        if gain > best_gain and (joints_px is None or _fits(mask, joints_px * scale)):
            best, best_gain = (segment, mask), gain
    if best is None:
        return None
    return (best[0].resized(*size_wh) > 0) & shapes.resized_mask(shapes.grown(best[1], 1), *size_wh)


def _hand_and_forearm(joints: Floats, shape: tuple[int, ...]) -> Mask:
    """Where a hand with these joints and its forearm can lie."""
    palm, back = palm_length(joints), shapes.unit(-palm_axis(joints))
    across = np.array([-back[1], back[0]])
    corners = np.array([(0, -0.5), (0, 0.5), (4, 1.8), (4, -1.8)]) @ [back, across] * palm + joints[WRIST]
    forearm = cv2.fillConvexPoly(np.zeros(shape, np.uint8), corners.astype(np.int32), 1).view(bool)
    return forearm | shapes.hand_silhouette(joints, 0.3 * palm, shape)


def _fits(mask: Mask, joints: Floats) -> bool:
    """Whether the bones lie on the outline."""
    bones = shapes.hand_silhouette(joints, 1, mask.shape)
    return bool(
        bones.any() and shapes.grown(mask, 0.1 * palm_length(joints))[bones].mean() > _LEAST_ON_OUTLINE
    )
