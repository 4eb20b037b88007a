"""The cap on calls that may cost money, over a project's whole life."""

from veredit.editors.base import OutOfCallsError
from veredit.editors.settings import Budget
from veredit.studio import clock
from veredit.studio.database import Database


def left(db: Database, most: int | None) -> int | None:
    return None if most is None else max(0, most - db.value("SELECT count(*) FROM editor_calls"))


def out_of_calls(most: int | None) -> OutOfCallsError:
    return OutOfCallsError(
        f"This project's cap of {most} on paid calls is reached. Upload a candidate, or ask an administrator "
        "to start the studio with a higher --max-calls."
    )


class ProjectBudget(Budget):
    """A call is on disk before it is made, so neither a cancelled job nor a restart forgets it."""

    def __init__(self, db: Database, most: int | None) -> None:
        super().__init__(most)
        self._db = db
        self.user: int | None = None
        """Who makes the next call."""

    def spend(self) -> None:
        with self._db.transaction():
            if left(self._db, self.most) == 0:
                raise out_of_calls(self.most)
            self._db.insert("editor_calls", at=clock.now(), user=self.user)
