"""Settings of the interpreter and the allocator that make a run quicker."""

import ctypes
import gc
import platform
from collections.abc import Iterator
from contextlib import contextmanager

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # glibc's names for them begin with M_


@contextmanager
def collector_paused() -> Iterator[None]:
    """Importing torch makes a million objects that live on, and the collector keeps walking through them."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def reuse_freed_memory() -> None:
    """By default glibc hands each freed frame back to the system, and the next costs a fault for each page.

    It holds for the whole process, so only the command line asks for it.
    """
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_MMAP_THRESHOLD, 32 << 20)
        libc.mallopt(_TRIM_THRESHOLD, 128 << 20)
