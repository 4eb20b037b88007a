"""How the renderer's loops are compiled.

None of them allocates, so numba's reference counting is off: it would cost an atomic operation for
each array that is passed to a helper, for each pixel.
"""

import numba

_COMMON = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_FAST = {"nnan", "nsz", "contract", "arcp", "reassoc"}  # not "ninf": infinity marks empty depth

kernel = numba.njit(cache=True, fastmath=_FAST, **_COMMON)
"""A loop that Python calls."""

exact_kernel = numba.njit(cache=True, fastmath={"nnan", "nsz"}, **_COMMON)
"""The same, where one formula must round alike wherever it is written."""

helper = numba.njit(forceinline=True, no_cpython_wrapper=True, fastmath=_FAST, **_COMMON)
"""A part of a kernel. Python must not call it."""

stage = numba.njit(no_cpython_wrapper=True, fastmath=_FAST, **_COMMON)
"""The same, but too large to be worth copying into its caller."""
