"""Taking things out of a picture."""

from collections.abc import Sequence

from veredit.core.arrays import Mask, Rgb
from veredit.editors.local.workbench import Workbench
from veredit.vision import shapes


def erased(bench: Workbench, masks: Sequence[Mask], *, avoid: Mask | None = None) -> Rgb:
    """The task's picture with background in place of these things. `avoid` is neither changed nor copied."""
    rgb = bench.task.rgb
    hole = shapes.grown(shapes.union(masks, rgb.shape), max(rgb.shape) / 100)
    return bench.inpainter(rgb, hole if avoid is None else hole & ~avoid, avoid=avoid, seed=bench.task.seed)
