"""A folder's files, by the id in their names."""

import re
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Self

from veredit.core.errors import UsageError
from veredit.core.inputs import PICTURE_SUFFIXES, VIDEO_SUFFIXES, files_under


class IdPattern:
    """Its first group is the id, or all that it matches if it has no group.

    >>> IdPattern(r"(\\d{6})").id_of("pred_000012_v2.png"), IdPattern(r"[a-z]+").id_of("07.png")
    ('000012', None)
    """

    def __init__(self, pattern: str) -> None:
        try:
            self._pattern = re.compile(pattern)
        except re.error as error:
            raise UsageError(
                f"--id-pattern {pattern} is no regular expression: {error}. "
                r"Write it as '(\d{6})', with the quotes."
            ) from error

    def __str__(self) -> str:
        return self._pattern.pattern

    def id_of(self, name: str) -> str | None:
        match = self._pattern.search(PurePath(name).stem)
        return (match and match[min(self._pattern.groups, 1)]) or None


@dataclass(frozen=True)
class Folder:
    files: dict[str, list[Path]]
    """Absolute, by id. An id has more than one where the pattern cannot tell them apart."""
    without_id: list[Path]

    @classmethod
    def read(cls, root: Path, flag: str, pattern: IdPattern, *, recursive: bool) -> Self:
        """Its pictures, or its videos if it has no picture. Hidden files are passed over.

        Raises:
            UsageError: It is no folder or cannot be read, or the pattern fits none of its names.
        """
        try:
            paths = list(files_under(root.resolve(), lambda _: recursive))
        except OSError as error:
            raise UsageError(
                f"{flag}: {error.filename or root} cannot be read: {error.strerror}. Give a readable folder."
            ) from error
        pictures = [path for path in paths if path.suffix.lower() in PICTURE_SUFFIXES]
        folder = cls({}, [])
        for path in pictures or [path for path in paths if path.suffix.lower() in VIDEO_SUFFIXES]:
            id = pattern.id_of(path.name)
            (folder.files.setdefault(id, []) if id else folder.without_id).append(path)
        if folder.without_id and not folder.files:
            raise UsageError(
                f"{flag}: the pattern {pattern} finds no id in any name in {root}, such as "
                f"{folder.without_id[0].name}. Give an --id-pattern that does: '(.+)' takes the whole name."
            )
        return folder
