"""Threads that last as long as the server."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def repeating(step: Callable[[], float]) -> Iterator[None]:
    """Call `step` in a thread until the block ends. It gives the seconds to wait before the next call."""
    stop = threading.Event()

    def loop() -> None:
        while not stop.wait(step()):
            pass

    thread = threading.Thread(target=loop, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
