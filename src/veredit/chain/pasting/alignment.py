"""Making a registration exact.

The verifier's rests on a few hundred landmarks at 512 px, and may be a pixel out in a large photo. Here
every tile in which both pictures show the same detail votes in one Gauss-Newton step.
"""

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.verify.pixels.planes import cells, cells_inside, grey, local_mean, quantile, smooth

_TILE_PX = 16
_FEWEST_TILES = 12
_ALIKE = 0.6  # the correlation from which a tile votes


def detail_of(rgb: Rgb) -> Floats:
    plane = grey(rgb)
    return smooth(plane, 1.0) - local_mean(plane, 11)


def agreement(old: Floats, new: Floats, side_px: int) -> Floats:
    """For each cell, the correlation of two pictures' detail. It is 0.5 where both are flat."""
    both, old_energy, new_energy = (cells(a * b, side_px) for a, b in ((old, new), (old, old), (new, new)))
    return (both + 0.25) / np.sqrt((old_energy + 0.5) * (new_energy + 0.5))


def correction(old: Floats, new: Floats, usable: Mask) -> Floats:
    """(3, 3) the small affine transform that takes each point of the detail `old` to its match in `new`."""
    alike = agreement(old, new, _TILE_PX)
    voting = cells_inside(usable, _TILE_PX) & (alike > _ALIKE)
    if voting.sum() < _FEWEST_TILES:
        return np.eye(3)

    def mean(first: Floats, second: Floats) -> Floats:
        return cells(first * second, _TILE_PX)[voting].astype(float)

    across, down = (cv2.Sobel(old, cv2.CV_32F, x, 1 - x, scale=1 / 8) for x in (1, 0))
    energy, both, mixed = mean(old, old), mean(old, new), mean(across, down)
    gain = both / (energy + 1e-3)
    normals = np.array([[mean(across, across), mixed], [mixed, mean(down, down)]]).transpose(2, 0, 1)
    pulls = np.stack([mean(it, old) - mean(it, new) / np.maximum(gain, 0.1) for it in (across, down)], 1)
    unexplained = np.maximum(mean(new, new) - gain * both, 0)
    weights = 1 / (unexplained + 0.02 * energy + quantile(unexplained, 0.5) + 0.05)

    half = max(old.shape) / 2
    to_unit = np.array([[1, 0, -old.shape[1] / 2], [0, 1, -old.shape[0] / 2], [0, 0, half]]) / half
    rows, columns = np.nonzero(voting)
    places = (
        np.stack([(columns + 0.5) * _TILE_PX, (rows + 0.5) * _TILE_PX, np.ones(len(rows))], 1) @ to_unit.T
    )
    stiffness = np.trace(normals, axis1=1, axis2=2) + 1e-6
    trust = np.ones_like(weights)
    for _ in range(4):
        normal = np.einsum("t,tab,ti,tj->aibj", weights * trust, normals, places, places).reshape(6, 6)
        pull = np.einsum("t,ta,ti->ai", weights * trust, pulls, places).ravel()
        step = np.linalg.solve(normal + 1e-4 * np.trace(normal) * np.eye(6) + 1e-9 * np.eye(6), pull)
        flows = places @ step.reshape(2, 3).T
        misses_px = np.hypot(*(np.einsum("tab,tb->ta", normals, flows) - pulls).T) / stiffness
        trust = 1 / (1 + (misses_px / (3 * quantile(misses_px, 0.5) + 0.02)) ** 2)
    return np.eye(3) + np.vstack([step.reshape(2, 3) @ to_unit, np.zeros(3)])
