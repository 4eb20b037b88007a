"""An edit whose place is known, and ways to spoil a picture."""

import io

import cv2
import numpy as np
from PIL import Image, ImageEnhance
from skimage import data


def levels(values):
    return np.clip(np.round(values), 0, 255).astype(np.uint8)


def oval(rgb, centre_xy=(170, 250), radii=(60, 45)):
    return cv2.ellipse(np.zeros(rgb.shape[:2], np.uint8), centre_xy, radii, 20, 0, 360, 1, -1).view(bool)


def rectangle(rgb, left=90, top=180, right=250, bottom=320):
    mask = np.zeros(rgb.shape[:2], bool)
    mask[top:bottom, left:right] = True
    return mask


def blend(rgb, other, mask, feather_px=0):
    share = mask.astype(np.float32)
    share = cv2.GaussianBlur(share, (0, 0), feather_px) if feather_px else share
    return levels(rgb + (np.asarray(other, float) - rgb) * share[..., None])


def stranger(rgb):
    """Another photo, of the same size."""
    return cv2.resize(data.immunohistochemistry(), rgb.shape[1::-1], interpolation=cv2.INTER_AREA)


def edit(rgb):
    """Something else fills `oval`."""
    return blend(rgb, stranger(rgb), oval(rgb), 1)


def saved(rgb, quality, kind="JPEG"):
    file = io.BytesIO()
    Image.fromarray(rgb).save(file, kind, quality=quality)
    return np.array(Image.open(file))


def view(rgb, zoom=1.0, clockwise_deg=0.0, shift_xy=(0, 0)):
    height, width = rgb.shape[:2]
    transform = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), -clockwise_deg, zoom)
    transform[:, 2] += shift_xy
    return cv2.warpAffine(rgb, transform, (width, height), borderMode=cv2.BORDER_REFLECT)


def scaled(rgb, across, down=None):
    way = cv2.INTER_AREA if across < 1 else cv2.INTER_CUBIC
    return cv2.resize(rgb, None, fx=across, fy=down or across, interpolation=way)


def blurred(rgb, sigma_px):
    return cv2.GaussianBlur(rgb, (0, 0), sigma_px)


def sharpened(rgb, amount):
    return cv2.addWeighted(rgb, 1 + amount, blurred(rgb, 1.5), -amount, 0)


def noisy(rgb, sigma):
    return levels(rgb + sigma * np.random.default_rng(0).standard_normal(rgb.shape, np.float32))


def pixelated(rgb, side_px):
    small = cv2.resize(rgb, None, fx=1 / side_px, fy=1 / side_px, interpolation=cv2.INTER_AREA)
    return cv2.resize(small, rgb.shape[1::-1], interpolation=cv2.INTER_NEAREST)


def saturated(rgb, factor):
    return np.array(ImageEnhance.Color(Image.fromarray(rgb)).enhance(factor))


def contrasted(rgb, factor):
    return np.array(ImageEnhance.Contrast(Image.fromarray(rgb)).enhance(factor))


def framed(rgb, width_px, colour=255):
    return blend(rgb, colour, ~rectangle(rgb, width_px, width_px, -width_px, -width_px))


def padded(rgb, across_px, down_px, level=0):
    return np.pad(rgb, ((down_px, down_px), (across_px, across_px), (0, 0)), constant_values=level)


def vignetted(rgb, strength):
    y, x = np.ogrid[-1 : 1 : rgb.shape[0] * 1j, -1 : 1 : rgb.shape[1] * 1j]
    return levels(rgb * (1 - strength * (x * x + y * y) / 2)[..., None])


def with_halo(rgb, gain):
    return blend(rgb, levels(rgb + float(gain)), oval(rgb, radii=(66, 51)) & ~oval(rgb, radii=(61, 46)))


def with_colour_bar(rgb):
    rgb, side = rgb.copy(), rgb.shape[1] // 64
    squares = np.array([(255, 255, 102), (66, 255, 255), (81, 218, 76), (255, 110, 60), (60, 70, 255)])
    rgb[-side:, -5 * side :] = squares.repeat(side, axis=0)
    return rgb
