"""Rejecting a range of a robot clip's frames. `reviewed` carries it into the record and the trajectory."""

import json

from veredit.core.record import FrameRun
from veredit.embody.checks import STAGE_OF_CAUSE
from veredit.report.audit import NO_HAND, in_words
from veredit.studio import items, reviewed
from veredit.studio.changes import Change
from veredit.studio.database import Row
from veredit.studio.errors import InvalidError
from veredit.studio.project import Project
from veredit.studio.users import User

OTHER = "other"
STAGES: dict[str, str | None] = {**STAGE_OF_CAUSE, NO_HAND: None, OTHER: "review"}
"""By cause. A person's range counts under the stage that a check would have blamed."""


def words_for(cause: str) -> str:
    return "Another cause" if cause == OTHER else in_words(cause)


def reject(project: Project, user: User, id: int, version: int, first: int, last: int, cause: str) -> Change:
    """Frames count from 0, and `last` is one of them. Where it overlaps earlier ranges, its cause holds."""
    user.require("reviewer")
    record = items.record_of(project, id)
    if cause not in STAGES:
        raise InvalidError(f"Choose a cause for these frames: one of {', '.join(STAGES)}.")
    digest = items.result_digest(project, record)
    with project.change(user, "frames.rejected") as change:
        item = change.get("items", id, version)
        if item["kind"] != "clip" or record.frames is None:
            raise InvalidError("Only a robot clip has frames to reject. Accept or reject this edit whole.")
        if digest is None or item["state"] == "lost":
            raise InvalidError("This clip's result is missing from the project's folder. Put it back first.")
        if not 0 <= first <= last < record.frames.total:
            raise InvalidError(f"Mark a range within frames 0 to {record.frames.total - 1}, its start first.")
        run = FrameRun(first=first, last=last, cause=cause, stage=STAGES[cause])
        kept = [it for it in reviewed.ranges_of(item) if not first <= it.first <= it.last <= last]
        author = {} if item["decided_at"] else items.decided(change, digest)
        _store(change, item, [*kept, run], author | {"seen_sha256": digest}, f"rejected {_in_words(run)}")
    return change


def restore(project: Project, user: User, id: int, version: int, first: int, last: int) -> Change:
    """Take back the rejection of a range."""
    user.require("reviewer")
    with project.change(user, "frames.restored") as change:
        item = change.get("items", id, version)
        ranges = reviewed.ranges_of(item)
        run = next((it for it in ranges if (it.first, it.last) == (first, last)), None)
        if run is None:
            raise InvalidError("That range is not among the rejected ones. Reload the page.")
        ranges.remove(run)
        is_untouched = item["state"] == "open" and not ranges
        _store(change, item, ranges, items.UNDECIDED if is_untouched else {}, f"restored {_in_words(run)}")
    return change


def _store(change: Change, item: Row, ranges: list[FrameRun], columns: Row, what: str) -> None:
    change.update("items", item["id"], frames=json.dumps([it.model_dump() for it in ranges]), **columns)
    change.describe(f"{what} of {items.name_of(item)}", f"/screen?item={item['id']}")


def _in_words(run: FrameRun) -> str:
    return f"frame {run.first}" if run.first == run.last else f"frames {run.first} to {run.last}"
