"""The results that an annotator chooses among, and the verifier's verdict on each."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from pydantic import BaseModel

from veredit.core.images import read_picture, write_rgb
from veredit.core.record import Principle, Status
from veredit.studio import clock, files, users
from veredit.studio.database import Row
from veredit.studio.errors import InvalidError, MissingError
from veredit.studio.making import drafts, pictures
from veredit.studio.making.drafts import Draft
from veredit.studio.making.masks import Box, Size
from veredit.studio.making.work import Basis
from veredit.studio.project import Project
from veredit.studio.users import User

UPLOAD = "upload"

_MOST_STRETCH = 0.02  # editors round their sizes to a multiple of 16 or so


class Verdict(BaseModel):
    """`failed` means that the verifier did."""

    basis: Basis
    status: Status
    reason: str | None = None
    score: float | None = None
    reasoning: str | None = None
    principles: list[Principle] = []
    settings: dict[str, Any] = {}
    """The judge and the models."""


@dataclass(frozen=True)
class Candidate:
    id: int
    draft: int
    job: int | None
    at: str
    file: str
    crop: Box
    editor: str
    prompt: str | None
    made_for: Basis
    provenance: dict[str, Any]
    verdict: Verdict | None

    @classmethod
    def of(cls, row: Row) -> "Candidate":
        parsed = {
            "crop": tuple(json.loads(row["crop"])),
            "made_for": Basis.model_validate_json(row["made_for"]),
            "provenance": json.loads(row["provenance"]),
            "verdict": row["verdict"] and Verdict.model_validate_json(row["verdict"]),
        }
        return cls(**row | parsed)


def of_draft(project: Project, draft: Draft) -> list[Candidate]:
    """The oldest first."""
    rows = project.db.rows("SELECT * FROM candidates WHERE draft = ? ORDER BY id", [draft.id])
    return [Candidate.of(row) for row in rows]


def get(project: Project, draft: Draft, id: int) -> Candidate:
    if row := project.db.row("SELECT * FROM candidates WHERE id = ? AND draft = ?", [id, draft.id]):
        return Candidate.of(row)
    raise MissingError("This draft has no such candidate. Reload the page.")


def fitting(project: Project, draft: Draft, id: int) -> Candidate:
    """Raises InvalidError if it was made for another crop."""
    candidate = get(project, draft, id)
    if candidate.crop != draft.crop:
        raise InvalidError(
            "That candidate was made for another crop. Go back to its crop, or make a new one."
        )
    return candidate


def add(
    project: Project,
    draft: Draft,
    png: Path,
    editor: str,
    prompt: str | None,
    provenance: dict[str, Any],
    job: int | None = None,
) -> Candidate:
    """`draft` is as it was when the picture was asked for."""
    stored = files.store(project, png, users.get(project.db, draft.author))
    with project.db.transaction():
        id = project.db.insert(
            "candidates",
            draft=draft.id,
            job=job,
            at=clock.now(),
            file=stored.name,
            crop=json.dumps(draft.crop),
            editor=editor,
            prompt=prompt,
            made_for=draft.basis.model_dump_json(),
            provenance=json.dumps(provenance),
        )
    return get(project, draft, id)


def upload(project: Project, user: User, id: int, revision: int, name: str) -> Candidate:
    """A stored picture of the crop's shape is scaled to it. One of the whole photo's size is cropped."""
    draft = drafts.to_change(project, user, id, revision)
    picture = read_picture(files.path_of(project, name))
    source = read_picture(pictures.source_of(project, draft, draft.crop))
    if picture.size_wh == draft.size_wh:
        rgb = pictures.cut(picture.on_white, draft.crop)
    else:
        _check_shape(picture.size_wh, source.size_wh)
        rgb = np.array(Image.fromarray(picture.on_white).resize(source.size_wh, Image.Resampling.LANCZOS))
    if np.array_equal(rgb, source.rgb):
        raise InvalidError("That picture is the photo itself, with nothing changed. Upload the edited one.")
    with files.scratch(project) as folder:
        write_rgb(folder / "result.png", rgb)
        return add(project, draft, folder / "result.png", UPLOAD, None, {"uploaded_wh": picture.size_wh})


def note_verdict(project: Project, id: int, verdict: Verdict) -> None:
    with project.db.transaction():
        project.db.update("candidates", id, verdict=verdict.model_dump_json())


def _check_shape(size_wh: Size, crop_wh: Size) -> None:
    (width, height), (crop_width, crop_height) = size_wh, crop_wh
    if abs(width * crop_height / (height * crop_width) - 1) > _MOST_STRETCH:
        raise InvalidError(
            f"That picture is {width} x {height}, which is another shape than the crop's {crop_width} x "
            f"{crop_height}. Download the crop and edit that, or change the crop."
        )
