"""The methods that invent what no picture shows, chosen by name."""

from importlib.metadata import entry_points
from pathlib import Path
from typing import Protocol

from veredit.core.arrays import Mask, Rgb
from veredit.core.errors import UsageError
from veredit.vision.fill.still import fill

DEFAULT_INPAINTER = "patchmatch"
_GROUP = "veredit.inpainters"


class Inpainter(Protocol):
    """Fills a hole in one picture. The arguments and the result are those of `fill`."""

    def __call__(self, rgb: Rgb, hole: Mask, *, avoid: Mask | None = None, seed: int = 0) -> Rgb: ...


def load_inpainter(name: str = DEFAULT_INPAINTER, device: str = "auto") -> Inpainter:
    """`patchmatch`, `lama:<file>`, or an entry point of the group `veredit.inpainters`.

    An entry point is called with the text after the colon and with `device`, and returns an `Inpainter`.
    """
    kind, _, argument = name.partition(":")
    if name == DEFAULT_INPAINTER:
        return fill
    if kind == "lama":
        from veredit.vision.fill.lama import Lama

        if not argument:
            raise UsageError("LaMa needs your copy of its weights. Name it as lama:path/to/big-lama.pt.")
        return Lama(Path(argument).expanduser(), device)
    plugins = entry_points(group=_GROUP)
    if kind not in plugins.names:
        choices = ", ".join([DEFAULT_INPAINTER, "lama:<weights>", *sorted(plugins.names)])
        raise UsageError(f"There is no inpainter {name!r}. Choose from: {choices}.")
    try:
        make = plugins[kind].load()
    except (ImportError, AttributeError) as error:
        raise UsageError(
            f"The inpainter {kind!r} cannot be loaded ({error}). Reinstall its package."
        ) from error
    return make(argument, device)
