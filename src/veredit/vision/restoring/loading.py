"""Choosing a restorer by name."""

from veredit.core.errors import UsageError
from veredit.vision.restoring.base import Restorer
from veredit.vision.restoring.classical import Classical


def load_restorer(name: str = "auto", device: str = "auto") -> Restorer:
    if name not in ("auto", "classical"):
        raise UsageError(f"There is no restorer {name!r}. Choose from: auto, classical.")
    return Classical()
