"""Settles mix-ups of fingers and a small held object, by their colour and by where the bones run."""

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.core.hands import OUTER_JOINTS, PALM, TIPS, back_of_hand, palm_length
from veredit.vision import shapes
from veredit.vision.colour_model import shade_and_hue
from veredit.vision.sam import SamView

_MAP_PX = 480
_MOST_JOINTS = 3
_PINKEST_SKIN, _PLAINLY_STRANGE = 1.6, 2.5
_FINGERS_SIZE = 0.65  # in palm lengths
_HUE_STEP = 0.22
_LIGHTER_STEP = 0.6


def swallowed_object(view: SamView, rgb: Rgb, joints_px: Floats, human: Mask, arm: Floats) -> Mask:
    """The part of `human` at the fingertips that is unlike the hand's skin, if SAM sees one thing in it."""
    small = shapes.shrunk(rgb, _MAP_PX)
    size_wh, scale = small.shape[1::-1], max(small.shape[:2]) / max(human.shape)
    joints, inside = joints_px * scale, shapes.resized_mask(human, *size_wh)
    palm = palm_length(joints)
    back = inside & _skin_sample(joints, inside.shape)
    near_palm = inside & shapes.disc(joints[PALM].mean(axis=0), palm, inside.shape)
    if not back.any():
        return np.zeros_like(human)
    strangeness = _strangeness(small, back)
    strange = strangeness > 1
    grasp = shapes.disc(joints[TIPS[:3]].mean(axis=0), 0.7 * palm, inside.shape)
    centre, radius = shapes.deepest(inside & strange & grasp)

    things = [np.zeros_like(human)]
    for segment in view.segments([centre / scale]) if radius > max(0.11 * palm, 2) else []:
        thing = segment.resized(*size_wh) > 0
        if segment.stability < 0.7 or strange[thing].sum() <= 0.3 * thing.sum() or thing[back].any():
            continue
        # Fingers that catch the light are strange too, but less so, and they are thin or lie on the joints.
        is_thick = shapes.deepest(thing)[1] > 0.6 * shapes.deepest(near_palm & ~thing)[1]
        is_fingers = shapes.sample(thing, joints).sum() > _MOST_JOINTS
        if (is_thick and not is_fingers) or np.median(strangeness[thing]) > _PLAINLY_STRANGE:
            outline = segment.resized(*human.shape[::-1]) > 0
            if outline.any() and arm[outline].mean() < 0.5:  # not the other arm's sleeve
                things.append(outline)
    return max(things, key=np.count_nonzero)


def fingers_among(held: Mask, rgb: Rgb, joints_px: Floats, human: Mask) -> Mask:
    """The parts of `held` that are this hand's fingers. A real object that hides joints reaches past them."""
    fingers, palm = np.zeros_like(held), palm_length(joints_px)
    back = human & _skin_sample(joints_px, human.shape)
    bones = shapes.hand_silhouette(joints_px, 0.22 * palm, held.shape)
    for piece in shapes.pieces(held) if back.any() else []:
        is_on_bones = bones[piece].mean() > 0.85 and shapes.sample(piece, joints_px).sum() > 1
        if is_on_bones and np.median(_strangeness(rgb, back)[piece]) < _PINKEST_SKIN:
            fingers |= piece
    return fingers


def could_be_fingers(thing: Mask, rgb: Rgb, skin: Mask, palm_px: float) -> bool:
    """Whether it is no larger than a few fingers, and could be a pinker or a shaded part of `skin`."""
    if not (0 < thing.sum() < (_FINGERS_SIZE * palm_px) ** 2 and skin.any()):
        return False
    colours = [np.log(np.median(rgb[it], axis=0) + 12) for it in (thing, skin)]
    lighter, hue = shade_and_hue(np.subtract(*colours)[None, None])
    return bool(hue < _PINKEST_SKIN * _HUE_STEP and abs(lighter) < _LIGHTER_STEP)


def missed_fingers(view: SamView, rgb: Rgb, joints_px: Floats, human: Mask, held: Mask) -> Mask:
    """Fingers that are neither masked nor behind the held object, such as pink ones on a tanned hand."""
    outer = joints_px[OUTER_JOINTS]
    bare = outer[shapes.in_view(outer, human.shape) & (shapes.sample(human | held, outer) == 0)]
    fingers = np.zeros_like(human)
    for segment in view.segments(bare[:4]) if len(bare) > _MOST_JOINTS else []:
        fingers |= fingers_among(segment.resized(*human.shape[::-1]) > 0, rgb, joints_px, human)
    return fingers


def _skin_sample(joints: Floats, shape: tuple[int, ...]) -> Mask:
    return shapes.disc(back_of_hand(joints), 0.35 * palm_length(joints), shape)


def _strangeness(rgb: Rgb, skin: Mask) -> Floats:
    """Shade darkens skin and keeps its hue. So what counts is another hue, or being much lighter."""
    logs = np.log(cv2.blur(rgb, (3, 3)) + np.float32(12))
    lighter, hue = shade_and_hue(logs - np.median(logs[skin], axis=0))
    return np.hypot(hue / _HUE_STEP, np.maximum(lighter, 0) / _LIGHTER_STEP)
