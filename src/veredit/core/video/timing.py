"""When each frame of a clip is shown."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from av.video.stream import VideoStream

from veredit.core.arrays import Ints

_FALLBACK_RATE = Fraction(25)


@dataclass(frozen=True, eq=False)
class Timing:
    tick_s: Fraction
    ticks: Ints
    """(frames + 1,) rising from 0: when each frame appears, then when the last one ends."""
    start_s: Fraction = Fraction(0)
    """When the first frame appears on the clock of its file, which the sound shares."""

    @property
    def rate(self) -> Fraction:
        """Frames a second, on average."""
        return (len(self.ticks) - 1) / (int(self.ticks[-1]) * self.tick_s)

    @property
    def is_steady(self) -> bool:
        return bool(np.ptp(np.diff(self.ticks)) == 0)

    @classmethod
    def of(cls, stream: VideoStream, stamps: Sequence[int | None], last_duration: int) -> "Timing":
        """From the timestamps of the decoded frames and the last one's duration, in the stream's ticks."""
        count = len(stamps)
        rates = [rate for rate in (stream.average_rate, stream.guessed_rate) if rate] or [_FALLBACK_RATE]
        known = sorted(stamp for stamp in stamps if stamp is not None)
        tick_s = stream.time_base
        if not tick_s or len(known) < count:
            return cls(
                1 / rates[-1], np.arange(count + 1), known[0] * tick_s if known and tick_s else Fraction()
            )

        start_s = known[0] * tick_s
        index = np.arange(count)
        ticks = np.maximum.accumulate(np.array(known) - known[0] - index) + index  # parts equal stamps
        for rate in rates:
            # A container with a coarse clock rounds the timestamps of a steady clip.
            period = float(1 / (rate * tick_s))
            if np.abs(ticks - index * period).max() <= min(1, period / 4):
                return cls(1 / rate, np.arange(count + 1), start_s)

        # An MP4 states its true mean rate, which then fixes the end of its last frame.
        end = round(count / (rates[0] * tick_s)) if stream.frames == count else 0
        if end <= ticks[-1]:
            end = int(ticks[-1]) + (last_duration or max(1, round(1 / (rates[0] * tick_s))))
        return cls(tick_s, np.append(ticks, end), start_s)
