"""Pictures to unit vectors, whichever network makes them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import astuple
from typing import TYPE_CHECKING

import numpy as np

from veredit.core import torch_runtime
from veredit.core.arrays import Floats, Rgb
from veredit.core.files import stable_id
from veredit.metrics.networks.preprocessing import Preprocessing
from veredit.metrics.networks.runtime import exactly, finite

if TYPE_CHECKING:
    import torch

_BATCH = {"cpu": 4, "cuda": 64}


class Embedder(ABC):
    def __init__(self, name: str, digests: Sequence[str], preprocessing: Preprocessing, device: str) -> None:
        self.name = name
        self.identity = stable_id("embedder", list(digests), astuple(preprocessing))
        self._preprocessing = preprocessing
        self._device = torch_runtime.device(device)
        self._width = 0

    def embed(self, pictures: Sequence[Rgb]) -> Floats:
        """(N, D) unit vectors, for pictures of any sizes."""
        return np.concatenate([np.empty((0, self._width), np.float32), *self._batches(pictures)])

    def _batches(self, pictures: Sequence[Rgb]) -> list[Floats]:
        step = _BATCH.get(self._device.type, _BATCH["cpu"])
        return [self._embedded(pictures[start : start + step]) for start in range(0, len(pictures), step)]

    @abstractmethod
    def _vectors(self, planes: "torch.Tensor") -> "torch.Tensor":
        """(N, D) from normalised (N, 3, H, W)."""

    def _try_out(self) -> None:
        """Fail before any work is done, and learn the vectors' width."""
        self._width = self._embedded([np.full((8, 8, 3), 200, np.uint8)]).shape[1]

    def _embedded(self, pictures: Sequence[Rgb]) -> Floats:
        import torch

        planes = self._preprocessing.normalised(np.stack([self._preprocessing.cut(it) for it in pictures]))
        with exactly(self._device):
            return self._units(self._vectors(torch.from_numpy(planes).to(self._device)))

    def _units(self, vectors: "torch.Tensor") -> Floats:
        return finite(vectors / vectors.norm(dim=1, keepdim=True), self.name)
