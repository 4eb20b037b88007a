"""Making a stored picture one of the project's photos."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np

from veredit.core.arrays import Rgb
from veredit.core.images import read_picture
from veredit.studio import files
from veredit.studio.changes import Change
from veredit.studio.curation import duplicates, likeness, measures
from veredit.studio.database import Database, Row
from veredit.studio.errors import ConflictError
from veredit.studio.project import Project
from veredit.studio.texts import brief, typed
from veredit.studio.users import User

_LONGEST_TITLE = 200
_LONGEST_SOURCE = 80
_BACKDROP = 128


class KnownPhotoError(ConflictError):
    """The project has the very same file."""


@dataclass(frozen=True)
class _Measured:
    columns: Row
    sketch: likeness.Sketch
    search: duplicates.Search


def add(project: Project, user: User, file: str, title: str, source: str = "") -> tuple[Change, int]:
    """Add an upload, as `files.store` named it. Gives the photo's id too."""
    user.require("annotator")
    measured = _measure(project, file, title, source)
    with project.change(user, "curate.add") as change:
        id = _insert(project.db, measured, partial(change.insert, "photos"))
        change.describe(f"added the photo {brief(measured.columns['title'])}", f"/curate?photo={id}")
    return change, id


def add_imported(project: Project, file: str, title: str) -> int:
    """With no event of its own: an import of thousands is one line of the history."""
    measured = _measure(project, file, title, "")
    with project.db.transaction(durable=False):
        return _insert(project.db, measured, partial(project.db.insert, "photos"))


def refuse_if_known(db: Database, file: str) -> None:
    if known := db.row("SELECT title, state FROM photos WHERE file = ?", [file]):
        fate = ", and was swapped out" if known["state"] == "swapped" else ""
        raise KnownPhotoError(f"This very file is in the project already, as {brief(known['title'])}{fate}.")


def visible(project: Project, file: str) -> Rgb:
    """The pixels as the pages show them: what is transparent is grey."""
    with files.decoding:
        picture = read_picture(files.path_of(project, file))
    if picture.alpha is None:
        return picture.rgb
    opacity = picture.alpha.astype(np.float32) / np.iinfo(picture.alpha.dtype).max
    laid = cv2.blendLinear(picture.rgb, np.full_like(picture.rgb, _BACKDROP), opacity, 1 - opacity)
    return np.asarray(laid, np.uint8)


def _measure(project: Project, file: str, title: str, source: str) -> _Measured:
    title = brief(typed(title, "the file's name", longest=5000), _LONGEST_TITLE) or "Untitled"
    source = " ".join(typed(source, "the source", longest=_LONGEST_SOURCE).split())
    refuse_if_known(project.db, file)
    stored, rgb = files.get(project, file), measures.reduced(visible(project, file))
    columns = {
        "file": file,
        "title": title,
        "source": source or None,
        "side": min(stored.width, stored.height),
        "blur": measures.blur(rgb),
        "content": measures.content(rgb),
    }
    sketch = likeness.sketch_of(rgb)
    return _Measured(columns, sketch, duplicates.search(project.db, sketch))


def _insert(db: Database, measured: _Measured, insert: Callable[..., int]) -> int:
    """Others may have added photos while this one was measured."""
    refuse_if_known(db, measured.columns["file"])
    twin = db.value("SELECT id FROM photos WHERE id = ?", [measured.search.twin])
    if twin is None and db.value(
        "SELECT 1 FROM fingerprints WHERE photo > ? LIMIT 1", [measured.search.last]
    ):
        twin = duplicates.search(db, measured.sketch, measured.search.last).twin
    id = insert(**measured.columns, twin=twin)
    duplicates.remember(db, id, measured.sketch)
    return id
