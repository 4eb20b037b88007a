"""A small copy of a clip that browsers can play, made for as little CPU time as will do."""

import math
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import av
import cv2
import numpy as np
from av.container import OutputContainer
from av.video.frame import VideoFrame
from av.video.plane import VideoPlane
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter
from av.video.stream import VideoStream
from numpy.typing import NDArray

from veredit.core.errors import InputError
from veredit.core.files import replacing
from veredit.core.threads import ahead
from veredit.core.video import Clip
from veredit.core.video.containers import damaged, open_container, open_video
from veredit.core.video.pixels import ColourCoding
from veredit.core.video.sound import SoundTrack, track_indices

# A fixed quantiser spares x264 its study of each frame, and frequent key frames keep scrubbing prompt.
_X264 = {"preset": "ultrafast", "qp": "23", "g": "30"}
_UNSPECIFIED = 2
_HD_HEIGHT = 720


def transcode(clip: Clip, path: Path, size_wh: tuple[int, int]) -> None:
    """Write the clip upright, at an even size, as an H.264 MP4 with the same times and sound.

    Raises:
        InputError: A frame or the sound is damaged.
    """
    ticks, tick_s = clip.timing.ticks.tolist(), clip.timing.tick_s
    with ExitStack() as stack:
        temporary = str(stack.enter_context(replacing(path)).absolute())
        output = stack.enter_context(av.open(temporary, "w", "mp4", {"movflags": "+faststart"}))
        stream = _add_h264(output, clip, size_wh)
        source = stack.enter_context(open_container(clip.path))
        sound = [SoundTrack(source, it, output, clip.timing.start_s) for it in track_indices(source)[:1]]
        durations = dict(zip(ticks, np.diff(ticks).tolist(), strict=False))

        def write(frame: VideoFrame | None, until_s: float) -> None:
            for packet in stream.encode(frame):
                packet.duration = durations[packet.pts or 0]
                output.mux(packet)
            try:
                for track in sound:
                    track.write_until(until_s)
            except (av.InvalidDataError, ValueError) as error:
                raise InputError(
                    f"The sound of {clip.path.name} is damaged. Export the video again, or without sound."
                ) from error

        for index, frame in enumerate(stack.enter_context(ahead(_small_frames(clip, size_wh), 4))):
            frame.pts, frame.time_base = ticks[index], tick_s
            write(frame, float(ticks[index + 1] * tick_s))
        write(None, math.inf)


def _add_h264(output: OutputContainer, clip: Clip, size_wh: tuple[int, int]) -> VideoStream:
    stream = output.add_stream("libx264", clip.rate.limit_denominator(10_000), dict(_X264))
    assert isinstance(stream, VideoStream)
    stream.width, stream.height = size_wh
    stream.pix_fmt = "yuv420p"
    stream.time_base = stream.codec_context.time_base = clip.timing.tick_s
    stream.codec_context.thread_count = 1
    if clip.pixel_aspect != 1:
        stream.codec_context.sample_aspect_ratio = clip.pixel_aspect
    _as_shown(clip).tag(stream)
    return stream


def _as_shown(clip: Clip) -> ColourCoding:
    """Browsers guess an untagged video's colours by its height, so a smaller copy must state them."""
    if clip.colour.matrix == _UNSPECIFIED and clip.height >= _HD_HEIGHT:
        return replace(ColourCoding(), full_range=clip.colour.full_range)
    return clip.colour


def _small_frames(clip: Clip, size_wh: tuple[int, int]) -> Iterator[VideoFrame]:
    scaler, count = VideoReformatter(), 0
    with open_video(clip.path) as (container, stream):
        stream.thread_type = "SLICE"  # frame threads would hide errors
        for count, frame in enumerate(container.decode(stream), 1):
            if frame.is_corrupt or count > clip.frame_count:
                raise damaged(clip.path)
            small = VideoFrame(*size_wh, "yuv420p")
            for plane, target in zip(_as_420(frame, clip, scaler).planes, small.planes, strict=True):
                scaled = _scaled(_pixels(plane), clip.orientation.size((target.width, target.height)))
                _pixels(target)[:] = clip.orientation.upright(scaled)
            yield small
    if count != clip.frame_count:
        raise damaged(clip.path)


def _as_420(frame: VideoFrame, clip: Clip, scaler: VideoReformatter) -> VideoFrame:
    if frame.format.name in ("yuv420p", "yuvj420p"):
        return frame
    levels = ColorRange.JPEG if clip.colour.full_range else ColorRange.MPEG
    is_rgb = frame.format.is_rgb or frame.format.has_palette
    return scaler.reformat(
        frame,
        format="yuv420p",
        dst_colorspace=Colorspace.ITU709 if is_rgb else None,
        src_color_range=ColorRange.JPEG if is_rgb else levels,
        dst_color_range=levels,
    )


def _pixels(plane: VideoPlane) -> NDArray[np.uint8]:
    """The plane's own memory."""
    rows: NDArray[np.uint8] = np.frombuffer(plane, np.uint8).reshape(plane.height, -1)  # type: ignore[call-overload]
    return rows[:, : plane.width]


def _scaled(pixels: NDArray[np.uint8], size_wh: tuple[int, int]) -> NDArray[np.uint8]:
    """In halves, for which OpenCV is several times as fast as FFmpeg."""
    while pixels.shape[1] > 2 * size_wh[0] and pixels.shape[0] > 2 * size_wh[1]:
        pixels = cv2.resize(pixels, (pixels.shape[1] // 2, pixels.shape[0] // 2))
    return cv2.resize(pixels, size_wh)
