"""Hands each change to the module that makes its kind."""

from dataclasses import replace
from importlib import import_module
from typing import Protocol

from veredit import language
from veredit.editors.base import Draft, FinalEditError, Task
from veredit.editors.local import counting
from veredit.editors.local.workbench import Made, Workbench
from veredit.language import Action, Change
from veredit.verify.studies import Studies
from veredit.vision.fill import Inpainter

_MODULES: dict[Action, str] = {
    "remove": "removing",
    "recolour": "recolouring",
    "move": "arranging",
    "resize": "arranging",
    "count": "counting",
    "add": "adding",
    "replace": "adding",
    "background": "backgrounds",
    "adjust": "adjusting",
    "reframe": "reframing",
}


class Operation(Protocol):
    """What each of those modules has."""

    def declines(self, change: Change, task: Task) -> str | None: ...

    def make(self, bench: Workbench) -> Made: ...


class LocalEditor:
    name = "local"

    def __init__(self, studies: Studies, inpainter: Inpainter) -> None:
        self._studies, self._inpainter = studies, inpainter

    def declines(self, task: Task) -> str | None:
        changes = language.read(task.instruction).changes
        if not changes:
            return "It asks for no change."
        for change in changes:
            if change.action not in _MODULES:
                return f"The local editor has no way to do “{change.text}”: it draws nothing new."
            if why := _operation(change, task).declines(change, task):
                return why
        return None

    def edit(self, task: Task) -> Draft:
        if why := self.declines(task):
            raise FinalEditError(why)
        rgb, notes = task.rgb, list[str]()
        for change in language.read(task.instruction).changes:
            bench = Workbench(replace(task, rgb=rgb), change, self._studies, self._inpainter)
            made = _operation(change, task).make(bench)
            if not (made.rgb != rgb).any():
                raise FinalEditError(f"“{change.text}” would leave the picture just as it is.")
            rgb = made.rgb
            notes += made.notes
        return Draft(rgb, (rgb != task.rgb).any(axis=2), tuple(notes))


def _operation(change: Change, task: Task) -> Operation:
    """Another of what is there is a copy, unless there is a reference and no original is named."""
    is_copy = counting.asks_for_copies(change) and bool(change.original or not task.references)
    return counting if is_copy else import_module(f"{__package__}.{_MODULES[change.action]}")
