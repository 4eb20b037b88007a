"""A mask for each frame of a clip."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from veredit.core.arrays import Mask, check_mask
from veredit.core.errors import InputError
from veredit.core.files import natural_key, replacing
from veredit.core.images import picture_format, read_mask
from veredit.core.images.masks import binarise, check_mask_size
from veredit.core.video.clip import Clip, open_clip
from veredit.core.video.matroska import PngTrack
from veredit.core.video.png import mask_png
from veredit.core.video.writer import TimedWriter

MASK_SUFFIX = ".mkv"

_LOSSLESS_CODECS = {"ffv1", "png", "rawvideo", "huffyuv", "ffvhuff", "utvideo", "qtrle", "gif"}


class MaskWriter(TimedWriter):
    """A lossless grey video (PNG in Matroska), white inside, with the size and timestamps of `like`."""

    def write(self, mask: Mask) -> None:
        check_mask(mask, self._like.size_wh)
        self._track.add(self._next_index(), mask_png(mask))

    def _open(self, stack: ExitStack) -> None:
        temporary = stack.enter_context(replacing(self._path))
        self._track = PngTrack(stack.enter_context(temporary.open("wb")), self._like)

    def _finish(self) -> None:
        self._track.finish()


def read_mask_clip(path: Path, like: Clip) -> Iterator[Mask]:
    """The masks of `like`'s frames, from a video or from a folder of numbered pictures.

    Raises:
        InputError: At once, if there is not one mask for each frame.
    """
    if path.is_dir():
        files = numbered_pictures(path)
        _check_count(path, len(files), like)
        return (read_mask(file, like.size_wh) for file in files)
    if picture_format(path) not in (None, "GIF"):
        raise InputError(
            f"The mask {path.name} is one picture, but {like.path.name} is a video. "
            "Give a mask video, or a folder with a numbered picture for each frame."
        )
    masks = open_clip(path)
    _check_count(path, masks.frame_count, like)
    check_mask_size(path, masks.size_wh, like.size_wh)
    return (binarise(frame, lossy=masks.codec not in _LOSSLESS_CODECS) for frame in masks.frames())


def numbered_pictures(folder: Path) -> list[Path]:
    return sorted(filter(_is_picture, folder.iterdir()), key=lambda file: natural_key(file.name))


def _is_picture(path: Path) -> bool:
    is_candidate = path.is_file() and path.stat().st_size > 0 and not path.name.startswith(".")
    return is_candidate and picture_format(path) is not None


def _check_count(path: Path, count: int, like: Clip) -> None:
    if count != like.frame_count:
        raise InputError(
            f"{path.name} holds {count} masks, but {like.path.name} has {like.frame_count} frames. "
            "Give one mask for each frame."
        )
