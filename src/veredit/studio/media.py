"""An item's pictures and videos by their role, in a form that browsers show."""

import threading
from collections.abc import Callable
from pathlib import Path

from veredit.core.arrays import Rgb
from veredit.core.files import stable_id
from veredit.core.images import read_picture, write_rgb
from veredit.core.images.decode import open_picture
from veredit.core.images.exif import is_turned, read_tags
from veredit.core.record import Record
from veredit.report.previews import Preview, Previews, is_web_format
from veredit.studio import items
from veredit.studio.change_map import change_map
from veredit.studio.errors import MissingError
from veredit.studio.project import Project

CHANGES = "changes"

_SMALLEST = 320
# A browser asks for a video several times at once, and one request is enough to convert it.
_LOCKS = [threading.Lock() for _ in range(64)]


def previews(project: Project) -> Previews:
    """Apart from the report's, which removes what it does not show."""
    return Previews(project.folder, project.home / "previews")


def names_of(record: Record) -> dict[str, str]:
    """The files that a record names, by role. `changes` is made from two of them."""
    mask = next((record.masks[it] for it in ("edit", "changed") if it in record.masks), None)
    names = {
        "source": record.source,
        "result": record.result,
        "mask": mask or next(iter(record.masks.values()), None),
        "third-person": record.third_person,
        **{f"base-{it.rank}": it.picture for it in record.bases},
        **{f"step-{number}": it.result for number, it in enumerate(record.steps, 1)},
        **{f"stage-{number}": it for number, it in enumerate(record.stages.values(), 1)},
    }
    return {role: name for role, name in names.items() if name}


def files_of(project: Project, record: Record, role: str) -> list[Path]:
    """What a role is made from. Raises MissingError if a file is not there, or not the project's."""
    names = names_of(record)
    roles = ("source", "result") if role == CHANGES else (role,)
    if not names.keys() >= set(roles):
        raise MissingError("This edit has no such picture. Check the link.")
    return [items.file_of(project, names[it]) for it in roles]


def version_of(files: list[Path]) -> str:
    """Changes whenever one of the files does."""
    return stable_id("v", [(it, (status := it.stat()).st_size, status.st_mtime_ns) for it in files])


def path_of(project: Project, item_id: int, role: str, size: int | None = None) -> Path:
    """A file to show, of at most 2048 pixels a side. With `size`, a picture no larger, of a clip too.

    Raises:
        MissingError: There is no such file.
        InputError: It is no picture or video, or is damaged.
    """
    file = _file(project, item_id, role)
    preview = _preview(project, file)
    if size is None:
        return project.folder.resolve(preview.path)
    return project.folder.resolve(previews(project).thumbnail(preview.poster or _name(project, file), size))


def full_path_of(project: Project, item_id: int, role: str) -> Path:
    """The same, but a picture has all its pixels."""
    file = _file(project, item_id, role)
    if (preview := _preview(project, file)).kind == "video":
        return project.folder.resolve(preview.path)
    with open_picture(file) as image:
        if is_web_format(image, file) and not is_turned(read_tags(image)):
            return file
    return _made(project, f"full-{version_of([file])}.png", lambda: read_picture(file).on_white)


def preview_of(project: Project, item_id: int, role: str) -> Preview:
    """With a clip's size and the times of its frames. It raises as `path_of` does."""
    return _preview(project, _file(project, item_id, role))


def _file(project: Project, item_id: int, role: str) -> Path:
    files = files_of(project, items.record_of(project, item_id), role)
    if role != CHANGES:
        return files[0]
    name = f"changes-{version_of(files)}.jpg"
    return _made(project, name, lambda: change_map(*(read_picture(it).on_white for it in files)))


def _made(project: Project, name: str, make: Callable[[], Rgb]) -> Path:
    path = project.home.resolve() / "previews" / name
    with _LOCKS[hash(path) % len(_LOCKS)]:
        if not path.is_file():
            write_rgb(path, make())
    return path


def _preview(project: Project, file: Path) -> Preview:
    name, cache = _name(project, file), previews(project)
    with _LOCKS[hash(file) % len(_LOCKS)]:
        preview = cache.get(name)
        if preview.kind == "picture":
            cache.thumbnail(name, _SMALLEST)  # decodes it once: a browser shows half a file without a word
    return preview


def _name(project: Project, file: Path) -> str:
    return file.relative_to(project.root).as_posix()
