"""The objects that a clip's hands handle, outlined first while they lie free, and then in the grasp."""

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.core.hands import TIPS, back_of_hand, palm_length
from veredit.vision import shapes
from veredit.vision.appearance import ARM, HAND, THING
from veredit.vision.colour_model import colour_odds, shade_and_hue
from veredit.vision.lessons import Lesson
from veredit.vision.limb_finder import LimbMap
from veredit.vision.sam import SamView

_MAP_PX = 480
_MOST_PROMPTS = 3
_SIZES = (0.2, 3.0)  # the square root of a thing's area, in palm lengths
_LEAST_CONTRAST = 0.13
_LEAST_STABILITY = 0.75
_THINNEST = 0.06  # a radius, in palm lengths
_LIGHTER, _OTHER_HUE = 0.25, 0.3  # logarithms of ratios to the skin's colour
_LEAST_CORE_PX = 30
_LEAST_DISTINCT = 0.7


def things_at(view: SamView, rgb: Rgb, places_px: Floats, palm_px: float, human: Mask) -> list[Mask]:
    """What stands out near the (N, 2) places that fingertips visit. The masks have `rgb`'s size."""
    small = shapes.shrunk(rgb, _MAP_PX)
    size_wh, scale = small.shape[1::-1], max(small.shape[:2]) / max(human.shape)
    palm, limbs = palm_px * scale, shapes.resized_mask(human, *size_wh)
    free, visited = shapes.distance_to(limbs) > 0.08 * palm + 1, np.zeros_like(limbs)
    for place in places_px * scale:
        visited |= shapes.disc(place, 0.5 * palm, limbs.shape)
    candidates = visited & free & (_contrast(small, free, palm) > _LEAST_CONTRAST)

    things: list[Mask] = []
    for _ in range(_MOST_PROMPTS):
        centre, radius = shapes.deepest(candidates)
        if radius < max(0.06 * palm, 1.5):
            break
        candidates &= ~shapes.disc(centre, radius + 0.25 * palm, limbs.shape)
        segments = [it for it in view.segments([centre / scale]) if it.stability > _LEAST_STABILITY]
        for segment in sorted(segments, key=lambda it: -int((it.logits > 0).sum())):
            mask = shapes.touching(segment.resized(*size_wh) > 0, shapes.disc(centre, 2, limbs.shape))
            if mask[limbs].sum() < 0.2 * mask.sum() and is_thing(small, mask, palm, limbs):
                things.append(shapes.resized_mask(mask, *human.shape[::-1]) & ~human)
                candidates &= ~shapes.grown(mask, 2)
                break
    return things


def _contrast(rgb: Rgb, free: Mask, palm_px: float) -> Floats:
    """How far each pixel's colour lies from the prevailing one round it. Shade counts for little."""
    coarse = shapes.shrunk(rgb, _MAP_PX // 4)
    limbs = ~shapes.resized_mask(free, *coarse.shape[1::-1])
    width = 2 * int(np.clip(palm_px * coarse.shape[1] / rgb.shape[1], 1, 30)) + 1
    usual = cv2.medianBlur(cv2.inpaint(coarse, limbs.view(np.uint8), 1, cv2.INPAINT_NS), width)
    logs = np.log((rgb + np.float32(12)) / (cv2.resize(usual, rgb.shape[1::-1]) + np.float32(12)))
    lighter, hue = shade_and_hue(logs)
    return hue + np.maximum(0.5 * lighter, -0.15 * lighter)


def is_thing(rgb: Rgb, mask: Mask, palm_px: float, human: Mask) -> bool:
    """Whether it could be handled, and is more than a piece of the surface round it, or a shadow on that."""
    small = shapes.shrunk(rgb, _MAP_PX)
    palm_px *= small.shape[1] / rgb.shape[1]
    rgb, mask, human = small, *(shapes.resized_mask(it, *small.shape[1::-1]) for it in (mask, human))
    if not _SIZES[0] < mask.sum() ** 0.5 / palm_px < _SIZES[1] or mask[shapes.rim(mask.shape)].mean() > 0.025:
        return False
    away = shapes.distance_to(mask)
    around = (away > 2) & (away < 0.6 * palm_px + 4) & ~shapes.grown(human, 2)
    return bool(around.any() and (colour_odds(rgb, mask, around)[mask] > 1.5).mean() > _LEAST_DISTINCT)


def grasped(view: SamView, lesson: Lesson, chances: Floats, scale: float) -> list[Mask]:
    """Whole outlines of the things in a key frame's grasps, of which `chances` recognise only a part.

    `scale` takes the lesson's pixels to the view's.
    """
    known = shapes.union(lesson.things, lesson.human.shape)
    cores = shapes.opened(chances[..., THING] > 0.6, 2) & ~known
    is_skin = chances[..., HAND] + chances[..., ARM] > 0.98
    things = []
    for core in shapes.pieces(shapes.touching(cores, lesson.grasps), _LEAST_CORE_PX, most=2):
        segments = view.segments([shapes.deepest(core)[0] * scale])
        masks = [it.resized(*core.shape[::-1]) > 0 for it in segments if it.stability > _LEAST_STABILITY]
        masks = [it for it in masks if it[core].mean() > 0.5 and is_skin[it].mean() < 0.25]
        for mask in sorted(masks, key=lambda it: -int(it.sum())):
            is_thick = shapes.deepest(mask & ~is_skin)[1] > _THINNEST * lesson.palm_px  # a fingertip is not
            if is_thick and mask.sum() < 2 * lesson.grasps.sum() and not mask[shapes.rim(mask.shape)].any():
                things.append(shapes.touching(mask & ~is_skin, core))
                break
    return things


def swallowed(view: SamView, rgb: Rgb, joints_px: Floats, human: Mask, limbs: LimbMap) -> Mask | None:
    """A thing inside the human's mask, at the fingertips, that is skin by neither limb map nor colour."""
    palm_px, skin = palm_length(joints_px), human & (limbs.hand > 0.9)
    grasp = human & shapes.disc(joints_px[TIPS[:3]].mean(axis=0), 0.8 * palm_px, human.shape)
    if not (skin.any() and grasp.any()):
        return None
    left, top, right, bottom = shapes.box(grasp)
    window, doubted = np.s_[top:bottom, left:right], np.zeros_like(grasp)
    lighter, hue = shade_and_hue(np.log((rgb[window] + 12.0) / (np.median(rgb[skin], axis=0) + 12)))
    doubted[window] = (grasp & (limbs.limb < 0.7))[window] & ((lighter > _LIGHTER) | (hue > _OTHER_HUE))
    centre_px, radius_px = shapes.deepest(doubted)
    if radius_px < max(_THINNEST * palm_px, 2):
        return None
    segments = [it for it in view.segments([centre_px]) if it.stability > _LEAST_STABILITY]
    for mask in sorted(
        (it.resized(*human.shape[::-1]) > 0 for it in segments), key=lambda it: -int(it.sum())
    ):
        is_inside = mask[human].sum() > 0.6 * mask.sum()  # or it is the table, seen between the fingers
        if is_inside and limbs.limb[mask].mean() < 0.8 and not shapes.sample(mask, back_of_hand(joints_px)):
            return mask
    return None
