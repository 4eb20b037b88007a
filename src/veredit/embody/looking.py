"""Steps 1 and 2 for one picture: find the hands, and outline the human and what is held."""

import functools
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from veredit.core import progress
from veredit.core.arrays import Floats, Mask, Rgb
from veredit.core.hands import PALM
from veredit.embody.observation import Sight
from veredit.vision import hand_networks, limb_finder, shapes
from veredit.vision.fingers_or_object import fingers_among, missed_fingers, swallowed_object
from veredit.vision.hand_networks import Crop, HandNetworks, Sighting
from veredit.vision.hand_patches import Patch
from veredit.vision.hand_search import Findings, HandSearch
from veredit.vision.held_objects import held_object, still_held
from veredit.vision.limb_finder import LimbFinder, LimbMap, plain_hands, reaching_arms
from veredit.vision.outlining import outline_human
from veredit.vision.sam import Sam

_MAP_PX = 320
_SURE = 0.8


@dataclass(frozen=True, eq=False)
class Look:
    """One picture, looked at by every model."""

    hands: list[Sighting]
    """At most two: the wearer's."""
    unread: list[Patch]
    """The wearer's hands that gave no joints."""
    others: int
    """How many more hands are in view."""
    human: Mask
    held: Mask
    sight: Sight


class Eyes:
    """The models. One instance serves one thread at a time."""

    def __init__(self, segmenter: str, device: str) -> None:
        with progress.bar("Loading the models"):
            self.sam = Sam(segmenter, device)
            self.limb_finder = LimbFinder(device)
            self.networks = HandNetworks()

    @property
    def provenance(self) -> dict[str, str]:
        return {
            "hands": f"{hand_networks.WHEEL.project} {hand_networks.WHEEL.version}",
            "limbs": limb_finder.MODEL,
            "segmenter": f"{self.sam.name} at {self.sam.size_px} px on {self.sam.device}",
        }

    def look(
        self,
        rgb: Rgb,
        *,
        limbs: LimbMap | None = None,
        expected: Sequence[Crop] = (),
        expected_held: Mask | None = None,
        joints_px: Sequence[Floats] | None = None,
        human: Mask | None = None,
    ) -> Look:
        """`expected` and `expected_held` come from a clip's earlier frames.

        `joints_px` and `human` are the user's, and take the place of what is found.
        """
        limbs = limbs or self.limb_finder(rgb)
        with ThreadPoolExecutor(1) as pool:  # the search takes one core, and SAM can do without it
            search = pool.submit(HandSearch(self.networks, rgb, limbs).run, expected)
            view = self.sam.look(rgb) if (limbs.limb > 0.9).any() else None
            findings = search.result()
        hands = sorted(findings.hands, key=lambda hand: -hand.size_px * hand.presence)[:2]
        unread = findings.unread[: 2 - len(hands)]
        others = sum(hand.presence > _SURE for hand in findings.hands if hand not in hands)
        sight = sight_of(limbs, findings)
        found_px = [hand.joints_px for hand in hands]
        hands_px = found_px if joints_px is None else joints_px

        held = np.zeros(rgb.shape[:2], bool)
        if not hands_px and not sight.limbs.any():
            return Look(hands, unread, others, held if human is None else human, held, sight)
        view, is_supplied = view or self.sam.look(rgb), human is not None
        if human is None:
            unposed = shapes.resized_mask(
                _union([patch.mask for patch in unread]), rgb.shape[1], rgb.shape[0]
            )
            slivers = sight.hands & shapes.grown(shapes.rim(held.shape), 0.01 * max(held.shape))
            human = outline_human(rgb, view, limbs, hands_px, unposed | slivers)
            for joints in hands_px:
                held |= swallowed_object(view, rgb, joints, human, limbs.arm)
            if expected_held is not None:
                held |= still_held(view, expected_held, hands_px, limbs)
            human = shapes.opened(human & ~held, 1.5) if held.any() else human
        for joints in hands_px:
            thing = held_object(view, joints, human, limbs)
            if not any(shapes.sample(thing, other[PALM]).all() for other in found_px):  # not another hand
                held |= thing
        for joints in found_px:
            fingers = fingers_among(held, rgb, joints, human)
            held &= ~fingers
            if not is_supplied:
                human = human | fingers | missed_fingers(view, rgb, joints, human | fingers, held)
        return Look(hands, unread, others, human, held, sight)


@functools.lru_cache(maxsize=1)
def eyes(segmenter: str, device: str) -> Eyes:
    """The models, loaded once for as long as the same ones are asked for."""
    return Eyes(segmenter, device)


def sight_of(limbs: LimbMap, findings: Findings) -> Sight:
    """The limb map's blobs that belong to a hand, or that leave no doubt."""
    height, width = limbs.hand.shape
    seeds = shapes.resized_mask(_union([patch.mask for patch in findings.unread]), width, height)
    unmapped = np.zeros_like(seeds)
    for hand in findings.hands:
        skeleton = shapes.hand_silhouette(hand.joints_px, 0.05 * hand.size_px, seeds.shape)
        seeds = seeds | skeleton
        if limbs.limb[skeleton].sum() < 0.3 * skeleton.sum():
            unmapped |= skeleton
    limb = limbs.limb
    arms = shapes.resized_mask(reaching_arms(shapes.shrunk(limb, _MAP_PX)), width, height)
    sure = shapes.touching(limb > 0.5, seeds | arms | plain_hands(limbs)) & (limb > 0.75) & limbs.inside
    return Sight(hands=(sure & (limbs.hand > 0.6)) | unmapped, limbs=sure | unmapped)


def _union(masks: Sequence[Mask]) -> Mask:
    return np.logical_or.reduce(masks) if masks else np.zeros((1, 1), bool)
