"""Runs the pipeline on one input inside a run folder, and records what came of it."""

import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from veredit import __version__
from veredit.core import progress
from veredit.core.errors import InputError, NoHandError, VereditError
from veredit.core.files import file_digest, printable, stable_id
from veredit.core.record import Record, Step
from veredit.core.runfolder import RunFolder
from veredit.core.video import write_clip
from veredit.embody.footage import MASK_NAMES
from veredit.embody.pipeline import embody_subject
from veredit.embody.settings import DEFAULT_INPAINTER, Request, Settings
from veredit.embody.subject import open_subject
from veredit.embody.take import Outcome
from veredit.formats.episode import Episode, Pictures
from veredit.formats.sources import Source, read_episode
from veredit.robots.arms import parse_base
from veredit.robots.embodiments import Embodiment

EDITOR = "robot"


def embody_into(
    folder: RunFolder, source: Source, request: Request, settings: Settings, *, debug: bool = False
) -> list[Record]:
    """Add one record for each robot. A fault of the input gives `failed` records, and is not raised.

    Neither is a fault of Veredit's own, unless `debug` is set.
    """
    copy, episode = printable(str(source.path.absolute())), None
    kept: set[str] = set()

    def blanks() -> list[Record]:
        return [
            _blank(source, copy, episode, robot, settings, request.instruction) for robot in request.robots
        ]

    try:
        episode = read_episode(source, mano=settings.mano) if source.dataset else None
        copy = _keep(folder, source, episode)
        made = blanks()
        is_packed = episode and isinstance(episode.footage, Pictures)
        path = folder.resolve(copy) if is_packed else _file_of(source, episode)
        subject = open_subject(path, source.name, episode, settings)
        with ExitStack() as stack:
            staged = [stack.enter_context(folder.staging(blank.id)) for blank in made]
            outcomes = embody_subject(subject, dict(zip(request.robots, staged, strict=True)), settings)
        records = [_made(*pair, folder, request.unread) for pair in zip(made, outcomes, strict=True)]
    except Exception as error:
        is_inputs = isinstance(error, InputError | NoHandError)
        if not is_inputs and (debug or isinstance(error, VereditError)):
            raise
        records = [blank.failed_by(error) for blank in blanks()]
        # A passing fault, such as a lack of memory, must not cost the user an earlier result.
        kept = set() if is_inputs else {record.id for record in folder.records() if record.result}
    for record in records:
        if record.id not in kept:
            folder.add(record)
    return records


def _file_of(source: Source, episode: Episode | None) -> Path:
    return episode.footage if episode and isinstance(episode.footage, Path) else source.path


def _keep(folder: RunFolder, source: Source, episode: Episode | None) -> str:
    """Copy the input into the folder. Frames that lie one to a file become a video."""
    if not (episode and isinstance(episode.footage, Pictures)):
        return folder.keep_source(_file_of(source, episode))
    with tempfile.TemporaryDirectory() as scratch:
        video = Path(scratch, f"{'-'.join(Path(episode.name).parts)[-120:]}.mp4")
        frames = progress.track(episode.footage.read(), f"Reading {episode.name}", episode.frame_count)
        write_clip(video, frames, episode.footage.rate)
        return folder.keep_source(video)


def _blank(
    source: Source,
    copy: str,
    episode: Episode | None,
    robot: Embodiment,
    settings: Settings,
    instruction: str | None,
) -> Record:
    """`copy` holds the content's hash, so the id follows the content and not the place."""
    what = "arms with robot arms and hands" if robot.arm else "hands with robot hands"
    instruction = printable(instruction or f"Replace the human {what}: {robot.title}")
    chosen: dict[str, Any] = {
        "fov_deg": settings.fov_deg and float(settings.fov_deg),
        "poses": _digest(settings.poses),
        "mask": _digest(settings.mask),
        "segmenter": printable(settings.segmenter),
        "seed": settings.seed,
    }
    optional = {
        "background": _digest(settings.background),
        "inpainter": settings.inpainter != DEFAULT_INPAINTER and printable(settings.inpainter),
        "harmonizer": _digest(settings.harmonizer),
        "base": robot.arm and settings.base and settings.base != "1" and repr(parse_base(settings.base)),
        "limits": {name: float(value) for name, value in sorted(settings.limits.items())},
        "annotations": episode and _digest_of("", list(episode.files)),
        "hand": robot.hand.digest,
        "arm": robot.arm and robot.arm.digest,
    }
    chosen |= {name: value for name, value in optional.items() if value}
    stem = source.name[-24:] if source.dataset else source.path.stem[:24]
    models = {"robot": robot.hand} | ({"arm": robot.arm} if robot.arm else {})
    return Record(
        id=stable_id(f"{printable(stem)} {robot.label}", copy, instruction, chosen),
        source=copy,
        result=None,
        instruction=instruction,
        status="failed",
        robot=printable(robot.label),
        task=printable(episode.task) if episode and episode.task else None,
        notes=[printable(note) for note in episode.notes] if episode else [],
        provenance={"veredit": __version__, "input": printable(str(source.path)), "settings": chosen}
        | {part: {"repo": it.repo, "commit": it.commit, "licence": it.licence} for part, it in models.items()}
        | ({"robot_path": printable(robot.name)} if robot.name != robot.label else {})
        | ({"dataset": source.dataset, "episode": printable(source.name)} if source.dataset else {}),
    )


def _digest(path: Path | None) -> str | None:
    if path is None:
        return None
    return _digest_of(path.name, sorted(filter(Path.is_file, path.iterdir())) if path.is_dir() else [path])


def _digest_of(name: str, files: list[Path]) -> str:
    try:
        return stable_id(printable(name), *map(file_digest, files))
    except OSError:
        return printable(name)  # its reader will say what is wrong


def _made(blank: Record, outcome: Outcome, folder: RunFolder, unread: str) -> Record:
    paths = {name: folder.item_path(blank.id, file) for name, file in outcome.files.items()}
    update: dict[str, Any] = vars(outcome.verdict.doubting(printable(unread))) | {
        "result": paths["result"],
        "masks": {name: paths[name] for name in MASK_NAMES},
        "trajectory": paths["trajectory"],
        "third_person": paths.get("third_person"),
        "bases": [
            base.model_copy(update={"picture": folder.item_path(blank.id, base.picture)})
            for base in outcome.bases
        ],
        "stages": {title: folder.item_path(blank.id, file) for title, file in outcome.stages.items()},
        "steps": [Step(instruction=blank.instruction, editor=EDITOR, result=paths["result"])],
        "provenance": blank.provenance | outcome.provenance,
    }
    return blank.model_copy(update=update)
