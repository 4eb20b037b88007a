"""Which result an item has now, so that a judgement holds only for the one that was seen."""

from veredit.studio import items
from veredit.studio.database import Row
from veredit.studio.project import Project

_OF_ITEM = "question IN (SELECT id FROM blind_questions WHERE first = :item OR second = :item)"


def current(project: Project, item: int) -> Row | None:
    """Read the item's result, and give its row of `sightings`, or None if it has no file.

    Trials of another result are marked as outdated, which frees their questions. If the earlier result comes
    back, as after an undo, so do they.
    """
    db, task = project.db, items.get(project, item)["task"]
    given = {
        "item": item,
        "task": task,
        "sha256": items.result_digest(project, items.record_of(project, item)),
    }
    present = "SELECT * FROM sightings WHERE item = :item AND current"
    if (row := db.row(present, given)) and (row["task"], row["sha256"]) == (task, given["sha256"]):
        return row
    with db.transaction(durable=False):
        if given["sha256"]:
            db.execute(
                "INSERT OR IGNORE INTO sightings (item, task, sha256) VALUES (:item, :task, :sha256)", given
            )
        db.execute(
            "UPDATE sightings SET current = (task = :task AND sha256 IS :sha256) WHERE item = :item", given
        )
        db.execute(
            f"UPDATE trials SET outdated = NOT outdated WHERE {_OF_ITEM} AND outdated != EXISTS "
            "(SELECT 1 FROM sightings WHERE sightings.id IN (on_left, on_right) AND NOT current)",
            given,
        )
        if given["sha256"]:
            db.execute(
                f"UPDATE trials SET state = 'lapsed' WHERE {_OF_ITEM} AND +state = 'unreadable'", given
            )
        return db.row(present, given)


def catch_up(project: Project, most: int = -1) -> None:
    """Look at the judged items whose records have changed, or at `most` of them."""
    for item in project.db.column("SELECT item FROM rechecks LIMIT ?", [most]):
        version = project.db.value("SELECT version FROM items WHERE id = ?", [item])
        current(project, item)
        with project.db.transaction(durable=False):
            project.db.execute(
                "DELETE FROM rechecks WHERE item = :item "
                "AND :version = (SELECT version FROM items WHERE id = :item)",
                {"item": item, "version": version},
            )


def check_all(project: Project) -> None:
    """Read every result that was shown, since a file can be replaced without its record."""
    for item in project.db.column("SELECT DISTINCT item FROM sightings"):
        current(project, item)
