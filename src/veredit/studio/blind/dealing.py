"""Which question a rater gets next, in a time that does not depend on how many there are.

A question that someone has begun comes first, so that repeats are completed. Each rater's bookmark passes
over each of those once. Failing that, a fresh one is drawn at random.
"""

import secrets

from veredit.studio import clock, tokens
from veredit.studio.blind.plan import Kind, Quota
from veredit.studio.database import Database, Row
from veredit.studio.queues import LEASE
from veredit.studio.users import User, is_team

_OPEN_TO_USER = (
    "kind = :kind AND live AND NOT (:team AND EXISTS "
    "(SELECT 1 FROM items WHERE items.id IN (first, second) AND author = :user))"
)
_BEGUN = f"""
    SELECT id, turn FROM blind_questions AS q WHERE turn >= :turn AND {_OPEN_TO_USER}
    AND :raters + (lot < :repeat_percent) > (
        SELECT count(*) FROM trials INDEXED BY trials_by_question JOIN users ON users.id = user
        WHERE question = q.id AND state IN ('held', 'answered') AND NOT outdated AND NOT suspended
    ) AND NOT EXISTS (
        SELECT 1 FROM trials WHERE question = q.id AND user = :user AND state != 'lapsed' AND NOT outdated
    ) ORDER BY turn LIMIT 1"""
_FRESH = (
    f"SELECT id FROM blind_questions WHERE turn IS NULL AND {_OPEN_TO_USER} AND place {{}} :place "
    "ORDER BY place LIMIT 1"
)
_NEXT_TURN = "SELECT coalesce(max(turn), 0) + 1 FROM blind_questions WHERE turn NOT NULL"
_LEASED = "SELECT 1 FROM leases WHERE queue = 'blind' AND row = trials.id AND until >= :now"


def deal(db: Database, user: User, kind: Kind, quota: Quota, count: int) -> list[Row]:
    """Up to `count` trials that are this user's now, those that they already had first."""
    given = {"kind": kind, "user": user.id, "count": count, **quota.model_dump()}
    with db.transaction(durable=False):
        given |= {"team": is_team(db), "now": clock.now()}
        db.execute(
            "UPDATE trials SET state = 'lapsed' WHERE state = 'held' AND kind = :kind AND (outdated OR iif("
            f"user = :user, NOT EXISTS (SELECT 1 FROM blind_questions WHERE id = question AND {_OPEN_TO_USER}"
            f"), NOT EXISTS ({_LEASED})))",
            given,
        )
        held = db.column(
            "SELECT id FROM trials WHERE state = 'held' AND kind = :kind AND user = :user "
            "ORDER BY id LIMIT :count",
            given,
        )
        while len(held) < count and (question := _begun(db, given) or _fresh(db, given)):
            held.append(_hold(db, user, kind, question))
        for id in held:
            db.execute(
                "INSERT OR REPLACE INTO leases VALUES ('blind', ?, ?, ?)", [id, user.id, clock.after(LEASE)]
            )
        return [row for id in held for row in db.rows("SELECT * FROM trials WHERE id = ?", [id])]


def release(db: Database, trial: Row, state: str) -> None:
    """Leave an unanswered trial's question to the others."""
    with db.transaction(durable=False):
        db.execute("UPDATE trials SET state = ? WHERE id = ? AND state != 'answered'", [state, trial["id"]])
        db.execute("DELETE FROM leases WHERE queue = 'blind' AND row = ?", [trial["id"]])


def _begun(db: Database, given: Row) -> int | None:
    suspended = db.column("SELECT id FROM users WHERE suspended")
    terms = str([given["raters"], given["repeat_percent"], given["team"], suspended])
    key = [given["user"], given["kind"], terms]
    turn = db.value("SELECT turn FROM bookmarks WHERE user = ? AND kind = ? AND terms = ?", key)
    found = db.row(_BEGUN, given | {"turn": turn or 0})
    reached = found["turn"] if found else db.value(_NEXT_TURN)
    db.execute("INSERT OR REPLACE INTO bookmarks VALUES (?, ?, ?, ?)", [*key, reached])
    return found["id"] if found else None


def _fresh(db: Database, given: Row) -> int | None:
    """From a new place each time. In a fixed order, a batch that came late would jump the queue."""
    given = given | {"place": secrets.randbits(64) - 2**63}
    if id := db.value(_FRESH.format(">="), given) or db.value(_FRESH.format("<"), given):
        db.execute(f"UPDATE blind_questions SET turn = ({_NEXT_TURN}) WHERE id = ?", [id])
    return id


def _hold(db: Database, user: User, kind: Kind, question: int) -> int:
    """A trial that lapsed comes back as it was, with the same sides."""
    if id := db.value(
        "SELECT id FROM trials WHERE question = ? AND user = ? AND NOT outdated", [question, user.id]
    ):
        db.update("trials", id, state="held")
        return id
    flipped = kind == "compare" and secrets.randbits(1)
    return db.insert(
        "trials",
        token=tokens.new(),
        question=question,
        kind=kind,
        user=user.id,
        flipped=flipped,
        state="held",
    )
