"""Runs the pipeline on one input inside a run folder, and records what came of it."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

from veredit import __version__
from veredit.core.errors import InputError, NoHandError, VereditError, own_fault
from veredit.core.files import file_digest, printable, stable_id
from veredit.core.record import Record, Step
from veredit.core.runfolder import RunFolder
from veredit.embody.footage import MASK_NAMES
from veredit.embody.pipeline import embody_file
from veredit.embody.settings import Request, Settings
from veredit.embody.take import Outcome
from veredit.robots.catalogue import HandEntry

EDITOR = "robot"


def embody_into(
    folder: RunFolder,
    path: Path,
    request: Request,
    settings: Settings,
    *,
    debug: bool = False,
) -> list[Record]:
    """Add one record for each robot. A fault of the input gives `failed` records, and is not raised.

    Neither is a fault of Veredit's own, unless `debug` is set.
    """
    source = printable(str(path.absolute()))
    robots, instruction = request.robots, request.instruction
    kept: set[str] = set()
    try:
        source = folder.keep_source(path)
        blanks = [_blank(path, source, robot, settings, instruction) for robot in robots]
        with ExitStack() as stack:
            staged = {
                it.name: stack.enter_context(folder.staging(b.id))
                for it, b in zip(robots, blanks, strict=True)
            }
            outcomes = embody_file(path, staged, settings)
        records = [
            _made(it, outcome, folder, request.unread)
            for it, outcome in zip(blanks, outcomes.values(), strict=True)
        ]
    except Exception as error:
        is_inputs = isinstance(error, InputError | NoHandError)
        if not is_inputs and (debug or isinstance(error, VereditError)):
            raise
        records = [_failed(_blank(path, source, robot, settings, instruction), error) for robot in robots]
        # A passing fault, such as a lack of memory, must not cost the user an earlier result.
        kept = set() if is_inputs else {record.id for record in folder.records() if record.result}
    for record in records:
        if record.id not in kept:
            folder.add(record)
    return records


def _blank(path: Path, source: str, robot: HandEntry, settings: Settings, instruction: str | None) -> Record:
    """`source` holds the content's hash, so the id follows the content and not the place."""
    instruction = printable(instruction or f"Replace the human hands with robot hands: {robot.title}")
    chosen = {
        "fov_deg": settings.fov_deg and float(settings.fov_deg),
        "poses": _digest(settings.poses),
        "mask": _digest(settings.mask),
        "segmenter": printable(settings.segmenter),
        "seed": settings.seed,
    }
    return Record(
        id=stable_id(f"{printable(path.stem)[:24]} {robot.name}", source, instruction, chosen),
        source=source,
        result=None,
        instruction=instruction,
        status="failed",
        robot=robot.name,
        provenance={
            "veredit": __version__,
            "input": printable(str(path)),
            "settings": chosen,
            "robot": {"repo": robot.repo, "commit": robot.commit, "licence": robot.licence},
        },
    )


def _digest(path: Path | None) -> str | None:
    if path is None:
        return None
    files = sorted(filter(Path.is_file, path.iterdir())) if path.is_dir() else [path]
    try:
        return stable_id(printable(path.name), *map(file_digest, files))
    except OSError:
        return printable(path.name)  # its reader will say what is wrong


def _made(blank: Record, outcome: Outcome, folder: RunFolder, unread: str) -> Record:
    paths = {name: folder.item_path(blank.id, file) for name, file in outcome.files.items()}
    update: dict[str, Any] = vars(outcome.verdict.doubting(printable(unread))) | {
        "result": paths["result"],
        "masks": {name: paths[name] for name in MASK_NAMES},
        "trajectory": paths["trajectory"],
        "stages": {title: folder.item_path(blank.id, file) for title, file in outcome.stages.items()},
        "steps": [Step(instruction=blank.instruction, editor=EDITOR, result=paths["result"])],
        "provenance": blank.provenance | outcome.provenance,
    }
    return blank.model_copy(update=update)


def _failed(blank: Record, error: Exception) -> Record:
    if isinstance(error, NoHandError):
        cause, reason = "no_hand", str(error)
    elif isinstance(error, InputError):
        cause, reason = "unusable_input", str(error)
    elif isinstance(error, MemoryError):
        cause, reason = "memory", "The machine ran out of memory. Scale the input down, or name fewer robots."
    else:
        cause = "internal"
        reason = own_fault(error)
    return blank.model_copy(
        update={"reason": printable(reason), "provenance": blank.provenance | {"failure": cause}}
    )
