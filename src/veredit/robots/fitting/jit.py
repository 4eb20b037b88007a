"""How the solver's loops are compiled."""

import numba

_COMMON = {
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "fastmath": {"contract", "arcp", "nsz", "reassoc"},  # not "nnan": the input is checked in compiled code
}

kernel = numba.njit(cache=True, nogil=True, **_COMMON)
"""A function that Python calls. Its cached code is renewed only when its own file changes."""

helper = numba.njit(no_cpython_wrapper=True, _nrt=False, **_COMMON)
"""A part of a kernel. It cannot allocate, and so counts no references. Python must not call it."""
