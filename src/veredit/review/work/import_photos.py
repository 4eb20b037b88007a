"""The photos that `veredit review --photos` names."""

from pathlib import Path
from typing import Any

from veredit.review.work import Task
from veredit.studio.curation import importing, opinions

_MOST_LISTED = 500


def run(task: Task) -> dict[str, Any]:
    paths = [Path(it) for it in task.job.order["paths"]]
    outcome = importing.import_photos(task.project, task.user, paths, task.say)
    if task.config.vlm:
        opinions.order(task.project.db)
    counts = {"added": outcome.added, "known": outcome.known, "refused": len(outcome.refused)}
    return counts | {"refusals": outcome.refused[:_MOST_LISTED]}
