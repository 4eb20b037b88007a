"""The blur, sharpening and noise that the whole picture shares.

The result is regressed on the source's bands of detail. The bands' gains are a filter, which says how much
softer or sharper the result is. Noise is what the filtered source leaves unexplained in its smooth parts.
"""

import math
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask
from veredit.verify.pixels.planes import Ycc, cells, cells_inside, local_mean, quantile, smooth

TILE_PX = 16
_SIGMAS_PX = (0.7, 1.4, 2.8, 5.6)
_FREQUENCIES = np.geomspace(0.15, 1.3, 16)  # radians a pixel


@dataclass(frozen=True)
class Optics:
    gains: tuple[float, ...] = (1.0,) * len(_SIGMAS_PX)
    """Of each band, the finest first."""
    noise: float = 0.0
    """The sigma of the grain that the result gained, in grey levels. Negative if it lost some."""
    mottle: float = 0.0
    """The root mean square of the blotches in smooth parts, which blocks and bands leave."""
    textured_tiles: int = 0
    tiles: int = 0

    @property
    def response(self) -> Floats:
        passed = [np.exp(-((sigma * _FREQUENCIES) ** 2) / 2) for sigma in (0, *_SIGMAS_PX)]
        return 1 + (np.array(self.gains) - 1) @ -np.diff(passed, axis=0)

    @property
    def blur_px(self) -> float:
        """The sigma of the Gaussian that loses as much of the finest detail that is left."""
        response = self.response
        last = max(int(np.argmin(np.append(response, 0) > 0.45)) - 1, 0)
        return math.sqrt(-2 * math.log(np.clip(response[last], 0.02, 1))) / float(_FREQUENCIES[last])

    @property
    def sharpening(self) -> float:
        """The most that any detail gained: 1 if it doubled."""
        return max(float(self.response.max()) - 1, 0.0)

    @property
    def filters(self) -> bool:
        return bool(np.abs(self.response - 1).max() > 0.04)


def bands(plane: Floats) -> list[Floats]:
    """Detail by size, the finest first."""
    levels = [plane]
    for last, sigma in pairwise((0, *_SIGMAS_PX)):
        levels.append(smooth(levels[-1], math.sqrt(sigma**2 - last**2)))
    return [finer - coarser for finer, coarser in pairwise(levels)]


def fit_optics(old: Ycc, new: Ycc, kept: Mask) -> tuple[Optics, Ycc]:
    """Also gives `old` as the filter leaves it."""
    inside = cells_inside(kept, TILE_PX, 0.7)
    if inside.sum() < 4 or min(kept.shape) < TILE_PX:
        return Optics(), old
    old_bands = bands(old[0])
    gains, textured = _gains(old_bands, new[0] - old[0], inside)
    optics = Optics(gains)
    if optics.filters:
        luma = np.clip(_filtered(old[0], old_bands, gains), 0, 255)
        blue, red = (
            _filtered(plane, bands(plane), gains) if optics.blur_px > 1.5 else plane for plane in old[1:]
        )
        old = luma, blue, red
    noise, mottle = _grain(old, new, inside)
    return Optics(gains, noise, mottle, textured, int(inside.sum())), old


def _filtered(plane: Floats, its_bands: list[Floats], gains: tuple[float, ...]) -> Floats:
    for band, gain in zip(its_bands, gains, strict=True):
        plane = cv2.scaleAdd(band, gain - 1, plane)
    return plane


def _tiled(plane: Floats, chosen: Mask) -> Floats:
    """(tiles, pixels) every other pixel of the chosen tiles."""
    rows, columns = chosen.shape
    grid = plane[: rows * TILE_PX, : columns * TILE_PX].reshape(rows, TILE_PX, columns, TILE_PX)
    return grid.transpose(0, 2, 1, 3)[:, :, ::2, ::2][chosen].reshape(-1, (TILE_PX // 2) ** 2)


def _gains(old_bands: list[Floats], change: Floats, inside: Mask) -> tuple[tuple[float, ...], int]:
    unchanged = (1.0,) * len(old_bands)
    energy = cells(np.square(old_bands[0] + old_bands[1]), TILE_PX)
    chosen = inside & (energy > max(quantile(energy[inside], 0.4), 1.0))
    if chosen.sum() < 4:
        return unchanged, int(chosen.sum())
    terms = np.stack([_tiled(band, chosen) for band in old_bands], axis=2)
    terms -= terms.mean(axis=1, keepdims=True)
    target = _tiled(change, chosen)
    target -= target.mean(axis=1, keepdims=True)
    scale = energy[chosen] + 10
    normals, sums = terms.transpose(0, 2, 1) @ terms, np.einsum("tpb,tp->tb", terms, target)
    as_it_was = np.square(target).mean(axis=1) / scale

    def fitted(weights: Floats) -> tuple[Floats, Floats]:
        for _ in range(4):
            shares = weights / scale / (weights.sum() + 1e-9)
            gains = np.linalg.solve(
                np.tensordot(shares, normals, 1) + 0.02 * np.eye(len(unchanged)), shares @ sums
            )
            errors = np.square(target - terms @ gains.astype(np.float32)).mean(axis=1) / scale
            weights = (weights > 0) / (1 + errors / (2 * quantile(errors[weights > 0], 0.5) + 1e-3)) ** 2
        return gains, errors

    gains, errors = fitted(np.ones_like(scale))
    untouched = (as_it_was < 0.25 * errors) & (errors > 0.1)
    if untouched.mean() > 0.15:  # the filter is an edit of one part
        gains, _ = fitted(untouched.astype(np.float32))
    return tuple((1 + gains).tolist()), int(chosen.sum())


def _grain(old: Ycc, new: Ycc, inside: Mask) -> tuple[float, float]:
    def energy(plane: Floats) -> Floats:
        return cells(plane * plane, TILE_PX)[inside]

    gained, blotches, calm = np.zeros(int(inside.sum())), np.zeros(int(inside.sum())), np.ones(0, bool)
    # The weights turn the variances of luma and chroma into the mean of those of red, green and blue.
    for before, after, weight in zip(old, new, (1.0, 1.09, 0.83), strict=True):
        old_fine, new_fine = before - local_mean(before, 5), after - local_mean(after, 5)
        old_energy, unexplained = energy(old_fine), energy(new_fine - old_fine)
        if not calm.size:
            calm = old_energy <= quantile(old_energy, 0.5)
        gained += weight * np.clip(energy(new_fine) - old_energy, -unexplained, unexplained)
        change = after - before
        blotches += weight * energy(local_mean(change, 5) - local_mean(change, 33))
    variance = quantile(gained[calm], 0.5) / 0.96
    mottle = quantile(blotches[calm], 0.5) - max(variance, 0) / 25
    return math.copysign(math.sqrt(abs(variance)), variance), math.sqrt(max(mottle, 0))
