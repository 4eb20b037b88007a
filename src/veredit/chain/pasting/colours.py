"""The change of colour that all of a reply underwent.

The verifier's `Tone` bends to excuse whatever it can. This model is stiff, because it must be undone on
colours that the source never had, and must not take a recoloured wall for a tint.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from veredit.chain.pasting.alignment import agreement, detail_of
from veredit.core.arrays import Floats, Mask, Rgb
from veredit.verify.pixels.planes import cells, cells_inside, length, quantile, rms, spread

Span = tuple[float, float, float, float]
"""A window's left, top, right and bottom, in a picture that runs from -1 to 1."""

WHOLE: Span = (-1, -1, 1, 1)
_CELLS = 56  # along a side of a square picture
_CURVE, _MIX, _PLACE = slice(0, 5), slice(5, 7), slice(7, 11)
_STIFFNESS = np.array([1e-5, 2e-6, 2e-5, 6e-5, 1e-5, 5e-5, 5e-5, 3e-5, 1e-4, 1e-3, 1e-3])
_GAIN_ONLY = np.array([1e-2, 1e-5, *[1e3] * 9])
_SAME_LEVELS = 3.0
_USUAL_DRIFT_LEVELS = 15


@dataclass(frozen=True, eq=False)
class ColourMap:
    weights: Floats
    """(3, terms) what each channel gains: by a curve, from the other two, and by its place."""

    def __call__(self, rgb: Rgb, span: Span = WHOLE) -> Floats:
        """Not yet rounded or clipped."""
        weights, levels = self.weights.astype(np.float32), np.linspace(0, 1, 256, dtype=np.float32)
        curves = 255 * np.stack(_curve(levels), axis=1) @ weights[:, _CURVE].T
        mix = np.diag(1 - weights[:, _MIX].sum(axis=1))
        mix[np.arange(3)[:, None], [[1, 2], [2, 0], [0, 1]]] = weights[:, _MIX]
        places = _places((48, 48), span)
        gains = cv2.resize(np.stack(_shapes(places), axis=2) @ weights[:, _PLACE].T, rgb.shape[1::-1])
        values = rgb.astype(np.float32)
        return cv2.LUT(rgb, curves[None]) + cv2.transform(values, mix) + gains * values


UNCHANGED = ColourMap(np.zeros((3, len(_STIFFNESS))))


@dataclass(frozen=True, eq=False)
class Drift:
    forward: ColourMap
    backward: ColourMap
    kept: Mask
    """Roughly, the pixels that show the source under the drift."""
    size_levels: float = 0.0
    """The root mean square of how far it moves a colour."""
    miss_levels: float = 0.0
    """The error that three quarters of the picture stay under."""

    def undone(self, reply: Rgb, source: Rgb, span: Span = WHOLE) -> Floats:
        """Of a window. A channel that the drift clipped was at least as bright as this makes it."""
        values = self.backward(reply, span)
        clipped = (reply >= 254).any(axis=2) if self.size_levels else np.zeros((), bool)
        if clipped.any():
            likely = np.maximum(values[clipped].max(axis=1, keepdims=True), source[clipped])
            values[clipped] = np.where(reply[clipped] >= 254, np.minimum(likely, 255), values[clipped])
        return values


def to_rgb(values: Floats) -> Rgb:
    return cv2.convertScaleAbs(np.maximum(values, 0))


def fit_drift(before: Rgb, after: Rgb, usable: Mask, *, is_asked: bool = False) -> Drift:
    """With `is_asked`, the drift is the edit itself, and is as large as most of the picture says."""
    side = max(round(np.sqrt(usable.size) / _CELLS), 1)
    inside = cells_inside(usable, side)
    if inside.sum() < 40:
        return Drift(UNCHANGED, UNCHANGED, usable)
    old, new = (cells(it.astype(np.float32), side)[inside] for it in (before, after))
    clipped = _clipped(after, side)[inside]
    trust = np.clip(agreement(detail_of(before), detail_of(after), side)[inside], 0.1, 1) ** 2
    places = _places(inside.shape, WHOLE)[inside]
    samples = _Samples(old, new, _terms(old, places), 1.02 - clipped, trust)

    votes = trust if is_asked else _likeliest(samples, places)
    for turn in range(12):
        weights, errors = samples.fit(votes, _STIFFNESS / (10 if is_asked else 1))
        usual = _SAME_LEVELS / 2 + 2 * np.average(np.minimum(errors, 30), weights=votes)
        votes = samples.votes(errors, usual)
        if turn in (2, 5, 8):  # a curve, and clipping, do not take a cell's mean to the mean of its pixels
            reached = np.clip(ColourMap(weights)(before), 0, 255)
            bias = cells(reached, side)[inside] - samples.reached(weights)
            samples = replace(
                samples, bias=bias, free=1.02 - np.minimum(clipped, _clipped(reached, side)[inside])
            )
    grid = np.zeros_like(inside)
    grid[inside] = fits = errors < _SAME_LEVELS + usual
    kept, size = spread(grid, side, usable.shape) & usable, rms(length(new - old)[fits])
    if size < 0.4:
        return Drift(UNCHANGED, UNCHANGED, kept, 0.0, quantile(errors, 0.75))
    free = 1.02 - np.minimum(4 * clipped, 1)
    backward, _ = _Samples(new, old, _terms(new, places), free, trust).fit(votes, _STIFFNESS)
    return Drift(ColourMap(weights), ColourMap(backward), kept, size, quantile(errors, 0.75))


def _clipped(rgb: Rgb | Floats, side_px: int) -> Floats:
    return cells(((rgb > 253) | (rgb < 2)).astype(np.float32), side_px)


@dataclass(frozen=True, eq=False)
class _Samples:
    """The mean colours of cells."""

    old: Floats
    new: Floats
    terms: Floats
    free: Floats
    """(N, 3) near 0 where the reply's channel is clipped, and so says little."""
    trust: Floats
    """How surely both pictures show the same thing there."""
    bias: Floats | float = 0.0

    def reached(self, weights: Floats) -> Floats:
        return self.old + 255 * (self.terms @ weights[..., None])[..., 0].T

    def fit(self, votes: Floats, stiffness: Floats) -> tuple[Floats, Floats]:
        """The weights of a `ColourMap`, and each cell's error under it."""
        shares = (votes[:, None] * self.free).T + 1e-9
        weighted = (self.terms * (shares / shares.sum(axis=1, keepdims=True))[..., None]).transpose(0, 2, 1)
        change = (self.new - self.bias - self.old).T[..., None] / 255
        weights = np.linalg.solve(weighted @ self.terms + np.diag(stiffness), weighted @ change)[..., 0]
        return weights, length(np.clip(self.reached(weights) + self.bias, 0, 255) - self.new)

    def votes(self, errors: Floats, usual: float) -> Floats:
        return self.trust / (1 + (errors / usual) ** 2) ** 3


def _likeliest(samples: _Samples, places: Floats) -> Floats:
    """Votes for the cells that share the drift. Each part of the picture proposes one, and small ones win."""
    moves = length(samples.new - samples.old)
    parts = np.floor((places + 1) * 1.5) @ (1, 3)
    proposals = [samples.votes(moves, _SAME_LEVELS), samples.trust**4]
    proposals += [samples.trust**2 * (parts == part) for part in np.unique(parts)]
    best, most = samples.trust, 0.0
    for proposal in proposals:
        votes = proposal
        for usual in (12, 8):
            votes = samples.votes(samples.fit(votes, _GAIN_ONLY)[1], usual)
        for usual in (6, 6):
            votes = samples.votes(samples.fit(votes, 30 * _STIFFNESS)[1], usual)
        merit = votes.sum() / (1 + np.average(moves, weights=votes) / _USUAL_DRIFT_LEVELS)
        if merit > most:
            best, most = votes, merit
    return best


def _terms(colours: Floats, places: Floats) -> Floats:
    """(3, N, terms)."""
    own = colours.T.astype(float) / 255
    others = [np.roll(own, -by, axis=0) - own for by in (1, 2)]
    return np.stack([*_curve(own), *others, *(shape * own for shape in _shapes(places))], axis=2)


def _curve(levels: Floats) -> list[Floats]:
    arch = 2 * levels * (1 - levels)
    return [np.ones_like(levels), levels, arch, 2 * arch * (2 * levels - 1), np.sqrt(levels) - levels]


def _shapes(places: Floats) -> list[Floats]:
    x, y = places[..., 0], places[..., 1]
    rim = (x * x + y * y) / 2
    return [rim, rim * rim, x, y]


def _places(shape: tuple[int, ...], span: Span) -> Floats:
    xs, ys = (
        span[axis] + (np.arange(size, dtype=np.float32) + 0.5) / size * (span[axis + 2] - span[axis])
        for axis, size in enumerate(shape[1::-1])
    )
    return np.stack(np.meshgrid(xs, ys), axis=2).astype(np.float32)
