"""What undoing a review or a payment takes, beyond putting rows back."""

from veredit.studio import items
from veredit.studio.changes import Change
from veredit.studio.database import Row
from veredit.studio.errors import ConflictError
from veredit.studio.ledger import entries
from veredit.studio.project import Project
from veredit.studio.tiers import handing
from veredit.studio.users import User


def follow_up(project: Project, change: Change, user: User, event: Row) -> None:
    """For `history.undo`, once the event's rows are back. An error from here cancels the undo."""
    db, area = project.db, event["action"].partition(".")[0]
    if area == "rewards":
        entries.take_back(change, event["id"])
    elif area == "check":
        id = db.value("SELECT row FROM event_rows WHERE event = ? AND name = 'items'", [event["id"]])
        handing.require_other(db, user, pair := items.get(project, id))
        # A pair that has been round again looks as it did when it was reopened, but is another.
        if db.value(
            "SELECT 1 FROM event_rows JOIN events ON events.id = event WHERE name = 'records' AND row = ? "
            "AND event > ? AND action != 'undo' AND undone_by IS NULL",
            [id, event["id"]],
        ):
            raise ConflictError("Its author has submitted this pair again since, so that cannot be undone.")
        entries.settle(project, change, pair, undoing=event["id"])
