"""How far each kind of work is."""

from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from veredit.studio import items
from veredit.studio.project import Project

DAYS = 14

_DECIDED = f"state IN {items.DECIDED}"


@dataclass(frozen=True)
class Overview:
    machine: Counter[str]
    """Machine-made edits by state."""
    pairs: Counter[str]
    photos: Counter[str]
    overruled: int
    """Machine-made edits that a person accepted and the verifier rejected, or the other way round."""
    by_day: dict[str, int]
    """The decisions that stand, for each of the last days in UTC."""
    by_person: dict[str, int]
    """The same over those days, the most first."""


def overview(project: Project) -> Overview:
    db, today = project.db, datetime.now(UTC).date()
    by_day = {str(today - timedelta(days=ago)): 0 for ago in reversed(range(DAYS))}
    by_person: Counter[str] = Counter()
    for row in db.rows(
        "SELECT substr(decided_at, 1, 10) AS day, coalesce(users.name, decider, 'Not known') AS who, "
        f"count(*) AS n FROM items LEFT JOIN users ON users.id = decided_by WHERE {_DECIDED} GROUP BY 1, 2"
    ):
        if row["day"] in by_day:
            by_day[row["day"]] += row["n"]
            by_person[row["who"]] += row["n"]
    photos = db.rows("SELECT state, n FROM photo_tallies WHERE n")
    return Overview(
        machine=items.tally(project, pairs=False),
        pairs=items.tally(project, pairs=True),
        photos=Counter({row["state"]: row["n"] for row in photos}),
        overruled=db.value(
            "SELECT count(*) FROM items WHERE state IN ('accepted', 'rejected') AND author IS NULL "
            "AND verdict IN ('accepted', 'rejected') AND verdict != state"
        ),
        by_day=by_day,
        by_person=dict(by_person.most_common()),
    )


def revision(project: Project) -> int:
    """A number that grows whenever an item is added or changed."""
    return project.db.value("SELECT sum(seq) FROM sqlite_sequence WHERE name IN ('items', 'unsent')") or 0
