"""Finding items among all of a project's, a page at a time."""

from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from veredit.studio import items
from veredit.studio.database import Database, Row
from veredit.studio.texts import typed
from veredit.studio.users import User

PAGE = 60

_SEARCHED = ("instruction", "title", "key", "description", "robot", "note", "decider")
_TEXT = " || ' ' || ".join(f"coalesce({it}, '')" for it in _SEARCHED)
_MEANINGS = {
    "origin": {"machine": "author IS NULL", "pair": "author IS NOT NULL"},
    "core": {"yes": "core = 1", "no": "core IS NOT 1"},
    "mask": {"yes": "needs_mask = 1", "no": "needs_mask = 0", "unsaid": "needs_mask IS NULL"},
    "captions": {"yes": "captions IS NOT NULL", "no": "captions IS NULL"},
    "category": {"none": "category IS NULL"},
}


class Filters(BaseModel):
    """All that are given must hold."""

    model_config = ConfigDict(frozen=True)

    q: str = ""
    """Words that each occur, in any case, in the edit's own words and names or in its decision's."""
    state: items.State | None = None
    origin: Literal["machine", "pair"] | None = None
    kind: Literal["still", "clip"] | None = None
    category: str | None = None
    """Or "none"."""
    core: Literal["yes", "no"] | None = None
    mask: Literal["yes", "no", "unsaid"] | None = None
    captions: Literal["yes", "no"] | None = None
    author: int | None = Field(default=None, ge=0, le=2**53)
    editor: str | None = None


@dataclass(frozen=True)
class Page:
    rows: list[Row]
    number: int
    """From 1. One past the end gives the last."""
    pages: int
    total: int


def find(db: Database, user: User, filters: Filters, number: int = 1, size: int = PAGE) -> Page:
    """The newest first. Each row of `items` comes with its `author_name`."""
    user.require("reviewer")
    where, given = _conditions(filters)
    total = db.value(f"SELECT count(*) FROM items WHERE {where}", given)
    pages = max(1, -(-total // size))
    number = min(max(1, number), pages)
    ids = f"SELECT id FROM items WHERE {where} ORDER BY id DESC LIMIT ? OFFSET ?"
    start = (number - 1) * size
    return Page(_rows(db, ids, [*given, min(size, total - start), start]), number, pages, total)


def by_id(db: Database, ids: list[int]) -> list[Row]:
    return _rows(db, ", ".join("?" * len(ids)), ids)


def editors(db: Database) -> list[str]:
    return db.column("SELECT DISTINCT editor FROM items WHERE editor IS NOT NULL ORDER BY 1")


def _rows(db: Database, ids: str, given: list[Any]) -> list[Row]:
    return db.rows(
        "SELECT items.*, users.name AS author_name FROM items LEFT JOIN users ON users.id = author "
        f"WHERE items.id IN ({ids}) ORDER BY items.id DESC",
        given,
    )


def _conditions(filters: Filters) -> tuple[str, list[Any]]:
    conditions, given = ["1"], []
    for name, value in filters.model_dump(exclude={"q"}, exclude_none=True).items():
        if meaning := _MEANINGS.get(name, {}).get(value):
            conditions.append(meaning)
        else:
            conditions.append(f"{name} = ?")
            given.append(value)
    for word in typed(filters.q, "the search", longest=200).split():
        if word.isascii():
            conditions.append(f"{_TEXT} LIKE ? ESCAPE '\\'")
            given.append("%{}%".format("".join(f"\\{it}" if it in "%_\\" else it for it in word)))
        else:  # LIKE knows the cases of ASCII alone
            conditions.append(f"{_TEXT} GLOB ?")
            given.append("*{}*".format("".join(map(_any_case, word))))
    return " AND ".join(conditions), given


def _any_case(letter: str) -> str:
    cases = {it for it in (letter, letter.lower(), letter.upper()) if len(it) == 1}
    return f"[{''.join(cases)}]" if len(cases) > 1 or letter in "*?[" else letter
