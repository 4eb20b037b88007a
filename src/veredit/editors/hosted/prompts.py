"""A task in words, with what no field of a request can say: which picture is which, and where to edit."""

from veredit.core.arrays import Mask
from veredit.core.files import printable
from veredit.editors.base import Task
from veredit.editors.padding import Padded
from veredit.vision.boxes import area, centre
from veredit.vision.shapes import box, pieces

MOST_ADDED_CHARACTERS = 1000

_MOST_PLACES = 4
_SPECK = 0.02
"""A piece of a mask with less than this share of it is not worth a mention."""
_NEARLY_ALL = 0.97
_PLACES = (
    ("top left", "top", "top right"),
    ("left", "centre", "right"),
    ("bottom left", "bottom", "bottom right"),
)


def write_prompt(task: Task, padded: Padded, mask: Mask | None) -> str:
    """`mask` is the task's, on the canvas."""
    lines = [task.prompt]
    if count := len(task.references):
        others = "Image 2 is a reference" if count == 1 else f"Images 2 to {count + 1} are references"
        lines.append(f"Edit image 1, and keep its framing. {others} for what is to appear in it.")
    picture_area = float(area(padded.box_xyxy))
    if mask is not None and mask.sum() < _NEARLY_ALL * picture_area:
        opening = "The edit is about exactly" if task.mask_is_target else "Change nothing outside"
        lines.append(f"{opening} this part of {'image 1' if count else 'the image'}: {_where(mask)}.")
    if picture_area < _NEARLY_ALL * padded.rgb[..., 0].size:
        lines.append("The streaked margins are padding. Keep them, and put nothing in them.")
    return printable("\n".join(lines))


def _where(mask: Mask) -> str:
    parts = pieces(mask, _SPECK * mask.sum(), _MOST_PLACES + 1)
    return "; and ".join(map(_place, parts if 0 < len(parts) <= _MOST_PLACES else [mask]))


def _place(mask: Mask) -> str:
    height, width = mask.shape
    left, top, right, bottom = corners = box(mask)
    column, row = (3 * centre(corners) / (width, height)).astype(int)
    return (
        f"the {_PLACES[row][column]}, {left / width:.0%} to {right / width:.0%} of the way across "
        f"and {top / height:.0%} to {bottom / height:.0%} of the way down"
    )
