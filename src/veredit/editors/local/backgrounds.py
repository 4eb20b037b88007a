"""Another background: a plain colour, or a reference picture."""

import cv2
import numpy as np
from PIL import ImageColor

from veredit.core.arrays import Rgb
from veredit.editors.base import Task
from veredit.editors.local import compositing, figures
from veredit.editors.local.workbench import Made, Workbench
from veredit.language import Change, indefinite
from veredit.language.patterns import within

WHITE = (255, 255, 255)
_REMOVING = r"\b(?:remove|delete|erase|rid|clear|cut|take|drop|no|without|transparent|blank|isolate)\b"


def declines(change: Change, task: Task) -> str | None:
    if task.references or _colour(change) or _is_removal(change):
        return None
    what = indefinite(change.new) if change.new else "a background"
    return f"The local editor cannot draw {what}: give a picture of it with --reference, or name a colour."


def make(bench: Workbench) -> Made:
    task, change = bench.task, bench.change
    choke = bench.pick((0.0, 0.4))  # of the soft edge, which is given up
    alpha, notes = figures.subject_matte(bench)
    if (colour := _colour(change)) or _is_removal(change):
        backdrop = np.full_like(task.rgb, colour or WHITE)
        notes += () if colour else ("The background is now white, and not transparent.",)
    else:
        backdrop = _covering(task.references[0], *task.rgb.shape[1::-1])
    subject = compositing.unmixed(task.rgb, alpha)
    return Made(compositing.blended(subject, backdrop, np.clip((alpha - choke) / (1 - choke), 0, 1)), notes)


def colour_in(words: str) -> tuple[int, ...] | None:
    if code := within(r"#(?:[0-9a-f]{3}){1,2}\b", words):
        return ImageColor.getrgb(code[0])
    return None


def _colour(change: Change) -> tuple[int, ...] | None:
    return colour_in(change.text) or (ImageColor.getrgb(change.colour) if change.colour else None)


def _is_removal(change: Change) -> bool:
    is_plain = change.new is None or within(r"\b(?:transparent|plain|blank|empty)\b", change.new.phrase)
    return bool(is_plain and within(rf"{_REMOVING}|\bplain\b", change.text))


def _covering(reference: Rgb, width: int, height: int) -> Rgb:
    """The middle of it, at this size and not stretched. Where it is transparent it is white."""
    rgb = np.ascontiguousarray(reference[..., :3])
    if reference.shape[2] == 4:
        rgb = compositing.blended(rgb, np.full_like(rgb, 255), reference[..., 3] / np.float32(255))
    scale = max(width / rgb.shape[1], height / rgb.shape[0])
    columns, rows = max(round(width / scale), 1), max(round(height / scale), 1)
    left, top = (rgb.shape[1] - columns) // 2, (rgb.shape[0] - rows) // 2
    way = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    return cv2.resize(rgb[top : top + rows, left : left + columns], (width, height), interpolation=way)
