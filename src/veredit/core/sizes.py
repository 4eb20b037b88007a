"""The upright size of a picture or a clip, without decoding the picture or listing the clip's frames."""

import io
import warnings
from pathlib import Path

from PIL import ExifTags, Image

from veredit.core.errors import InputError
from veredit.core.images.decode import picture_format
from veredit.core.images.exif import read_tags
from veredit.core.video.containers import open_video
from veredit.core.video.pixels import Orientation

Size = tuple[int, int]


def size_of(source: Path | bytes) -> Size | None:
    """Width and height of a file, or of a picture's bytes. None if it is missing or cannot be read."""
    try:
        if isinstance(source, bytes):
            return _of_picture(io.BytesIO(source))
        return _of_picture(source) if picture_format(source) else _of_clip(source)
    except (InputError, OSError, SyntaxError, ValueError, EOFError, Image.DecompressionBombError):
        return None


def _of_picture(file: Path | io.BytesIO) -> Size:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module=r"PIL\.")  # of large pictures, and of flawed metadata
        with Image.open(file) as image:
            # Without tags in its header, Pillow decodes a PNG to look for some. A TIFF it has turned already.
            tags = read_tags(image) if "exif" in image.info or "xmp" in image.info else {}
            is_on_its_side = tags.get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
            return (image.height, image.width) if is_on_its_side else image.size


def _of_clip(path: Path) -> Size | None:
    """Only a frame tells of the rotation."""
    with open_video(path) as (container, stream):
        first = next(container.decode(stream), None)
        return None if first is None else Orientation.of(first).size((first.width, first.height))
