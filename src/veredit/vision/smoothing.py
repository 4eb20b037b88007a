"""Smoothing in time."""

import numpy as np

from veredit.core.arrays import Floats


def local_fit(rows: Floats, times_s: Floats, weights: Floats, sigma_s: float) -> Floats:
    """At each time, the value of a line fitted to the rows nearby. Unlike a filter, it has no lag."""
    fitted = np.empty_like(rows)
    for at, now in enumerate(times_s):
        near = slice(*np.searchsorted(times_s, [now - 3 * sigma_s, now + 3 * sigma_s]))
        offsets = (times_s[near] - now) / sigma_s
        design = np.column_stack([np.ones_like(offsets), offsets])
        weighted = design.T * weights[near] * np.exp(-(offsets**2) / 2)
        fitted[at] = np.linalg.solve(weighted @ design + np.diag([0, 1e-3]), weighted @ rows[near])[0]
    return fitted
