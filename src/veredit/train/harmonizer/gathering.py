"""From a user's pictures, videos, episodes and run folders to a bounded number of frames."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np

from veredit.core import progress
from veredit.core.arrays import Mask, Rgb
from veredit.core.errors import InputError, UsageError
from veredit.core.files import printable
from veredit.core.images import read_mask, read_picture
from veredit.core.inputs import media_kind
from veredit.core.runfolder import RunFolder, is_run_folder
from veredit.core.video import open_clip
from veredit.formats.sources import Source, collect_sources, read_episode
from veredit.vision import shapes
from veredit.vision.limb_finder import LimbFinder, plain_hands

_WORKING_PX = 480
_FRAMES_PER_S = 6  # closer frames add little

Frames = Iterator[tuple[Rgb, Mask | None]]


@dataclass(frozen=True)
class Material:
    """One picture, video or episode."""

    source: Source
    album: Path
    """Pictures that share this are taken for one scene."""
    human: Path | None = None
    """Its mask, from a run folder."""


def list_material(paths: Sequence[Path]) -> list[Material]:
    """Raises UsageError if a path does not exist or holds nothing, and RunFolderError if it is damaged."""
    runs = [path for path in paths if is_run_folder(path)]
    others = [path for path in paths if path not in runs]
    sources = collect_sources(others) if others or not runs else []
    found = [Material(source, source.path.parent) for source in sources]
    return list({it.source.path: it for run in runs for it in _in_run(run)}.values()) + found


def gather(
    material: Sequence[Material], most_frames: int, device: str, on_problem: Callable[[str], None]
) -> Iterator[tuple[Rgb, Mask, str]]:
    """At most so many reduced frames, spread evenly, each with its human and its scene's name.

    `on_problem` is told why an input could not be read, and the rest go on.
    """
    finder = cache(lambda: LimbFinder(device))
    chosen = [material[index] for index in _spread(len(material), most_frames)]
    chosen.sort(key=lambda it: not _is_picture(it))  # the videos share what the pictures leave
    frames_left = most_frames
    for index, item in enumerate(progress.track(chosen, "Reading frames")):
        scene = printable(str(item.album if _is_picture(item) else item.source.path))
        try:
            for rgb, human in _frames(item, frames_left // (len(chosen) - index)):
                frames_left -= 1
                yield rgb, _find_human(finder(), rgb) if human is None else human, scene
        except InputError as error:
            on_problem(str(error))


def _in_run(path: Path) -> list[Material]:
    folder = RunFolder.open(path)
    masked = [record for record in folder.records() if "human" in record.masks]
    if not masked:
        raise UsageError(f"The run folder {path} has no robot edit. Name the pictures or videos themselves.")
    return [
        Material(Source(folder.resolve(it.source), None, it.source), path, folder.resolve(it.masks["human"]))
        for it in masked
    ]


def _is_picture(item: Material) -> bool:
    try:
        return item.source.dataset is None and media_kind(item.source.path) == "picture"
    except InputError:
        return False


def _frames(item: Material, most: int) -> Frames:
    source = item.source
    if _is_picture(item):
        picture = read_picture(source.path)
        human = read_mask(item.human, picture.size_wh) if item.human else None
        return iter([(shapes.shrunk(picture.rgb, _WORKING_PX), human)])
    if source.dataset in (None, "egodex"):
        media_kind(source.path)
        return _video_frames(source.path, item.human, most)
    episode = read_episode(source)
    if isinstance(episode.footage, Path):
        return _video_frames(episode.footage, None, most)
    wanted = _wanted(episode.frame_count, float(episode.footage.rate), most)
    frames = (rgb for index, rgb in enumerate(episode.footage.read()) if index in wanted)
    return ((shapes.shrunk(rgb, _WORKING_PX), None) for rgb in _tracked(frames, source.path, len(wanted)))


def _video_frames(path: Path, human: Path | None, most: int) -> Frames:
    clip = open_clip(path)
    size_wh = shapes.shrunk_size(*clip.size_wh, _WORKING_PX)
    wanted = _wanted(clip.frame_count, float(clip.rate), most)
    frames = _tracked(clip.resized(*size_wh).frames(wanted), path, len(wanted))
    if human is None:
        return ((rgb, None) for rgb in frames)
    masks = open_clip(human)
    if masks.frame_count != clip.frame_count:
        raise InputError(f"{human} does not hold a mask for each frame of {path.name}. Run the edit again.")
    return zip(frames, (it[..., 1] > 127 for it in masks.resized(*size_wh).frames(wanted)), strict=False)


def _tracked(frames: Iterable[Rgb], path: Path, count: int) -> Iterator[Rgb]:
    return progress.track(islice(frames, count), printable(path.name), count)


def _wanted(frame_count: int, rate: float, most: int) -> set[int]:
    return set(_spread(frame_count, min(most, math.ceil(frame_count / rate * _FRAMES_PER_S))))


def _spread(count: int, most: int) -> list[int]:
    kept = min(count, most)
    return ((np.arange(kept) + 0.5) * count / kept).astype(int).tolist()


def _find_human(finder: LimbFinder, rgb: Rgb) -> Mask:
    """The limbs that have a hand."""
    limbs = finder(rgb)
    return shapes.touching((limbs.limb > 0.5) & limbs.inside, plain_hands(limbs))
