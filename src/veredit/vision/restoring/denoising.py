"""Noise is spread over all the cosines of a small block, and a picture over few: drop the weak ones."""

from itertools import product

import numpy as np
from scipy import fft

from veredit.core.arrays import Floats

BLOCK_PX = 8
_STEP_PX = 2
_WEAK = 2.7  # standard deviations
_COSINES = fft.dct(np.eye(BLOCK_PX, dtype=np.float32), axis=0, norm="ortho")
_BLOCK_COSINES = np.kron(_COSINES, _COSINES)
_OPPONENTS = fft.dct(np.eye(3, dtype=np.float32), axis=0, norm="ortho")


def denoised(values: Floats, noise: float | Floats) -> Floats:
    """`values` is (H, W, 3) float32. `noise` is a standard deviation, or (8, 8): one for each cosine."""
    height, width = values.shape[:2]
    margins = [(BLOCK_PX, 2 * BLOCK_PX - side % BLOCK_PX) for side in (height, width)]
    least = np.full((BLOCK_PX, BLOCK_PX), _WEAK * noise, np.float32).ravel()
    least[0] = 0
    planes = np.pad(np.tensordot(_OPPONENTS, values, (1, 2)), [(0, 0), *margins], "symmetric")
    clean = np.stack([_plane_denoised(plane, least) for plane in planes], axis=-1)
    return clean[BLOCK_PX : BLOCK_PX + height, BLOCK_PX : BLOCK_PX + width] @ _OPPONENTS


def _plane_denoised(plane: Floats, least: Floats) -> Floats:
    """The mean over many grids of blocks, in which the plainest blocks count most. The margin is spoilt."""
    rows, columns = (side // BLOCK_PX - 1 for side in plane.shape)
    total, weights = np.zeros_like(plane), np.full_like(plane, 1e-9)
    grid = (rows, BLOCK_PX, columns, BLOCK_PX)
    for top, left in product(range(0, BLOCK_PX, _STEP_PX), repeat=2):
        window = np.s_[top : top + rows * BLOCK_PX, left : left + columns * BLOCK_PX]
        strengths = plane[window].reshape(grid).swapaxes(1, 2).reshape(rows * columns, -1) @ _BLOCK_COSINES.T
        kept = np.abs(strengths) >= least
        weight = 1 / kept.sum(1, keepdims=True, dtype=np.float32)
        blocks = (strengths * kept * weight) @ _BLOCK_COSINES
        total[window] += (
            blocks.reshape(rows, columns, BLOCK_PX, -1).swapaxes(1, 2).reshape(total[window].shape)
        )
        weights[window] += weight.reshape(rows, columns).repeat(BLOCK_PX, 0).repeat(BLOCK_PX, 1)
    return total / weights
