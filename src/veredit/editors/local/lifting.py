"""What moving, copying and replacing share: the things to lift, and the ground that they leave."""

from collections.abc import Sequence

import numpy as np

from veredit.core.arrays import Mask
from veredit.editors.base import FinalEditError
from veredit.editors.local import cutouts, figures, sites
from veredit.editors.local.cutouts import Cutout
from veredit.editors.local.erasing import erased
from veredit.editors.local.finding import locate
from veredit.editors.local.neighbours import neighbours
from veredit.editors.local.sites import Site
from veredit.editors.local.wishes import Wish
from veredit.editors.local.workbench import Workbench
from veredit.language import Thing, nouns
from veredit.vision import shapes

_LEAST_HIDDEN, _MOST_HIDDEN = 0.02, 0.35


def picked(bench: Workbench, thing: Thing | None) -> tuple[list[Mask], tuple[str, ...]]:
    """Each with what it holds, and none reaching outside the user's mask. The notes come second."""
    located, mask = locate(bench, thing), bench.task.mask
    if mask is None:
        return [figures.whole(bench, thing, it) for it in located.masks], located.notes
    return [_tightened(bench, it & mask) for it in located.masks], located.notes


def lifted(bench: Workbench, mask: Mask, name: str) -> tuple[Cutout, tuple[str, ...]]:
    """With what a nearer thing hid of it filled in from its own pixels. The notes come second."""
    task = bench.task
    hidden = _hidden(bench, mask)
    share = np.count_nonzero(hidden) / np.count_nonzero(mask | hidden)
    if share > _MOST_HIDDEN:
        raise FinalEditError(f"About {share:.0%} of {name} is hidden, and the local editor cannot draw that.")
    if share < _LEAST_HIDDEN:
        return cutouts.cut_out(task.rgb, mask), ()
    mended = bench.inpainter(task.rgb, hidden, avoid=~(mask | hidden), seed=task.seed)
    return cutouts.cut_out(mended, mask | hidden), (f"What was hidden of {name} is guessed from the rest.",)


def cleared(
    bench: Workbench, masks: list[Mask], wish: Wish | None = None, spared: Sequence[Mask] = ()
) -> Site:
    """The picture without these things. Nothing outside the user's mask is erased."""
    task = bench.task
    rgb = erased(bench, masks, avoid=shapes.union(spared, task.rgb.shape) if spared else None)
    if task.mask is not None:
        rgb = np.where(task.mask[..., None], rgb, task.rgb)
    return sites.survey(bench, rgb, apart=[*masks, *passable(wish)], more=obstacles(wish))


def passable(wish: Wish | None) -> list[Mask]:
    """The anchors that the thing may overlap."""
    return [it for it in (wish.support, wish.screen) if it is not None] if wish else []


def obstacles(wish: Wish | None) -> list[Mask]:
    return list(wish.anchors) if wish and not passable(wish) else []


def stands(thing: Thing | None) -> bool:
    return thing is None or nouns.head(thing.name) not in sites.ALOFT


def _hidden(bench: Workbench, mask: Mask) -> Mask:
    """The bites in its outline that are filled by things which stand no further back than it does."""
    left, top, right, bottom = shapes.box(mask)
    size_px = min(right - left, bottom - top)
    others = shapes.pieces(neighbours(bench, mask) & ~mask, most=16)
    nearer = shapes.union([it for it in others if shapes.box(it)[3] > bottom - 0.05 * size_px], mask.shape)
    if not nearer[top:bottom, left:right].any():
        return np.zeros_like(mask)
    return shapes.closed(mask, 0.4 * size_px) & shapes.grown(nearer, 0.03 * size_px) & ~mask


def _tightened(bench: Workbench, mask: Mask) -> Mask:
    """A loosely drawn mask would bring its background along, so take the thing that fills it, if one does."""
    scene = bench.studies.of(bench.task.rgb).scene
    small = shapes.resized_mask(mask, *scene.rgb.shape[1::-1])
    outline = scene.outline(shapes.box(small)) if small.any() else None
    if outline is None or not 0.3 < (outline & small).sum() / small.sum() < 0.85:
        return mask
    return mask & shapes.resized_mask(outline, *mask.shape[::-1])
