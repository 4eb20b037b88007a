"""Handing out work, so that no two people get the same."""

from dataclasses import dataclass
from datetime import timedelta

from veredit.studio import clock
from veredit.studio.database import Database
from veredit.studio.users import User

LEASE = timedelta(minutes=10)
"""An open page renews its leases. Those of a closed one run out."""


@dataclass(frozen=True)
class Queue:
    """The rows of a table that wait for someone. Queues of one name share their leases."""

    name: str
    table: str
    where: str
    """SQL that is true while a row waits. `:user` is the id of the one who asks."""
    order: str
    """SQL. With an index for it and `where`, the table's size does not matter."""

    def next(self, db: Database, user: User, count: int = 1) -> list[int]:
        """The ids of up to `count` rows that are this user's now, those that they already had first."""
        given = {"queue": self.name, "user": user.id, "count": count}
        with db.transaction(durable=False):
            db.execute("DELETE FROM leases WHERE until < ?", [clock.now()])
            held = db.column(
                "SELECT row FROM leases WHERE queue = :queue AND user = :user AND EXISTS "
                f"(SELECT 1 FROM {self.table} WHERE id = row AND ({self.where})) ORDER BY rowid LIMIT :count",
                given,
            )
            held += db.column(
                f"SELECT id FROM {self.table} WHERE ({self.where}) "
                f"AND NOT EXISTS (SELECT 1 FROM leases WHERE queue = :queue AND row = {self.table}.id) "
                "AND NOT EXISTS (SELECT 1 FROM skips WHERE queue = :queue AND skips.user = :user "
                f"AND row = {self.table}.id) ORDER BY {self.order} LIMIT :count",
                given | {"count": count - len(held)},
            )
            db.execute("DELETE FROM leases WHERE queue = :queue AND user = :user", given)
            for id in held:
                db.insert("leases", queue=self.name, row=id, user=user.id, until=clock.after(LEASE))
        return held

    def hold(self, db: Database, user: User, id: int) -> str | None:
        """Lease a row that the user opened by a link or an undo. Gives the name of whoever else has it."""
        with db.transaction(durable=False):
            other = db.value(
                "SELECT name FROM leases JOIN users ON users.id = user "
                "WHERE queue = ? AND row = ? AND user != ? AND until >= ?",
                [self.name, id, user.id, clock.now()],
            )
            if other is None:
                lease = [self.name, id, user.id, clock.after(LEASE)]
                db.execute("INSERT OR REPLACE INTO leases VALUES (?, ?, ?, ?)", lease)
        return other

    def release(self, db: Database, id: int) -> None:
        db.execute("DELETE FROM leases WHERE queue = ? AND row = ?", [self.name, id])

    def skip(self, db: Database, user: User, id: int) -> None:
        """Leave the row to the others."""
        with db.transaction(durable=False):
            db.execute("INSERT OR IGNORE INTO skips VALUES (?, ?, ?)", [self.name, user.id, id])
            db.execute(
                "DELETE FROM leases WHERE queue = ? AND user = ? AND row = ?", [self.name, user.id, id]
            )

    def skipped(self, db: Database, user: User) -> int:
        """How many of the rows that they skipped still wait."""
        return db.value(
            "SELECT count(*) FROM skips WHERE queue = :queue AND skips.user = :user AND EXISTS "
            f"(SELECT 1 FROM {self.table} WHERE id = row AND ({self.where}))",
            {"queue": self.name, "user": user.id},
        )

    def unskip(self, db: Database, user: User) -> None:
        with db.transaction(durable=False):
            db.execute("DELETE FROM skips WHERE queue = ? AND user = ?", [self.name, user.id])


def renew(db: Database, user: User) -> None:
    """Extend the leases that have not run out."""
    with db.transaction(durable=False):
        db.execute(
            "UPDATE leases SET until = ? WHERE user = ? AND until >= ?",
            [clock.after(LEASE), user.id, clock.now()],
        )
