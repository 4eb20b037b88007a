"""Pictures and masks as the scores see them. Decoding is most of the work while the networks are off."""

import zlib
from contextlib import suppress
from pathlib import Path

import av
import numpy as np
from PIL import Image

from veredit.core.arrays import Mask, Rgb
from veredit.core.images import MAX_MEGAPIXELS, read_picture
from veredit.core.images.decode import open_picture, to_8_bits, upright_samples

_PNG_START = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
_RGB_8_BITS_IN_ROWS = b"\x08\x02\0\0\0"
_INERT_CHUNKS = {b"IHDR", b"IDAT", b"pHYs", b"tIME", b"sRGB", b"gAMA", b"cHRM", b"bKGD"}
"""None of them changes what `read_picture` gives, as a profile or an orientation would."""


def read_rgb(path: Path) -> Rgb:
    """As `read_picture`, but FFmpeg takes plain PNGs, which it decodes twice as fast. Raises InputError."""
    with suppress(OSError, av.FFmpegError), path.open("rb") as file:
        if _is_plain_header(head := file.read(29)) and _is_plain_and_whole(data := head + file.read()):
            decoder = av.CodecContext.create("png", "r")
            decoder.thread_count, decoder.options = 1, {"err_detect": "explode"}
            for frame in decoder.decode(av.Packet(data)):
                if (rgb := frame.to_ndarray())[-1].any():  # rows that the file lacks come out black
                    return np.require(rgb, requirements=["C", "W"])
    return read_picture(path).rgb


def read_grey_mask(path: Path) -> tuple[Mask, bool]:
    """What is brighter than half, and whether the file has marks though none is so bright."""
    with open_picture(path) as image:
        values, alpha = upright_samples(image, path)
    # Some tools save 0 and 255 in 16 bits.
    grey = to_8_bits(values) if values.dtype == np.uint8 or values.max() > 255 else values.astype(np.uint8)
    if grey.ndim == 3:
        grey = np.asarray(Image.fromarray(grey[..., :3]).convert("L"))
    mask = grey > 127
    has_cut_out = alpha is not None and alpha.min() < alpha.max()
    is_misread = (not mask.any() and (has_cut_out or grey.any())) or (has_cut_out and mask.all())
    return mask, bool(is_misread)


def _is_plain_header(head: bytes) -> bool:
    pixels = int.from_bytes(head[16:20]) * int.from_bytes(head[20:24])
    return head.startswith(_PNG_START) and head[24:] == _RGB_8_BITS_IN_ROWS and pixels <= MAX_MEGAPIXELS * 1e6


def _is_plain_and_whole(data: bytes) -> bool:
    """FFmpeg would make a picture of a damaged file."""
    view, start = memoryview(data), 8
    while (kind := data[start + 4 : start + 8]) in _INERT_CHUNKS:
        end = start + 8 + int.from_bytes(data[start : start + 4])
        if zlib.crc32(view[start + 4 : end]).to_bytes(4) != data[end : end + 4]:
            return False
        start = end + 4
    return kind == b"IEND"
