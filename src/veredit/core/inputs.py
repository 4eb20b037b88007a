"""From the paths that a user names to the pictures and videos to work on."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal, TypeAlias

from veredit.core.errors import InputError, UsageError
from veredit.core.files import natural_key
from veredit.core.images.decode import open_picture, picture_format
from veredit.core.runfolder import SUBFOLDERS, is_run_folder
from veredit.core.video import is_video

PICTURE_SUFFIXES = {
    *(".jpg", ".jpeg", ".jfif", ".png", ".heic", ".heif", ".webp", ".avif", ".tif", ".tiff", ".bmp", ".gif"),
}
VIDEO_SUFFIXES = {
    *(".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mpg", ".mpeg", ".mts", ".m2ts", ".wmv", ".3gp"),
}
_SYSTEM_FOLDERS = {"__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information"}

Claim: TypeAlias = Callable[[Path], Sequence[Path] | None]
"""Gives the inputs that stand for a file or for all that is in a folder, or None to treat it as usual."""


def media_kind(path: Path) -> Literal["picture", "video"]:
    """What the file's content is, whatever its name. An animated GIF is a video.

    Raises:
        InputError: The file is missing, empty, or neither.
    """
    if (name := picture_format(path)) == "GIF":
        with open_picture(path) as image:
            return "video" if getattr(image, "is_animated", False) else "picture"
    if name:
        return "picture"
    if is_video(path):
        return "video"
    raise InputError(
        f"{path.name} is not a picture or a video that Veredit can read, or is cut off or damaged. "
        "Export it again as JPEG, PNG or MP4."
    )


def collect_inputs(paths: Sequence[Path], claim: Claim = lambda path: None) -> list[Path]:
    """The files named, and the media in the folders named, each once, in natural order within a folder.

    A file that is named, or has a media extension, is listed even if it is unreadable, to fail alone later.

    Raises:
        UsageError: A path does not exist, or there is nothing to work on.
    """
    found: dict[Path, Path] = {}
    for path in paths:
        try:
            if not path.exists():
                raise UsageError(f"{path} does not exist. Check the path.")
            files: Iterable[Path] | None = claim(path)
            if files is None:
                files = _search(path, set(), claim) if path.is_dir() else [path]
            for file in files:
                found.setdefault(Path(os.path.realpath(file)), file)
        except OSError as error:
            raise UsageError(
                f"{error.filename or path} cannot be read: {error.strerror}. Check its permissions."
            ) from error
    if not found:
        places = ", ".join(map(str, paths)) or "an empty list of inputs"
        raise UsageError(
            f"There is no picture or video in {places}. Hidden files and Veredit's own results are passed "
            "over. Name a picture, a video or a folder that has some."
        )
    return list(found.values())


def _search(folder: Path, visited: set[Path], claim: Claim, *, descend: bool = True) -> Iterator[Path]:
    if (real := folder.resolve()) in visited:
        return  # a link that leads back up
    visited.add(real)
    # The folder that was named may be the output too. Veredit's files then lie two levels down.
    ours = SUBFOLDERS if is_run_folder(folder) else ()
    for entry in sorted(folder.iterdir(), key=lambda entry: natural_key(entry.name)):
        if entry.name.startswith(".") or entry.name in _SYSTEM_FOLDERS:
            continue
        is_folder = entry.is_dir()
        if is_folder and (not descend or is_run_folder(entry)):
            continue
        if (claimed := claim(entry)) is not None:
            yield from claimed
        elif not is_folder:
            if _is_media(entry):
                yield entry
        else:
            yield from _search(entry, visited, claim, descend=entry.name not in ours)


def files_under(folder: Path, enters: Callable[[Path], bool]) -> Iterator[Path]:
    """By name, without hidden files, and through each subfolder that `enters` allows. Raises OSError."""
    visited: set[Path] = set()

    def walk(place: Path) -> Iterator[Path]:
        if (real := place.resolve()) in visited:
            return  # a link that leads back up
        visited.add(real)
        for entry in sorted(os.scandir(place), key=lambda entry: entry.name):
            if entry.name.startswith(".") or entry.name in _SYSTEM_FOLDERS:
                continue
            if not entry.is_dir():
                yield place / entry.name
            elif enters(place / entry.name):
                yield from walk(place / entry.name)

    return walk(folder)


def _is_media(path: Path) -> bool:
    if path.suffix.lower() in PICTURE_SUFFIXES | VIDEO_SUFFIXES:
        return True
    try:
        media_kind(path)
    except InputError:
        return False
    return True
