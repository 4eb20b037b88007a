"""A small network that learns how one clip's hands, arms and objects look, from its key frames.

It sees a pixel's colour, the colours round it and its texture, and takes a few milliseconds a frame.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from veredit.core.arrays import Floats, Ints, Mask, Rgb

BACKGROUND, HAND, ARM, THING, LOOKALIKE = range(5)
"""The last is a small thing with a colour like skin. `chances` counts it as a thing or as a hand."""
CLASSES = 4
_OUTPUTS = 5

_LOGS = np.log(np.arange(256, dtype=np.float32) + 12)
_OPPONENTS = np.array([[1 / 3, 1 / 3, 1 / 3], [4, -4, 0], [2, 2, -4]], np.float32)
_FEATURES = 11
_HIDDEN = 32
_BATCH = 512
_RATE = 0.02
_SHADE = 0.15  # the spread of the logarithm of the light, by which the samples are varied
_PLAIN = 0.25  # where the chance of a human changes by less, a quarter of the pixels speak for all
_CHUNK = 4096


@dataclass(frozen=True, eq=False)
class Samples:
    features: Floats
    """(N, F)."""
    labels: Ints


def describe(rgb: Rgb) -> Floats:
    """(H, W, F) for a picture about 480 px wide. Shade changes only the first."""
    colour = cv2.transform(cv2.LUT(rgb, _LOGS), _OPPONENTS)
    near = cv2.GaussianBlur(colour, (7, 7), 1.5)
    detail = cv2.subtract(near, colour)
    around = cv2.subtract(cv2.blur(near, (9, 9)), colour)
    rough = np.abs(detail[..., 0]) + np.float32(0.004)
    return cv2.merge([colour, detail, around, *(cv2.log(cv2.blur(rough, (it, it))) for it in (3, 9))])


class Appearance:
    """Teach it from one thread. Any number may then ask it."""

    def __init__(self, seed: int = 0) -> None:
        self._rng = np.random.default_rng(seed)
        self._layers = [
            np.vstack([self._rng.normal(0, (2 / n) ** 0.5, (n, m)), np.zeros(m)]).astype(np.float32)
            for n, m in pairwise((_FEATURES, _HIDDEN, _HIDDEN, _OUTPUTS))
        ]
        """Each one's last row is its bias."""
        self._scaling: tuple[Floats, Floats] | None = None

    def learn(self, lessons: Sequence[Samples], steps: int) -> None:
        """Go on from what it knows, with Adam."""
        features, labels = (
            np.concatenate(it) for it in zip(*((s.features, s.labels) for s in lessons), strict=True)
        )
        self._scaling = mean, spread = self._scaling or (features.mean(axis=0), features.std(axis=0) + 0.01)
        features, wanted = (features - mean) / spread, np.eye(_OUTPUTS, dtype=np.float32)[labels]
        means, squares = ([np.zeros_like(it) for it in self._layers] for _ in range(2))
        for step in range(steps):
            batch = self._rng.integers(len(features), size=_BATCH)
            inputs = features[batch]
            inputs[:, 0] += self._rng.standard_normal(_BATCH, np.float32) * (_SHADE / spread[0])
            rate = _RATE * min(1 - step / steps, (step + 1) / 20)
            gradients = self._gradients(inputs, wanted[batch])
            for layer, gradient, first, second in zip(self._layers, gradients, means, squares, strict=True):
                first += 0.1 * (gradient - first)
                second += max(0.01, 1 / (step + 1)) * (gradient**2 - second)
                layer -= rate * (first / (np.sqrt(second) + 1e-7) + 0.02 * layer)

    def chances(self, rgb: Rgb, lookalikes: Mask | None = None) -> Floats:
        """(H, W, CLASSES) by each pixel's look. `lookalikes` is where a thing like skin can lie."""
        features = describe(rgb)
        allowed = np.ones(rgb.shape[:2], bool) if lookalikes is None else lookalikes
        coarse = self._classify(features[::2, ::2], allowed[::2, ::2])
        human = cv2.add(coarse[..., HAND], coarse[..., ARM])
        is_edge = cv2.morphologyEx(human, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > _PLAIN
        size_wh = rgb.shape[1::-1]
        edges = np.flatnonzero(cv2.resize(is_edge.view(np.uint8), size_wh, interpolation=cv2.INTER_NEAREST))
        chances = cv2.resize(coarse, size_wh)
        rows = features.reshape(-1, _FEATURES)[edges]
        chances.reshape(-1, CLASSES)[edges] = self._classify(rows, allowed.ravel()[edges])
        return chances

    def _classify(self, features: Floats, allowed: Mask) -> Floats:
        """(..., F) features to (..., CLASSES) chances."""
        assert self._scaling is not None
        rows = (features.reshape(-1, _FEATURES) - self._scaling[0]) / self._scaling[1]
        outputs = np.empty((_OUTPUTS, len(rows)), np.float32)
        for start in range(0, len(rows), _CHUNK):
            outputs[:, start : start + _CHUNK] = self._forward(rows[start : start + _CHUNK])[-1].T
        outputs[THING] += outputs[LOOKALIKE] * allowed.ravel()
        outputs[HAND] += outputs[LOOKALIKE] * ~allowed.ravel()
        return np.ascontiguousarray(outputs[:CLASSES].T).reshape(*features.shape[:-1], CLASSES)

    def _forward(self, inputs: Floats) -> list[Floats]:
        values = [inputs]
        for layer in self._layers:
            sums = values[-1] @ layer[:-1]
            sums += layer[-1]
            values.append(sums if layer is self._layers[-1] else np.maximum(sums, 0, out=sums))
        logits = np.ascontiguousarray(values[-1].T)  # NumPy is slow along a short last axis
        odds = np.exp(logits - logits.max(axis=0))
        return [*values[:-1], (odds / odds.sum(axis=0)).T]

    def _gradients(self, inputs: Floats, wanted: Floats) -> list[Floats]:
        *values, chances = self._forward(inputs)
        error, gradients = (chances - wanted) / len(inputs), []
        for layer, value in zip(self._layers[::-1], values[::-1], strict=True):
            gradients.append(np.vstack([value.T @ error, error.sum(axis=0)]))
            error = (error @ layer[:-1].T) * (value > 0)
        return gradients[::-1]
