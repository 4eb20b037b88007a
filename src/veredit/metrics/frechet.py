"""The Fréchet distance between two sets of features. Over Inception's features it is FID."""

import numpy as np

from veredit.core.arrays import Floats

_BLOCK_ROWS = 256


class Moments:
    """The mean and covariance of features that arrive in batches, in memory that does not grow with them.

    Rows are kept until there are as many as dimensions. A few rows are the covariance's own square root,
    which spares taking one of a large and singular matrix.
    """

    def __init__(self) -> None:
        self.count = 0
        self._rows: list[Floats] = []
        self._folded = 0
        self._origin: Floats | None = None  # near the mean, so that the sums of squares lose no digits
        self._sum: Floats = np.zeros(0)
        self._products: Floats | None = None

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
        """The mean (D,), and R (K, D) such that the sample covariance is RᵀR."""
        if self.count < 2 or self._origin is None:
            raise ValueError(f"A covariance needs two samples or more, not {self.count}.")
        shift = self._sum / self.count
        if self.count <= len(shift):
            root = np.concatenate(self._rows) - shift
        else:
            spreads, axes = np.linalg.eigh(self._fold() - self.count * np.outer(shift, shift))
            root = (axes * np.sqrt(_above_noise(spreads))).T
        return self._origin + shift, root / np.sqrt(self.count - 1)

    def _fold(self) -> Floats:
        if self._products is None:
            self._products = np.zeros((len(self._sum), len(self._sum)))
        if self._rows:
            rows = np.concatenate(self._rows)
            self._products += rows.T @ rows
        self._rows, self._folded = [], self.count
        return self._products


def frechet_distance(a: Moments, b: Moments) -> float:
    """|μa - μb|² + tr(Σa + Σb - 2 √(Σa Σb)), which needs two samples on each side.

    With Σ = RᵀR, the eigenvalues of Σa Σb are those of the symmetric M Mᵀ, where M = Ra Rbᵀ.

    >>> a, b = Moments(), Moments()
    >>> a.add(np.array([[0.0], [2.0]]))
    >>> b.add(np.array([[1.0], [7.0]]))
    >>> round(frechet_distance(a, b), 9)
    17.0
    """
    (mean_a, root_a), (mean_b, root_b) = sorted((a.gaussian(), b.gaussian()), key=lambda it: len(it[1]))
    if mean_a.shape != mean_b.shape:
        raise ValueError(f"Expected features of one width, not {len(mean_a)} and {len(mean_b)}.")
    cross = root_a @ root_b.T
    shared = np.sqrt(_above_noise(np.linalg.eigvalsh(cross @ cross.T))).sum()
    apart = np.square(mean_a - mean_b).sum() + np.square(root_a).sum() + np.square(root_b).sum()
    return max(float(apart - 2 * shared), 0.0)


def _above_noise(eigenvalues: Floats) -> Floats:
    """Zero for those that rounding alone made, whose square roots would no longer be negligible."""
    return np.where(eigenvalues > np.abs(eigenvalues).max() * np.finfo(np.float64).eps, eigenvalues, 0)
