"""Names for the arrays that pass between modules."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Rgb: TypeAlias = NDArray[np.uint8]
"""(H, W, 3) sRGB."""

Mask: TypeAlias = NDArray[np.bool_]
"""(H, W), true inside."""

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]


def check_rgb(rgb: Rgb, size_wh: tuple[int, int] | None = None) -> None:
    """Raise ValueError unless this is an `Rgb`, of the size if one is given."""
    _check(rgb, np.uint8, (3,), size_wh)


def check_mask(mask: Mask, size_wh: tuple[int, int] | None = None) -> None:
    """Raise ValueError unless this is a `Mask`, of the size if one is given."""
    _check(mask, np.bool_, (), size_wh)


def _check(
    array: NDArray[Any], dtype: type[np.generic], channels: tuple[int, ...], size_wh: tuple[int, int] | None
) -> None:
    shape = (*(size_wh[::-1] if size_wh else array.shape[:2]), *channels)
    if array.shape != shape or array.dtype != dtype:
        raise ValueError(f"Expected {np.dtype(dtype)} of shape {shape}, not {array.dtype} of {array.shape}.")
