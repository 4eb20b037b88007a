"""Finds the frame before a record's own, wherever the manifest lists it."""

from collections.abc import Iterable
from pathlib import Path

from veredit.formats.handedit import Sample

_ROLES = ("src", "pred", "gt", "human_mask", "robot_mask")


class Neighbours:
    """It holds only paths, and only of the records that have a `clip` and a `frame`."""

    def __init__(self, samples: Iterable[Sample]) -> None:
        self._paths = {
            _place(sample, sample.frame): "\0".join(str(getattr(sample, role) or "") for role in _ROLES)
            for sample in samples
            if sample.clip is not None and sample.frame is not None
        }

    def before(self, sample: Sample) -> dict[str, Path] | None:
        """Its files by role."""
        if sample.frame is None or (paths := self._paths.get(_place(sample, sample.frame - 1))) is None:
            return None
        return {role: Path(path) for role, path in zip(_ROLES, paths.split("\0"), strict=True) if path}


def _place(sample: Sample, frame: int) -> str:
    return repr((sample.dataset, sample.task, sample.scope, sample.target, sample.clip, frame))
