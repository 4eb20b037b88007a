"""What the page shows for a file: the file itself where browsers can, and otherwise a small copy."""

import hashlib
import os
import re
import shutil
from pathlib import Path
from typing import Literal

import cv2
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter
from av.video.stream import VideoStream
from PIL import Image
from pydantic import BaseModel, ValidationError

from veredit.core.arrays import Rgb
from veredit.core.files import first_bytes, replacing
from veredit.core.images import read_picture, write_rgb
from veredit.core.images.decode import open_picture
from veredit.core.images.exif import is_turned, read_tags
from veredit.core.inputs import media_kind
from veredit.core.runfolder import RunFolder
from veredit.core.video import Clip, open_clip
from veredit.core.video.containers import open_video
from veredit.core.video.pixels import Orientation
from veredit.report.transcoding import transcode

_LONGEST_SHOWN = 2048
_LONGEST_PICTURE = 1920
_LONGEST_VIDEO = 960
_BACKDROP = 128
_SUFFIXES = {"JPEG": (".jpg", ".jpeg"), "PNG": (".png",), "WEBP": (".webp",)}
_KEY_LENGTH = 20


class Preview(BaseModel):
    """Paths are as in records."""

    kind: Literal["picture", "video"]
    path: str
    size_wh: tuple[int, int]
    """Of the upright original, which is what boxes refer to."""
    poster: str | None = None
    times_s: list[float] = []
    """For a video, when each frame appears and then when the last one ends."""
    has_sound: bool = False


class Previews:
    """The cache under `previews/`, with a folder for each version of a file."""

    def __init__(self, folder: RunFolder, home: Path | None = None) -> None:
        """`home` is another place in the folder for the cache."""
        self._folder, self._home = folder, home or folder.previews_path
        self._used: set[str] = set()

    def get(self, name: str, *, doubtful: bool = False) -> Preview:
        """How to show the file that a record names. A `doubtful` one is decoded whatever its header says.

        Raises:
            InputError: The file is missing or unreadable.
        """
        path, cache = self._folder.resolve(name), self._cache(name)
        if cached := self._cached(cache):
            return cached
        # A file outside the folder is always copied, so that the page still shows it after a move.
        inside = not Path(name).is_absolute() and ".." not in Path(name).parts
        if media_kind(path) == "video":
            preview = self._video(name if inside else None, open_clip(path), cache)
        elif inside and not doubtful and (size_wh := _size_if_shown(path)):
            return Preview(kind="picture", path=name, size_wh=size_wh)
        else:
            preview = self._picture(path, cache, _LONGEST_PICTURE)
        return _kept(preview, cache)

    def thumbnail(self, name: str, longest: int) -> str:
        """The path of a picture's copy, of at most `longest` pixels a side. It raises as `get` does."""
        path, cache = self._folder.resolve(name), self._cache(name, f" {longest}")
        return (self._cached(cache) or _kept(self._picture(path, cache, longest), cache)).path

    def remove_unused(self) -> None:
        """Delete the previews that were not asked for. Anything else there is the user's."""
        for cache in self._home.glob("*/preview.json"):
            name = cache.parent.name
            if name not in self._used and re.fullmatch(f"[0-9a-f]{{{_KEY_LENGTH}}}", name):
                shutil.rmtree(cache.parent, ignore_errors=True)

    def _cache(self, name: str, variant: str = "") -> Path:
        path = self._folder.resolve(name)
        first_bytes(path)
        status = path.stat()
        version = f"{name} {status.st_size} {status.st_mtime_ns}{variant}"
        key = hashlib.sha256(os.fsencode(version)).hexdigest()[:_KEY_LENGTH]
        self._used.add(key)
        return self._home / key

    def _cached(self, cache: Path) -> Preview | None:
        try:
            preview = Preview.model_validate_json((cache / "preview.json").read_bytes())
        except (OSError, ValidationError):
            return None
        names = filter(None, (preview.path, preview.poster))
        return preview if all(self._folder.resolve(name).is_file() for name in names) else None

    def _picture(self, path: Path, cache: Path, longest: int) -> Preview:
        picture = read_picture(path)
        size_wh = _fitted(picture.size_wh, longest)
        rgb = cv2.resize(picture.rgb, size_wh, interpolation=cv2.INTER_AREA)
        if picture.alpha is not None:
            alpha = cv2.resize(picture.alpha, size_wh, interpolation=cv2.INTER_AREA)
            opacity = (alpha / np.iinfo(alpha.dtype).max).astype(np.float32)
            rgb = cv2.blendLinear(rgb, np.full_like(rgb, _BACKDROP), opacity, 1 - opacity)
        write_rgb(cache / "picture.jpg", rgb)
        return Preview(kind="picture", path=self._name(cache / "picture.jpg"), size_wh=picture.size_wh)

    def _video(self, name: str | None, clip: Clip, cache: Path) -> Preview:
        width, height = (max(2, side - side % 2) for side in _fitted(clip.size_wh, _LONGEST_VIDEO))
        with open_video(clip.path) as (container, stream):
            write_rgb(cache / "poster.jpg", _poster(clip.resized(width, height), container, stream))
            has_sound = bool(container.streams.audio)
            is_plain = "mp4" in container.format.name and stream.pix_fmt in ("yuv420p", "yuvj420p")
        if name is None or not (is_plain and _plays_as_it_is(clip)):
            transcode(clip, cache / "video.mp4", (width, height))
            name = self._name(cache / "video.mp4")
        return Preview(
            kind="video",
            path=name,
            size_wh=clip.size_wh,
            poster=self._name(cache / "poster.jpg"),
            times_s=np.round(clip.timing.ticks * float(clip.timing.tick_s), 4).tolist(),
            has_sound=has_sound,
        )

    def _name(self, path: Path) -> str:
        return path.relative_to(self._folder.path).as_posix()


def _kept(preview: Preview, cache: Path) -> Preview:
    with replacing(cache / "preview.json") as temporary:
        temporary.write_text(preview.model_dump_json(), encoding="utf-8")
    return preview


def is_web_format(image: Image.Image, path: Path) -> bool:
    """Whether every browser takes the file for what it is, and gets its colours right."""
    return path.suffix.lower() in _SUFFIXES.get(image.format or "", ()) and image.mode != "CMYK"


def _size_if_shown(path: Path) -> tuple[int, int] | None:
    """The picture's size, if it is small and every browser shows it as Veredit reads it."""
    with open_picture(path) as image:
        is_shown = (
            is_web_format(image, path)
            and max(image.size) <= _LONGEST_SHOWN
            # Without the first test, Pillow decodes a whole PNG to look for tags after the pixels.
            and not (("exif" in image.info or "xmp" in image.info) and is_turned(read_tags(image)))
        )
        return image.size if is_shown else None


def _poster(clip: Clip, container: InputContainer, stream: VideoStream) -> Rgb:
    """From the first packet alone where that is enough. A decoder would otherwise read several ahead."""
    packet = next(container.demux(stream))
    frames = (packet.decode() or stream.decode(None)) if packet.is_keyframe else []
    if not frames or frames[0].time != float(clip.timing.start_s):
        return next(clip.frames())
    stored_wh = clip.orientation.size(clip.size_wh)
    return clip.orientation.upright(clip.colour.decode(frames[0], stored_wh, VideoReformatter()))


def _plays_as_it_is(clip: Clip) -> bool:
    return (
        clip.codec == "h264"
        and clip.path.suffix.lower() == ".mp4"
        and clip.orientation == Orientation()
        and clip.timing.start_s == 0
        and max(clip.size_wh) <= _LONGEST_SHOWN
    )


def _fitted(size_wh: tuple[int, int], longest: int) -> tuple[int, int]:
    scale = min(1, longest / max(size_wh))
    return max(1, round(size_wh[0] * scale)), max(1, round(size_wh[1] * scale))
