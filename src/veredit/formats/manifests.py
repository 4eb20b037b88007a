"""A list of edits to verify. See `docs/manifests.md`."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from veredit.formats.tables import BadLine, CellError, Row, as_path, as_text, read_table

__all__ = ["ID", "INSTRUCTION", "RESULT", "SOURCE", "BadLine", "Entry", "picture_columns", "read_manifest"]

_Value = TypeVar("_Value")


def picture_columns(*words: str) -> tuple[str, ...]:
    """The usual names for a column of pictures: `source`, `source_image`, `source_path` and so on."""
    endings = ("", "_image", "_img", "_path", "_file", "_image_path")
    return tuple(word + ending for word in words for ending in endings)


# Each column's names. Where a file has several, the first counts: `target` often names a reference.
ID = ("id", "key", "edit_id", "sample_id", "item_id", "uid")
SOURCE = picture_columns("source", "input", "original", "src", "before", "image")
RESULT = picture_columns("result", "edited", "output", "after", "target")
INSTRUCTION = ("instruction", "prompt", "instruct_prompt", "edit_instruction", "edit_prompt", "instructions")
MASK = picture_columns("mask", "edit_mask")


@dataclass(frozen=True)
class Entry:
    """One edit. Its paths are absolute, and have not been opened."""

    line: int
    id: str | None
    source: Path
    result: Path
    instruction: str
    mask: Path | None = None
    editor: str | None = None


def read_manifest(path: Path) -> list[Entry | BadLine]:
    """Every line of a JSON Lines, JSON, CSV or TSV manifest, in order.

    Raises:
        InputError: The file is missing, empty or no text, or lacks a column.
    """
    table = read_table(path, known={*ID, *SOURCE, *RESULT, *INSTRUCTION, *MASK}, prose=INSTRUCTION)
    columns = {
        "id": table.find(ID),
        "source": table.require(SOURCE),
        "result": table.require(RESULT),
        "instruction": table.require(INSTRUCTION),
        "mask": table.find(MASK),
    }
    entries: list[Entry | BadLine] = []
    first_line: dict[str, int] = {}
    for row in table.rows:
        entry = row if isinstance(row, BadLine) else _entry(row, columns, path.absolute().parent)
        if entry.id in first_line:
            # Without its id, so that its record cannot replace that of the first line.
            problem = f'The id "{entry.id}" is already used on line {first_line[entry.id]}. Choose another.'
            entry = BadLine(entry.line, problem, None, entry.source, entry.instruction)
        elif entry.id is not None:
            first_line[entry.id] = entry.line
        entries.append(entry)
    return entries


def _entry(row: Row, columns: dict[str, list[str]], folder: Path) -> Entry | BadLine:
    problems: list[str] = []

    def cell(name: str, convert: Callable[..., _Value | None], *context: Any) -> _Value | None:
        try:
            value = convert(row.first(columns[name]), name, *context)
        except CellError as error:
            problems.append(str(error))
            return None
        if value is None and name not in ("id", "mask"):
            problems.append(f"The line has no `{name}`. Fill it in.")
        return value

    id, instruction = cell("id", as_text), cell("instruction", as_text)
    source, result, mask = (cell(name, as_path, folder) for name in ("source", "result", "mask"))
    if mask and not mask.suffix and not os.path.exists(mask):  # noqa: PTH110  (Path.exists can raise)
        problems.append(
            f'`mask` is "{mask.name}", which names no file. '
            'If it is the end of the instruction, put double quotes (") round the instruction.'
        )
    if problems or not (source and result and instruction):
        return BadLine(row.line, " ".join(problems), id, source, instruction)
    editor = named.strip() if isinstance(named := row.cells.get("editor"), str) else None
    return Entry(row.line, id, source, result, instruction.strip(), mask, editor or None)
