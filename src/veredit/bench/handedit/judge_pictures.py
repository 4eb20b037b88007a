"""What the judge is shown: the edit with its close-ups, and a line-up of robots."""

import functools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from veredit.bench.cache import cache_key
from veredit.core import progress
from veredit.core.arrays import Mask, Rgb
from veredit.core.errors import InputError
from veredit.core.images import read_picture
from veredit.formats.handedit import Sample, Views
from veredit.verify.reasoning.pictures import fitted
from veredit.vision import boxes, shapes

LABELS = "ABCD"

_ROI_PAD_PX, _CONTACT_PAD_PX = 24, 32
_MOST_SIDE_PX = 1536
_LEAST_CROP_PX = 256
_REFERENCE_PX = 768
_REFERENCES_KEPT = 32


@dataclass(frozen=True, eq=False)
class Edit:
    """A close-up is None where its mask is empty."""

    source: Rgb
    prediction: Rgb
    roi: Rgb | None
    source_contact: Rgb | None
    contact: Rgb | None

    @classmethod
    def cut(cls, source: Rgb, prediction: Rgb, roi: Mask, contact: Mask) -> "Edit":
        """All four are of one size."""
        return cls(
            fitted(source, _MOST_SIDE_PX),
            fitted(prediction, _MOST_SIDE_PX),
            _close_up(prediction, roi, _ROI_PAD_PX),
            _close_up(source, contact, _CONTACT_PAD_PX),
            _close_up(prediction, contact, _CONTACT_PAD_PX),
        )


@dataclass(frozen=True, eq=False)
class LineUp:
    pictures: dict[str, Rgb]
    """By label. Empty where the right robot has no picture."""
    right: str = LABELS[0]
    is_blind: bool = False
    """Whether the judge must not learn which is right."""


class Gallery:
    """Makes each sample's line-up from a manifest's views. With a `seed`, the labels are shuffled."""

    def __init__(self, views: Views, seed: int | None) -> None:
        self._views, self._seed = views, seed
        self._read = functools.lru_cache(_REFERENCES_KEPT)(_reference)

    def line_up(self, sample: Sample) -> LineUp:
        if (right := self._first_readable(sample.refs)) is None:
            return LineUp({})
        pictures = [right]
        for other in self._others(sample):
            # Two names can share a picture, and no judge could choose between them.
            if not any(np.array_equal(other, shown) for shown in pictures):
                pictures.append(other)
            if len(pictures) == len(LABELS):
                break
        if self._seed is None or len(pictures) == 1:
            return LineUp(dict(zip(LABELS, pictures, strict=False)))
        order = sorted(range(len(pictures)), key=lambda at: cache_key(self._seed, sample.id, at))
        shuffled = {label: pictures[at] for label, at in zip(LABELS, order, strict=False)}
        return LineUp(shuffled, LABELS[order.index(0)], is_blind=True)

    def _others(self, sample: Sample) -> Iterator[Rgb]:
        """The same track first, in name order. A robot without a name may be any of them, and has none."""
        robots = [robot for robot in self._views if sample.target not in (None, robot[1])]
        for robot in sorted(robots, key=lambda robot: (robot[0] != sample.scope, robot)):
            if (picture := self._first_readable(path for path, _ in self._views[robot])) is not None:
                yield picture

    def _first_readable(self, paths: Iterable[Path]) -> Rgb | None:
        return next((picture for picture in map(self._read, paths) if picture is not None), None)


def _reference(path: Path) -> Rgb | None:
    try:
        return fitted(read_picture(path).on_white, _REFERENCE_PX)
    except InputError as error:
        progress.notify(f"The judge goes without a reference view. {error}")
        return None


def _close_up(picture: Rgb, mask: Mask, pad_px: int) -> Rgb | None:
    if not mask.any():
        return None
    padded = np.add(shapes.box(np.ascontiguousarray(mask)), (-pad_px, -pad_px, pad_px, pad_px))
    crop = picture[boxes.window(boxes.whole(padded, picture.shape))]
    side_px = min(max(*crop.shape[:2], _LEAST_CROP_PX), _MOST_SIDE_PX)
    return np.ascontiguousarray(fitted(crop, side_px, enlarge=True))
