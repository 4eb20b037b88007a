"""The Fréchet distance between two sets of features. Over Inception's features it is FID."""

import numpy as np
from scipy.linalg import lapack, svdvals

from veredit.core.arrays import Floats

_BLOCK_ROWS = 256
_PANEL = 64


class Moments:
    """The mean and covariance of features that arrive in batches, in memory that does not grow with them.

    A few rows are the covariance's own square root. Once there are more than dimensions, they are folded into
    the triangle of a QR factorisation, which is one too. So no root of a singular matrix is ever taken.
    """

    def __init__(self) -> None:
        self.count = 0
        self._rows: list[Floats] = []
        self._folded = 0
        self._origin: Floats | None = None  # near the mean, so that no digits are lost
        self._sum: Floats = np.zeros(0)
        self._triangle: Floats | None = None

    def add(self, features: Floats) -> None:
        """Take in (N, D) more."""
        rows = np.array(features, np.float64)
        if rows.ndim != 2 or (self._origin is not None and rows.shape[1] != len(self._origin)):
            raise ValueError(f"Expected features of shape (N, D) with one D throughout, not {rows.shape}.")
        if not np.isfinite(rows).all():
            raise ValueError("Expected finite features.")
        if not len(rows):
            return
        if self._origin is None:
            self._origin, self._sum = rows.mean(axis=0), np.zeros(rows.shape[1])
        rows -= self._origin
        self._rows.append(rows)
        self._sum += rows.sum(axis=0)
        self.count += len(rows)
        if self.count > rows.shape[1] and self.count - self._folded >= _BLOCK_ROWS:
            self._fold()

    def gaussian(self) -> tuple[Floats, Floats]:
        """The mean (D,), and R (K, D) such that the sample covariance is RᵀR / (count - 1)."""
        if self.count < 2 or self._origin is None:
            raise ValueError(f"A covariance needs two samples or more, not {self.count}.")
        shift = self._sum / self.count
        root = np.concatenate(self._rows) - shift if self.count <= len(shift) else self._fold()[1:, 1:]
        return self._origin + shift, root

    def _fold(self) -> Floats:
        """Each row gets a 1 in front. The triangle's first row then takes the mean out of the others."""
        width = 1 + len(self._sum)
        if self._triangle is None:
            self._triangle = np.zeros((width, width), order="F")
        while self._rows:
            taken = [self._rows.pop()]
            while self._rows and sum(map(len, taken)) < _BLOCK_ROWS:
                taken.append(self._rows.pop())
            block = np.insert(np.concatenate(taken), 0, 1, axis=1)
            self._triangle = lapack.dtpqrt(0, min(_PANEL, width), self._triangle, block, overwrite_a=True)[0]
        self._folded = self.count
        return self._triangle


def frechet_distance(a: Moments, b: Moments) -> float:
    """|μa - μb|² + tr(Σa + Σb - 2 √(Σa Σb)), which needs two samples on each side.

    With Σ = RᵀR, the trace of that root is the sum of the singular values of Ra Rbᵀ.

    >>> a, b = Moments(), Moments()
    >>> a.add(np.array([[0.0], [2.0]]))
    >>> b.add(np.array([[1.0], [7.0]]))
    >>> round(frechet_distance(a, b), 9)
    17.0
    """
    (mean_a, root_a), (mean_b, root_b) = a.gaussian(), b.gaussian()
    if mean_a.shape != mean_b.shape:
        raise ValueError(f"Expected features of one width, not {len(mean_a)} and {len(mean_b)}.")
    shared = svdvals((root_a @ root_b.T).T, overwrite_a=True, check_finite=False).sum()
    spread_a, spread_b = (np.einsum("ij,ij->", root, root) for root in (root_a, root_b))
    degrees_a, degrees_b = a.count - 1, b.count - 1
    apart = np.square(mean_a - mean_b).sum() + spread_a / degrees_a + spread_b / degrees_b
    return max(float(apart - 2 * shared / np.sqrt(degrees_a * degrees_b)), 0.0)
