"""Progress bars and notices, on standard error. Bars nest, and show only on a terminal."""

from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

from rich.console import Console
from rich.progress import (
    BarColumn,
    Progress,
    TaskProgressColumn,
    TextColumn,
    TimeElapsedColumn,
    TimeRemainingColumn,
)
from rich.table import Column

T = TypeVar("T")

console = Console(stderr=True, markup=False, emoji=False, highlight=False)
"""What is printed here appears above the bars, and is never read as markup."""

_display = Progress(
    TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True, max_width=60)),
    BarColumn(),
    TaskProgressColumn(),
    TimeElapsedColumn(),
    TimeRemainingColumn(),
    console=console,
    transient=True,
    redirect_stdout=False,  # standard output may be a pipe that expects only results
)


def notify(message: str) -> None:
    """Tell the user something, whether or not there is a terminal."""
    console.print(message, soft_wrap=True)


@contextmanager
def bar(description: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Show a bar while the block runs, and give the function that advances it.

    Without a `total` the bar pulses.
    """
    task = _display.add_task(description, total=total)
    if console.is_interactive:
        _display.start()
    try:
        yield partial(_display.advance, task)
    finally:
        _display.remove_task(task)
        if console.is_interactive and not _display.tasks:
            _display.stop()


def track(iterable: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """Yield the items of `iterable` under a bar."""
    if total is None and isinstance(iterable, Sized):
        total = len(iterable)
    with bar(description, total) as advance:
        for item in iterable:
            yield item
            advance(1)
