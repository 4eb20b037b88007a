"""Asking for a robot edit to be run again, and putting the new one in the old one's place."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from veredit.core.record import Record
from veredit.embody.hints import HandHint
from veredit.studio import items, jobs, reviewed, screening
from veredit.studio.database import Row
from veredit.studio.errors import ConflictError, ForbiddenError, InvalidError
from veredit.studio.jobs import Job
from veredit.studio.mirror import Mirror
from veredit.studio.project import Project
from veredit.studio.users import User

KIND = "redo"


def ask(
    project: Project, user: User, id: int, version: int, base: int | None, hands: Sequence[HandHint]
) -> Job:
    """Until the job ends, the item is handed to nobody."""
    user.require("reviewer")
    bases = {it.rank: it for it in items.record_of(project, id).bases}
    if base is None and not hands:
        raise InvalidError("Pick another base, or click on a missed hand.")
    if base is not None and (base not in bases or bases[base].chosen):
        raise InvalidError("Pick one of this edit's other bases.")
    with project.db.transaction():
        item = items.get(project, id)
        if item["author"] is not None or item["state"] == "lost":
            raise InvalidError("Only a machine's edit that is still in the run folder can be run again.")
        if item["version"] != version:
            raise ConflictError(
                "This edit has changed since you opened it. Look again, and then repeat this."
            )
        if (earlier := latest(project, id)) and earlier.is_active:
            raise ConflictError("This edit is being run again already. Wait for that, or have it cancelled.")
        screening.queue().release(project.db, id)
        order = {"item": id, "version": version, "base": base, "hands": [asdict(it) for it in hands]}
        return jobs.add(project.db, user, KIND, "edits", _subject(id), order)


def finish(project: Project, user: User, id: int, version: int, new: Record) -> dict[str, Any]:
    """The job's result: the new edit's `item`, and the `event` that replaced the old or why it is `kept`.

    Raises InvalidError, and leaves the old one alone, if the new one has no result or the very same.
    """
    if new.result is None:
        raise InvalidError(new.reason or "The edit gave no result. Try another base or another point.")
    Mirror(project).sync()
    made = {"item": project.db.value("SELECT id FROM items WHERE key = ?", [new.id])}
    digest = items.result_digest(project, items.record_of(project, id))
    new_digest = items.result_digest(project, new)
    if new_digest == digest:
        with project.change(user, "screen.unchanged", undoable=False) as change:
            decided = items.decided(change, digest, "it is the same as the edit that it repeats.")
            twin = change.update("items", made["item"], state="replaced", **decided)
            change.describe(f"ran {items.name_of(twin)} again, to no effect", f"/screen?item={id}")
        hints = [it for it in new.notes if it.startswith("The hint")]
        raise InvalidError(" ".join(["The new run gave the very same result.", *hints[-3:]]))
    _carry_ranges(project, user, items.get(project, id), made["item"], new_digest)
    try:
        user.require("reviewer")
        with project.change(user, "screen.replaced") as change:
            item = change.get("items", id)
            if item["version"] != version:
                raise ConflictError(change.last_change("items", id))
            earlier = f" Before that it was {item['state']}: {item['note']}" if item["note"] else ""
            note = f"it was run again as {new.id}.{earlier}"
            change.update("items", id, state="replaced", **items.decided(change, digest, note))
            change.describe(f"replaced {items.name_of(item)} by a new run", f"/screen?item={id}")
    except (ConflictError, ForbiddenError) as error:
        return made | {"kept": f"{error} So the earlier edit stays as it is."}
    return made | {"event": change.id}


def latest(project: Project, id: int) -> Job | None:
    return jobs.latest(project.db, _subject(id))


def count_running(project: Project, kind: screening.Kind | None) -> int:
    """Of the items that wait for a decision."""
    return project.db.value(
        "SELECT count(*) FROM jobs CROSS JOIN items ON items.id = json_extract(order_json, '$.item') "
        "WHERE jobs.state IN ('queued', 'running') AND jobs.kind = ? AND items.state = 'open' "
        "AND items.kind = coalesce(?, items.kind)",
        [KIND, kind],
    )


def of_user(project: Project, user: User) -> list[Job]:
    """Their reruns that still concern them: under way, failed, or with a result that nobody has judged."""
    asked = project.db.column(
        "SELECT id FROM jobs WHERE kind = ? AND user = ? ORDER BY id DESC LIMIT ?",
        [KIND, user.id, jobs.MOST_WAITING],
    )
    return [job for job in (jobs.get(project.db, id) for id in asked) if _concerns(project, job)]


def _carry_ranges(project: Project, user: User, old: Row, new: int, digest: str | None) -> None:
    """Frames that a person rejected stay so until someone has seen that they are mended."""
    if reviewed.ranges_of(old):
        with project.change(user, "frames.carried") as change:
            change.update("items", new, frames=old["frames"], **items.decided(change, digest))
            change.describe(
                f"kept the rejected frames of {items.name_of(old)} in its new run", f"/screen?item={new}"
            )


def _concerns(project: Project, job: Job) -> bool:
    if job.state == "done":
        return items.get(project, job.result["item"])["state"] == "open"
    if job.state == "failed":
        item = items.get(project, job.order["item"])
        return item["version"] == job.order["version"] and latest(project, item["id"]) == job
    return job.is_active


def _subject(id: int) -> str:
    return f"rerun {id}"  # `screening` looks for this
