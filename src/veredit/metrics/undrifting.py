"""Take the whole picture's drift out of an edit: a shift, turn or zoom, and a change of tone."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.metrics import reframing
from veredit.metrics.miniature import lab_distance, to_lab
from veredit.metrics.replacement import VISIBLE_CHANGE
from veredit.vision import shapes

_MARGIN_PX = 4
_SAMPLES, _LEAST_SAMPLES = 600, 30
_RIDGE = np.diag([20.0, 20, 20, 0])  # in squared levels. Colours that the scene lacks are left as they are.
_MOST_NOISE = 6.0


@dataclass(frozen=True, eq=False)
class Undrifted:
    """A picture in its source's framing and tone."""

    lab: Rgb
    from_source: Floats
    """(H, W) in CIE76."""
    noise: float = 0
    """How far the scene still lies from the source's, as after re-encoding."""
    is_scene_lost: bool = False
    """Whether it shows another scene, or none."""
    motion: Floats | None = None
    """(2, 3) from the source's pixels to those of the picture as it came, if it had moved."""

    def moved_back(self, mask: Mask) -> Mask:
        """A mask of the picture as it came, laid over the source."""
        if self.motion is None:
            return mask
        return (reframing.moved_back(mask * np.uint8(255), self.motion) > 127) & ~self.cropped_off

    @cached_property
    def cropped_off(self) -> Mask:
        """Where it has no pixels of its own, and `lab` holds the source's."""
        if self.motion is None:
            return np.zeros(self.from_source.shape, bool)
        return reframing.cropped_off(self.from_source.shape, self.motion)


@dataclass(frozen=True, eq=False)
class Edit:
    """Miniatures, in the 8-bit CIELAB of `to_lab`."""

    source: Rgb
    result: Undrifted
    truth: Undrifted | None

    @property
    def is_scene_lost(self) -> bool:
        """Whether the result shows another scene, or none, while the ground truth does not."""
        return self.result.is_scene_lost and not (self.truth and self.truth.is_scene_lost)

    @cached_property
    def from_truth(self) -> Floats | None:
        return None if self.truth is None else lab_distance(self.truth.lab, self.result.lab)


def undrift(source: Rgb, result: Rgb, truth: Rgb | None, subjects: Mask) -> Edit:
    """Drift is read from outside `subjects`. A ground truth can have some too."""
    scene = _Scene(source, ~shapes.grown(subjects, _MARGIN_PX))
    return Edit(scene.lab, scene.undrifted(result), None if truth is None else scene.undrifted(truth))


class _Scene:
    def __init__(self, source: Rgb, shown: Mask) -> None:
        self.lab = to_lab(source)
        places = np.flatnonzero(shown)
        self._picked = places[np.linspace(0, len(places) - 1, min(len(places), _SAMPLES)).astype(int)]
        self._colours = self._sampled(source)
        self._framing = reframing.Framing(source, shown, self._picked)

    def undrifted(self, rgb: Rgb) -> Undrifted:
        if len(self._picked) < _LEAST_SAMPLES or self._is_untouched(rgb):
            lab = to_lab(rgb)
            return Undrifted(lab, lab_distance(self.lab, lab))
        if (motion := self._framing.motion(rgb)) is not None:
            rgb = reframing.moved_back(rgb, motion)
        lab = to_lab(cv2.transform(rgb, _tone(self._sampled(rgb), self._colours)))
        if motion is not None:
            cv2.copyTo(self.lab, reframing.cropped_off(lab.shape, motion).view(np.uint8), lab)
        from_source = lab_distance(self.lab, lab)
        errors = from_source.ravel()[self._picked]
        return Undrifted(lab, from_source, min(_middle(errors), _MOST_NOISE), self._is_lost(errors), motion)

    def _is_untouched(self, rgb: Rgb) -> bool:
        return bool((cv2.absdiff(self._colours, self._sampled(rgb)) <= 1).mean() > 0.97)

    def _sampled(self, picture: Rgb) -> Rgb:
        return picture.reshape(-1, 3).take(self._picked, axis=0)

    def _is_lost(self, errors: Floats) -> bool:
        """Whether a plain sheet of the scene's mean colour would be nearly as like the scene."""
        colours = self._sampled(self.lab)[None]
        spread = lab_distance(colours, np.full_like(colours, cv2.mean(colours)[:3]))[0]
        striking = np.argsort(spread)[-len(spread) // 4 :]
        least = max(VISIBLE_CHANGE, 0.5 * _middle(spread[striking]))
        return bool(_middle(errors[striking]) > least and errors.mean() > 0.6 * spread.mean())


def _tone(given: Rgb, wanted: Rgb) -> Floats:
    """(3, 4) the affine map of colours that turns most of (N, 3) `given` into `wanted`."""
    inputs = np.column_stack([given, np.ones(len(given))])
    change = wanted - inputs[:, :3]
    errors = change - [_middle(channel) for channel in change.T]
    for _ in range(3):
        squares = np.einsum("ij,ij->i", errors, errors)
        weighted = inputs.T / (1 + squares / (4 * _middle(squares) + 1)) ** 2
        fit = np.linalg.solve(weighted @ inputs + _RIDGE * weighted[3].sum(), weighted @ change)
        errors = change - inputs @ fit
    return np.eye(3, 4) + fit.T


def _middle(values: Floats) -> float:
    return float(np.partition(values, len(values) // 2)[len(values) // 2])
