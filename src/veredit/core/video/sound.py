"""Carrying a clip's sound into an MP4."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import chain

import av
from av.audio.stream import AudioStream
from av.container import InputContainer, OutputContainer

_FITS_MP4 = {"aac", "mp3", "ac3", "eac3", "alac", "flac", "opus"}
_AAC_FRAME_SAMPLES = 1024
_AAC_BITS_PER_CHANNEL = 96_000
_AAC_RATES = (8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000)
_LAYOUTS = {1: "mono", 2: "stereo", 6: "5.1"}


def track_indices(source: InputContainer) -> list[int]:
    """The sound tracks that FFmpeg can read."""
    return [s.index for s in source.streams.audio if s.codec_context is not None and s.sample_rate]


class SoundTrack:
    """One track on its way from `source`, which it reads alone, into `output`.

    It is copied if MP4 can hold it, and is otherwise encoded as AAC. `start_s` becomes time 0.
    """

    def __init__(
        self, source: InputContainer, index: int, output: OutputContainer, start_s: Fraction
    ) -> None:
        self._source, self._output, self._start_s = source, output, start_s
        self._reached_s = Fraction(-1)
        track = next(stream for stream in source.streams.audio if stream.index == index)
        if track.codec_context.codec.canonical_name in _FITS_MP4:
            self._packets = self._copy(track, output.add_stream_from_template(track))
        else:
            rate = track.sample_rate if track.sample_rate in _AAC_RATES else _AAC_RATES[-1]
            target = output.add_stream("aac", rate, layout=_LAYOUTS.get(track.channels, "stereo"))
            target.bit_rate = min(_AAC_BITS_PER_CHANNEL, 4 * rate) * target.channels
            self._packets = self._encode(track, target)

    def write_until(self, time_s: Fraction | float) -> None:
        """Keeps the sound beside its frames in the file, so that neither waits in memory."""
        while self._reached_s < time_s and (packet := next(self._packets, None)) is not None:
            self._reached_s = (packet.pts or 0) * packet.time_base
            self._output.mux(packet)

    def _copy(self, track: AudioStream, target: AudioStream) -> "Iterator[av.Packet[AudioStream]]":
        previous = None
        for packet in self._source.demux(track):
            # MP4 refuses a timestamp that does not rise, which recorders write now and then.
            if packet.dts is None or not packet.size or (previous is not None and packet.dts <= previous):
                continue
            previous = packet.dts
            packet.pts = packet.dts = packet.dts - round(self._start_s / packet.time_base)
            packet.stream = target
            yield packet

    def _encode(self, track: AudioStream, target: AudioStream) -> "Iterator[av.Packet[AudioStream]]":
        resampler = av.AudioResampler("fltp", target.layout, target.sample_rate, _AAC_FRAME_SAMPLES)
        position = None
        for decoded in chain(self._source.decode(track), [None]):
            if position is None:
                begins_s = self._start_s if decoded is None or decoded.time is None else decoded.time
                position = round((begins_s - self._start_s) * target.sample_rate)
            for frame in resampler.resample(decoded):
                frame.pts, frame.time_base = position, Fraction(1, target.sample_rate)
                position += frame.samples
                yield from target.encode(frame)
        yield from target.encode(None)
