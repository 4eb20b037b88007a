"""From a reply to the picture that goes on to the next step."""

import numpy as np

from veredit import language
from veredit.chain.pasting.pasted import Pasted
from veredit.core.arrays import Rgb
from veredit.editors.base import EditError, Task
from veredit.verify.pixels import compare
from veredit.verify.pixels.geometry import size_of
from veredit.verify.pixels.planes import resized
from veredit.verify.studies import Studies
from veredit.vision import shapes
from veredit.vision.restoring import Restorer


def paste_back(task: Task, reply: Rgb, studies: Studies, restorer: Restorer | None) -> Pasted:
    if task.mask is None and any(it.whole_picture for it in language.read(task.instruction).changes):
        return unpasted(task, reply, restorer)
    comparison = compare(studies.of(task.rgb).pixels, reply)
    if not comparison.related:
        raise EditError("The editor's reply is another picture altogether.")
    mask = shapes.resized_mask(shapes.grown(comparison.changed, 2), *size_of(task.rgb))
    mask = mask if task.mask is None else mask & task.mask
    return Pasted(
        np.where(mask[..., None], resized(comparison.corrected, *size_of(task.rgb)), task.rgb), mask
    )


def unpasted(task: Task, reply: Rgb, restorer: Restorer | None) -> Pasted:
    everywhere = np.ones(task.rgb.shape[:2], bool)
    if restorer and reply.size < 0.64 * task.rgb.size:
        return Pasted(restorer(reply, size_of(task.rgb)), everywhere, restorer.name)
    return Pasted(resized(reply, *size_of(task.rgb)), everywhere)
