"""FID for a run and for each of its groups. The features wait on disk, so memory stays flat."""

import tempfile
from array import array
from collections import defaultdict
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import IO

import numpy as np

from veredit.bench.handedit.columns import FID
from veredit.bench.handedit.job import Outcome
from veredit.metrics.frechet import Moments, frechet_distance

_ROWS_AT_ONCE = 256


class FidTally:
    def __init__(self, folder: Path, most_records: int = 0) -> None:
        """Only the first `most_records` with a truth count, unless that is 0."""
        self._folder, self._most_records = folder, most_records
        self._file: IO[bytes] | None = None
        self._records = self._pairs = self._pair_bytes = 0
        self._places: dict[tuple[Hashable, str], array[int]] = defaultdict(lambda: array("L"))
        self._known: dict[bytes, float] = {}

    def add(self, outcome: Outcome, groups: Sequence[Hashable]) -> None:
        if not any(outcome.features.values()) or 0 < self._most_records <= self._records:
            return
        self._records += 1
        if self._file is None:
            self._folder.mkdir(parents=True, exist_ok=True)
            self._file = tempfile.TemporaryFile(dir=self._folder)  # noqa: SIM115  (`close` ends it)
        for column, pairs in outcome.features.items():
            for pair in pairs:
                self._pair_bytes = self._file.write(np.stack(pair).tobytes())
                for group in groups:
                    self._places[group, column].append(self._pairs)
                self._pairs += 1

    def count(self, group: Hashable, column: str) -> int:
        return len(self._places[group, column])

    def distances(self, group: Hashable) -> dict[str, float | None]:
        """By column, once all are added. None with fewer than two samples."""
        return {column: self._distance(self._places[group, column]) for column in FID}

    def close(self) -> None:
        if self._file:
            self._file.close()

    def _distance(self, places: "array[int]") -> float | None:
        if len(places) < 2:
            return None
        if (key := places.tobytes()) not in self._known:
            predictions, truths = Moments(), Moments()
            for start in range(0, len(places), _ROWS_AT_ONCE):
                pairs = self._read(places[start : start + _ROWS_AT_ONCE])
                predictions.add(pairs[:, 0])
                truths.add(pairs[:, 1])
            self._known[key] = frechet_distance(predictions, truths)
        return self._known[key]

    def _read(self, places: Sequence[int]) -> np.ndarray:
        assert self._file
        data = bytearray()
        for place in places:
            self._file.seek(place * self._pair_bytes)
            data += self._file.read(self._pair_bytes)
        return np.frombuffer(data, np.float32).reshape(len(places), 2, -1)
