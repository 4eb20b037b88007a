"""Scores that a judge has already given: in a run folder, a table of their own, or beside the ratings."""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from veredit.core.errors import InputError
from veredit.formats.manifests import ID, INSTRUCTION, RESULT
from veredit.formats.preferences.model import Candidate
from veredit.formats.tables import (
    BadLine,
    CellError,
    Row,
    Table,
    as_list,
    as_number,
    as_path,
    as_text,
    column_name,
    read_table,
)
from veredit.formats.tables.parquet import find_shards, read_parquet
from veredit.formats.tables.rows import listed

_SIDES = (("winner", "loser"), ("chosen", "rejected"), ("left", "right"))


@dataclass(frozen=True)
class ScoreColumn:
    """One column of scores, or one for each candidate of a row."""

    names: list[str]
    sign: int
    """-1 for a distance, where lower is better."""

    @classmethod
    def find(cls, table: Table, written: str) -> "ScoreColumn":
        """`x` stands for itself, else for `x_1`, `x_2`..., `winner_x` and `loser_x`, or the like."""
        name, sign = column_name(written.removeprefix("-")), -1 if written.startswith("-") else 1
        forms = [[name], [f"{name}_{number}" for number in range(1, 5)]]
        for sides in _SIDES:
            forms += [[f"{side}_{name}" for side in sides], [f"{name}_{side}" for side in sides]]
        for names in forms:
            if all(each in table.columns for each in names[:2]):
                return cls(names, sign)
        raise InputError(f"{table.path.name} has no column `{name}`. {numeric_columns(table)}")

    def read(self, row: Row, count: int) -> list[float | None]:
        """The scores of a row's `count` candidates."""
        cells = [row.cells.get(name) for name in self.names[:count]]
        if len(cells) < count:
            cells = as_list(cells[0]) or [None] * count
        if len(cells) != count:
            raise CellError(
                f"`{self.names[0]}` has {len(cells)} scores for {count} edits. Give one for each."
            )
        scores = [as_number(cell, self.names[0]) for cell in cells]
        return [None if score is None else self.sign * score for score in scores]


def numeric_columns(table: Table) -> str:
    """A sentence that offers the columns with numbers in them."""
    names: dict[str, None] = {}
    for row in table.rows:
        for name, value in row.cells.items() if isinstance(row, Row) else ():
            with suppress(CellError):
                if name not in names and as_number(value, name) is not None:
                    names[name] = None
    shallow_first = sorted(names, key=lambda name: (name.startswith("ratings."), name))
    return f"Choose among its columns of numbers: {listed(shallow_first, 'or')}."


@dataclass(frozen=True)
class Scores:
    """A table of scores. One that is null, or that two lines disagree on, is None."""

    by_id: dict[str, float | None] = field(default_factory=dict)
    by_result: dict[str, float | None] = field(default_factory=dict)
    bad_lines: list[BadLine] = field(default_factory=list)

    def knows(self, candidate: Candidate) -> bool:
        return candidate.id in self.by_id or _place(candidate.result) in self.by_result

    def of(self, candidate: Candidate) -> float | None:
        """By its id, or else by its picture's path."""
        return self.by_id.get(candidate.id, self.by_result.get(_place(candidate.result)))


def read_scores(path: Path, column: str = "score") -> Scores:
    """Read a run folder, or any table with scores and either ids or the results' paths.

    Raises:
        InputError: The file is unusable, or lacks a column.
    """
    if (path / "edits.jsonl").is_file():
        path = path / "edits.jsonl"
    if shards := find_shards(path):
        table = read_parquet(path, shards, (), None)
    else:
        table = read_table(path, {*ID, *RESULT, column_name(column)}, INSTRUCTION)
    results = table.find(RESULT)
    ids = table.find(ID) if results else table.require(ID)
    score_column, scores = ScoreColumn.find(table, column), Scores()
    for row in table.rows:
        if isinstance(row, BadLine):
            scores.bad_lines.append(row)
            continue
        try:
            id, (score,) = as_text(row.first(ids), "id"), score_column.read(row, 1)
            with suppress(CellError):
                if result := as_path(row.first(results), "result", path.absolute().parent):
                    _enter(scores.by_result, _place(result), score)
            if id is not None and not _enter(scores.by_id, id, score):
                raise CellError(f'The id "{id}" has another score on an earlier line. Remove one of the two.')
        except CellError as error:
            scores.bad_lines.append(BadLine(row.line, str(error)))
    return scores


def _enter(scores: dict[str, float | None], key: str, score: float | None) -> bool:
    """False, leaving no score, if the key already has another."""
    agrees = scores.setdefault(key, score) == score
    if not agrees:
        scores[key] = None
    return agrees


def _place(path: Path | None) -> str:
    return os.path.normpath(path) if path else ""
