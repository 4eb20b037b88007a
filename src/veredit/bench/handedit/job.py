"""One record on its way through the scorer, and what comes of it."""

from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from veredit.bench.cache import ScoreCache
from veredit.bench.handedit.parts import Part
from veredit.core.arrays import Floats
from veredit.formats.handedit import Sample


@dataclass(kw_only=True)
class Outcome:
    sample: Sample
    values: dict[str, Any] = field(default_factory=dict)
    """By column. An empty one is None, or absent."""
    unusable: str | None = None
    """Why the prediction is missing or cannot be read."""
    forfeited: frozenset[str] = frozenset()
    """The columns that are empty or incomplete by the editor's fault. They rank as the worst."""
    problems: list[str] = field(default_factory=list)
    """Why other columns are empty that should not be."""
    warnings: list[str] = field(default_factory=list)
    features: dict[str, list[tuple[Floats, Floats]]] = field(default_factory=dict)
    """By FID's column: the prediction's and the truth's, for each frame."""


@dataclass
class Job:
    """Each of its lists has an item for every frame that is scored."""

    sample: Sample
    faults: dict[str, str] = field(default_factory=dict)
    """By the role of the file."""
    warnings: list[str] = field(default_factory=list)
    keys: dict[str, str] = field(default_factory=dict)
    values: dict[str, list[Any]] = field(default_factory=dict)
    """By part."""
    waiting: list[tuple[Part, list[Any]]] = field(default_factory=list)
    """Parts with their networks' inputs."""
    answers: list[Future[dict[str, Any]]] = field(default_factory=list)

    @property
    def held_bytes(self) -> int:
        inputs = (it for _, frames in self.waiting for it in frames if it is not None)
        return sum(array.nbytes for it in inputs for array in (it if isinstance(it, tuple) else (it,)))

    def frames(self) -> Iterator[Mapping[str, Any]]:
        """Each frame's values, by part."""
        return (dict(zip(self.values, it, strict=True)) for it in zip(*self.values.values(), strict=True))

    def recall(self, part: Part, cache: ScoreCache) -> bool:
        """Whether the cache had the part."""
        if (kept := cache.get(self.keys[part.name])) is None:
            return False
        if part.network:
            count, flat = int.from_bytes(kept[:4]), np.frombuffer(kept, np.float32, offset=4)
            rows = flat.reshape(count, -1)
            self.values[part.name] = [None if np.isnan(row[0]) else row for row in rows]
        else:
            self.values[part.name] = kept["frames"]
            self.warnings += kept["warnings"]
        return True

    def keep(self, part: Part, values: list[Any], cache: ScoreCache) -> None:
        """Nothing is cached while a file that the part reads is at fault, so that the fault shows again."""
        self.values[part.name] = values
        if not self.faults.keys().isdisjoint(part.depends_on) or not values:
            return
        if not part.network:
            warnings = self.warnings if part.name == "pixels" else []
            cache.put(self.keys[part.name], {"frames": values, "warnings": warnings})
            return
        rows = np.full((len(values), max(np.size(it) for it in values)), np.nan, np.float32)
        for row, value in zip(rows, values, strict=True):
            if value is not None:
                row[:] = value
        cache.put(self.keys[part.name], len(rows).to_bytes(4) + rows.tobytes())
