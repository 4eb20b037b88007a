"""The kinds of request that are pasted in different ways."""

from veredit.language import Change
from veredit.verify.follow.looks import BACKGROUND


def is_focusing(change: Change) -> bool:
    """Blur and noise are then the edit, and no fault."""
    return change.quality in ("sharpness", "noise")


def is_grading(change: Change) -> bool:
    return change.action == "adjust" and not is_focusing(change)


def keeps_shapes(change: Change) -> bool:
    """Whether only colour or light is to change, so that the source's detail still applies."""
    return change.action == "recolour" or is_grading(change)


def is_reframing(change: Change) -> bool:
    return change.action == "reframe" and change.reframing != "resample"


def is_about_background(change: Change) -> bool:
    return change.action == BACKGROUND or bool(change.target and change.target.name == BACKGROUND)
