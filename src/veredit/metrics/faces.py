"""Preserve L1 and Quality, which CoIE names and does not define. The definitions are ours."""

from dataclasses import dataclass

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask, Rgb, check_mask

_FACE_PX = 256
_CRISP, _STRONGEST = 2.2, 0.99
_HALVING_LEVELS = 10.0
_BLOCK_PX, _EVEN, _HALVING_RATIO = 8, 1.7, 1.5
_SECOND_DIFFERENCES = np.outer([1, -2, 1], [1, -2, 1]).astype(np.float32) / 6
_MEDIAN_OF_NORMAL = 0.6745


def preserve_l1(source: Rgb, result: Rgb, mask: Mask) -> float | None:
    """The mean absolute difference outside the mask, from 0 to 1. None if the mask covers everything."""
    if source.shape != result.shape:
        raise ValueError(f"Expected two pictures of one shape, got {source.shape} and {result.shape}.")
    check_mask(mask, (source.shape[1], source.shape[0]))
    return None if mask.all() else float(cv2.absdiff(source, result)[~mask].mean() / 255)


@dataclass(frozen=True)
class Quality:
    """Each factor is from 0 to 1, and 1 is flawless."""

    sharp: float
    clean: float
    unblocked: float

    @property
    def overall(self) -> float:
        return self.sharp * self.clean * self.unblocked


def face_quality(face: Rgb) -> Quality:
    """Of a crop of a face, at the picture's own resolution. It needs no reference and no model."""
    grey = cv2.cvtColor(face, cv2.COLOR_RGB2GRAY).astype(np.float32)
    scale = _FACE_PX / max(grey.shape)
    size_wh = [max(round(scale * side), 1) for side in grey.shape[::-1]]
    scaled = cv2.resize(grey, size_wh, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
    return Quality(
        sharp=min(max(_steepness(scaled) - 1, 0) / (_CRISP - 1), 1),
        clean=1 / (1 + (_noise_levels(face.astype(np.float32)) / _HALVING_LEVELS) ** 2),
        unblocked=0.5 ** (max(_blockiness(grey) - _EVEN, 0) / _HALVING_RATIO),
    )


def _steepness(grey: Floats) -> float:
    """How much steeper the strongest edges are than after a blur. 1 for edges that are blurred already."""
    fine, coarse = (
        float(np.quantile(np.hypot(cv2.Sobel(it, -1, 1, 0), cv2.Sobel(it, -1, 0, 1)), _STRONGEST))
        for it in (cv2.GaussianBlur(grey, (0, 0), sigma_px) for sigma_px in (0.7, 2.5))
    )
    return fine / max(coarse, 1)


def _noise_levels(levels: Floats) -> float:
    """The standard deviation. The filter cancels shading and straight edges, and the median the rest."""
    return float(np.median(abs(cv2.filter2D(levels, -1, _SECOND_DIFFERENCES)))) / _MEDIAN_OF_NORMAL


def _blockiness(grey: Floats) -> float:
    """The steps across a grid of JPEG's blocks, wherever it starts, over those between its lines."""
    if min(grey.shape) <= 2 * _BLOCK_PX:
        return 1.0
    ratios = []
    for plane in (grey, grey.T):
        # A third difference ignores shading, and the logarithm keeps the face's own edges from counting.
        steps = np.exp(np.log(abs(np.diff(plane, 3, axis=1)) + 1).mean(axis=0))
        by_phase = [steps[phase::_BLOCK_PX].mean() for phase in range(_BLOCK_PX)]
        ratios.append(max(by_phase) / np.median(by_phase))
    return float(np.mean(ratios))
