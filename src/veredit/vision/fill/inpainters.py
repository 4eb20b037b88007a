"""The methods that invent what no picture shows, chosen by name."""

from pathlib import Path
from typing import Protocol

from veredit.core import plugins
from veredit.core.arrays import Mask, Rgb
from veredit.core.errors import UsageError
from veredit.vision.fill.still import fill

DEFAULT_INPAINTER = "patchmatch"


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
    offered = plugins.offered("inpainter")
    if kind not in offered:
        choices = ", ".join([DEFAULT_INPAINTER, "lama:<weights>", *offered])
        raise UsageError(f"There is no inpainter {name!r}. Choose from: {choices}.")
    make = plugins.load("inpainter", kind)
    return make(argument, device)
