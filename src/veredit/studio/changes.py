"""Changes that have an author and a time, that never overwrite another unseen, and that can be undone."""

import json
from typing import Any

from veredit.studio import clock
from veredit.studio.database import Database, Row
from veredit.studio.errors import ConflictError, MissingError
from veredit.studio.users import User

STUDIO = "The studio"
"""The author of what nobody asked for."""


class Change:
    """One event. It notes how each row was before, for `history.undo`. Make one with `Project.change`."""

    def __init__(self, db: Database, user: User | None, action: str, *, undoable: bool) -> None:
        self.db, self.user, self.at = db, user, clock.now()
        author = {"user": user.id, "role": user.role} if user else {}
        self.id = db.insert("events", at=self.at, **author, action=action, summary=action, undoable=undoable)
        self.summary = action
        self.link: str | None = None

    def describe(self, summary: str, link: str | None = None) -> None:
        """Say what was done, in words that follow a name ("accepted kitchen.jpg"), and on which page."""
        self.summary, self.link = summary, link
        self.db.update("events", self.id, summary=summary, link=link)

    def get(self, table: str, id: int | str, version: int | None = None) -> Row:
        """The row. Raises ConflictError if it is no longer at the `version` that the user saw."""
        row = self.db.row(f"SELECT * FROM {table} WHERE id = ?", [id])
        if row is None:
            raise MissingError("That is no longer here. Reload the page.")
        if version is not None and row["version"] != version:
            raise ConflictError(
                f"{self.last_change(table, id)} Your change was not saved. Look again, and repeat it if it "
                "still holds."
            )
        return row

    def insert(self, table: str, /, **values: Any) -> int:
        rowid = self.db.insert(table, **values)
        row = self.get(table, values.get("id", rowid))
        self._note(table, row["id"], None, row)
        return rowid

    def update(self, table: str, id: int | str, version: int | None = None, /, **values: Any) -> Row:
        """Gives the row as it now is. Raises as `get` does."""
        before = self.get(table, id, version)
        self.db.update(table, id, **values, version=before["version"] + 1)
        after = self.get(table, id)
        self._note(table, id, {name: before[name] for name in values}, {name: after[name] for name in values})
        return after

    def delete(self, table: str, id: int | str, version: int | None = None) -> None:
        self._note(table, id, self.get(table, id, version), None)
        self.db.execute(f"DELETE FROM {table} WHERE id = ?", [id])

    def last_change(self, table: str, id: int | str, *, since: int | None = None) -> str:
        """A sentence on who changed the row last. Changes that were made and undone `since` do not count."""
        stands = (
            "AND undone_by IS NULL AND NOT EXISTS "
            "(SELECT 1 FROM events AS undone WHERE undone.id > :since AND undone.undone_by = events.id) "
        )
        event = self.db.row(
            "SELECT events.*, users.name AS author FROM event_rows "
            "JOIN events ON events.id = event LEFT JOIN users ON users.id = events.user "
            "WHERE event_rows.name = :table AND row = :id AND event != :own "
            f"{stands if since else ''}ORDER BY event DESC LIMIT 1",
            {"table": table, "id": id, "own": self.id, "since": since},
        )
        if event is None:
            return "This has changed since you opened it."
        who = "You" if self.user and event["user"] == self.user.id else event["author"] or STUDIO
        return f"{who} {event['summary']} in the meantime, at {clock.in_words(event['at'])}."

    def _note(self, table: str, id: int | str, before: Row | None, after: Row | None) -> None:
        texts = [None if it is None else json.dumps(it) for it in (before, after)]
        self.db.insert("event_rows", event=self.id, name=table, row=id, before=texts[0], after=texts[1])


def amend(db: Database, table: str, id: int, **values: Any) -> None:
    """Give other values to columns that a change has set, as a late part of it: it can still be undone.

    The version stays, so that nobody who has the row open meets a conflict. Call it in a transaction.
    """
    row = db.row(f"SELECT {', '.join(values)} FROM {table} WHERE id = ?", [id]) or {}
    db.update(table, id, **values)
    standing = db.rows(
        "SELECT event_rows.rowid AS at, after FROM event_rows JOIN events ON events.id = event "
        "WHERE name = ? AND row = ? AND undoable AND undone_by IS NULL ORDER BY event DESC",
        [table, id],
    )
    for noted in standing:
        if row.items() <= (after := json.loads(noted["after"] or "{}")).items():
            text = json.dumps(after | values)
            db.execute("UPDATE event_rows SET after = ? WHERE rowid = ?", [text, noted["at"]])
            break
