"""Keeping photos for stage 3, and swapping them out."""

from collections.abc import Mapping
from typing import Literal

from veredit.studio.changes import Change
from veredit.studio.database import Database, Row
from veredit.studio.errors import ConflictError, ForbiddenError, InvalidError
from veredit.studio.project import Project
from veredit.studio.queues import Queue
from veredit.studio.texts import brief, typed
from veredit.studio.users import User

Decision = Literal["kept", "swapped"]

QUEUE = Queue("curate", "photos", "state = 'new'", "id")
MOST_AT_ONCE = 2000
"""Nobody else can save while one change is written."""

REASONS = ("Odd artifacts", "Poor quality or blur", "Low resolution", "Too little content", "Near-duplicate")
"""Those that the pages offer. Any other may be typed."""


def next_photos(project: Project, user: User, count: int = 1) -> list[int]:
    user.require("annotator")
    return QUEUE.next(project.db, user, count)


def may_decide(user: User, photo: Row) -> bool:
    return photo["state"] == "new" or photo["curator"] == user.id or user.has("admin")


def user_of(db: Database, id: int) -> str | None:
    """The name of whoever has made a pair from the photo, or is making one."""
    return db.value("SELECT name FROM photos_in_use JOIN users ON users.id = author WHERE photo = ?", [id])


def decide(
    project: Project, user: User, versions: Mapping[int, int], decision: Decision, reason: str = ""
) -> Change:
    """All of the photos or none. `versions` gives each one's id, with the version that the user saw."""
    user.require("admin" if len(versions) > 1 else "annotator")
    if not 0 < len(versions) <= MOST_AT_ONCE:
        raise InvalidError(f"Choose from 1 to {MOST_AT_ONCE:,} photos, not {len(versions):,}.")
    why = typed(reason, "the reason", longest=200, required=True) if decision == "swapped" else None
    with project.change(user, f"curate.{decision}") as change:
        for id, version in versions.items():
            photo = change.get("photos", id, version)
            if not may_decide(user, photo):
                raise ForbiddenError(
                    "Only its curator or an administrator can change what became of a photo."
                )
            if decision == "swapped" and (maker := user_of(project.db, id)):
                raise ConflictError(
                    f"{maker} has a pair or a draft from {brief(photo['title'])}, so it stays kept, and "
                    "nothing was swapped. Leave that photo out, or have them give the draft up first."
                )
            change.update("photos", id, state=decision, curator=user.id, reason=why)
            QUEUE.release(project.db, id)
        verb = "kept" if decision == "kept" else "swapped out"
        if len(versions) == 1:
            change.describe(f"{verb} {brief(photo['title'])}", f"/curate?photo={id}")
        else:
            change.describe(f"{verb} {len(versions):,} photos", f"/curate/photos?state={decision}")
    return change
