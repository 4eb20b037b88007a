"""Exact outlines of limbs and sleeves: the limb map says where to ask SAM, and which answer to take."""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy.special import logit

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.core.hands import KNUCKLES, PALM, WRIST, palm_axis, palm_length
from veredit.vision import shapes
from veredit.vision.colour_model import colour_odds
from veredit.vision.limb_finder import LimbMap, reaching_arms
from veredit.vision.sam import SamView, Segment

_MAP_PX = 320
_MAX_EXTRA_PROMPTS = 7
_SLACK = 0.03  # how far a limb may reach past the limb map, as a share of the picture's longer side
_LEAST_FOR_SLEEVE = 0.03
_COLOUR_PX = 540
_LEAST_ODDS = 3.0
_PROMPT_JOINTS = [2, 3, 6, 7, 11, 18]


def outline_human(rgb: Rgb, view: SamView, limbs: LimbMap, hands_px: Sequence[Floats], others: Mask) -> Mask:
    """Outline the limbs of these hands, and any arm that reaches into the picture.

    Args:
        hands_px: Each hand's (21, 2) joints.
        others: Where there are hands whose joints are unknown. Any size.
    """
    height, width = limbs.hand.shape
    outliner = _Outliner(view, limbs, hands_px, others)
    for joints_px in hands_px:
        outliner.add_hand(joints_px * outliner.scale)
    outliner.add_the_rest()
    for joints_px in hands_px:
        outliner.run_arm_out(joints_px * outliner.scale)
    human = (outliner.logits(width, height) > 0) & limbs.inside
    return _tidied(_grown_by_colour(rgb, human, limbs)) & limbs.inside


class _Outliner:
    def __init__(self, view: SamView, limbs: LimbMap, hands_px: Sequence[Floats], others: Mask) -> None:
        self._view = view
        self._limb = shapes.shrunk(limbs.limb, _MAP_PX)
        self._arm = shapes.shrunk(limbs.arm, _MAP_PX)
        self._side = max(self._limb.shape)
        self.scale = self._side / max(limbs.hand.shape)
        seeds = shapes.resized_mask(others, *self._limb.shape[::-1]) | reaching_arms(self._limb)
        for joints_px in hands_px:
            joints = joints_px * self.scale
            skeleton = shapes.hand_silhouette(joints, 0.12 * palm_length(joints), seeds.shape)
            if self._limb[skeleton].sum() < 0.3 * skeleton.sum():  # a glove, or a hand too small for the map
                self._limb = np.maximum(self._limb, 0.8 * skeleton)
            seeds |= skeleton
        self._target = shapes.touching(self._limb > 0.4, shapes.grown(seeds, 0.01 * self._side))
        self._allowed = shapes.grown(self._target, _SLACK * self._side)
        # SAM may run from a thumb into the held object. What the map misses of a hand is thinner than this.
        by_hands = shapes.grown(shapes.shrunk(limbs.hand, _MAP_PX) > 0.5, 2 * _SLACK * self._side)
        self._allowed &= ~(by_hands & shapes.opened(self._limb < 0.1, 0.012 * self._side))
        self._covered = np.zeros_like(self._target)
        self._parts: list[tuple[Segment, Mask]] = []

    def add_hand(self, joints: Floats) -> None:
        """Ask for the hand with its forearm, since SAM is surer of a whole limb than of a part."""
        wrist, knuckles = joints[WRIST], joints[KNUCKLES].mean(axis=0)
        points = np.array(
            [joints[PALM].mean(axis=0), wrist, *joints[_PROMPT_JOINTS], 1.4 * wrist - 0.4 * knuckles]
        )
        inner = shapes.eroded(self._limb > 0.7, 0.08 * palm_length(joints))
        points = points[shapes.in_view(points, inner.shape) & (shapes.sample(inner, points) > 0)]
        if len(points):
            self._ask(points, 0.45)

    def add_the_rest(self) -> None:
        """Sleeves, wristbands, and fingers that show beyond the held object."""
        tried = np.zeros_like(self._target)
        for _ in range(_MAX_EXTRA_PROMPTS):
            rest = self._target & (self._limb > 0.65) & ~shapes.grown(self._covered, 2.5) & ~tried
            centre, radius = shapes.deepest(rest)
            if radius < 0.009 * self._side:
                return
            piece = shapes.touching(shapes.opened(rest, radius / 2), shapes.disc(centre, 1, rest.shape))
            self._ask(_spread_points(piece, centre, radius), 0.55)
            tried |= shapes.grown(
                piece if radius < 0.02 * self._side else shapes.disc(centre, 1, rest.shape), radius
            )

    def run_arm_out(self, joints: Floats) -> None:
        """An arm comes in over the border. If it stops short, a sleeve that the map missed lies between."""
        palm = shapes.hand_silhouette(joints, 1, self._covered.shape)
        arm = shapes.touching(shapes.closed(self._covered, 2), palm)
        points = shapes.positions(arm)
        reach = np.linalg.norm(points - joints[WRIST], axis=1)
        behind = (points - joints[WRIST]) @ palm_axis(joints) < 0
        if not behind.any():
            return
        outer = points[behind & (reach >= 0.6 * reach[behind].max())]
        heading = shapes.unit(outer.mean(axis=0) - joints[WRIST])
        radius = max(float(shapes.sample(shapes.distance_to(~arm), outer).max()), 0.25 * palm_length(joints))
        ray = outer.mean(axis=0) + np.arange(2.0 * self._side)[:, None] * heading
        ray = ray[shapes.in_view(ray, arm.shape)]
        beyond = ray[shapes.sample(shapes.grown(self._covered, 2), ray) == 0]
        if len(beyond) < 0.02 * self._side or shapes.sample(shapes.rim(arm.shape), outer).mean() > 0.12:
            return

        sleeves = []
        for segment in self._view.segments([beyond[min(len(beyond) // 2, int(radius))] / self.scale]):
            mask = segment.resized(*arm.shape[::-1]) > 0
            new = shapes.touching(shapes.opened(mask & ~self._covered, 1), shapes.grown(arm, 3))
            offsets = shapes.positions(new) - ray[0]
            is_in_line = np.abs(offsets @ (heading[1], -heading[0])) < 3 * radius
            is_in_line &= offsets @ heading > -2 * radius
            if not new.any() or is_in_line.mean() < 0.9 or segment.stability < 0.6:
                continue
            is_crisp = segment.stability > 0.9 and (new & shapes.rim(new.shape)).any()
            if self._limb[new].mean() > _LEAST_FOR_SLEEVE / (10 if is_crisp else 1):
                sleeves.append((segment, new))
        if sleeves:
            self._parts.append(max(sleeves, key=lambda sleeve: int(sleeve[1].sum())))
            self._covered |= self._parts[-1][1]

    def _ask(self, points: Floats, least_agreement: float) -> None:
        """Keep the answer that adds the most limb and the least else, if any is mostly limb."""
        best, best_gain = None, 0.0
        for segment in self._view.segments(points / self.scale):
            mask = segment.resized(*self._limb.shape[::-1]) > 0
            new = mask & ~self._covered
            gain = float((self._limb[new] - least_agreement).sum()) * (0.5 + segment.confidence)
            if gain > best_gain:
                best, best_gain = (segment, shapes.touching(mask & self._allowed, self._target)), gain
        if best:
            self._parts.append(best)
            self._covered |= best[1]

    def logits(self, width: int, height: int) -> Floats:
        merged = np.full(self._limb.shape, -5.0, np.float32)
        for segment, mask in self._parts:
            logits = np.clip(segment.resized(*mask.shape[::-1]), -5, 5)
            merged = np.maximum(merged, np.where(shapes.grown(mask, 1), logits, -5))
        # SAM leaves speckled holes in textured sleeves, and drops some dark ones, where the map has no doubt.
        merged[shapes.opened(self._target & (self._arm > 0.8) & (merged < 0), 0.006 * self._side)] = 5
        return cv2.resize(merged, (width, height))


def _grown_by_colour(rgb: Rgb, human: Mask, limbs: LimbMap) -> Mask:
    """Add what SAM left out, such as a thumb, if it has a colour of the human's and none of the scene's."""
    small = shapes.shrunk(rgb, _COLOUR_PX)
    side, limb = max(small.shape[:2]), shapes.shrunk(limbs.limb, _COLOUR_PX)
    inside = shapes.resized_mask(human, *limb.shape[::-1])
    away, core = shapes.distance_to(inside), shapes.eroded(inside, 0.003 * side)
    around = (away > 0.015 * side) & (away < 0.1 * side) & (limb < 0.3)
    skin = core & (shapes.shrunk(limbs.hand, _COLOUR_PX) > 0.5)
    # The map misses thin fingers, so close to a hand it has no veto.
    by_hand = shapes.grown(skin, 0.035 * side)
    odds = np.maximum(
        logit(np.clip(limb, 0.01, 0.97)) + colour_odds(small, core, around),
        np.where(by_hand, logit(np.clip(limb, 0.5, 0.97)) + colour_odds(small, skin, around), 0),
    )
    likely = shapes.opened(cv2.blur(odds, (3, 3)) > _LEAST_ODDS, 1) & ((limb > 0.25) | by_hand)
    added = shapes.touching(likely & ~inside, (away < 0.03 * side) | shapes.rim(away.shape))
    return human | shapes.resized_mask(shapes.grown(added, 1), *human.shape[::-1])


def _spread_points(piece: Mask, centre: Floats, radius: float) -> Floats:
    """The centre, and up to two more points well inside the piece and far from each other."""
    inner, points = shapes.positions(shapes.eroded(piece, 0.6 * radius)), [centre]
    while len(inner) and len(points) < 3:
        apart = np.linalg.norm(inner[:, None] - np.array(points), axis=2).min(axis=1)
        if apart.max() < radius:
            break
        points.append(inner[apart.argmax()])
    return np.array(points)


def _tidied(human: Mask) -> Mask:
    """Close the seam between skin and sleeve, and take in rings and other small holes."""
    side = max(human.shape)
    human = shapes.closed(human, 0.005 * side)
    _, labels, stats, _ = cv2.connectedComponentsWithStats((~human).view(np.uint8))
    return human | (stats[:, cv2.CC_STAT_AREA] < (0.02 * side) ** 2)[labels]
