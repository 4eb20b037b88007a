"""What there is to show of one record."""

import os
from dataclasses import dataclass

from veredit.core.errors import InputError
from veredit.core.record import Base, Principle, Record
from veredit.core.runfolder import RunFolder
from veredit.report.audit import Audit, add_up
from veredit.report.previews import Preview, Previews

_OUTCOMES = (False, None, True)


@dataclass(frozen=True)
class Card:
    record: Record
    before: Preview | None
    after: Preview | None
    third_person: Preview | None
    bases: list[tuple[Base, Preview | None]]
    stages: dict[str, Preview]
    links: dict[str, str]
    problems: list[str]
    """Why a file is not shown."""

    @property
    def name(self) -> str:
        return self.record.title

    @property
    def checks(self) -> list[Principle]:
        """Failed, then not checked, then passed."""
        return sorted(self.record.principles, key=lambda principle: _OUTCOMES.index(principle.passed))

    @property
    def audit(self) -> Audit | None:
        return add_up([self.record.frames]) if self.record.frames else None

    @property
    def seconds(self) -> dict[str, float]:
        """Of the stages that took any. Other programs may have put anything in the provenance."""
        seconds = self.record.provenance.get("seconds")
        items = seconds.items() if isinstance(seconds, dict) else ()
        return {stage: value for stage, value in items if isinstance(value, int | float) and value > 0}


def make_card(record: Record, folder: RunFolder, previews: Previews) -> Card:
    problems: list[str] = []

    def show(what: str, name: str | None, *, doubtful: bool = False) -> Preview | None:
        try:
            return previews.get(name, doubtful=doubtful) if name else None
        except InputError as error:
            cause = str(error).replace(f"{folder.path}{os.sep}", "")
            if cause not in (record.reason or ""):
                problems.append(f"{what} cannot be shown. {cause}")
            return None

    before = show("The source", record.source, doubtful=record.result is None)
    after = show("The result", record.result)
    third_person = show("The third-person view", record.third_person)
    bases = [(base, show(f"Base {base.rank}", base.picture)) for base in record.bases]
    stages = {title: show(f"The stage “{title}”", name) for title, name in record.stages.items()}
    links = {
        "Result": record.result,
        "Source": record.source,
        **{f"Mask: {name}": path for name, path in record.masks.items()},
        "Trajectory": record.trajectory,
        "Third-person view": record.third_person,
    }
    return Card(
        record,
        before,
        after,
        third_person,
        bases,
        {title: stage for title, stage in stages.items() if stage},
        {label: name for label, name in links.items() if name and folder.resolve(name).exists()},
        problems,
    )
