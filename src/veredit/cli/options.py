"""Options that several commands have."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

from typer import Option

Command = Callable[..., None]

AsJson = Annotated[bool, Option("--json", help="Print JSON instead.")]
Debug = Annotated[bool, Option("--debug", help="Show the traceback of an error.")]


def sharing(gather: Callable[..., Any]) -> Callable[[Command], Command]:
    """Show Typer the parameters of `gather` in place of a command's `options`, which gets its result."""

    def decorate(command: Command) -> Command:
        shared, own = inspect.signature(gather).parameters, inspect.signature(command).parameters

        @functools.wraps(command)
        def wrapped(**given: Any) -> None:
            options = gather(**{name: given.pop(name) for name in shared})
            command(**given, options=options)

        merged = [*(it for it in own.values() if it.name != "options"), *shared.values()]
        wrapped.__signature__ = inspect.Signature(merged)  # type: ignore[attr-defined]
        wrapped.__annotations__ = {it.name: it.annotation for it in merged}
        return wrapped

    return decorate
