"""Whether two photos are one picture, through rescaling, recompression, cropping and changes of colour.

A short code finds a few candidates among all photos. Each is then laid over the photo, and has to match it in
its detail.
"""

from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np
from numpy.typing import NDArray

from veredit.core.arrays import Rgb

CODE_LENGTH = 48
LEAST_LIKENESS = 0.9

Sketch = NDArray[np.uint8]
"""(64, 64) grey, whatever the photo's shape. Its tones are spread, which undoes a change of exposure."""
Codes = NDArray[np.float32]
"""(N, CODE_LENGTH), each of length 1, or 0 for a blank picture."""

_SIDE = 64
_MIDDLE = 0.75
_WAVES = 7
_CANDIDATES = 8
_LEAST_RESEMBLANCE = 0.7
_LEAST_OVERLAP = 0.5
_ALIGNING = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 20, 1e-3)

# Where another photo's frame may lie in this one: its width, height and offsets, as shares of this one's.
_SIZES = [(it, it) for it in (1, 0.8, 0.9, 1.12, 1.25)] + [(0.78, 1), (1, 0.78), (1.28, 1), (1, 1.28)]
_FRAMES = np.array([(*size, *shift) for size in _SIZES for shift in product((0, -0.07, 0.07), repeat=2)])


@dataclass(frozen=True)
class Candidate:
    index: int
    frame: int
    """Which of the placements suited it best."""


def sketch_of(rgb: Rgb) -> Sketch:
    grey = cv2.resize(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
    # Half of the spreading only: all of it would make the noise in a clear sky as strong as the subject.
    stretched = cv2.normalize(grey, grey.copy(), 0, 255, cv2.NORM_MINMAX)
    return np.asarray(cv2.addWeighted(stretched, 0.5, cv2.equalizeHist(grey), 0.5, 0), np.uint8)


def code_of(sketch: Sketch) -> NDArray[np.float32]:
    """(CODE_LENGTH,): the coarsest cosine waves of the picture's middle, which a small crop leaves whole."""
    return _codes(sketch, _FRAMES[:1])[0]


def candidates(sketch: Sketch, codes: Codes) -> list[Candidate]:
    """The few of `codes` that most resemble the sketch, the best first."""
    resemblance = _codes(sketch, _FRAMES) @ codes.T
    best = resemblance.max(axis=0)
    close = np.flatnonzero(best > _LEAST_RESEMBLANCE)
    closest = close[np.argsort(-best[close], kind="stable")[:_CANDIDATES]]
    return [Candidate(int(it), int(resemblance[:, it].argmax())) for it in closest]


def likeness(sketch: Sketch, other: Sketch, frame: int = 0) -> float:
    """The correlation of their fine detail once they are aligned, up to 1. It is 0 if they cannot be."""
    ours, theirs = sketch.astype(np.float32), other.astype(np.float32)
    try:
        start = _placement(_FRAMES[frame], 1, _SIDE)
        warp = cv2.findTransformECC(theirs, ours, start, cv2.MOTION_AFFINE, _ALIGNING)[1]
    except cv2.error:  # how it says that it found no alignment
        return 0.0
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    laid = cv2.warpAffine(ours, warp, (_SIDE, _SIDE), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    covered = cv2.warpAffine(np.ones_like(sketch), warp, (_SIDE, _SIDE), flags=flags)
    if covered.mean() < _LEAST_OVERLAP:
        return 0.0
    shared = cv2.erode(covered, np.ones((5, 5), np.uint8)) > 0
    first, second = (
        (cv2.GaussianBlur(it, (0, 0), 0.8) - cv2.GaussianBlur(it, (0, 0), 1.6))[shared]
        for it in (laid, theirs)
    )
    return float(first @ second / max(1e-6, float(np.linalg.norm(first) * np.linalg.norm(second))))


def _placement(frame: NDArray[np.float64], part: float, side: int) -> NDArray[np.float32]:
    """(2, 3): from a square of `side` pixels to where the middle `part` of a frame lies in a sketch."""
    scale_xy = frame[:2] * part * _SIDE / side
    shift_xy = (_SIDE - 1) / 2 + frame[2:] * _SIDE - scale_xy * (side - 1) / 2
    return np.column_stack([np.diag(scale_xy), shift_xy]).astype(np.float32)


def _codes(sketch: Sketch, frames: NDArray[np.float64]) -> Codes:
    smooth, side = cv2.GaussianBlur(sketch.astype(np.float32), (0, 0), 1), _SIDE // 2
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    middles = (
        cv2.warpAffine(smooth, _placement(it, _MIDDLE, side), (side, side), None, flags, cv2.BORDER_REPLICATE)
        for it in frames
    )
    waves = np.array([cv2.dct(it)[:_WAVES, :_WAVES] for it in middles])
    # Unweighted, the first few would make all photos with a bright sky alike.
    codes = (waves * np.hypot(*np.indices((_WAVES, _WAVES))) ** 0.75).reshape(len(frames), -1)[:, 1:]
    return (codes / np.maximum(np.linalg.norm(codes, axis=1, keepdims=True), 1)).astype(np.float32)
