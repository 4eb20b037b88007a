"""The verifier's verdict on a candidate."""

from functools import cache
from typing import Any

from veredit import api
from veredit.core.errors import failure_of
from veredit.core.files import printable
from veredit.review.work import Task
from veredit.studio import files
from veredit.studio.making import candidates, orders, pictures, submitting
from veredit.studio.making.candidates import Candidate, Verdict
from veredit.studio.making.drafts import Draft
from veredit.verify.verifier import Verifier


def run(task: Task) -> dict[str, int]:
    draft = orders.draft_of(task.project, task.job)
    candidate = candidates.get(task.project, draft, task.job.order["candidate"])
    earlier = candidate.verdict
    if not (earlier and earlier.basis == draft.basis and earlier.status != "failed"):
        judge(task, draft, candidate)
    return {"candidate": candidate.id}


def judge(task: Task, draft: Draft, candidate: Candidate) -> None:
    """Stores the verdict, or the verifier's failure."""
    task.say("Checking the result")
    project = task.project
    try:
        with files.scratch(project) as scratch:
            inputs = pictures.inputs_of(project, draft, scratch)
            result = files.path_of(project, candidate.file)
            record = api.verify(
                inputs.source, result, draft.work.instruction, mask=inputs.mask, judge=verifier_of(task)
            )
        found = record.model_dump(include={"status", "reason", "score", "reasoning", "principles"})
        verdict = Verdict(basis=draft.basis, settings=record.provenance.get("settings", {}), **found)
    except Exception as error:  # the picture may have been paid for, and a person can still judge it
        verdict = Verdict(basis=draft.basis, status="failed", reason=printable(failure_of(error)[1]))
    candidates.note_verdict(project, candidate.id, verdict)
    submitting.attach_verdict(project, draft, candidate.id)


def verifier_of(task: Task) -> Verifier:
    config = task.config
    shared = config.model_dump(include={"adapter", "detector", "matcher", "segmenter", "device"})
    return _verifier(config.judge, base_url=config.judge_url, **shared)


@cache
def _verifier(judge: str, **options: Any) -> Verifier:
    return api.verifier(judge, **options)
