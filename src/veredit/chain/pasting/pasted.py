"""What becomes of a reply."""

from dataclasses import dataclass, field

from veredit.core.arrays import Mask, Rgb


@dataclass(frozen=True, eq=False)
class Pasted:
    rgb: Rgb
    """Of the task's size, and the task's own pixels outside `mask`."""
    mask: Mask
    """With the feather. It is empty if the reply holds no intended change."""
    restorer: str | None = None
    """The name of the one that was used."""
    notes: tuple[str, ...] = ()
    measures: dict[str, float] = field(default_factory=dict)
    """How the reply had drifted, and how much of it was taken."""
