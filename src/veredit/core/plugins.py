"""The parts that other packages offer, as entry points of groups such as `veredit.editors`."""

from importlib.metadata import entry_points
from typing import Any

from veredit.core.errors import UsageError


def offered(part: str) -> list[str]:
    """The names on offer for a part, such as "editor"."""
    return sorted(entry_points(group=f"veredit.{part}s").names)


def load(part: str, name: str) -> Any:
    try:
        return entry_points(group=f"veredit.{part}s")[name].load()
    except (ImportError, AttributeError) as error:
        raise UsageError(f"The {part} {name!r} cannot be loaded ({error}). Reinstall its package.") from error
