"""Reading a clip."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path

from av.video.reformatter import VideoReformatter

from veredit.core import progress
from veredit.core.arrays import Floats, Rgb
from veredit.core.errors import InputError
from veredit.core.images.decode import check_size
from veredit.core.video.containers import damaged, open_video
from veredit.core.video.pixels import ColourCoding, Orientation
from veredit.core.video.timing import Timing


@dataclass(frozen=True, eq=False)
class Clip:
    """A video file that is known to decode. It holds no frames and no open file."""

    path: Path
    width: int
    """Upright, as is `height`."""
    height: int
    timing: Timing
    colour: ColourCoding
    orientation: Orientation
    pixel_aspect: Fraction
    """The shown width of an upright pixel over its height."""
    codec: str

    @property
    def size_wh(self) -> tuple[int, int]:
        return self.width, self.height

    @property
    def rate(self) -> Fraction:
        """Frames a second; the mean, where it varies."""
        return self.timing.rate

    @property
    def frame_count(self) -> int:
        return len(self.timing.ticks) - 1

    @property
    def times_s(self) -> Floats:
        """(frame_count,) when each frame appears, from 0."""
        return self.timing.ticks[:-1] * float(self.timing.tick_s)

    def resized(self, width: int, height: int) -> "Clip":
        """The same clip with its frames scaled as they are decoded, which is faster than afterwards."""
        return replace(self, width=width, height=height)

    def frames(self, only: Container[int] | None = None) -> Iterator[Rgb]:
        """Decode the upright frames in order, from the start on each call. `only` picks some by number."""
        scaler = VideoReformatter()
        stored_wh = self.orientation.size(self.size_wh)
        count = 0
        with open_video(self.path) as (container, stream):
            stream.thread_type = "AUTO"
            for count, frame in enumerate(container.decode(stream), 1):
                if count > self.frame_count:
                    break
                if only is None or count - 1 in only:
                    yield self.orientation.upright(self.colour.decode(frame, stored_wh, scaler))
        if count != self.frame_count:
            raise InputError(f"{self.path.name} changed while it was read. Run again when it is complete.")


def open_clip(path: Path) -> Clip:
    """Check a video and list its frames.

    Headers often miscount, so this decodes the clip once. Damage then shows before any work is done.

    Raises:
        InputError: The file is missing, empty, cut off, damaged, too large or no video.
    """
    with open_video(path) as (container, stream):
        check_size(path, stream.codec_context.width, stream.codec_context.height)
        # Frame threads would hide errors. Only the timestamps matter here, so the pixels may be rough.
        stream.thread_type = "SLICE"
        stream.codec_context.options = {"skip_loop_filter": "all"}
        first = None
        stamps: list[int | None] = []
        for frame in progress.track(container.decode(stream), f"Reading {path.name}", stream.frames or None):
            if frame.is_corrupt:
                raise damaged(path)
            if first is None:
                first = frame
            stamps.append(frame.pts)
        if first is None:
            raise InputError(f"{path.name} has no frames. Copy or export it again from the original.")
        orientation = Orientation.of(first)
        aspect = stream.sample_aspect_ratio or Fraction(1)
        return Clip(
            path.absolute(),
            *orientation.size((first.width, first.height)),
            Timing.of(stream, stamps, frame.duration),
            ColourCoding.of(first),
            orientation,
            1 / aspect if orientation.transpose else aspect,
            stream.codec_context.codec.canonical_name,
        )
