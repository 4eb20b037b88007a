"""From records to the page."""

import json
import os
from collections import Counter
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import get_args
from urllib.parse import quote

import jinja2

from veredit.core import progress
from veredit.core.errors import InputError, RunFolderError
from veredit.core.files import printable, replacing
from veredit.core.record import Record, Status
from veredit.core.runfolder import RunFolder
from veredit.report.previews import Preview, Previews


@dataclass(frozen=True)
class Card:
    """A record with what there is to show of it."""

    record: Record
    before: Preview | None
    after: Preview | None
    stages: dict[str, Preview]
    links: dict[str, str]
    problems: list[str]
    """Why a file is not shown."""

    @property
    def name(self) -> str:
        return Path(self.record.source).name


def write_report(folder: RunFolder) -> Path:
    """Write the folder's `report.html`, with the previews that it lacks, and give its path."""
    records = folder.records()
    previews = Previews(folder)
    counts = Counter(record.status for record in records)
    try:
        cards = [_card(record, folder, previews) for record in progress.track(records, "Writing the report")]
        page = _template().render(
            title=folder.path.resolve().name,
            cards=cards,
            counts={status: counts[status] for status in get_args(Status)},
        )
        with replacing(folder.report_path) as temporary:
            temporary.write_text(printable(page), encoding="utf-8")
    except OSError as error:
        raise RunFolderError(
            f"Cannot write the report in {folder.path}: {error.strerror or error}. "
            "Check the folder's permissions and free space."
        ) from error
    previews.remove_unused()
    return folder.report_path


def _card(record: Record, folder: RunFolder, previews: Previews) -> Card:
    problems: list[str] = []

    def show(what: str, name: str, *, doubtful: bool = False) -> Preview | None:
        try:
            return previews.get(name, doubtful=doubtful)
        except InputError as error:
            cause = str(error).replace(f"{folder.path}{os.sep}", "")
            if cause not in (record.reason or ""):
                problems.append(f"{what} cannot be shown. {cause}")
            return None

    before = show("The source", record.source, doubtful=record.result is None)
    after = show("The result", record.result) if record.result else None
    stages = {title: show(f"The stage “{title}”", name) for title, name in record.stages.items()}
    links = {
        "Result": record.result,
        "Source": record.source,
        **{f"Mask: {name}": path for name, path in record.masks.items()},
        "Trajectory": record.trajectory,
    }
    return Card(
        record,
        before,
        after,
        {title: stage for title, stage in stages.items() if stage},
        {label: name for label, name in links.items() if name and folder.resolve(name).exists()},
        problems,
    )


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("veredit.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["url"] = _url
    environment.filters["indented_json"] = partial(json.dumps, indent=2, ensure_ascii=False)
    return environment.get_template("report.html.j2")


def _url(name: str) -> str:
    """Quoting also keeps a name such as `a:b` from being read as a scheme."""
    return Path(name).as_uri() if Path(name).is_absolute() else quote(os.fsencode(name))
