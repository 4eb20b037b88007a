"""LPIPS with AlexNet, version 0.1 (Zhang et al., 2018)."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from veredit.core import torch_runtime
from veredit.core.arrays import Floats, Rgb
from veredit.core.files import file_digest, stable_id
from veredit.metrics.networks.checkpoints import named_for
from veredit.metrics.networks.lpips_weights import ALEXNET, HEADS_SHA256, lpips_weights
from veredit.metrics.networks.runtime import exactly, finite

if TYPE_CHECKING:
    import torch

Pixels: TypeAlias = Rgb | Floats
"""(H, W, 3), in bytes or from 0 to 1."""

_SHIFT, _SCALE = (-0.030, -0.088, -0.188), (0.458, 0.448, 0.450)
_STRIDES, _PADDINGS = (4, 1, 1, 1, 1), (2, 2, 1, 1, 1)
_POOLS_BEFORE = (1, 2)
_BATCH_PIXELS = {"cpu": 1 << 18, "cuda": 1 << 24}


class Lpips:
    LEAST_SIDE = 31
    """AlexNet's last layers see nothing of a picture with a shorter side."""

    def __init__(self, weights: Path | None, device: str) -> None:
        found = lpips_weights(weights)
        import torch

        digests = {path: file_digest(path) for path in found.files}
        self.name = named_for("LPIPS-alex", digests, [ALEXNET.sha256, HEADS_SHA256])
        self.identity = stable_id("lpips", sorted(digests.values()))
        self._device = torch_runtime.device(device)
        self._layers = [
            (
                kernel.to(self._device, memory_format=torch.channels_last),
                *(it.to(self._device) for it in rest),
            )
            for kernel, *rest in found.layers
        ]
        shift, scale = torch.tensor([_SHIFT, _SCALE], device=self._device)[..., None, None]
        self._gain, self._offset = 2 / scale, (-1 - shift) / scale

    def distances(self, pairs: Sequence[tuple[Pixels, Pixels]]) -> list[float]:
        """One for each pair, whose two pictures have one size.

        A side under `LEAST_SIDE` is stretched to that length (bicubic), and the other is left as it is.
        """
        by_size = defaultdict(list)
        for index, (one, other) in enumerate(pairs):
            _check(one, other)
            if not np.array_equal(one, other):
                by_size[one.shape[:2]].append(index)
        distances = np.zeros(len(pairs))
        budget = _BATCH_PIXELS.get(self._device.type, _BATCH_PIXELS["cpu"])
        for size, indices in by_size.items():
            step = max(1, budget // int(np.maximum(size, self.LEAST_SIDE).prod()))
            for start in range(0, len(indices), step):
                batch = indices[start : start + step]
                with exactly(self._device):
                    planes = self._planes([it for index in batch for it in pairs[index]])
                    distances[batch] = finite(self._between_neighbours(planes), self.name)
        return distances.tolist()

    def _planes(self, pictures: Sequence[Pixels]) -> "torch.Tensor":
        import torch

        stack = np.empty((len(pictures), *pictures[0].shape), np.float32)
        for slot, picture in zip(stack, pictures, strict=True):
            np.divide(picture, np.float32(255 if picture.dtype == np.uint8 else 1), out=slot)
        planes = torch.from_numpy(stack).to(self._device).permute(0, 3, 1, 2)
        if min(planes.shape[2:]) < self.LEAST_SIDE:
            size = [max(side, self.LEAST_SIDE) for side in planes.shape[2:]]
            planes = torch.nn.functional.interpolate(planes, size, mode="bicubic").clamp_(0, 1)
        return planes.mul_(self._gain).add_(self._offset)

    def _between_neighbours(self, planes: "torch.Tensor") -> "torch.Tensor":
        """From each even picture of a batch to the next."""
        import torch
        from torch.nn import functional

        total = planes.new_zeros(len(planes) // 2)
        for layer, (kernel, bias, head) in enumerate(self._layers):
            if layer in _POOLS_BEFORE:
                planes = functional.max_pool2d(planes, 3, 2)
            planes = functional.conv2d(planes, kernel, bias, _STRIDES[layer], _PADDINGS[layer]).relu_()
            vectors = planes.permute(0, 2, 3, 1)
            units = vectors / (torch.linalg.vector_norm(vectors, dim=3, keepdim=True) + 1e-10)
            total += ((units[::2] - units[1::2]).square_() @ head).mean((1, 2))
        return total


def _check(one: Pixels, other: Pixels) -> None:
    if one.shape != other.shape or one.shape[2:] != (3,) or not one.size:
        raise ValueError(f"Expected two of one shape (H, W, 3), not {one.shape} and {other.shape}.")
    for it in (one, other):  # resampling overshoots a little
        if it.dtype != np.uint8 and not (it.dtype.kind == "f" and -1 < it.min() <= it.max() < 2):
            raise ValueError(f"Expected uint8, or floats from 0 to 1, not {it.dtype} up to {it.max()}.")
