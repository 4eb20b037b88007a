"""Slow work, which waits in the database for a worker process."""

import json
from dataclasses import dataclass
from typing import Any, Literal, get_args

from veredit.core.files import printable
from veredit.studio import clock
from veredit.studio.database import Database, Row
from veredit.studio.errors import ForbiddenError, MissingError, TooManyError
from veredit.studio.users import User

Lane = Literal["quick", "edits", "chores", "charts"]
"""Each has its own worker: for clicks, for editors and judges, for batches, and for the dashboard."""
LANES: tuple[Lane, ...] = get_args(Lane)

MOST_WAITING = 20
"""For one person, in one lane."""

_ACTIVE = "state IN ('queued', 'running')"


@dataclass(frozen=True)
class Job:
    id: int
    kind: str
    subject: str
    """What it is for, so that a reloaded page finds it again: "draft 12"."""
    user: int | None
    order: dict[str, Any]
    state: Literal["queued", "running", "done", "failed", "cancelled"]
    message: str
    """How far it is, or why it failed."""
    result: Any
    ahead: int
    """How many jobs go before it."""

    @property
    def is_active(self) -> bool:
        return self.state in ("queued", "running")


def add(db: Database, user: User | None, kind: str, lane: Lane, subject: str, order: dict[str, Any]) -> Job:
    with db.transaction():
        who = user and user.id
        waiting = db.value(
            f"SELECT count(*) FROM jobs WHERE {_ACTIVE} AND lane = ? AND user = ?", [lane, who]
        )
        if waiting >= MOST_WAITING:
            raise TooManyError(f"You have {waiting} jobs waiting. Let some finish, or cancel them.")
        columns = {"kind": kind, "lane": lane, "subject": subject, "order_json": json.dumps(order)}
        return get(db, db.insert("jobs", **columns, user=who, at=clock.now()))


def get(db: Database, id: int) -> Job:
    if row := db.row("SELECT * FROM jobs WHERE id = ?", [id]):
        return _job(db, row)
    raise MissingError("There is no such job. Reload the page.")


def about(db: Database, subject: str, most: int = 20) -> list[Job]:
    """The latest first."""
    rows = db.rows("SELECT * FROM jobs WHERE subject = ? ORDER BY id DESC LIMIT ?", [subject, most])
    return [_job(db, row) for row in rows]


def latest(db: Database, subject: str) -> Job | None:
    return next(iter(about(db, subject, 1)), None)


def cancel(db: Database, user: User, id: int) -> Job:
    if get(db, id).user != user.id and not user.has("admin"):
        raise ForbiddenError("Only its owner or an administrator can cancel a job.")
    with db.transaction():
        db.execute(
            f"UPDATE jobs SET state = 'cancelled', message = 'Cancelled.' WHERE id = ? AND {_ACTIVE}", [id]
        )
    return get(db, id)


def take(db: Database, lane: Lane) -> Job | None:
    """Mark the lane's oldest waiting job as running."""
    oldest = "SELECT id FROM jobs WHERE state = 'queued' AND lane = ? ORDER BY id LIMIT 1"
    if db.value(oldest, [lane]) is None:
        return None
    with db.transaction(durable=False):
        if id := db.value(oldest, [lane]):
            db.update("jobs", id, state="running")
    return get(db, id) if id else None


def report(db: Database, id: int, message: str, state: str = "running", result: Any = None) -> None:
    """Say how far a running job is, or end it."""
    with db.transaction(durable=state != "running"):
        db.execute(
            "UPDATE jobs SET state = ?, message = ?, result_json = ? WHERE id = ? AND state = 'running'",
            [state, printable(message), json.dumps(result), id],
        )


def fail_running(db: Database) -> None:
    """After a restart. They are not run again unasked, since a hosted editor may have been paid."""
    for id in db.column("SELECT id FROM jobs WHERE state = 'running'"):
        report(db, id, "The studio stopped while this was running. Start it again.", "failed")


def _job(db: Database, row: Row) -> Job:
    before = f"SELECT count(*) FROM jobs WHERE {_ACTIVE} AND lane = :lane AND id < :id"
    return Job(
        **{name: row[name] for name in ("id", "kind", "subject", "user", "state", "message")},
        order=json.loads(row["order_json"]),
        result=json.loads(row["result_json"] or "null"),
        ahead=db.value(before, row) if row["state"] == "queued" else 0,
    )
