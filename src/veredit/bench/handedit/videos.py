"""The frames of a record whose files are videos."""

from collections.abc import Collection, Iterator
from pathlib import Path

import numpy as np

from veredit.core.arrays import Mask, Rgb
from veredit.core.errors import InputError
from veredit.core.video import Clip, open_clip, read_mask_clip


def scored_frames(count: int, most: int) -> list[int]:
    """The middles of even stretches, of the frames that have one before them."""
    if not (stretches := min(most, count - 1)):
        return [0]
    return (1 + (np.arange(stretches) + 0.5) * (count - 1) / stretches).astype(int).tolist()


def frames_of(path: Path, source: Clip, wanted: Collection[int], is_picture: bool) -> Iterator[Rgb | Mask]:
    """Those of a video or of masks that go with the source. Raises InputError."""
    if not is_picture:
        yield from (mask for index, mask in enumerate(read_mask_clip(path, source)) if index in wanted)
        return
    clip = source if path == source.path else open_clip(path)
    if clip.frame_count != source.frame_count:
        raise InputError(
            f"{path.name} has {clip.frame_count} frames, but its source has {source.frame_count}. "
            "Give one frame for each of the source's."
        )
    yield from clip.frames(wanted)
