"""Opening a video file, and telling a whole one from one that is cut off."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from veredit.core.errors import InputError
from veredit.core.files import first_bytes

# FFmpeg also takes text files for video, and follows playlists to other files and hosts.
_DEMUXERS = "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,gif,mxf,nut,dv,ivf,yuv4mpegpipe,h264,hevc"
_FIRST_BOXES = (b"ftyp", b"moov", b"mdat", b"wide", b"free", b"skip")
_EBML = b"\x1a\x45\xdf\xa3"
_GIF_END = b"\0;"
_AGAIN = "Copy or export it again from the original."


def is_video(path: Path) -> bool:
    """Whether the file holds a video, or starts as one and is cut off."""
    if _is_cut_off(path):
        return True
    try:
        with open_video(path):
            return True
    except InputError:
        return False


def open_container(path: Path) -> InputContainer:
    """Raises InputError unless the file is whole and of a known kind."""
    if _is_cut_off(path):
        raise InputError(f"{path.name} is cut off: the end of the file is missing. {_AGAIN}")
    try:
        return av.open(
            str(path.absolute()), container_options={"format_whitelist": _DEMUXERS}, metadata_errors="replace"
        )
    except av.FFmpegError as error:
        if first_bytes(path)[4:8] in _FIRST_BOXES:
            raise InputError(
                f"{path.name} is cut off or damaged: it has no index, as when a recording is not finished. "
                f"{_AGAIN}"
            ) from error
        raise InputError(
            f"{path.name} is damaged, or is not a video that Veredit can read. Export it as MP4 (H.264)."
        ) from error


@contextmanager
def open_video(path: Path) -> Iterator[tuple[InputContainer, VideoStream]]:
    """The file and its main video stream. A failure to decode it in the block is an InputError."""
    with open_container(path) as container:
        streams = [s for s in container.streams.video if not s.disposition & Disposition.attached_pic]
        if not streams:
            raise InputError(f"{path.name} has no video track. Choose a file that has one.")
        stream = next((s for s in streams if s.disposition & Disposition.default), streams[0])
        if stream.codec_context is None:
            raise InputError(f"{path.name} uses a codec that Veredit cannot read. Export it as MP4 (H.264).")
        try:
            yield container, stream
        except av.FFmpegError as error:
            raise damaged(path) from error


def damaged(path: Path) -> InputError:
    return InputError(f"{path.name} is cut off or damaged: its frames cannot all be decoded. {_AGAIN}")


def _is_cut_off(path: Path) -> bool:
    """FFmpeg reads such a file as far as it goes without complaint, so look for the end that it promises."""
    head = first_bytes(path)
    size = path.stat().st_size
    with path.open("rb") as file:
        if head[4:8] in _FIRST_BOXES:
            return _stated_mp4_length(file) > size
        if head.startswith(_EBML):
            return _stated_matroska_length(file) > size
        if head.startswith(b"GIF8"):
            file.seek(max(0, size - 16))
            return _GIF_END not in file.read()
    if head.startswith(b"RIFF") and head[8:12] == b"AVI ":
        return size < int.from_bytes(head[4:8], "little") < 0xFFFFFFFF
    return False


def _stated_mp4_length(file: BinaryIO) -> int:
    """Where the last box of frames or of their index ends. Phones append other data after it."""
    position = end = 0
    while len(header := file.read(16)) >= 8:
        length = int.from_bytes(header[:4])
        if length == 1:
            length = int.from_bytes(header[8:])
        if not 8 <= length < 2**48:
            break
        position += length
        if header[4:8] in (b"mdat", b"moov", b"moof"):
            end = position
        file.seek(min(position, file.seek(0, 2)))
    return end


def _stated_matroska_length(file: BinaryIO) -> int:
    """Where the segment after the EBML header ends; 0 for a live recording, which does not say."""
    end = 0
    for _element in ("header", "segment"):
        file.seek(end + 4)
        field = file.read(8).ljust(8, b"\0")
        width = min(9 - field[0].bit_length(), 8)
        unknown = (1 << 7 * width) - 1
        length = int.from_bytes(field[:width]) & unknown
        if length == unknown:
            return 0
        end += 4 + width + length
        if end > file.seek(0, 2):
            break
    return end
