"""Accepting and rejecting machine-made edits, the most doubtful first."""

from typing import Literal

from veredit.studio import items
from veredit.studio.changes import Change
from veredit.studio.errors import InvalidError
from veredit.studio.project import Project
from veredit.studio.queues import Queue
from veredit.studio.texts import typed
from veredit.studio.users import User

Kind = Literal["still", "clip"]
Decision = Literal["accepted", "rejected"]

_WAITING = (
    "state = 'open' AND author IS NULL AND NOT EXISTS "  # and `redoing` is not running it again
    "(SELECT 1 FROM jobs WHERE subject = 'rerun ' || items.id AND +jobs.state IN ('queued', 'running'))"
)
_NARROWED = {None: "", "still": " AND kind = 'still'", "clip": " AND kind = 'clip'"}


def queue(kind: Kind | None = None) -> Queue:
    return Queue("screen", "items", _WAITING + _NARROWED[kind], "doubt DESC, id")


def next_items(project: Project, user: User, count: int = 1, kind: Kind | None = None) -> list[int]:
    user.require("reviewer")
    return queue(kind).next(project.db, user, count)


def decide(project: Project, user: User, id: int, version: int, decision: Decision, note: str = "") -> Change:
    """It takes the place of an earlier decision only if the user has seen that, as `version` shows."""
    user.require("reviewer")
    note = typed(note, "the note")
    digest = items.result_digest(project, items.record_of(project, id))
    with project.change(user, f"screen.{decision}") as change:
        item = change.get("items", id, version)
        if item["author"] is not None:
            raise InvalidError("This is an annotator's pair. Decide on it under Review pairs.")
        if item["state"] in ("unmade", "lost") or (decision == "accepted" and digest is None):
            raise InvalidError("This edit has no result to accept. Run it again, or leave it.")
        change.update("items", id, state=decision, **items.decided(change, digest, note))
        change.describe(f"{decision} {items.name_of(item)}", f"/screen?item={id}")
        queue().release(project.db, id)
    return change
