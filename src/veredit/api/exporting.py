"""Taking a run folder's accepted edits, or people's judgements of them, elsewhere."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from veredit import __version__
from veredit.api.runs import PathLike
from veredit.core.errors import UsageError
from veredit.core.runfolder import RunFolder

if TYPE_CHECKING:
    from veredit.studio.exports.model import Order, Written


@dataclass(frozen=True)
class _Format:
    write: "Callable[[Order], Written]"
    option: str
    """The one of `data_export`'s switches that applies to it."""
    cure: str
    """For when there is nothing to export."""


@dataclass(frozen=True)
class Export:
    out: Path
    format: str
    count: int
    """Of edits, pairs or rated results."""
    left_out: dict[str, int]
    """By what they are, such as "rejected edits"."""


def _edits(order: "Order") -> "Written":
    from veredit.studio.exports.edits import write_edits

    return write_edits(order)


def _judgements(order: "Order", *, are_pairs: bool) -> "Written":
    from veredit.studio.exports.judged import write_judgements

    return write_judgements("preferences" if are_pairs else "ratings", order)


FORMATS = {
    "edits": _Format(_edits, "reviewed_only", "Accept some"),
    "preferences": _Format(partial(_judgements, are_pairs=True), "with_suspended", "Compare some stills"),
    "ratings": _Format(partial(_judgements, are_pairs=False), "with_suspended", "Rate some stills"),
}


def data_export(
    folder: PathLike,
    *,
    out: PathLike,
    format: str = "edits",
    reviewed_only: bool = False,
    with_suspended: bool = False,
) -> Export:
    """Write a folder that needs nothing else, and can be moved. The studio may be running or not.

    Args:
        folder: A run folder.
        out: A new or empty folder, or an unchanged earlier export. It is written whole or not at all.
        format: `edits` for the accepted edits as a run folder, `preferences` for the winners and losers of
            blind comparisons, or `ratings` for blind ratings.
        reviewed_only: Take only the edits that a person accepted.
        with_suspended: Count the judgements of suspended raters too.

    Raises:
        UsageError: There is nothing to export, an option does not apply, or `out` cannot be written.
        RunFolderError: The run folder cannot be read.
    """
    from veredit.studio import clock, mirror
    from veredit.studio.exports import destination
    from veredit.studio.exports.model import Order

    if (chosen := FORMATS.get(format)) is None:
        raise UsageError(f"There is no format {format!r}. Use one of {', '.join(FORMATS)}.")
    switches = {"reviewed_only": reviewed_only, "with_suspended": with_suspended}
    for name, is_set in switches.items():
        if is_set and name != chosen.option:
            raise UsageError(f"--{name.replace('_', '-')} does not apply to {format}. Leave it out.")
    run = RunFolder.open(Path(folder))
    mirror.settle(run.path)
    with destination.staging(Path(out), run.path) as staged:
        written = chosen.write(Order(run, staged, **switches))
        left_out = dict(written.left_out.most_common())
        if not written.count:
            raise UsageError(
                " ".join(filter(None, [f"{folder} has no {format} to export.", left_out_in_words(left_out)]))
                + f" {chosen.cure} in `veredit review` first."
            )
        facts = {"veredit": __version__, "format": format, "at": clock.now(), "count": written.count}
        destination.seal(staged, facts | {chosen.option: switches[chosen.option], "left_out": left_out})
    return Export(Path(out), format, written.count, left_out)


def left_out_in_words(left_out: Mapping[str, int]) -> str:
    """
    >>> left_out_in_words({"rejected edits": 1200, "clips": 1})
    'Left out: rejected edits (1,200), clips (1).'
    """
    parts = ", ".join(f"{what} ({count:,})" for what, count in left_out.items())
    return parts and f"Left out: {parts}."
