"""A draft's crop and mask as files."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from veredit.core.arrays import Mask, Rgb
from veredit.core.files import stable_id
from veredit.core.images import read_picture, write_mask, write_rgb
from veredit.studio import files
from veredit.studio.change_map import change_map
from veredit.studio.making import masks
from veredit.studio.making.drafts import Draft
from veredit.studio.project import Project

_PLAIN_LEVELS = 40  # above what JPEG and scaling do to an upload


@dataclass(frozen=True)
class Inputs:
    source: Path
    mask: Path | None
    """None if nothing inside the crop is painted."""


def cut(rgb: Rgb, crop_xyxy: masks.Box) -> Rgb:
    left, top, right, bottom = crop_xyxy
    return np.ascontiguousarray(rgb[top:bottom, left:right])


def source_of(project: Project, draft: Draft, crop_xyxy: masks.Box) -> Path:
    """A PNG, which is kept among the previews."""
    path = project.home / "previews" / "crops" / f"{stable_id('crop', draft.file, crop_xyxy)}.png"
    if not path.is_file():
        write_rgb(path, cut(read_picture(files.path_of(project, draft.file)).on_white, crop_xyxy))
    return path


def changes_of(project: Project, draft: Draft, crop_xyxy: masks.Box, file: str) -> Path:
    """The change map of a stored picture that was made for this crop."""
    path = project.home / "previews" / "crops" / f"{stable_id('changes', draft.file, crop_xyxy, file)}.jpg"
    if not path.is_file():
        both = source_of(project, draft, crop_xyxy), files.path_of(project, file)
        write_rgb(path, change_map(*(read_picture(it).rgb for it in both)))
    return path


def mask_of(draft: Draft, crop_xyxy: masks.Box) -> Mask:
    return masks.cropped(draft.work.mask, draft.size_wh, crop_xyxy)


def holds_change(project: Project, draft: Draft, file: str) -> bool:
    """Whether the mask covers at least half of what plainly differs between the crop and a stored picture."""
    before = read_picture(source_of(project, draft, draft.crop)).rgb
    after = read_picture(files.path_of(project, file)).rgb
    changed = (np.maximum(before, after) - np.minimum(before, after)).max(axis=2) > _PLAIN_LEVELS
    return bool(2 * (changed & mask_of(draft, draft.crop)).sum() >= changed.sum())


def inputs_of(project: Project, draft: Draft, scratch: Path) -> Inputs:
    """For an editor or the verifier."""
    source, mask = source_of(project, draft, draft.crop), mask_of(draft, draft.crop)
    if not mask.any():
        return Inputs(source, None)
    write_mask(scratch / "mask.png", mask)
    return Inputs(source, scratch / "mask.png")
