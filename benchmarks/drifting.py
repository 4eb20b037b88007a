"""An editor that makes a known edit, and then drifts as generative ones do. It knows nothing of the paste."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np
from PIL import Image, ImageEnhance

from veredit.core.arrays import Floats, Mask, Rgb


def _vignette(values: Floats) -> Floats:
    y, x = (np.linspace(-1, 1, size, dtype=np.float32) ** 2 for size in values.shape[:2])
    return values * (1 - 0.09 * (y[:, None] + x))[..., None] * (1.0, 1.0, 1.04)


def _vivid(values: Floats) -> Floats:
    picture = ImageEnhance.Color(Image.fromarray(values.astype(np.uint8))).enhance(1.15)
    return np.asarray(ImageEnhance.Contrast(picture).enhance(1.06), np.float32)


TINTS: dict[str, Callable[[Floats], Floats]] = {
    "none": lambda values: values,
    "warm": lambda values: values * np.float32([1.06, 1.0, 0.93]),
    "cool": lambda values: values + np.float32([-8, 2, 10]),
    "gamma": lambda values: 255 * (values / 255) ** np.float32([0.86, 0.9, 0.97]),
    "vignette": _vignette,
    "vivid": _vivid,
}


@dataclass(frozen=True)
class Drift:
    zoom: float = 1.02
    shift_px: int = 3
    snap: Literal["stretch", "crop", "pad"] = "stretch"
    aspect: float = 1.12
    """The reply's aspect ratio over the source's, or the inverse for a wide source."""
    tint: str = "warm"
    side_px: int | None = None
    """The reply's longer side. None keeps about the source's."""
    jpeg: int | None = None
    blur_px: float = 0.0
    noise: float = 0.0

    def __call__(self, rgb: Rgb) -> Rgb:
        height, width = rgb.shape[:2]
        aspect = width / height * (1 / self.aspect if width > height else self.aspect)
        picture = Image.fromarray(rgb).transform(
            (width, height), Image.Transform.AFFINE, self._zooming(width, height), Image.Resampling.BICUBIC
        )
        if self.snap != "stretch":
            pick = min if self.snap == "crop" else max
            wanted = pick(width, round(height * aspect)), pick(height, round(width / aspect))
            left, top = (width - wanted[0]) // 2, (height - wanted[1]) // 2
            picture = picture.crop((left, top, left + wanted[0], top + wanted[1]))
        side = self.side_px or max(width, height)
        size = 16 * round(side * min(aspect, 1) / 16), 16 * round(side / max(aspect, 1) / 16)
        values = TINTS[self.tint](np.asarray(picture.resize(size, Image.Resampling.LANCZOS), np.float32))
        if self.blur_px:
            values = cv2.GaussianBlur(values, (0, 0), self.blur_px)
        if self.noise:
            values = values + np.random.default_rng(0).normal(0, self.noise, values.shape)
        reply = np.clip(values, 0, 255).round().astype(np.uint8)
        if self.jpeg:
            Image.fromarray(reply).save(file := io.BytesIO(), "JPEG", quality=self.jpeg)
            reply = np.array(Image.open(file))
        return reply

    def _zooming(self, width: int, height: int) -> tuple[float, ...]:
        x, y = ((size - size / self.zoom) / 2 - self.shift_px / self.zoom for size in (width, height))
        return 1 / self.zoom, 0, x, 0, 1 / self.zoom, y


@dataclass(frozen=True)
class Spot:
    """A plain shape, whose place and radius are shares of the picture."""

    colour_name: str
    colour: tuple[int, int, int]
    shape: Literal["circle", "square", "triangle"]
    at_xy: tuple[float, float]
    radius: float

    @property
    def instruction(self) -> str:
        return f"add a {self.colour_name} {self.shape}"

    def region(self, shape: tuple[int, ...]) -> Mask:
        height, width = shape[:2]
        x, y = (
            np.arange(size) + 0.5 - at * size for size, at in zip((width, height), self.at_xy, strict=True)
        )
        y, radius = y[:, None], max(self.radius * min(width, height), 8)
        if self.shape == "circle":
            return x * x <= radius**2 - y * y
        if self.shape == "square":
            return (np.abs(x) <= radius) & (np.abs(y) <= radius)
        return (y <= radius) & (2 * np.abs(x) <= y + radius)

    def painted(self, rgb: Rgb) -> Rgb:
        rgb = rgb.copy()
        rgb[self.region(rgb.shape)] = self.colour
        return rgb


SPOTS = (
    Spot("red", (215, 35, 40), "circle", (0.22, 0.22), 0.07),
    Spot("green", (40, 175, 70), "square", (0.76, 0.24), 0.05),
    Spot("blue", (40, 70, 220), "triangle", (0.5, 0.5), 0.09),
    Spot("yellow", (235, 215, 40), "circle", (0.24, 0.76), 0.035),
    Spot("purple", (140, 50, 185), "square", (0.78, 0.74), 0.08),
    Spot("orange", (240, 135, 25), "triangle", (0.5, 0.8), 0.04),
    Spot("pink", (235, 90, 200), "circle", (0.5, 0.18), 0.01),
)
