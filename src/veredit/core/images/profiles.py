"""Converting between an embedded ICC profile and sRGB."""

import io
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms

from veredit.core.arrays import Rgb

_SPACES = {"RGB": b"RGB ", "L": b"GRAY", "CMYK": b"CMYK"}


def describes(icc: bytes, mode: str) -> bool:
    """Whether the profile is one for pictures of this Pillow mode."""
    return icc[16:20] == _SPACES[mode]


def to_srgb(values: NDArray[np.uint8], mode: str, icc: bytes | None) -> Rgb:
    """RGB, grey (`L`) or CMYK values in sRGB. As in browsers, a broken or unfitting profile is ignored."""
    transform = _transform(icc, mode, inward=True) if icc and describes(icc, mode) else None
    if transform is None and mode == "RGB":
        return values
    image = _image(values, mode)
    return np.asarray(transform.apply(image) if transform else image.convert("RGB"))


def from_srgb(rgb: Rgb, icc: bytes | None) -> NDArray[np.uint8]:
    """The values that show as `rgb` under an RGB profile."""
    transform = _transform(icc, "RGB", inward=False) if icc else None
    return np.asarray(transform.apply(_image(rgb, "RGB"))) if transform else rgb


def _image(values: NDArray[np.uint8], mode: str) -> Image.Image:
    return Image.frombuffer(mode, values.shape[1::-1], np.ascontiguousarray(values), "raw", mode, 0, 1)


@lru_cache(maxsize=8)
def _transform(icc: bytes, mode: str, *, inward: bool) -> ImageCms.ImageCmsTransform | None:
    """None where the values are to be left as they are."""
    srgb = ImageCms.createProfile("sRGB")
    try:
        own = ImageCms.ImageCmsProfile(io.BytesIO(icc))
        transform = ImageCms.buildTransform(
            own if inward else srgb,
            srgb if inward else own,
            mode,
            "RGB",
            ImageCms.Intent.RELATIVE_COLORIMETRIC,
            ImageCms.Flags.BLACKPOINTCOMPENSATION,
        )
    except (OSError, ImageCms.PyCMSError):
        return None
    return None if mode == "RGB" and _only_rounds(transform) else transform


def _only_rounds(transform: ImageCms.ImageCmsTransform) -> bool:
    """True for the many editions of sRGB itself, which differ from each other by a level at most."""
    levels = np.arange(0, 256, 15, dtype=np.uint8)
    cube = np.stack(np.meshgrid(levels, levels, levels), axis=-1).reshape(1, -1, 3)
    return bool(np.abs(np.asarray(transform.apply(_image(cube, "RGB"))).astype(int) - cube).max() <= 1)
