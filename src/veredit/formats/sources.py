"""From the paths that a user names to pictures, videos and the episodes of datasets."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from veredit.core.errors import InputError
from veredit.core.inputs import collect_inputs
from veredit.formats import arctic, egodex, hocap, hoi4d, layouts, oakink2
from veredit.formats.episode import Episode
from veredit.formats.mano import mano_folder

_READERS = {"arctic": arctic.read, "oakink2": oakink2.read, "hoi4d": hoi4d.read, "hocap": hocap.read}


@dataclass(frozen=True)
class Source:
    """One thing to edit."""

    path: Path
    """A media file, or a sequence's folder."""
    dataset: str | None
    """`egodex`, `arctic`, `oakink2`, `hoi4d` or `hocap`. None for a plain picture or video."""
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
        dataset, found = layouts.find(path) or ("egodex", egodex.find(path))
        if found is None:
            return None
        episodes.update({place: Source(place, dataset, name) for place, name in found.items()})
        return list(found)

    listed = collect_inputs(paths, claim)
    return [
        episodes.get(path) or Source(path, None, path.name)
        for path in listed
        if not layouts.is_smaller_copy(path, episodes)
    ]


def read_episode(source: Source, *, mano: Path | None = None) -> Episode:
    """Read a dataset's annotations. Frames, masks and depth are read when they are asked for.

    `mano` is the folder of the user's MANO models. Without it, that of `VEREDIT_MANO` is used.

    Raises:
        InputError: A file is missing, damaged or cut off, or the files disagree.
    """
    if source.dataset is None:
        raise InputError(f"{source.name} is not an episode of a dataset. Read it as a picture or a video.")
    try:
        if source.dataset == "egodex":
            return egodex.read(source.path, source.name)
        episode = _READERS[source.dataset](source.path, source.name, mano_folder(mano))
    except OSError as error:
        raise InputError(
            f"{error.filename or source.path} cannot be read: {error.strerror}. Check its permissions."
        ) from error
    return replace(episode, files=list(dict.fromkeys(episode.files)))
