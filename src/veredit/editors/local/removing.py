"""Removing what a request names."""

from veredit.editors.base import Task
from veredit.editors.local.erasing import erased
from veredit.editors.local.finding import locate
from veredit.editors.local.workbench import Made, Workbench
from veredit.language import Change


def declines(change: Change, task: Task) -> str | None:
    return None


def make(bench: Workbench) -> Made:
    located = locate(bench, bench.change.target)
    return Made(erased(bench, located.masks), located.notes)
