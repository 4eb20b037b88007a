"""A run folder's robot edits as a HandEdit manifest."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from veredit.bench.runs.omissions import omissions
from veredit.bench.runs.references import reference_views
from veredit.bench.runs.robot_edits import asked_robot, own_models, usable_edits
from veredit.bench.runs.trajectories import paired_frames, read_trajectory
from veredit.bench.runs.unpacking import Unpacker, is_clip
from veredit.core import progress
from veredit.core.errors import InputError, UsageError, VereditError
from veredit.core.record import Record
from veredit.core.runfolder import SUBFOLDERS, RunFolder
from veredit.formats.handedit import instruction_for, target_of, write_manifest
from veredit.formats.handedit.targets import HAND_ARM, HAND_ONLY
from veredit.robots.embodiments import Embodiment

FRAMES_PER_CLIP = 8
MANIFEST = "manifest.jsonl"

Line = dict[str, Any]


@dataclass(frozen=True)
class Export:
    manifest: Path
    samples: int
    left_out: Mapping[str, str]
    """Why, by the record's id."""
    notes: Sequence[str]
    """What was left out, and which robots have no reference views."""


def export_handedit(
    run_folder: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    robot: str | os.PathLike[str] | None = None,
    frames_per_clip: int = FRAMES_PER_CLIP,
    edits_per_robot: int | None = None,
) -> Export:
    """Write the accepted robot edits as `manifest.jsonl` in `out`, beside the pictures that it names.

    The run folder is only read. Each sample's `pred_path` is `predictions/<id>.png` in `out`.

    Args:
        robot: Takes this robot's edits alone. Give its URDF, if that has moved.
        frames_per_clip: The most valid frames to take from a clip, in neighbouring pairs.
        edits_per_robot: Takes only the first so many.

    Raises:
        UsageError: No edit can be used, or `out` cannot be written.
        RunFolderError: `run_folder` is none, or cannot be read.
    """
    folder, out = RunFolder.open(Path(run_folder).expanduser()), Path(out).expanduser().absolute()
    if frames_per_clip < 1:
        raise UsageError(f"--frames-per-clip must be 1 or more, not {frames_per_clip}. Flicker needs 2.")
    home, place = folder.path.resolve(), out.resolve()
    if place == home or any(place.is_relative_to(home / name) for name in SUBFOLDERS):
        raise UsageError(f"{out} is part of the run folder, which is only read. Name another folder.")
    records = folder.records()
    label, model = (None, None) if robot is None else asked_robot(os.fspath(robot), records)
    edits, left_out = usable_edits(records, label, model)
    exporter = _Exporter(folder, out, frames_per_clip, left_out)
    try:
        lines = exporter.lines(edits, model, edits_per_robot)
        if not lines:
            raise UsageError(
                f"{folder.path} has no accepted robot edit to serve as ground truth. "
                f"{' '.join(exporter.notes)} Mend what its report.html names, and run `veredit embody` again."
            )
        write_manifest(out / MANIFEST, lines)
    except OSError as error:
        raise UsageError(
            f"Cannot write to {out}: {error.strerror or error}. Choose a writable folder with free space."
        ) from error
    return Export(out / MANIFEST, len(lines), left_out, exporter.notes)


class _Exporter:
    def __init__(self, folder: RunFolder, out: Path, frames_per_clip: int, left_out: dict[str, str]) -> None:
        self._folder, self._out, self._frames_per_clip = folder, out, frames_per_clip
        self._unpacker, self._left_out = Unpacker(folder, out), left_out
        self._damage: list[str] = []
        self._unseen: list[str] = []

    @property
    def notes(self) -> list[str]:
        return [omissions(self._left_out), *self._damage[:1], *self._unseen]

    def lines(self, edits: Sequence[Record], model: Embodiment | None, most: int | None) -> list[Line]:
        taken: dict[str, list[Record]] = defaultdict(list)
        samples: list[tuple[str, Line]] = []
        for record in progress.track(edits, "Unpacking the edits"):
            label = str(record.robot)
            if most is not None and len(taken[label]) >= most:
                self._left_out[record.id] = "beyond the limit"
            elif own := self._samples(record):
                taken[label].append(record)
                samples += [(label, line) for line in own]
        shared = {label: self._of_robot(its[0], model) for label, its in taken.items() if its}
        return [line | shared[label] for label, line in samples]

    def _samples(self, record: Record) -> list[Line]:
        try:
            samples = list(self._of_frames(record))
        except InputError as error:
            self._left_out[record.id] = "with a missing or damaged file"
            self._damage.append(f"Of the record {record.id}: {error}")
            return []
        if not samples:
            self._left_out[record.id] = "without a frame that is known to be valid"
        return samples

    def _of_frames(self, record: Record) -> Iterator[Line]:
        motion = read_trajectory(self._folder.resolve(record.trajectory)) if record.trajectory else None
        frames = [0]
        if is_clip(record):
            frames = paired_frames(motion.valid, self._frames_per_clip) if motion else []
        for frame, files in zip(frames, self._unpacker.unpack(record, frames), strict=True):
            id = f"{record.id}-{frame:06d}" if is_clip(record) else record.id
            paths = {
                "src_path": files.source,
                "pred_path": self._out / "predictions" / f"{id}.png",
                "gt_path": files.truth,
                "human_mask_path": files.human,
                "robot_mask_path": files.robot,
                "gt_mask_path": files.robot,
            } | ({"object_mask_path": files.object} if files.object.is_file() else {})
            line: Line = {"id": id, **paths}
            if is_clip(record):
                line |= {"clip": record.id, "frame": frame}
            if motion and (tips_px := motion.fingertips_px(frame)):
                line["fingertips_px"] = tips_px
            yield line

    def _of_robot(self, record: Record, model: Embodiment | None) -> Line:
        label = str(record.robot)
        scope, target = HAND_ARM if "+" in label else HAND_ONLY, target_of(label)
        try:
            views = reference_views(record, self._out, model)
        except VereditError as error:
            views = []
            cure = " Name it with --robot, as for `veredit embody`." * any(own_models(record))
            self._unseen.append(
                f"{label} has no reference views, so editors are not shown it and Fidelity-ID-clip is empty. "
                f"{error}{cure}"
            )
        return {
            "dataset": "Veredit",
            "task": scope,
            "replacement_scope": scope,
            "target_name": target,
            "instruction": instruction_for(scope, target),
            "urdf_ref_paths": [picture for picture, _ in views],
            "urdf_mask_paths": [mask for _, mask in views],
        }
