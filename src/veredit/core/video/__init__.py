"""Video files, streamed a frame at a time: upright RGB in, and the same size, timing and sound out."""

from veredit.core.video.clip import Clip, open_clip
from veredit.core.video.containers import is_video
from veredit.core.video.masks import MASK_SUFFIX, MaskWriter, read_mask_clip
from veredit.core.video.writer import ClipWriter, write_clip

__all__ = [
    "MASK_SUFFIX",
    "Clip",
    "ClipWriter",
    "MaskWriter",
    "is_video",
    "open_clip",
    "read_mask_clip",
    "write_clip",
]
