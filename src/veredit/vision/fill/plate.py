"""A plate: the scene of one key frame without its human, wherever the frames near it need that."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.vision.fill.cells import FLARE, Window, faces_forward, tone_of
from veredit.vision.fill.choice import Candidate, Target, offered, weigh
from veredit.vision.fill.grids import box_of, grow, shrink
from veredit.vision.fill.inpainters import Inpainter
from veredit.vision.fill.layers import Layer, lay
from veredit.vision.fill.membrane import membrane
from veredit.vision.fill.shading import lifts
from veredit.vision.fill.shortlist import Shortlist
from veredit.vision.fill.sources import KeyFrames, Source
from veredit.vision.fill.survey import Place, Survey

_F = np.float32
# Shares of the longer side:
_CONTEXT = 0.05  # round the holes, to align and to judge the sources by
_AHEAD = 0.12  # synthesis goes so far beyond the need, which spares the next plates their own
_NARROW = 0.012  # a gap that is nowhere deeper is closed smoothly, and is worth no synthesis
_GREY = np.log(128 + FLARE)
_MOST_INVENTIONS = 6
_OVERLAP = 4  # cells by which a synthesised patch reaches over what was known


@dataclass(frozen=True, eq=False)
class Plate:
    """In cells of its own window, but for `rgb`."""

    place: Place
    rgb: Rgb
    painted: Mask
    """Where `rgb` is made."""
    tone: Floats
    known: Mask
    """Where `tone` comes from a source."""
    invented: Floats
    """The share that no frame showed."""


class PlateMaker:
    """Makes the plates of a clip, in order."""

    def __init__(self, survey: Survey, inpainter: Inpainter, seed: int) -> None:
        self._survey, self._keys = survey, KeyFrames(survey)
        self._inpainter, self._seed = inpainter, seed
        self._side = max(survey.cells_hw)
        self._inventions: list[Source] = []
        self._invented = 0
        self.in_use: list[Source] = []
        """The sources of the last plate, the most used first."""

    def make(self, key: Place, wanted: Mask) -> Plate:
        """`wanted` lies on the key frame's canvas, and is not empty."""
        if len(self._inventions) > _MOST_INVENTIONS:
            idle = next((it for it in self._inventions if it not in self.in_use), self._inventions[0])
            self._inventions.remove(idle)
            self._survey.shelf.drop(idle.name)
        target, candidates, weights = self._choose(key, wanted)
        box = self._survey.canvas.box(target.window)
        missing = np.zeros_like(wanted)
        missing[box] = wanted[box] & ~weights.any(axis=0)
        wide = ~grow(~missing, round(_NARROW * self._side))
        if wide.any():
            candidates.append(target.candidate(self._invent(key, wide)))
            weights = weigh(candidates, self.in_use)
        uses = weights[:, wanted[box]].sum(axis=1)
        self.in_use = [candidates[k].source for k in np.argsort(-uses) if uses[k] > 0]
        return self._composed(key, target.window, candidates, weights, wanted[box])

    def _choose(self, key: Place, wanted: Mask) -> tuple[Target, list[Candidate], Floats]:
        box = box_of(wanted, round(_CONTEXT * self._side))
        window, wanted, own = self._survey.canvas.part(box), wanted[box], self._keys.source(key)
        target = Target(own, window, self._keys.routes)
        kept = [source.place for source in self.in_use if source.place in self._survey.keys]
        shortlist = Shortlist(self._keys, key, window, kept)
        candidates = [
            target.candidate(self._keys.source(it)) for it in (key, *shortlist.before_and_after(wanted))
        ]
        gaps = shortlist.for_gaps(wanted & ~offered(candidates))
        candidates += [target.candidate(self._keys.source(it)) for it in gaps]
        for source in self._inventions:
            source_from_frame = key.other_from_frame(source.place)
            if source.place.shot == key.shot and faces_forward(source_from_frame, self._survey.cells_hw):
                news = window.fetch(source.usable, source_from_frame) & wanted & ~offered(candidates)
                if news.sum() > (_NARROW * self._side) ** 2:
                    candidates.append(target.candidate(source))
        return target, candidates, weigh(candidates, self.in_use)

    def _composed(
        self, key: Place, window: Window, candidates: list[Candidate], weights: Floats, wanted: Mask
    ) -> Plate:
        cell, known = self._survey.cell, np.asarray(weights.any(axis=0))
        tone, invented = np.zeros((*known.shape, 3), np.float32), (~known).astype(np.float32)
        changes = lifts(candidates, weights)
        for k, change in changes.items():
            tone += cv2.merge([weights[k]] * 3) * (candidates[k].tone + change)
            invented += weights[k] * candidates[k].source.invented

        near = grow(wanted, 1)
        used = {k: weights[k] * near for k in changes}
        layers = [
            Layer(
                self._survey.shelf.get_picture(one.source.name), one.positions, used[k], changes[k] + one.lift
            )
            for k, one in enumerate(candidates)
            if k in used and used[k].any()
        ]
        if not known[near].all():
            smooth = membrane(tone, known * _F(30), cycles=2) if known.any() else np.full_like(tone, _GREY)
            tone[~known] = smooth[~known]
            layers.append(Layer.smooth(tone, (near & ~known).astype(np.float32), cell))
        rgb = np.zeros((window.height * cell, window.width * cell, 3), np.uint8)
        lay(rgb, _pixels(near, cell), Window.of(known.shape), layers, cell)
        place = replace(key, shot_from_frame=key.shot_from_frame @ window.frame_from_window)
        return Plate(place, rgb, wanted, tone, known, invented)

    def _invent(self, key: Place, needed: Mask) -> Source:
        """Synthesise what no source shows in and round some cells of the canvas, for this plate and later."""
        region = grow(needed, round(_AHEAD * self._side))
        target, candidates, weights = self._choose(key, region)
        box = self._survey.canvas.box(target.window)
        region, needed = region[box], needed[box]
        plate = self._composed(key, target.window, candidates, weights, np.ones_like(region))
        hole, cell = region & ~plate.known, self._survey.cell
        things = np.logical_or.reduce(
            [one.things & (it > 0) for one, it in zip(candidates, weights, strict=True)]
        )
        avoid = (
            ~plate.known | grow(things, 2)
        ) & ~hole  # a thing that went on in the patch would stay for good
        rgb = self._inpainter(plate.rgb, _pixels(hole, cell), avoid=_pixels(avoid, cell), seed=self._seed)
        name, self._invented = f"invention-{self._invented}", self._invented + 1
        self._survey.shelf.put(name, rgb)
        usable = grow(hole | needed, _OVERLAP) & ~avoid
        self._inventions.append(
            Source.of_invention(name, plate.place, tone_of(shrink(rgb, cell)), ~avoid, usable)
        )
        return self._inventions[-1]


def _pixels(cells: Mask, cell: int) -> Mask:
    return cells.repeat(cell, 1).repeat(cell, 0)
