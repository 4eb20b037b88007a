"""One frame of a record, with its pictures and masks at one size, and the regions that are scored."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from veredit.bench.handedit.reading import PICTURES, Arrays
from veredit.bench.handedit.settings import Settings
from veredit.core.arrays import Mask, Rgb
from veredit.metrics import embodiment

Pair: TypeAlias = tuple[Rgb, Rgb]

LEAST_ROI_PX = 11
EMPTY_MASK = "{}_path is an empty mask, so there is no Fidelity-ID-lab."
_ASPECT_TOLERANCE = 0.05


def roi_of(masks: Sequence[Mask], size_wh: tuple[int, int], settings: Settings) -> Mask:
    """The union of the human's and the robot's masks, or everything if there are none."""
    if not masks:
        return np.ones(size_wh[::-1], bool)
    union = np.logical_or.reduce([embodiment.resampled_mask(mask, size_wh) for mask in masks])
    ratio = settings.roi_dilate_ratio
    return embodiment.dilated_by_disc(union, round(min(size_wh) * ratio) if ratio else settings.roi_dilate_px)


class Scene:
    """At the truth's size, or the source's if there is no truth."""

    def __init__(
        self,
        arrays: Arrays,
        settings: Settings,
        fingertips: Sequence[tuple[float, float]] = (),
    ) -> None:
        self._arrays, self._settings = arrays, settings
        self.before: Scene | None = None
        self.truth: Rgb | None = arrays.get("gt")
        self.saved_prediction: Rgb = arrays["pred"]
        source_wh, size_wh = _size(arrays["src"]), _size(arrays.get("gt", arrays["src"]))
        self.source = embodiment.resampled(arrays["src"], size_wh)
        self.prediction = embodiment.resampled(embodiment.resampled(arrays["pred"], source_wh), size_wh)
        self.masks = {
            role: embodiment.resampled_mask(mask, size_wh)
            for role, mask in arrays.items()
            if role not in PICTURES
        }
        self.fingertips = [
            (x * size_wh[0] / source_wh[0], y * size_wh[1] / source_wh[1]) for x, y in fingertips
        ]
        parts = [self.masks[role] for role in ("human_mask", "robot_mask") if role in self.masks]
        self.has_roi_masks = bool(parts)
        self.roi = roi_of(parts, size_wh, settings)
        self.roi_px = int(np.count_nonzero(self.roi))
        self.box = embodiment.padded_window(self.roi, settings.roi_pad)

    @property
    def is_embodied(self) -> bool:
        """Whether Removal, Fidelity and Interaction apply."""
        return not self._settings.disable_embodied and self.roi_px >= LEAST_ROI_PX

    @property
    def predicted_robot(self) -> Mask | None:
        """As in the official evaluator, the truth's mask stands in only where there is a truth."""
        return self.masks.get("test_mask", None if self.truth is None else self.masks.get("gt_mask"))

    def mask_of(self, region: str) -> Mask | None:
        """Of `Full`, `ROI` or `BG`. None for everything."""
        if region == "BG":
            return self.masks.get("bg_mask", ~self.roi)
        return self.roi if region == "ROI" else None

    def pair(self, region: str) -> Pair | None:
        """The prediction and the truth, as SSIM and LPIPS see them for a region."""
        if self.truth is None:
            return None
        if region == "ROI":
            return self.box and (self.prediction[self.box], self.truth[self.box])
        if (mask := self.mask_of(region)) is None:
            return self.prediction, self.truth
        return embodiment.on_black(self.prediction, mask), embodiment.on_black(self.truth, mask)

    def contact(self) -> Mask:
        objects = self.masks.get("object_mask")
        return embodiment.contact_region(self.roi, objects, self._settings.contact_band_width_px)

    def warnings(self) -> list[str]:
        found = []
        if self.roi_px < LEAST_ROI_PX:
            found.append(f"The ROI has {self.roi_px} pixels: too few for Removal, Fidelity and Interaction.")
        found += [
            EMPTY_MASK.format(role)
            for role in ("test_mask", "gt_mask")
            if role in self.masks and not self.masks[role].any()
        ]
        width, height = _size(self._arrays["src"])
        for role, array in self._arrays.items():
            own_width, own_height = _size(array)
            if abs(own_width * height / (own_height * width) - 1) > _ASPECT_TOLERANCE:
                found.append(
                    f"{role}_path is {own_width} x {own_height} and the source {width} x {height}, "
                    "so one was stretched."
                )
        return found


def _size(array: Rgb | Mask) -> tuple[int, int]:
    return array.shape[1], array.shape[0]
