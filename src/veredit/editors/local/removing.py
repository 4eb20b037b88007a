"""Removing what a request names."""

from veredit.editors.base import FinalEditError, Task
from veredit.editors.local.erasing import TRIES, erased
from veredit.editors.local.finding import locate
from veredit.editors.local.neighbours import with_belongings
from veredit.editors.local.workbench import Made, Workbench
from veredit.language import Change, definite
from veredit.verify.grounding.stuff import is_stuff


def declines(change: Change, task: Task) -> str | None:
    if task.mask is None and change.target and is_stuff(change.target):
        return f"The local editor cannot draw what would be there without {definite(change.target)}."
    return None


def make(bench: Workbench) -> Made:
    task = bench.task
    if task.attempt >= TRIES:
        raise FinalEditError("The local editor has no other way to remove it. Try --mask.")
    located = locate(bench, bench.change.target)
    masks = located.masks if task.mask is not None else [with_belongings(bench, it) for it in located.masks]
    return Made(erased(bench, masks), located.notes)
