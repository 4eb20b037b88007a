"""A still and a clip behind one interface: frames in, and results and masks out."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from itertools import repeat
from pathlib import Path
from typing import Protocol

import numpy as np

from veredit.core import images, video
from veredit.core.arrays import Floats, Mask, Rgb
from veredit.core.errors import InputError
from veredit.core.inputs import media_kind
from veredit.core.video.masks import numbered_pictures
from veredit.vision import shapes

Write = Callable[[Rgb, dict[str, Mask]], None]
"""Takes the next result, and its masks by name."""

MASK_NAMES = ("edit", "human", "robot")


class Footage(Protocol):
    size_wh: tuple[int, int]
    times_s: Floats
    focal_px: float | None
    clip: video.Clip | None
    file_names: dict[str, str]
    """Of `result` and of each mask."""

    def frames(self) -> Iterator[Rgb]: ...

    def small_frames(self, size_wh: tuple[int, int]) -> Iterator[Rgb]: ...

    def masks(self, path: Path) -> Iterator[Mask]:
        """The user's, one for each frame."""

    def backgrounds(self, path: Path) -> Iterator[Rgb]:
        """The user's, one for each frame."""

    def writer(self, folder: Path) -> AbstractContextManager[Write]: ...


def open_footage(path: Path) -> Footage:
    return _Still(path) if media_kind(path) == "picture" else _Moving(path)


class _Still:
    def __init__(self, path: Path) -> None:
        self._picture = images.read_picture(path)
        self.size_wh = self._picture.size_wh
        self.times_s: Floats = np.zeros(1)
        self.focal_px = self._picture.focal_px
        self.clip: video.Clip | None = None
        self.file_names = {name: f"{name}.png" for name in ("result", *MASK_NAMES)}

    def frames(self) -> Iterator[Rgb]:
        yield self._picture.rgb

    def small_frames(self, size_wh: tuple[int, int]) -> Iterator[Rgb]:
        yield shapes.shrunk(self._picture.rgb, max(size_wh))

    def masks(self, path: Path) -> Iterator[Mask]:
        return iter([images.read_mask(path, self.size_wh)])

    def backgrounds(self, path: Path) -> Iterator[Rgb]:
        return iter([images.read_picture(path).rgb])

    def writer(self, folder: Path) -> AbstractContextManager[Write]:
        def write(rgb: Rgb, masks: dict[str, Mask]) -> None:
            images.write_edited(folder / self.file_names["result"], self._picture, rgb, masks["edit"])
            for name, mask in masks.items():
                images.write_mask(folder / self.file_names[name], mask)

        return nullcontext(write)


class _Moving:
    def __init__(self, path: Path) -> None:
        self._clip = video.open_clip(path)
        self.clip: video.Clip | None = self._clip
        self.size_wh = self._clip.size_wh
        self.times_s = self._clip.times_s
        self.focal_px: float | None = None
        self.file_names = {"result": "result.mp4"} | {name: name + video.MASK_SUFFIX for name in MASK_NAMES}

    def frames(self) -> Iterator[Rgb]:
        return self._clip.frames()

    def small_frames(self, size_wh: tuple[int, int]) -> Iterator[Rgb]:
        return self._clip.resized(*size_wh).frames()

    def masks(self, path: Path) -> Iterator[Mask]:
        return video.read_mask_clip(path, self._clip)

    def backgrounds(self, path: Path) -> Iterator[Rgb]:
        """A video, a folder of numbered pictures, or one picture for a camera that stands still."""
        frames: Iterator[Rgb]
        if path.is_dir():
            files = numbered_pictures(path)
            count, frames = len(files), (images.read_picture(file).rgb for file in files)
        elif media_kind(path) == "picture":
            return repeat(images.read_picture(path).rgb)
        else:
            clip = video.open_clip(path)
            count, frames = clip.frame_count, clip.frames()
        if count != self._clip.frame_count:
            raise InputError(
                f"{path.name} holds {count} backgrounds, but {self._clip.path.name} has "
                f"{self._clip.frame_count} frames. Give one for each frame."
            )
        return frames

    @contextmanager
    def writer(self, folder: Path) -> Iterator[Write]:
        with ExitStack() as stack:
            result = stack.enter_context(video.ClipWriter(folder / self.file_names["result"], self._clip))
            writers = {
                name: stack.enter_context(video.MaskWriter(folder / self.file_names[name], self._clip))
                for name in MASK_NAMES
            }

            def write(rgb: Rgb, masks: dict[str, Mask]) -> None:
                result.write(rgb)
                for name, mask in masks.items():
                    writers[name].write(mask)

            yield write
