"""Picture files: any common kind comes in as upright sRGB, and an edit goes back out without loss."""

from veredit.core.images.decode import MAX_MEGAPIXELS, picture_format
from veredit.core.images.masks import read_mask
from veredit.core.images.picture import Picture, read_picture
from veredit.core.images.write import write_edited, write_mask, write_rgb

__all__ = [
    "MAX_MEGAPIXELS",
    "Picture",
    "picture_format",
    "read_mask",
    "read_picture",
    "write_edited",
    "write_mask",
    "write_rgb",
]
