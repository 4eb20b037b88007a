"""Points and directions that are spread evenly."""

import numpy as np

from veredit.core.arrays import Floats

_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


def disc(count: int) -> Floats:
    """(count, 2) points on the unit disc."""
    index = np.arange(count)
    radius, angle = np.sqrt((index + 0.5) / count), index * _GOLDEN_ANGLE
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)]).astype(np.float32)


def hemisphere(count: int) -> Floats:
    """(count, 3) unit vectors whose z is negative."""
    z = 1 - (np.arange(count) + 0.5) / count
    flat = disc(count).astype(float)
    return np.column_stack([flat * (np.sqrt(1 - z**2) / np.linalg.norm(flat, axis=1))[:, None], -z])


def frame_along(axis: Floats) -> Floats:
    """(3, 3) right-handed orthonormal rows, of which the last is `axis`."""
    across = np.cross(axis, np.eye(3)[np.abs(axis).argmin()])
    across /= np.linalg.norm(across)
    return np.array([across, np.cross(axis, across), axis])
