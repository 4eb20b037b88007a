"""Inception v3 as TensorFlow's graph of 2015 has it, over the weights that pytorch-fid ported."""

import torch
from torch import Tensor
from torch.nn import functional

from veredit.metrics.networks.checkpoints import Tensors

_NORM_EPSILON = 1e-3


class InceptionLayers:
    """From (N, 3, 299, 299) between -1 and 1 to (N, 2048). The weights give every width and kernel size."""

    def __init__(self, tensors: Tensors, device: torch.device) -> None:
        names = [it.removesuffix(".conv.weight") for it in tensors if it.endswith(".conv.weight")]
        self._units = {name: _folded(tensors, name, device) for name in names}

    def __call__(self, planes: Tensor) -> Tensor:
        planes = planes.contiguous(memory_format=torch.channels_last)
        planes = self._unit("Conv2d_2a_3x3", self._unit("Conv2d_1a_3x3", planes, stride=2), pads=False)
        planes = functional.max_pool2d(self._unit("Conv2d_2b_3x3", planes), 3, 2)
        planes = self._unit("Conv2d_4a_3x3", self._unit("Conv2d_3b_1x1", planes), pads=False)
        planes = functional.max_pool2d(planes, 3, 2)
        for block in ("5b", "5c", "5d"):
            planes = self._mixing(block, planes, _steps("5x5", 2), _steps("3x3dbl", 3))
        planes = self._halving("6a", planes, ["3x3"], _steps("3x3dbl", 3))
        for block in ("6b", "6c", "6d", "6e"):
            planes = self._mixing(block, planes, _steps("7x7", 3), _steps("7x7dbl", 5))
        planes = self._halving("7a", planes, _steps("3x3", 2), _steps("7x7x3", 4))
        planes = self._forking("7b", planes, _averaged(planes))
        planes = self._forking("7c", planes, functional.max_pool2d(planes, 3, 1, 1))  # unlike the paper's
        return planes.mean((2, 3))

    def _mixing(self, block: str, planes: Tensor, *branches: list[str]) -> Tensor:
        parts = [self._branch(block, steps, planes) for steps in (["1x1"], *branches)]
        return torch.cat([*parts, self._branch(block, ["_pool"], _averaged(planes))], 1)

    def _halving(self, block: str, planes: Tensor, *branches: list[str]) -> Tensor:
        parts = [self._branch(block, steps, planes, last_stride=2) for steps in branches]
        return torch.cat([*parts, functional.max_pool2d(planes, 3, 2)], 1)

    def _forking(self, block: str, planes: Tensor, pooled: Tensor) -> Tensor:
        parts = [self._branch(block, ["1x1"], planes)]
        for *steps, fork in (_steps("3x3", 2), _steps("3x3dbl", 3)):
            stem = self._branch(block, steps, planes)
            parts += [self._branch(block, [fork + prong], stem) for prong in "ab"]
        return torch.cat([*parts, self._branch(block, ["_pool"], pooled)], 1)

    def _branch(self, block: str, steps: list[str], planes: Tensor, last_stride: int = 1) -> Tensor:
        for step in steps:
            planes = self._unit(
                f"Mixed_{block}.branch{step}", planes, last_stride if step == steps[-1] else 1
            )
        return planes

    def _unit(self, name: str, planes: Tensor, stride: int = 1, *, pads: bool = True) -> Tensor:
        kernel, bias = self._units[name]
        padding = [side // 2 if pads and stride == 1 else 0 for side in kernel.shape[2:]]
        return functional.conv2d(planes, kernel, bias, stride, padding).relu_()


def _folded(tensors: Tensors, name: str, device: torch.device) -> tuple[Tensor, Tensor]:
    """The kernel and bias of a convolution and its batch normalisation together."""
    gain = tensors[f"{name}.bn.weight"] / (tensors[f"{name}.bn.running_var"] + _NORM_EPSILON).sqrt()
    bias = tensors[f"{name}.bn.bias"] - gain * tensors[f"{name}.bn.running_mean"]
    kernel = tensors[f"{name}.conv.weight"] * gain[:, None, None, None]
    return kernel.to(device, memory_format=torch.channels_last), bias.to(device)


def _steps(branch: str, count: int) -> list[str]:
    return [f"{branch}_{step + 1}" for step in range(count)]


def _averaged(planes: Tensor) -> Tensor:
    return functional.avg_pool2d(planes, 3, 1, 1, count_include_pad=False)
