"""The working memory of shading: a batch of surface points, one array for each of their properties.

It is one NumPy record, so the compiler knows that the arrays do not overlap, and turns the loops over
them into SIMD code. It is small enough to stay in the processor's cache.
"""

from typing import Any, TypeAlias

import numpy as np

SIZE = 272  # not a power of two, or all the arrays would compete for the same cache lines

Batch: TypeAlias = Any
"""A record with the fields below, which compiled code reads as attributes."""

_FLOATS = (
    *("x", "y", "z", "nx", "ny", "nz"),  # position and normal in the camera's frame
    *("red", "green", "blue", "roughness", "metallic"),  # the colour is albedo, and once lit, radiance
    *("key_blocked", "sky_blocked", "sky_weight", "trust"),
    *("u", "v", "height", "slope_u", "slope_v"),  # the point in the key light's map
    *("du", "dv", "level", "weight", "h00", "h01", "h10", "h11"),  # one bilinear look-up in a map
)
_LAYOUT = np.dtype(
    [(name, np.float32, (SIZE,)) for name in _FLOATS]
    + [(name, np.uint32, (SIZE,)) for name in ("pixel", "texel")],
    align=True,
)


def new_batch() -> Batch:
    return np.zeros(1, _LAYOUT)[0]
