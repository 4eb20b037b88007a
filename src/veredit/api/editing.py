"""The commands that make edits."""

import os
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from veredit.core import progress
from veredit.core.errors import UsageError
from veredit.core.record import Record
from veredit.editors.robot import read_request
from veredit.embody.settings import DEFAULT_SEGMENTER, Request, Settings
from veredit.robots.catalogue import DEFAULT_HAND, find_hand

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
        if only_one and self.records[0].provenance.get("failure") == "unusable_input":
            return 2
        return int(any(record.status in ("rejected", "failed") for record in self.records))


def embody(
    inputs: PathLike | Iterable[PathLike],
    robots: str | Iterable[str] = DEFAULT_HAND,
    *,
    out: PathLike,
    fov_deg: float | None = None,
    poses: PathLike | None = None,
    mask: PathLike | None = None,
    segmenter: str = DEFAULT_SEGMENTER,
    device: str = "auto",
    seed: int = 0,
    on_record: OnRecord | None = None,
    debug: bool = False,
) -> Run:
    """Replace the human hands in pictures and videos with each robot's, and check the results.

    An input that cannot be used gives a `failed` record, and the rest go on.

    Args:
        inputs: Pictures, videos, or folders of them.
        robots: Names from `list_robots`.
        out: The run folder. It is made if need be, and keeps its earlier edits.
        fov_deg: The field of view across the longer side. By default the poses', EXIF's or 75.
        poses: A JSON or NPZ file of the hands' joints, for a single input.
        mask: The human's mask, for a single input: a picture or, for a clip, a video or a folder of pictures.
        segmenter: A SAM 2 or 2.1 model: its name on the hub, or a folder.
        device: Where the models run: `auto`, `cpu`, `cuda`, or any other that torch knows.
        seed: Of the fill and the grain.
        on_record: Called with each record once it is stored.
        debug: Raise a fault of Veredit's own, which otherwise fails its input alone.

    Raises:
        UsageError: The call cannot work, and nothing was done.
        AssetError: A model or a robot cannot be had.
        RunFolderError: `out` cannot be written.
    """
    entries = {it.name: it for it in map(find_hand, [robots] if isinstance(robots, str) else robots)}
    if not entries:
        raise UsageError(f"No robot was named. Name one, such as {DEFAULT_HAND!r}.")
    settings = _settings(fov_deg, poses, mask, segmenter, device, seed)
    return _run(inputs, Request(list(entries.values())), Path(out), settings, on_record, debug)


def edit(
    input: PathLike,
    instruction: str,
    *,
    out: PathLike,
    editor: str = "auto",
    fov_deg: float | None = None,
    poses: PathLike | None = None,
    mask: PathLike | None = None,
    segmenter: str = DEFAULT_SEGMENTER,
    device: str = "auto",
    seed: int = 0,
    on_record: OnRecord | None = None,
    debug: bool = False,
) -> Run:
    """Carry out an instruction, such as "replace my hands with Allegro hands", and check the result.

    `editor` is `robot`, or `auto` to choose by the instruction. The rest is as in `embody`.
    """
    if editor not in ("auto", "robot"):
        raise UsageError(f"Unknown editor {editor!r}. The editors are: auto, robot.")
    settings = _settings(fov_deg, poses, mask, segmenter, device, seed)
    return _run(input, read_request(instruction), Path(out), settings, on_record, debug)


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


def _settings(
    fov_deg: float | None,
    poses: PathLike | None,
    mask: PathLike | None,
    segmenter: str,
    device: str,
    seed: int,
) -> Settings:
    poses_path, mask_path = (None if path is None else Path(path) for path in (poses, mask))
    return Settings(
        fov_deg=fov_deg, poses=poses_path, mask=mask_path, segmenter=segmenter, device=device, seed=seed
    )


def _run(
    inputs: PathLike | Iterable[PathLike],
    request: Request,
    out: Path,
    settings: Settings,
    on_record: OnRecord | None,
    debug: bool,
) -> Run:
    from veredit.core.inputs import collect_inputs
    from veredit.core.runfolder import RunFolder
    from veredit.embody.run import embody_into
    from veredit.report import write_report

    paths = collect_inputs(
        [Path(it) for it in ([inputs] if isinstance(inputs, str | os.PathLike) else inputs)]
    )
    if len(paths) > 1 and (settings.poses or settings.mask):
        raise UsageError(
            f"Poses and a mask belong to one input, but there are {len(paths)}. Run them one by one."
        )

    folder, records = RunFolder.create(out), []
    try:
        for path in progress.track(paths, "Inputs") if len(paths) > 1 else paths:
            for record in embody_into(folder, path, request, settings, debug=debug):
                records.append(record)
                if on_record:
                    on_record(record)
    finally:  # what was finished before an interruption is still shown
        if records:
            write_report(folder)
    return Run(folder.path, folder.report_path, records)
