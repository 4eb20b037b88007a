"""A Matroska file (RFC 9559) of PNG frames. FFmpeg reads one, but PyAV will not write it."""

import struct
from fractions import Fraction
from typing import BinaryIO

from veredit.core.video.clip import Clip

_IDS = {
    **{"EBML": 0x1A45DFA3, "DocType": 0x4282, "DocTypeVersion": 0x4287, "DocTypeReadVersion": 0x4285},
    **{
        "Segment": 0x18538067,
        "SeekHead": 0x114D9B74,
        "Seek": 0x4DBB,
        "SeekID": 0x53AB,
        "SeekPosition": 0x53AC,
    },
    **{"Info": 0x1549A966, "TimestampScale": 0x2AD7B1, "Duration": 0x4489},
    **{"MuxingApp": 0x4D80, "WritingApp": 0x5741},
    **{"Tracks": 0x1654AE6B, "TrackEntry": 0xAE, "TrackNumber": 0xD7, "TrackUID": 0x73C5, "TrackType": 0x83},
    **{"CodecID": 0x86, "CodecPrivate": 0x63A2, "DefaultDuration": 0x23E383},
    **{"Video": 0xE0, "PixelWidth": 0xB0, "PixelHeight": 0xBA},
    **{"DisplayWidth": 0x54B0, "DisplayHeight": 0x54BA, "DisplayUnit": 0x54B2},
    **{"Cluster": 0x1F43B675, "Timestamp": 0xE7, "BlockGroup": 0xA0, "Block": 0xA1, "BlockDuration": 0x9B},
    **{"Cues": 0x1C53BB6B, "CuePoint": 0xBB, "CueTime": 0xB3},
    **{"CueTrackPositions": 0xB7, "CueTrack": 0xF7, "CueClusterPosition": 0xF1},
}
_ASPECT_RATIO = 3
_CUE_EVERY = 30


def _id(name: str) -> bytes:
    return _IDS[name].to_bytes(4).lstrip(b"\0")


def _start(name: str, size: int) -> bytes:
    return _id(name) + (1 << 56 | size).to_bytes(8)


def _elements(**values: bytes | int) -> bytes:
    """Numbers and sizes always take 8 bytes, so that the head can be written over at the end."""
    bodies = {name: it if isinstance(it, bytes) else it.to_bytes(8) for name, it in values.items()}
    return b"".join(_start(name, len(body)) + body for name, body in bodies.items())


class PngTrack:
    """Takes one PNG for each frame of `like`, whose times it rounds to milliseconds."""

    def __init__(self, file: BinaryIO, like: Clip) -> None:
        self._file, self._like = file, like
        self._cues: list[bytes] = []
        version = _elements(DocType=b"matroska", DocTypeVersion=4, DocTypeReadVersion=2)
        file.write(_elements(EBML=version) + _start("Segment", 0))
        self._origin = file.tell()
        file.write(self._head(0))

    def add(self, index: int, png: bytes) -> None:
        time_ms = self._time_ms(index)
        if index % _CUE_EVERY == 0:
            place = _elements(CueTrack=1, CueClusterPosition=self._file.tell() - self._origin)
            self._cues.append(_elements(CuePoint=_elements(CueTime=time_ms, CueTrackPositions=place)))
        group = _elements(Block=b"\x81\0\0\0" + png, BlockDuration=self._time_ms(index + 1) - time_ms)
        self._file.write(_elements(Cluster=_elements(Timestamp=time_ms, BlockGroup=group)))

    def finish(self) -> None:
        cues_at = self._file.tell() - self._origin
        size = cues_at + self._file.write(_elements(Cues=b"".join(self._cues)))
        start = _start("Segment", size)
        self._file.seek(self._origin - len(start))
        self._file.write(start + self._head(cues_at))

    def _time_ms(self, index: int) -> int:
        timing = self._like.timing
        return int(int(timing.ticks[index]) * timing.tick_s * 1000 + Fraction(1, 2))

    def _head(self, cues_at: int) -> bytes:
        like = self._like
        shape = Fraction(like.width, like.height) * like.pixel_aspect
        video = _elements(PixelWidth=like.width, PixelHeight=like.height, DisplayUnit=_ASPECT_RATIO)
        video += _elements(DisplayWidth=shape.numerator, DisplayHeight=shape.denominator)
        bitmap = struct.pack("<IiiHH4s20x", 40, like.width, like.height, 1, 8, b"MPNG")
        track = _elements(TrackNumber=1, TrackUID=1, TrackType=1, DefaultDuration=round(10**9 / like.rate))
        track += _elements(CodecID=b"V_MS/VFW/FOURCC", CodecPrivate=bitmap, Video=video)
        duration = struct.pack(">d", self._time_ms(like.frame_count))
        return _elements(
            SeekHead=_elements(Seek=_elements(SeekID=_id("Cues"), SeekPosition=cues_at)),
            Info=_elements(
                TimestampScale=10**6, Duration=duration, MuxingApp=b"veredit", WritingApp=b"veredit"
            ),
            Tracks=_elements(TrackEntry=track),
        )
