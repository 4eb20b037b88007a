"""Reading and writing a whole manifest."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, Self

from veredit.core import progress
from veredit.core.errors import InputError
from veredit.formats.handedit.records import Record, Records
from veredit.formats.handedit.samples import COLUMNS, PATH_COLUMNS, Sample, View, paths_in, sample_of
from veredit.formats.tables import BadLine, CellError, as_path
from veredit.formats.tables.writing import writing

Views = Mapping[tuple[str, str], tuple[View, ...]]
"""The pictures of each robot, by scope and target."""

_PATHS_TRIED = 200


class Manifest:
    """Each record as a `Sample`, or as a `BadLine` where it cannot be used. Iterate as often as needed."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._records = Records(path, COLUMNS)
        self.folder = _starting_folder(self._records, path)
        """Where all of its relative paths start."""
        self._length = 0
        self._repeats: dict[int, BadLine] = {}
        self._lent: dict[tuple[str, str], dict[Path, tuple[Path | None, str]]] = {}
        self._survey()
        self.views: Views = {
            robot: tuple((ref, mask) for ref, (mask, _) in views.items())
            for robot, views in self._lent.items()
        }

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> Self:
        """Read JSON Lines, JSON, CSV or TSV.

        Raises:
            InputError: The file is missing, empty or no text, or none of its lines can be used.
        """
        return cls(Path(path).absolute())

    def __len__(self) -> int:
        """Bad lines count too."""
        return self._length

    def __iter__(self) -> Iterator[Sample | BadLine]:
        for index, item in enumerate(self._as_written()):
            yield self._repeats.get(index) or (self._with_views(item) if isinstance(item, Sample) else item)

    def _as_written(self) -> Iterator[Sample | BadLine]:
        return (it if isinstance(it, BadLine) else sample_of(it, self.folder) for it in self._records)

    def _survey(self) -> None:
        first_line: dict[str, int] = {}
        has_sample = False
        for index, item in enumerate(self._as_written()):
            self._length += 1
            if item.id in first_line:
                problem = (
                    f'The id "{item.id}" is on line {first_line[item.id]}, and again on line {item.line}. '
                    "Give each line its own."
                )
                # Without its id, so that its row cannot replace that of the first line.
                self._repeats[index] = BadLine(item.line, problem)
                continue
            if item.id is not None:
                first_line[item.id] = item.line
            if isinstance(item, Sample):
                has_sample = True
                self._lend(item)
        if not has_sample:
            first = next((it for it in self if isinstance(it, BadLine)), None)
            cause = f"Line {first.line}: {first.problem}" if first else "Add a line for each sample."
            raise InputError(f"{self.path.name} has no sample that can be read. {cause}")

    def _lend(self, sample: Sample) -> None:
        """Only files that exist, so that one record's slip does not spread to others."""
        if not (sample.scope and sample.target):
            return
        robot = (sample.scope, sample.target)
        for ref, mask, written in zip(sample.refs, sample.ref_masks, sample.written_refs, strict=True):
            if ref not in self._lent.get(robot, ()) and _is_file(ref):
                self._lent.setdefault(robot, {})[ref] = (mask, written)

    def _with_views(self, sample: Sample) -> Sample:
        if sample.refs or not (views := self._lent.get((sample.scope or "", sample.target or ""))):
            return sample
        masks, written = zip(*views.values(), strict=True)
        return replace(sample, refs=tuple(views), ref_masks=masks, written_refs=written)


def write_manifest(path: str | os.PathLike[str], records: Iterable[Mapping[str, Any]]) -> int:
    """Write JSON Lines, whole or not at all, and give their number. Values may be paths."""
    count = 0
    with writing(Path(path)) as file:
        for record in records:
            file.write(json.dumps(dict(record), default=os.fspath) + "\n")
            count += 1
    return count


def _starting_folder(records: Records, path: Path) -> Path:
    """The working directory, unless more of the files lie beside the manifest. Never some of each."""
    here, beside = Path.cwd(), path.parent
    found = ((_is_file(here / it), _is_file(beside / it)) for it in _relative_paths(records))
    places = list(islice(filter(any, found), _PATHS_TRIED))
    only_here, only_beside = places.count((True, False)), places.count((False, True))
    folder = beside if only_beside > only_here else here
    if only_here and only_beside:
        progress.notify(
            f"{path.name} names some files that are only in {here}, and some that are only in {beside}. "
            f"All are looked for in {folder}. Write absolute paths to use both."
        )
    return folder


def _relative_paths(records: Records) -> Iterator[Path]:
    for record in (it for it in records if isinstance(it, Record)):
        for column in filter(record.cells.get, PATH_COLUMNS):
            with suppress(CellError):
                paths = [as_path(written, column, Path()) for written in paths_in(record, column)]
                yield from (path for path in paths if path and not path.is_absolute())


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113  (Path.is_file raises for a name that is too long)
