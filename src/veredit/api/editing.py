"""The commands that make edits."""

import os
import tempfile
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from veredit.core import progress
from veredit.core.errors import UsageError
from veredit.core.process import collector_paused
from veredit.core.record import Record
from veredit.editors.robot import read_request
from veredit.embody.settings import PATH_SETTINGS, Request, Settings
from veredit.robots.catalogue import DEFAULT_HAND
from veredit.robots.embodiments import DEFAULT_PAIR, find_robot

if TYPE_CHECKING:
    from veredit.core.runfolder import RunFolder

PathLike = str | os.PathLike[str]
OnRecord = Callable[[Record], None]

DEMO_FOLDER = "veredit-demo"
_DEMO_INSTRUCTION = "Replace my hand with an Allegro hand"


@dataclass(frozen=True)
class Run:
    """What one call made. Paths in the records are relative to `folder`."""

    folder: Path
    report: Path
    records: list[Record]

    @property
    def exit_status(self) -> int:
        """0 if nothing was rejected or failed, 2 if the only input was unusable, and otherwise 1."""
        only_one = len({record.source for record in self.records}) == 1
        if only_one and all(it.provenance.get("failure") == "unusable_input" for it in self.records):
            return 2
        return int(any(record.status in ("rejected", "failed") for record in self.records))


class Options(TypedDict, total=False):
    """What `embody` and `edit` take by keyword. `docs/embody.md` has the details."""

    fov_deg: float | None
    """The field of view across the longer side. By default the poses', the dataset's, EXIF's or 75."""
    poses: PathLike | None
    """A JSON or NPZ file of the hands' joints, for a single input."""
    mask: PathLike | None
    """The human's mask, for a single input: a picture or, for a clip, a video or a folder of pictures."""
    background: PathLike | None
    """The scene without the human, for a single input, in the same forms."""
    mano: PathLike | None
    """The folder of your MANO models, for datasets that have no joints."""
    segmenter: str
    """A SAM 2 or 2.1 model: its name on the hub, or a folder."""
    inpainter: str
    """`patchmatch`, or `lama:<weights>`."""
    harmonizer: PathLike | None
    """A checkpoint from `train_harmonizer`."""
    base: str | int | None
    """Where arms stand: 1, 2 or 3 for a candidate, or the pose of your own rig."""
    limits: Mapping[str, float]
    """The checks' thresholds to change, by name."""
    device: str
    """Where the models run: `auto`, `cpu`, `cuda`, or any other that torch knows."""
    seed: int


def embody(
    inputs: PathLike | Iterable[PathLike],
    robots: PathLike | Iterable[PathLike] = DEFAULT_HAND,
    *,
    out: PathLike,
    on_record: OnRecord | None = None,
    debug: bool = False,
    **options: Unpack[Options],
) -> Run:
    """Replace the human hands in pictures and videos with each robot's, and check the results.

    An input that cannot be used gives a `failed` record, and the rest go on.

    Args:
        inputs: Pictures, videos, datasets, or folders of them.
        robots: Hands, `arm+hand` pairs, or URDF files.
        out: The run folder. It is made if need be, and keeps its earlier edits.
        on_record: Called with each record once it is stored.
        debug: Raise a fault of Veredit's own, which otherwise fails its input alone.
        options: See `Options`.

    Raises:
        UsageError: The call cannot work, and nothing was done.
        AssetError: A model or a robot cannot be had.
        RunFolderError: `out` cannot be written.
    """
    entries = {it.name: it for it in (find_robot(os.fspath(name)) for name in _listed(robots))}
    if not entries:
        raise UsageError(f"No robot was named. Name one, such as {DEFAULT_HAND!r}.")
    return _run(inputs, Request(list(entries.values())), Path(out), _settings(options), on_record, debug)


def edit(
    input: PathLike,
    instruction: str,
    *,
    out: PathLike,
    editor: str = "auto",
    on_record: OnRecord | None = None,
    debug: bool = False,
    **options: Unpack[Options],
) -> Run:
    """Carry out an instruction, such as "replace my hands with Allegro hands", and check the result.

    `editor` is `robot`, or `auto` to choose by the instruction. The rest is as in `embody`.
    """
    if editor not in ("auto", "robot"):
        raise UsageError(f"Unknown editor {editor!r}. The editors are: auto, robot.")
    return _run(input, read_request(instruction), Path(out), _settings(options), on_record, debug)


def demo(out: PathLike = DEMO_FOLDER, *, on_record: OnRecord | None = None, debug: bool = False) -> Run:
    """Make a short first-person clip and a photo, and edit them from their pixels alone."""
    from veredit.core.images import write_rgb
    from veredit.core.runfolder import RunFolder
    from veredit.demo import CREDIT, Scene

    RunFolder.create(Path(out))
    scene = Scene()
    progress.notify(f"Making a clip to edit. {CREDIT}")
    with tempfile.TemporaryDirectory() as scratch:
        clip, photo = Path(scratch, "demo-clip.mp4"), Path(scratch, "demo-photo.png")
        scene.write(clip)
        write_rgb(photo, scene.picture(scene.frame_count * 2 // 3))
        settings = Settings(fov_deg=round(scene.camera.fov_deg, 2))
        return _run([clip, photo], read_request(_DEMO_INSTRUCTION), Path(out), settings, on_record, debug)


def _listed(paths: PathLike | Iterable[PathLike]) -> list[PathLike]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def _settings(options: Options) -> Settings:
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    given |= {name: Path(given[name]) for name in PATH_SETTINGS if name in given}
    if "base" in given:
        given["base"] = str(given["base"])
    return Settings(**given)


def _check(request: Request, settings: Settings) -> None:
    """Find what is wrong with the options before any work is done."""
    from veredit.embody.harmonizing import check_checkpoint
    from veredit.robots.arms import parse_base
    from veredit.vision.fill import load_inpainter

    if settings.base is not None:
        parse_base(settings.base)
        if not any(robot.arm for robot in request.robots):
            raise UsageError(
                f"A base is for an arm, and no robot has one. Name a pair, such as {DEFAULT_PAIR}."
            )
    if settings.harmonizer:
        check_checkpoint(settings.harmonizer)
    load_inpainter(settings.inpainter, settings.device)


def _run(
    inputs: PathLike | Iterable[PathLike],
    request: Request,
    out: Path,
    settings: Settings,
    on_record: OnRecord | None,
    debug: bool,
) -> Run:
    with collector_paused():
        from veredit.core.runfolder import RunFolder
        from veredit.embody.run import embody_into
        from veredit.formats.sources import collect_sources

    sources = collect_sources([Path(it) for it in _listed(inputs)])
    if len(sources) > 1 and settings.is_for_one_input:
        raise UsageError(
            f"Poses, a mask and a background belong to one input, but there are {len(sources)}. "
            "Run them one by one."
        )
    _check(request, settings)

    folder = RunFolder.create(out)
    made = (
        record
        for source in (progress.track(sources, "Inputs") if len(sources) > 1 else sources)
        for record in embody_into(folder, source, request, settings, debug=debug)
    )
    return Run(folder.path, folder.report_path, gathered(folder, made, on_record))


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
