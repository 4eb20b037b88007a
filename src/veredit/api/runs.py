"""What every command that fills a run folder gives back."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from veredit.core.record import Record

if TYPE_CHECKING:
    from veredit.core.runfolder import RunFolder

PathLike = str | os.PathLike[str]
OnRecord = Callable[[Record], None]


@dataclass(frozen=True)
class Run:
    """What one call made. Paths in the records are relative to `folder`."""

    folder: Path
    report: Path
    records: list[Record]

    @property
    def exit_status(self) -> int:
        """0 if nothing was rejected or failed, 2 if the call or its only input was unusable, or else 1."""
        failures = {record.provenance.get("failure") for record in self.records}
        only_one = len({record.source for record in self.records}) == 1
        if failures == {"no_editor"} or (only_one and failures == {"unusable_input"}):
            return 2
        return int(any(record.status in ("rejected", "failed") for record in self.records))


def gathered(folder: "RunFolder", made: Iterable[Record], on_record: OnRecord | None) -> list[Record]:
    """Do the work record by record, and then write the folder's report."""
    from veredit.report import write_report

    records = []
    try:
        for record in made:
            records.append(record)
            if on_record:
                on_record(record)
    finally:  # what was finished before an interruption is still shown
        if records:
            write_report(folder)
    return records


def listed(paths: PathLike | Iterable[PathLike]) -> list[PathLike]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)
