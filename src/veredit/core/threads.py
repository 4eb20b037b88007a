"""Keeps several cores busy with work that releases the GIL."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

T = TypeVar("T")

_END: Any = object()


def cores() -> int:
    """How many this process may use. `OMP_NUM_THREADS` lowers it."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return max(min(allowed, int(asked)), 1) if asked.isdecimal() else allowed


@contextmanager
def pool(workers: int) -> Iterator[ThreadPoolExecutor]:
    """A pool that drops the work not yet begun when the block ends, so that an error or Ctrl-C is prompt."""
    executor = ThreadPoolExecutor(workers)
    try:
        yield executor
    finally:
        executor.shutdown(cancel_futures=True)


@contextmanager
def ahead(items: Iterable[T], depth: int) -> Iterator[Iterator[T]]:
    """The items, made by another thread that starts at once and keeps up to `depth` of them ready."""
    source = iter(items)
    with pool(1) as worker:
        ready = deque(worker.submit(next, source, _END) for _ in range(depth))

        def take() -> Iterator[T]:
            while True:
                if (item := ready.popleft().result()) is _END:
                    return
                ready.append(worker.submit(next, source, _END))
                yield item

        yield take()
