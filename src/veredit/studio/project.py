"""A run folder with the studio's database in it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from veredit.core.errors import RunFolderError
from veredit.core.runfolder import RunFolder
from veredit.studio import migrations
from veredit.studio.changes import Change
from veredit.studio.database import Database
from veredit.studio.users import User

SUBFOLDER = "review"

Document = TypeVar("Document", bound=BaseModel)


def database_of(path: Path) -> Path:
    return path / SUBFOLDER / "studio.db"


def has_studio(path: Path) -> bool:
    return database_of(path).is_file()


class Project:
    """Any number of threads and processes may use one."""

    def __init__(self, path: Path) -> None:
        """Makes the run folder and the database if they are missing, and upgrades an older database."""
        self.folder = RunFolder.create(path)
        self.root = self.folder.path.resolve()
        self.home = self.folder.path / SUBFOLDER
        self.db = Database(database_of(self.folder.path))
        try:
            self.home.mkdir(exist_ok=True)
            if not self.db.path.exists():
                self.db.path.touch(0o600)  # it holds the hashes of passwords
            migrations.migrate(self.db, migrations.scripts())
        except OSError as error:
            raise RunFolderError(
                f"The studio cannot keep its files in {self.home}: {error.strerror or error}. "
                "Move what is in the way, or check the folder's permissions."
            ) from error

    @property
    def name(self) -> str:
        return self.root.name

    @contextmanager
    def change(self, user: User | None, action: str, *, undoable: bool = True) -> Iterator[Change]:
        """A transaction that is on disk, with its event, when the block ends. Do nothing slow in it."""
        with self.db.transaction():
            yield Change(self.db, user, action, undoable=undoable and user is not None)

    def document(self, name: str, kind: type[Document]) -> tuple[Document, int]:
        """Settings or texts of the project's own, or else the kind's defaults, and their version."""
        row = self.db.row("SELECT * FROM documents WHERE id = ?", [name]) or {"body": "{}", "version": 1}
        return kind.model_validate_json(row["body"]), row["version"]

    def save_document(self, change: Change, name: str, document: BaseModel, version: int | None) -> int:
        """Gives the new version. Raises ConflictError if someone has saved since `version`."""
        self.db.execute("INSERT OR IGNORE INTO documents (id, body) VALUES (?, '{}')", [name])
        return change.update("documents", name, version, body=document.model_dump_json())["version"]
