"""From the words for a thing to its pixels."""

from veredit.editors.base import FinalEditError
from veredit.editors.local.workbench import Located, Workbench
from veredit.language import Thing, definite
from veredit.vision import shapes


def locate(bench: Workbench, thing: Thing | None, *, every: bool = False, use_mask: bool = True) -> Located:
    """Those that the words pick out. With None, the picture's main subject.

    Args:
        every: Give all of its kind, whatever number the words state.
        use_mask: Let the user's mask stand for it, or narrow the search. False for a mere landmark.

    Raises:
        FinalEditError: It cannot be found.
    """
    task = bench.task
    if use_mask and task.mask is not None and task.mask_is_target:
        return Located([task.mask])
    scene = bench.studies.of(task.rgb).scene
    if thing is None:
        from veredit.verify.grounding.inventory import inventory

        found = [it for _, it in inventory(scene)][:1]
    else:
        found = scene.select(thing)[: None if every else thing.count or (None if thing.plural else 1)]
    outlines = [outline for it in found if (outline := scene.outline(it.box_xyxy)) is not None]
    if not outlines:
        name = definite(thing) if thing else "a subject"
        raise FinalEditError(f"The local editor does not find {name}. Give --mask.")
    return Located([shapes.resized_mask(it, *task.rgb.shape[1::-1]) for it in outlines])
