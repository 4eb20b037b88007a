"""A plate: the scene at the time of one key frame without its human, wherever the frames near it need that."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.vision.fill.cells import FLARE, Window, faces_forward, tone_of
from veredit.vision.fill.choice import Candidate, Target, weigh
from veredit.vision.fill.grids import box_of, enlarge, grow, shrink
from veredit.vision.fill.inpainters import Inpainter
from veredit.vision.fill.layers import Layer, lay
from veredit.vision.fill.membrane import membrane
from veredit.vision.fill.shading import lifts
from veredit.vision.fill.sources import KeyFrames, Source
from veredit.vision.fill.survey import Place, Survey

_F = np.float32
# Shares of the longer side:
_CONTEXT = 0.05  # round the holes, to align and to judge the sources by
_AHEAD = 0.12  # synthesis goes so far beyond the need, which spares the next plates their own
_NARROW = 0.012  # a gap that is nowhere deeper is closed smoothly, and is worth no synthesis
_MOST_INVENTIONS = 6
_MOST_KEPT = 4  # sources of the last plate that are tried again, however far away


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
        window, candidates, weights = self._choose(key, wanted, _CONTEXT)
        missing = np.zeros_like(wanted)
        missing[self._survey.canvas.box(window)] = ~weights.any(axis=0)
        wide = ~grow(~(missing & wanted), round(_NARROW * self._side))
        if wide.any():
            self._invent(key, grow(wide, round(_AHEAD * self._side)))
            window, candidates, weights = self._choose(key, wanted, _CONTEXT)
        wanted = wanted[self._survey.canvas.box(window)]
        uses = weights[:, wanted].sum(axis=1)
        self.in_use = [candidates[k].source for k in np.argsort(-uses) if uses[k] > 0]
        return self._composed(key, window, candidates, weights, wanted)

    def _choose(self, key: Place, wanted: Mask, context: float) -> tuple[Window, list[Candidate], Floats]:
        box = box_of(wanted, round(context * self._side))
        window, wanted, own = self._survey.canvas.part(box), wanted[box], self._keys.source(key)
        target = Target(own, window)
        kept = [source.place for source in self.in_use if not source.invented and source.place is not key]
        others = dict.fromkeys(self._keys.spread_round(key) + kept[:_MOST_KEPT])
        sources = [self._keys.source(other) for other in others if self._may_help(key, other)]
        candidates = [target.candidate(source) for source in (own, *sources)]

        missing = wanted & ~np.any([one.usable for one in candidates], axis=0)
        least = round((0.02 * self._side) ** 2) + 1
        if missing.sum() >= least:
            more = self._keys.showing(key, window, missing, least, most=3)
            candidates += [
                target.candidate(self._keys.source(it)) for it in more if it not in others and it is not key
            ]
        for source in self._inventions:
            if self._may_help(key, source.place):
                candidates.append(target.candidate(source))
        return window, candidates, weigh(candidates, {source.name for source in self.in_use})

    def _may_help(self, key: Place, other: Place) -> bool:
        return other.shot == key.shot and faces_forward(key.other_from_frame(other), self._survey.cells_hw)

    def _composed(
        self, key: Place, window: Window, candidates: list[Candidate], weights: Floats, wanted: Mask
    ) -> Plate:
        cell, known = self._survey.cell, weights.any(axis=0)
        tone, invented = np.zeros((*known.shape, 3), np.float32), (~known).astype(np.float32)
        changes = lifts(candidates, weights)
        for k, change in changes.items():
            tone += cv2.merge([weights[k]] * 3) * (candidates[k].tone + change)
            invented += weights[k] * candidates[k].source.invented

        rgb = np.zeros((window.height * cell, window.width * cell, 3), np.uint8)
        near = grow(wanted, 1)
        if not known[near].all():
            smooth = (
                membrane(tone, known * _F(30)) if known.any() else np.full_like(tone, np.log(128 + FLARE))
            )
            tone[~known] = smooth[~known]
            box = box_of(near & ~known, 1)
            colours = np.clip(np.exp(tone[box]) + (0.5 - FLARE), 0, 255).astype(np.uint8)
            part = rgb[box[0].start * cell : box[0].stop * cell, box[1].start * cell : box[1].stop * cell]
            part[:] = enlarge(colours, cell, part.shape)
        layers = (
            Layer(
                self._survey.shelf.get_picture(candidates[k].source.name),
                candidates[k].positions,
                weights[k] * near,
                change + candidates[k].lift,
            )
            for k, change in changes.items()
            if weights[k][near].any()
        )
        lay(rgb, _pixels(near, cell), Window.of(known.shape), layers, cell, (~known).astype(np.float32))
        place = replace(key, shot_from_frame=key.shot_from_frame @ window.frame_from_window)
        return Plate(place, rgb, wanted, tone, known, invented)

    def _invent(self, key: Place, region: Mask) -> None:
        """Synthesise what no source shows in a region of the canvas, as a source for this plate and later."""
        window, candidates, weights = self._choose(key, region, _CONTEXT)
        region = region[self._survey.canvas.box(window)]
        plate = self._composed(key, window, candidates, weights, np.ones_like(region))
        hole, cell = region & ~plate.known, self._survey.cell
        avoid = ~plate.known & ~hole
        rgb = self._inpainter(plate.rgb, _pixels(hole, cell), avoid=_pixels(avoid, cell), seed=self._seed)
        name, self._invented = f"invention-{self._invented}", self._invented + 1
        self._survey.shelf.put(name, rgb)
        far, nothing = np.full(hole.shape, _F(1e3)), np.zeros_like(hole)
        usable = grow(hole, round(_CONTEXT * self._side)) & ~avoid
        self._inventions.append(
            Source(name, plate.place, tone_of(shrink(rgb, cell)), ~avoid, usable, far, nothing, True)
        )
        if len(self._inventions) > _MOST_INVENTIONS:
            idle = next((it for it in self._inventions[:-1] if it not in self.in_use), self._inventions[0])
            self._inventions.remove(idle)
            self._survey.shelf.drop(idle.name)


def _pixels(cells: Mask, cell: int) -> Mask:
    return cells.repeat(cell, 1).repeat(cell, 0)
