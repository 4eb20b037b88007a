"""Scenes with known answers: things cut from scikit-image's photos, laid on a plain cloth."""

from functools import cache

import cv2
import numpy as np
from skimage import data

from veredit.vision.sam import Sam

SIDE = 512


@cache
def _cut_outs():
    sam, found = Sam(size_px=448), {}
    for name, photo, box in (
        ("cup", data.coffee(), (170, 18, 412, 305)),
        ("helmet", data.astronaut(), (277, 342, 508, 512)),
    ):
        mask = sam.look(photo).boxed(box).resized(photo.shape[1], photo.shape[0]) > 0
        window = np.s_[box[1] : box[3], box[0] : box[2]]
        found[name] = photo[window], mask[window].astype(np.float32)
    cat = data.chelsea()[:, 50:400]
    oval = cv2.ellipse(np.zeros(cat.shape[:2], np.float32), (175, 150), (168, 144), 0, 0, 360, 1, -1)
    return found | {"cat": (cat, oval)}


@cache
def cloth():
    random = np.random.default_rng(0)
    shade = cv2.resize(random.normal(0, 5, (5, 5)), (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)
    weave = cv2.GaussianBlur(data.gravel().astype(float) - 127, (0, 0), 0.8) / 5
    return np.clip(np.array([196, 200, 204]) + (shade + weave)[..., None], 0, 255).astype(np.uint8)


def scene(*things):
    """Each is a name, a centre, a width and, if it is to be recoloured, a hue in degrees."""
    picture = cloth().astype(np.float32)
    for name, (x, y), width, *hue in things:
        rgb, alpha = _cut_outs()[name]
        if hue:
            hsv = cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV)
            hsv[..., 0] = hue[0] // 2
            rgb = cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB)
        size = width, round(width * rgb.shape[0] / rgb.shape[1])
        rgb = cv2.resize(rgb, size, interpolation=cv2.INTER_AREA)
        alpha = cv2.GaussianBlur(cv2.resize(alpha, size, interpolation=cv2.INTER_AREA), (0, 0), 0.8)[
            ..., None
        ]
        left, top = x - size[0] // 2, y - size[1] // 2
        window = picture[top : top + size[1], left : left + size[0]]
        window += (rgb - window) * alpha
    return np.rint(picture).astype(np.uint8)
