"""The verifier as a reward function, for training code."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from veredit.core.arrays import Rgb
from veredit.core.errors import InputError, UsageError
from veredit.core.images import Picture, read_picture
from veredit.verify.model import Edit, Verdict
from veredit.verify.verifier import Verifier

_OVERSHOOT = 0.25  # a decoder's floats stray this far past 0 and 1, and no further


class Reward:
    """Scores batches of edits. Models are loaded once, and each source is studied once.

    A picture is a path, a Pillow image, or an array or tensor of shape (H, W, 3) or (3, H, W) that holds
    bytes, or floats from 0 to 1. A batch is a list of them, or one array or tensor with a fourth axis.
    """

    def __init__(self, verifier: Verifier | None = None) -> None:
        self.verifier = verifier or Verifier()

    def __call__(self, sources: Any, results: Any, instructions: str | Sequence[str]) -> list[float | None]:
        """A score from 0 to 10 for each result, or None where there is none. Leave those out of an update.

        One source or one instruction serves all the results.
        """
        return [verdict.score for verdict in self.verdicts(sources, results, instructions)]

    def verdicts(self, sources: Any, results: Any, instructions: str | Sequence[str]) -> list[Verdict]:
        """As a call, with the reasons. An unreadable picture, or one with NaN in it, is `failed`."""
        results = _batch(results)
        sources = _repeated(_batch(sources), len(results), "sources")
        texts = [instructions] if isinstance(instructions, str) else list(instructions)
        texts = _repeated(texts, len(results), "instructions")

        def edits() -> Iterator[Edit | InputError]:
            for source, result, text in zip(sources, results, texts, strict=True):
                try:
                    yield Edit(as_rgb(source), as_rgb(result), text)
                except InputError as error:
                    yield error

        return [checked.verdict for checked in self.verifier.verify_all(edits())]


def as_rgb(picture: Any) -> Rgb:
    """Raises InputError for one unusable picture, and UsageError where the caller's convention is wrong."""
    if picture is None:
        raise InputError("There is no picture.")
    if isinstance(picture, str | os.PathLike):
        return read_picture(Path(picture)).on_white
    if isinstance(picture, Image.Image):
        rgba = np.array(picture.convert("RGBA"))
        return Picture(rgba[..., :3], rgba[..., 3]).on_white
    if hasattr(picture, "detach"):
        picture = (picture.float() if picture.is_floating_point() else picture).detach().cpu()
    values = np.asarray(picture)
    values = np.dstack([values] * 3) if values.ndim == 2 else values
    if values.ndim == 3 and values.shape[0] == 3 != values.shape[2]:
        values = np.moveaxis(values, 0, 2)
    if values.ndim != 3 or values.shape[2] != 3 or not values.size:
        raise UsageError(f"Expected a picture of shape (H, W, 3) or (3, H, W), not {values.shape}.")
    if values.dtype == np.uint8:
        return np.ascontiguousarray(values)
    if values.dtype.kind != "f":
        raise UsageError(f"Expected a picture of bytes or floats, not {values.dtype}. Convert it to uint8.")
    if not np.isfinite(values).all():
        raise InputError("The picture holds NaN or infinite values. Check the editor for overflow.")
    low, high = np.quantile(values, [0.01, 0.99])
    if low < -_OVERSHOOT or high > 1 + _OVERSHOOT:
        raise UsageError(
            f"Expected floats from 0 to 1, but these run from {low:.2f} to {high:.2f}. "
            "Rescale them: (x + 1) / 2 for -1 to 1, or x / 255 for 0 to 255."
        )
    return np.ascontiguousarray(np.rint(np.clip(values, 0, 1).astype(np.float32) * 255), np.uint8)


def _batch(pictures: Any) -> list[Any]:
    is_one = isinstance(pictures, str | os.PathLike | Image.Image) or getattr(pictures, "ndim", 4) < 4
    return [pictures] if is_one else list(pictures)


def _repeated(values: list[Any], count: int, what: str) -> list[Any]:
    if len(values) not in (1, count):
        raise UsageError(
            f"There are {len(values)} {what} for {count} results. Give one for each, or one for all."
        )
    return values * count if len(values) == 1 else values
