"""What the local editor's operations work on, and give back."""

from dataclasses import dataclass

from veredit.core.arrays import Mask, Rgb
from veredit.editors.base import Task
from veredit.language import Change
from veredit.verify.studies import Studies
from veredit.vision.fill import Inpainter


@dataclass(frozen=True, eq=False)
class Workbench:
    """One change to make to `task.rgb`."""

    task: Task
    change: Change
    studies: Studies
    inpainter: Inpainter


@dataclass(frozen=True, eq=False)
class Made:
    """The editor itself works out which pixels differ, and refuses a picture in which none do."""

    rgb: Rgb
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Located:
    """What a request is about."""

    masks: list[Mask]
    """One for each thing, at the picture's full size, the surest first. There is at least one."""
    notes: tuple[str, ...] = ()
