"""The slow things that an annotator asks for, as jobs. Each carries the work as it then was."""

import secrets
from dataclasses import replace
from typing import Any

from veredit.editors.names import HOSTED, LOCAL, ROBOT
from veredit.studio import jobs
from veredit.studio.errors import InvalidError
from veredit.studio.making import calls, candidates, drafts
from veredit.studio.making.drafts import Draft
from veredit.studio.making.masks import Box
from veredit.studio.making.work import Work
from veredit.studio.project import Project
from veredit.studio.users import User

_CLICKS_KEPT = 8


def reads_only_instructions(editor: str) -> bool:
    return editor in (*LOCAL, ROBOT)


def is_paid(editor: str) -> bool:
    return editor.partition(":")[0] in (*HOSTED, "python")


def editor_of(work: Work, offered: tuple[str, ...]) -> str:
    return work.editor if work.editor in offered else offered[0]


def prompt_of(work: Work, editor: str) -> str:
    return work.instruction if reads_only_instructions(editor) else str(getattr(work, work.prompt))


def generate(
    project: Project, user: User, id: int, revision: int, offered: tuple[str, ...], max_calls: int | None
) -> jobs.Job:
    draft = drafts.to_change(project, user, id, revision)
    work = draft.work
    if work.editor not in (None, *offered):
        raise InvalidError(f"That editor is not on offer here. Choose one of: {', '.join(offered)}.")
    editor = editor_of(work, offered)
    if not work.instruction:
        raise InvalidError("Write the instruction first.")
    if not (prompt := prompt_of(work, editor)):
        raise InvalidError("Describe the result first, or give the editor the instruction.")
    if is_paid(editor) and calls.left(project.db, max_calls) == 0:
        raise calls.out_of_calls(max_calls)
    order = _order(draft, editor=editor, prompt=prompt, seed=secrets.randbelow(2**20))
    return jobs.add(project.db, user, "make_candidate", "edits", draft.subject, order)


def check(project: Project, user: User, id: int, revision: int, candidate: int) -> jobs.Job:
    draft = drafts.to_change(project, user, id, revision)
    candidates.fitting(project, draft, candidate)
    if not draft.work.instruction:
        raise InvalidError("Write the instruction first, since that is what the verifier checks.")
    return check_as_it_is(project, user, draft, candidate)


def check_as_it_is(project: Project, user: User, draft: Draft, candidate: int) -> jobs.Job:
    order = _order(draft, candidate=candidate)
    return jobs.add(project.db, user, "make_verdict", "edits", draft.subject, order)


def select(project: Project, user: User, id: int, crop: Box, point_xy: tuple[int, int] | None) -> jobs.Job:
    """Outline what lies at a point of the photo. Without one, only get ready to."""
    draft = drafts.to_change(project, user, id)
    Work(crop=crop).checked(draft.size_wh)
    if point_xy and not all(crop[axis] <= point_xy[axis] < crop[axis + 2] for axis in (0, 1)):
        raise InvalidError("That point lies outside the crop. Click inside it.")
    subject = f"clicks of {user.id}"
    with project.db.transaction(durable=False):  # outlines are large, and of use only once
        project.db.execute(
            "DELETE FROM jobs WHERE state NOT IN ('queued', 'running') AND id IN "
            f"(SELECT id FROM jobs WHERE subject = ? ORDER BY id DESC LIMIT -1 OFFSET {_CLICKS_KEPT})",
            [subject],
        )
        order = {"draft": id, "crop": crop, "point": point_xy}
        return jobs.add(project.db, user, "make_outline", "quick", subject, order)


def draft_of(project: Project, job: jobs.Job) -> Draft:
    """As it was when the job was asked for."""
    return replace(drafts.get(project, job.order["draft"]), work=Work.model_validate(job.order["work"]))


def _order(draft: Draft, **more: Any) -> dict[str, Any]:
    return {"draft": draft.id, "work": draft.work.model_dump(mode="json")} | more
