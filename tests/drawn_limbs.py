"""A drawn scene with a hand and a robot in it, whose masks and fingertips are known exactly."""

import math

import cv2
import numpy as np

SHAPE = HEIGHT, WIDTH = 270, 480
UNIT_PX = math.hypot(*SHAPE) / 100
SKIN, GLOVE, STEEL = (205, 150, 115), (50, 90, 210), (45, 47, 52)
TIPS = [(196, 112), (226, 96), (256, 96), (286, 112)]


def textured(colour, seed, grain=(2.5, 2.5), strength=0.08):
    noise = np.random.default_rng(seed).normal(size=SHAPE).astype(np.float32)
    noise = cv2.GaussianBlur(noise, (0, 0), sigmaX=grain[0], sigmaY=grain[1])
    return np.clip(np.multiply(colour, 1 + strength * noise[..., None] / noise.std()), 0, 255).astype(
        np.uint8
    )


def table(colour=(150, 170, 160)):
    """With clutter at both sides, by which a drift can be followed."""
    rgb, random = textured(colour, 0, (12, 1.5), 0.04), np.random.default_rng(1)
    for side in (10, 350) * 20:
        corner = random.integers((side, 5), (side + 90, HEIGHT - 35))
        cv2.rectangle(
            rgb, corner, corner + random.integers(8, 30, 2), random.integers(0, 256, 3).tolist(), -1
        )
    return rgb


def hand(with_arm=True, shorter_px=0):
    canvas = np.zeros(SHAPE, np.uint8)
    cv2.circle(canvas, (241, 175), 34, 1, -1)
    for x, y in TIPS:
        cv2.line(canvas, (241 + (x - 241) // 2, 165), (x, y + shorter_px), 1, 12)
    if with_arm:
        cv2.line(canvas, (241, 175), (241, HEIGHT), 1, 50)
    return canvas > 0


def thing():
    """It lies just beyond the middle fingertips."""
    mask = np.zeros(SHAPE, bool)
    mask[55:90, 205:277] = True
    return mask


def over(below, above, mask):
    return np.where(mask[..., None], above, below)


def shifted(plane, right_px=0, down_px=0):
    return np.roll(plane, (down_px, right_px), axis=(0, 1))


def with_human(scene, colour=SKIN):
    return over(scene, textured(colour, 2), hand())


def with_robot(scene, right_px=0, down_px=0, colour=STEEL, shorter_px=0):
    paint, mask = textured(colour, 3), hand(with_arm=False, shorter_px=shorter_px)
    return over(scene, shifted(paint, right_px, down_px), shifted(mask, right_px, down_px))


def zoomed(rgb, across, down):
    motion = np.array([[across, 0, WIDTH * (1 - across) / 2], [0, down, HEIGHT * (1 - down) / 2]], float)
    return cv2.warpAffine(rgb, motion, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REPLICATE)


def jpeg(rgb, quality):
    return cv2.imdecode(cv2.imencode(".jpg", rgb, (cv2.IMWRITE_JPEG_QUALITY, quality))[1], cv2.IMREAD_COLOR)


def warmer(rgb):
    return np.clip(rgb * np.array([1.1, 1, 0.85]) + 8, 0, 255).astype(np.uint8)


DRIFTS = {
    "warmer": warmer,
    "JPEG": lambda rgb: jpeg(rgb, 30),
    "half size": lambda rgb: cv2.resize(cv2.resize(rgb, None, fx=0.5, fy=0.5), (WIDTH, HEIGHT)),
    "zoomed": lambda rgb: zoomed(rgb, 1.25, 1.25),
    "stretched": lambda rgb: zoomed(rgb, 1.15, 1),
    "all at once": lambda rgb: jpeg(warmer(shifted(zoomed(rgb, 1.02, 1.02), 3, -2)), 70),
}
