"""Fill the holes of a clip as it comes, from its earlier frames alone."""

import numpy as np

from veredit.core.arrays import Mask, Rgb
from veredit.vision.fill.background import MIN_SIDE, for_clips
from veredit.vision.fill.cells import Window, to_cells
from veredit.vision.fill.grids import check_inputs, grow
from veredit.vision.fill.inpainters import Inpainter
from veredit.vision.fill.painting import Part, paint
from veredit.vision.fill.plate import Plate, PlateMaker
from veredit.vision.fill.shelf import Shelf
from veredit.vision.fill.survey import Place, Survey

_MOST_KEYS = 12
_MOVED = 0.2  # of what is held: a greater change needs a new plate
_LEEWAY = 0.05  # of the longer side: how far a hole may move before it needs a new plate


class ClipFiller:
    """For a live stream. It keeps a few key frames in memory. `ClipBackground` does better on a file."""

    def __init__(self, seed: int = 0, inpainter: Inpainter | None = None) -> None:
        self._seed, self._inpainter = seed, for_clips(inpainter)
        self._survey: Survey | None = None
        self._maker: PlateMaker
        self._held: Mask  # when the plate was made
        self._plate: Plate | None = None

    def next(self, rgb: Rgb, hole: Mask, *, avoid: Mask | None = None) -> Rgb:
        """Return the next frame filled, bit-identical outside the hole. The arguments are those of `fill`.

        Pass frames with an empty hole too: they show the most.
        """
        check_inputs(rgb, hole, avoid)
        if min(hole.shape) < MIN_SIDE or hole.mean() > 0.9:
            self._survey = None
            return self._inpainter(rgb, hole, avoid=avoid, seed=self._seed)
        if self._survey is None or self._survey.shape != hole.shape:
            self._survey, self._plate = Survey(hole.shape, Shelf(None)), None
            self._maker = PlateMaker(self._survey, self._inpainter, self._seed)
            self._held = np.zeros(self._survey.cells_hw, np.bool_)
        survey, held = self._survey, np.zeros_like(hole) if avoid is None else avoid
        place, cells = survey.add(rgb.copy(), hole, held), to_cells(hole, hole.shape)
        held_cells = to_cells(held, hole.shape)
        moved = (held_cells ^ self._held).sum() > _MOVED * (held_cells | self._held).sum()
        if survey.keys[-1] is place or moved or not self._covers(place, cells):
            self._plate = None
        if self._plate is None and cells.any():
            survey.mark()
            wanted = grow(survey.canvas.fetch(cells), round(_LEEWAY * max(cells.shape)))
            self._plate, self._held = self._maker.make(place, wanted), held_cells
        while len(survey.keys) > _MOST_KEYS:
            in_use = {source.place for source in self._maker.in_use}
            survey.forget(next((key for key in survey.keys[:-2] if key not in in_use), survey.keys[0]))
        if self._plate is None or not cells.any():
            return rgb.copy()
        return paint(rgb, hole, held, place, [Part(self._plate, 1.0)], mended=False)[0]

    def _covers(self, place: Place, cells: Mask) -> bool:
        if self._plate is None:
            return False
        painted = Window.of(cells.shape).fetch(self._plate.painted, place.other_from_frame(self._plate.place))
        return bool(painted[cells].all())
