"""What must keep the source's own pixels: things that are to be kept, and the subject of a new background."""

from collections.abc import Sequence

import numpy as np

from veredit.chain.pasting.alignment import detail_of
from veredit.chain.pasting.findings import Findings
from veredit.core.arrays import Mask
from veredit.language import Change, Thing, definite
from veredit.verify.grounding.inventory import inventory
from veredit.verify.grounding.scene import SURE, Scene
from veredit.verify.pixels.geometry import size_of
from veredit.verify.pixels.planes import correlation, length, quantile
from veredit.vision import boxes, shapes

_MOST_SUBJECTS = 4
_SAME_DETAIL, _SAME_COLOUR_LEVELS = 0.6, 45


def spared_things(
    scene: Scene, keeps: Sequence[Thing], changes: Sequence[Change], edited: Mask
) -> tuple[Mask, list[str]]:
    """At the scene's size. Only things that are surely found, and that the edit would touch."""
    edited = shapes.grown(shapes.resized_mask(edited, *size_of(scene.rgb)), 4)
    involved = {it.name for change in changes for it in _involved(change)}
    spared, notes = np.zeros_like(edited), []
    for thing in keeps:
        if thing.name in involved and not (thing.which or thing.colour or thing.place):
            continue
        near = [it.box_xyxy for it in scene.select(thing, SURE) if edited[boxes.window(it.box_xyxy)].any()]
        outlines = [scene.outline(box) for box in near]
        its = shapes.union([it for it in outlines if it is not None], edited.shape)
        its |= boxes.filled([box for box, it in zip(near, outlines, strict=True) if it is None], edited.shape)
        if (shapes.eroded(its, 6) & edited).any():
            notes.append(f"The editor changed {definite(thing)}, which was to be kept. That is left out.")
        spared |= its
    return spared, notes


def _involved(change: Change) -> list[Thing]:
    """What the change must touch: "keep the man" cannot forbid a hat on him."""
    place, target = change.place, change.target
    things = [
        target,
        target and target.owner,
        *(place.anchors if place and place.relation in ("on", "in", "front") else ()),
    ]
    if target and target.place and target.place.relation in ("on", "in"):
        things += target.place.anchors
    return [it for it in things if it]


def subject(findings: Findings, scene: Scene) -> Mask:
    """At working size: the main things that the reply still shows where they were, though drawn anew.

    Their rims are left to the reply, as they hold some of the old background.
    """
    overlay = findings.overlay
    old, new = detail_of(overlay.before), detail_of(findings.corrected)
    inners = []
    for _, found in inventory(scene)[:_MOST_SUBJECTS]:
        if (outline := scene.outline(found.box_xyxy)) is None:
            break
        inner = shapes.eroded(shapes.resized_mask(outline, *overlay.size_wh), 5 + overlay.side_px / 200)
        if inner.any():
            apart = quantile(
                length(overlay.before[inner].astype(np.float32) - findings.corrected[inner]), 0.8
            )
            if correlation(old[inner], new[inner]) > _SAME_DETAIL and apart < _SAME_COLOUR_LEVELS:
                inners.append(inner)
    return shapes.union(inners, overlay.before.shape)
