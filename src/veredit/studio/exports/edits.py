"""The accepted edits, as a run folder of their own."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from veredit.core import progress
from veredit.core.files import digest_or_none
from veredit.core.journal import line_of
from veredit.core.record import Record
from veredit.core.runfolder import RunFolder
from veredit.report import write_report
from veredit.studio.exports.model import Order, Written

_Place = tuple[dict[str, Any], str]
"""A part of a record, and the key in it that may name a file."""


def accepted(order: Order, left_out: Counter[str]) -> Iterator[Record]:
    """The edits that any format may take. The others are counted in `left_out`."""
    for record in progress.track(order.folder.records(), "Exporting"):
        review = record.review
        if record.status != "accepted":
            left_out[f"{record.status} edits"] += 1
        elif order.reviewed_only and not (review and review.decision == "accepted"):
            left_out["edits that only the machine accepted"] += 1
        elif not all(order.inside(it or "") for it in _essentials(record)):
            left_out["edits with a file that is missing or outside the project"] += 1
        elif review and review.result_sha256 not in (None, _result_digest(order, record)):
            left_out["edits whose result has changed since its review"] += 1
        else:
            yield record


def write_edits(order: Order) -> Written:
    folder, left_out, count = RunFolder.create(order.out), Counter[str](), 0
    with folder.records_path.open("wb") as file:
        for record in accepted(order, left_out):
            file.write(line_of(_copied(order, record, left_out)))
            count += 1
    if count:
        write_report(folder)
    return Written(count, left_out)


def _essentials(record: Record) -> list[str | None]:
    return [record.source, record.result, *record.masks.values(), *filter(None, [record.trajectory])]


def _result_digest(order: Order, record: Record) -> str | None:
    return digest_or_none(order.folder.resolve(record.result or ""))


def _copied(order: Order, record: Record, left_out: Counter[str]) -> Record:
    """Copy its files. An illustration that cannot be had is no longer named."""
    fields = record.model_dump(mode="json")
    for part, key in _places(fields):
        if isinstance(name := part.get(key), str):
            part[key] = order.inside(name)
            if part[key]:
                order.copy(part[key])
            else:
                left_out["illustrations that are missing or outside the project"] += 1
    fields["stages"] = {title: name for title, name in fields["stages"].items() if name}
    fields["bases"] = [it for it in fields["bases"] if it["picture"]]
    return Record.model_validate(fields)


def _places(fields: dict[str, Any]) -> Iterator[_Place]:
    yield from ((fields, key) for key in ("source", "result", "trajectory", "third_person"))
    yield from ((fields[part], key) for part in ("masks", "stages") for key in fields[part])
    yield from ((base, "picture") for base in fields["bases"])
    for step in fields["steps"]:
        yield from ((step, "result"), (step, "mask"))
        yield from ((candidate, "picture") for candidate in step["candidates"])
    yield fields["provenance"], "reply"
    if fields["review"]:
        yield fields["review"]["replaced"], "trajectory"
