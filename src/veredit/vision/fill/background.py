"""Fill the holes of a clip from all of its frames."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.core.errors import UsageError
from veredit.vision.fill.grids import check_inputs, grow
from veredit.vision.fill.inpainters import Inpainter
from veredit.vision.fill.motion import rescale
from veredit.vision.fill.painting import Part, paint, parallax
from veredit.vision.fill.plate import Plate, PlateMaker
from veredit.vision.fill.shelf import Shelf
from veredit.vision.fill.still import fill
from veredit.vision.fill.survey import Place, Survey

MIN_SIDE = 32  # smaller frames have nothing to track, and are filled as stills
_SEARCH_PIXELS = 150_000


class Filled(NamedTuple):
    rgb: Rgb
    synthesised: float
    """The share of the hole that no frame showed."""


def for_clips(inpainter: Inpainter | None) -> Inpainter:
    """The default searches coarsely: what it invents in a clip is small, and mostly under the robot."""
    return partial(fill, search_px=_SEARCH_PIXELS) if inpainter in (None, fill) else inpainter


class ClipBackground:
    """Two passes: `study` every frame in order, and then `fill` them, which is fastest in order.

    Key frames wait in files in `scratch`, which the caller removes.
    """

    def __init__(self, scratch: Path, *, seed: int = 0, inpainter: Inpainter | None = None) -> None:
        self._shelf, self._seed, self._inpainter = Shelf(scratch), seed, for_clips(inpainter)
        self._places: list[Place] = []
        self._survey: Survey
        self._maker: PlateMaker | None = None
        self._plates: dict[int, Plate | None] = {}
        self._shifts: tuple[tuple[Plate, Plate], Floats, Floats] | None = None

    def study(self, rgb: Rgb, hole: Mask, *, avoid: Mask | None = None) -> None:
        """Take in the next frame, and keep it until the next call. The masks may be smaller than it."""
        check_inputs(rgb, hole, avoid, any_size=True)
        if self._maker is not None:
            raise UsageError("Filling has begun, so no frame can be added. Study all frames first.")
        if not self._places:
            self._survey = Survey(rgb.shape, self._shelf)
        self._check_shape(rgb)
        self._places.append(self._survey.add(rgb, hole, np.zeros_like(hole) if avoid is None else avoid))

    def fill(self, index: int, rgb: Rgb, hole: Mask, *, avoid: Mask | None = None) -> Filled:
        """A frame, bit-identical outside `hole`: the studied one, now at full size. `avoid` has any size."""
        check_inputs(rgb, hole, None)
        if not 0 <= index < len(self._places):
            raise UsageError(f"Frame {index} is not among the {len(self._places)} studied. Study it first.")
        self._check_shape(rgb)
        if not hole.any():
            return Filled(rgb.copy(), 0.0)
        if min(hole.shape) < MIN_SIDE:
            return Filled(self._inpainter(rgb, hole, seed=self._seed), 1.0)
        place = self._places[index]
        parts = self._parts(place)
        if not parts:
            raise UsageError(f"Frame {index} was studied without a hole. Give both passes the same masks.")
        return Filled(*paint(rgb, hole, np.zeros_like(hole) if avoid is None else avoid, place, parts))

    def steps(self) -> Floats:
        """(N, 3, 3) homographies from each frame's pixels to the last frame's; the identity after a cut."""
        steps = np.tile(np.eye(3), (len(self._places), 1, 1))
        for last, place in zip(self._places, self._places[1:], strict=False):
            if last.shot == place.shot:
                steps[place.index] = rescale(place.other_from_frame(last), self._survey.cell)
        return steps

    def _check_shape(self, rgb: Rgb) -> None:
        if rgb.shape[:2] != self._survey.shape:
            raise UsageError(
                f"The clip's frames have the shape {self._survey.shape}, not {rgb.shape[:2]}. Resize it."
            )

    def _parts(self, place: Place) -> list[Part]:
        """Between two plates the scene morphs from one to the other, so that no edge shows twice."""
        self._survey.mark()
        keys = self._survey.keys
        at = self._survey.number(place)
        numbers = [at] if keys[at] is place else [at, at + 1]
        self._plates = {n: plate for n, plate in self._plates.items() if n in (at, at + 1)}
        plates = [plate for n in numbers if (plate := self._plate(n))]
        if len(plates) < 2:
            return [Part(plate, 1.0) for plate in plates]
        before, after = plates
        if self._shifts is None or self._shifts[0] != (before, after):
            self._shifts = (before, after), parallax(before, after), parallax(after, before)
        gone = (place.index - before.place.index) / (after.place.index - before.place.index)
        share = min(max(1.5 * gone - 0.25, 0.02), 0.98)  # near a key frame one plate does, which is quicker
        return [
            Part(before, 1 - share, -gone * self._shifts[1]),
            Part(after, share, (gone - 1) * self._shifts[2]),
        ]

    def _plate(self, number: int) -> Plate | None:
        if number not in self._plates:
            survey = self._survey
            self._maker = self._maker or PlateMaker(survey, self._inpainter, self._seed)
            key, *later = survey.keys[number : number + 2]
            wanted = survey.swept(key)
            if later and later[0].shot == key.shot:
                canvas_from_later = np.linalg.inv(survey.canvas.frame_from_window)
                wanted = wanted | survey.canvas.fetch(
                    survey.swept(later[0]), canvas_from_later @ key.other_from_frame(later[0])
                )
            self._plates[number] = self._maker.make(key, grow(wanted, 3)) if wanted.any() else None
        return self._plates[number]
