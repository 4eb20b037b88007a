"""The database's tables, as numbered scripts. A released script never changes: add the next one.

`PRAGMA user_version` holds the number of the last script that has run.
"""

import sqlite3
from contextlib import closing
from importlib import resources

from filelock import FileLock

from veredit.core.errors import RunFolderError
from veredit.core.files import replacing
from veredit.studio.database import Database


def scripts() -> list[str]:
    files = sorted(resources.files(__name__).iterdir(), key=lambda it: it.name)
    return [it.read_text(encoding="utf-8") for it in files if it.name.endswith(".sql")]


def migrate(database: Database, steps: list[str]) -> None:
    """Run the steps that the database lacks, all or none, after copying it to `<name>.v<version>`."""
    with FileLock(database.path.with_name(".migration.lock")):
        version = database.value("PRAGMA user_version")
        if version > len(steps):
            raise RunFolderError(
                f"{database.path} has version {version}, and this Veredit knows only up to {len(steps)}. "
                "Upgrade Veredit."
            )
        if version == len(steps):
            return
        if version:
            backup = database.path.with_name(f"{database.path.name}.v{version}")
            with replacing(backup) as temporary, closing(sqlite3.connect(temporary)) as copy:
                temporary.chmod(0o600)
                database.connection.backup(copy)
        script = "\n".join(["BEGIN IMMEDIATE;", *steps[version:], f"PRAGMA user_version = {len(steps)};"])
        try:
            database.connection.executescript(f"{script} COMMIT;")
        except sqlite3.Error as error:
            database.connection.rollback()
            raise RunFolderError(
                f"{database.path} cannot be upgraded from version {version}, and is unchanged: {error}. "
                "Check the folder's free space, and report this if there is enough."
            ) from error
