"""A mask as an 8-bit grey PNG, written from its runs: zlib would look at every pixel.

The Deflate block (RFC 1951) has a fixed code of its own. A run is one literal, then copies of the byte
before. The longest copy is two zero bits, so it takes no work to write.
"""

import struct
import zlib

import numpy as np

from veredit.core.arrays import Ints, Mask

_LONGEST = 258
_SIX_BIT_SYMBOLS = [0, 1, 255, *range(256, 285)]  # 1 is unused, and makes the code complete
_ADLER_MODULUS = 65521


def _code(symbol: int) -> int:
    """With its first bit lowest, as the stream takes it."""
    return int(f"{32 + _SIX_BIT_SYMBOLS.index(symbol):06b}"[::-1], 2)


def _copies() -> tuple[Ints, Ints]:
    """For each length under the longest: the bits of a copy, and how many they are."""
    bits, widths, length = np.zeros(_LONGEST + 1, int), np.zeros(_LONGEST + 1, int), 3
    for symbol in range(257, 285):
        extra = max((symbol - 261) // 4, 0)
        span = slice(length, length + (1 << extra))
        bits[span], widths[span] = _code(symbol) | np.arange(1 << extra) << 6, 6 + extra + 1
        length = span.stop
    return bits, widths


def _block_header() -> Ints:
    """As single bits. The code's lengths are 0, 1 and 6, and are themselves written as 0, 10 and 11."""
    order = (16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1)
    fields = [(1, 1), (2, 2), (286 - 257, 5), (0, 5), (len(order) - 4, 4)]
    fields += [({0: 1, 1: 2, 6: 2}.get(length, 0), 3) for length in order]
    fields += [(3, 2) if symbol in _SIX_BIT_SYMBOLS else (0, 1) for symbol in range(285)] + [(1, 2)] * 2
    return np.array([value >> bit & 1 for value, width in fields for bit in range(width)])


_COPY_BITS, _COPY_WIDTHS = _copies()
_HEADER = _block_header()


def mask_png(mask: Mask) -> bytes:
    """White inside."""
    height, width = mask.shape
    rows = np.empty((height, width + 1), bool)
    rows[:, 0], rows[:, 1:] = False, mask  # each row starts with its filter, which is 0 for none
    flat = rows.ravel()
    bounds = np.concatenate([[0], np.flatnonzero(flat[1:] != flat[:-1]) + 1, [flat.size]])
    chunks = {
        b"IHDR": struct.pack(">IIB4x", width, height, 8),
        b"IDAT": b"\x78\x01" + _deflated(np.diff(bounds)) + _checksum(bounds),
        b"IEND": b"",
    }
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        len(data).to_bytes(4) + name + data + zlib.crc32(name + data).to_bytes(4)
        for name, data in chunks.items()
    )


def _deflated(runs: Ints) -> bytes:
    """Of runs that are black and white in turn."""
    literal = np.where(np.arange(len(runs)) % 2, _code(255), _code(0))
    longest, rest = np.divmod(runs - 1, _LONGEST)
    is_short = rest < 3  # no copy is that short, so the literal is repeated
    tail = np.where(is_short, (rest > 0) * literal | (rest > 1) * literal << 6, _COPY_BITS[rest])
    widths = 6 + np.where(is_short, 6 * rest, _COPY_WIDTHS[rest]) + 2 * longest
    starts = len(_HEADER) + np.concatenate([[0], np.cumsum(widths)])
    values = np.append(literal | tail << 6, _code(256))
    bits = np.zeros(starts[-1] + 18, np.uint8)
    bits[: len(_HEADER)] = _HEADER
    for bit in range(18):
        bits[starts + bit] |= (values >> bit & 1).astype(np.uint8)
    return np.packbits(bits[: starts[-1] + 6], bitorder="little").tobytes()


def _checksum(bounds: Ints) -> bytes:
    """Adler-32, from where the runs start and end."""
    size, starts, ends = int(bounds[-1]), bounds[1:-1:2], bounds[2::2]
    weights = (ends - starts) * (2 * size - starts - ends + 1) // 2
    low, high = 1 + 255 * int((ends - starts).sum()), size + 255 * int((weights % _ADLER_MODULUS).sum())
    return struct.pack(">HH", high % _ADLER_MODULUS, low % _ADLER_MODULUS)
