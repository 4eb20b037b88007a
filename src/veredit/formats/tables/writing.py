"""Tables for spreadsheets and Markdown, in which text stays text."""

import csv
import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from veredit.core.errors import UsageError
from veredit.core.files import printable, replacing

_FORMULA = re.compile(r"[\t\r\n]|[\s\x00-\x1f\ufeff]*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_MARKUP = re.compile(r"[\\`*\[\]<>|~&$#]|(?<![^\W_])_|_(?![^\W_])")


@contextmanager
def writing(path: Path) -> Iterator[TextIO]:
    """A UTF-8 file that appears whole, or not at all."""
    try:
        with (
            replacing(path) as temporary,
            temporary.open("w", encoding="utf-8", errors="replace", newline="") as file,
        ):
            yield file
    except OSError as error:
        raise UsageError(
            f"Cannot write {path}: {error.strerror or error}. Choose a writable folder with free space."
        ) from error


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """None and NaN are empty cells, lists are JSON, and text that begins like a formula gets a `'` first."""
    with writing(path) as file:
        writer = csv.writer(file)
        writer.writerow(map(_csv_cell, columns))
        writer.writerows(map(_csv_cell, row) for row in rows)


def markdown_text(text: str) -> str:
    """On one line, and with nothing left that Markdown reads as markup."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(printable(text).split()))


def markdown_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The cells are Markdown already: put users' words through `markdown_text`."""
    return "".join(f"| {' | '.join(row)} |\n" for row in (headings, ["---"] * len(headings), *rows))


def _csv_cell(value: object) -> object:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, int | float):
        return value
    is_nested = isinstance(value, list | tuple | dict)
    text = printable(json.dumps(value, ensure_ascii=False, default=str) if is_nested else str(value))
    return f"'{text}" if _FORMULA.match(text) else text
