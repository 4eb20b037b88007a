"""Runs a robot edit again, with another base or with points on missed hands."""

from typing import Any

from veredit import api
from veredit.review.work import Task
from veredit.studio import items, redoing


def run(task: Task) -> dict[str, Any]:
    project, order, user = task.project, task.job.order, task.user
    assert user is not None
    task.say("Making the edit again")
    (new,) = api.embody_again(
        project.folder.path,
        items.record_of(project, order["item"]).id,
        base=order["base"],
        hands=[api.HandHint(**it) for it in order["hands"]],
        device=task.config.device,
        report=False,
    ).records
    return redoing.finish(project, user, order["item"], order["version"], new)
