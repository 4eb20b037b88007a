"""SQLite in WAL mode, for many threads and several processes."""

import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from veredit.core.errors import RunFolderError

Row = dict[str, Any]
Parameters = Sequence[Any] | Mapping[str, Any]

_PATIENCE_S = 60
_OLDEST = 3, 34


class Database:
    """Each thread has a connection of its own. Values always go in as parameters, never as SQL."""

    def __init__(self, path: Path) -> None:
        if sqlite3.sqlite_version_info < _OLDEST:
            raise RunFolderError(
                f"The studio needs SQLite {_OLDEST[0]}.{_OLDEST[1]} or later, and this Python has "
                f"{sqlite3.sqlite_version}. Use a Python from python.org or conda-forge."
            )
        self.path = path
        self._local = threading.local()
        # SQLite lets a writer that has to wait sleep for up to 0.1 s at a time. A lock wakes it at once.
        self._turn = threading.Lock()

    def rows(self, sql: str, parameters: Parameters = ()) -> list[Row]:
        return self.execute(sql, parameters).fetchall()

    def row(self, sql: str, parameters: Parameters = ()) -> Row | None:
        return next(iter(self.rows(sql, parameters)), None)

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        """The first column of the first row, or None."""
        return next(iter(self.column(sql, parameters)), None)

    def column(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        return [next(iter(row.values())) for row in self.execute(sql, parameters)]

    def execute(self, sql: str, parameters: Parameters = ()) -> sqlite3.Cursor:
        with self._explained():
            return self.connection.execute(sql, parameters)

    def insert(self, table: str, **values: Any) -> int:
        """Gives the row's id. The names come from the code."""
        marks = ", ".join("?" * len(values))
        cursor = self.execute(
            f"INSERT INTO {table} ({', '.join(values)}) VALUES ({marks})", [*values.values()]
        )
        return cursor.lastrowid or 0

    def update(self, table: str, id: int | str, /, **values: Any) -> None:
        columns = ", ".join(f"{name} = ?" for name in values)
        self.execute(f"UPDATE {table} SET {columns} WHERE id = ?", [*values.values(), id])

    @contextmanager
    def transaction(self, *, durable: bool = True) -> Iterator[None]:
        """All or nothing, with no other writer at work. One inside another is a part of it.

        A `durable` one survives a power cut once the block ends. Any survives a killed process.
        """
        connection = self.connection
        if connection.in_transaction:
            yield
            return
        with self._turn, self._explained():
            connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            connection.execute("BEGIN IMMEDIATE")
            try:
                yield
                connection.commit()
            finally:
                connection.rollback()

    @property
    def connection(self) -> sqlite3.Connection:
        if not hasattr(self._local, "connection"):
            with self._explained():
                connection = sqlite3.connect(self.path, timeout=_PATIENCE_S, isolation_level=None)
                connection.row_factory = _as_row
                connection.execute("PRAGMA journal_mode = WAL")
                connection.execute("PRAGMA foreign_keys = ON")
            self._local.connection = connection
        return self._local.connection

    def close(self) -> None:
        """This thread's connection. Those of other threads end with them."""
        if connection := vars(self._local).pop("connection", None):
            connection.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            name = getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_").partition("_")[0]
            if name in ("CORRUPT", "NOTADB"):
                cure = "Put a backup in its place, or move it away to start from what edits.jsonl holds."
            elif name in ("FULL", "IOERR", "READONLY", "CANTOPEN", "PERM"):
                cure = "Check the folder's permissions and free space, and that it is on a local disk."
            elif name == "BUSY":
                cure = "Close the other program that is writing to it."
            else:
                raise
            raise RunFolderError(
                f"The review database {self.path} cannot be used: {error}. {cure}"
            ) from error


def _as_row(cursor: sqlite3.Cursor, values: tuple[Any, ...]) -> Row:
    return {column[0]: value for column, value in zip(cursor.description, values, strict=True)}
