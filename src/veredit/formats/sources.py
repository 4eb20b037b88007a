"""From the paths that a user names to pictures, videos and the episodes of datasets."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from veredit.core.errors import InputError
from veredit.core.inputs import collect_inputs
from veredit.formats import egodex
from veredit.formats.episode import Episode


@dataclass(frozen=True)
class Source:
    """One thing to edit."""

    path: Path
    """A media file, or a sequence's folder."""
    dataset: str | None
    """None for a plain picture or video."""
    name: str
    """A plain file's name, or the episode's."""


def collect_sources(paths: Sequence[Path]) -> list[Source]:
    """The pictures, videos and episodes at and under the paths, each once.

    An episode that lacks a file is listed all the same, to fail alone later.

    Raises:
        UsageError: A path does not exist, or there is nothing to work on.
    """
    episodes: dict[Path, Source] = {}

    def claim(path: Path) -> list[Path] | None:
        if (found := egodex.find(path)) is None:
            return None
        episodes.update({place: Source(place, "egodex", name) for place, name in found.items()})
        return list(found)

    return [episodes.get(path) or Source(path, None, path.name) for path in collect_inputs(paths, claim)]


def read_episode(source: Source, *, mano: Path | None = None) -> Episode:
    """Read a dataset's annotations. Frames, masks and depth are read when they are asked for.

    Raises:
        InputError: A file is missing, damaged or cut off, or the files disagree.
    """
    if source.dataset is None:
        raise InputError(f"{source.name} is not an episode of a dataset. Read it as a picture or a video.")
    return egodex.read(source.path, source.name)
