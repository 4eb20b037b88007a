"""Choosing a device, and loading models quietly."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from veredit.core.errors import UsageError

if TYPE_CHECKING:
    import torch


def device(name: str) -> "torch.device":
    """The device of that name. `auto` is CUDA where there is one, and the CPU otherwise."""
    import torch

    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        probe = torch.zeros(1, device=name)
        probe.item()
    except (RuntimeError, AssertionError, ImportError) as error:  # torch raises any of these
        cause = str(error).splitlines()[0]
        raise UsageError(f"The device {name!r} cannot be used ({cause}). Use cpu or auto.") from error
    return probe.device


@contextmanager
def transformers_quiet() -> Iterator[None]:
    """Without this, loading a model prints a bar, and a long warning about the weights that go unused."""
    from transformers.utils import logging

    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()
