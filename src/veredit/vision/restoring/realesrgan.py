"""Real-ESRGAN's two networks (Wang et al., 2021), run straight from the weights of its published files."""

import math
import pickle
from collections.abc import Mapping
from functools import partial
from itertools import count, takewhile
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from veredit.core.errors import AssetError
from veredit.core.torch_runtime import gist
from veredit.vision.restoring.learned import Network

Weights = Mapping[str, Tensor]

_SLOPE = 0.2
_RESIDUAL = 0.2
_CURE = "Use a file from Real-ESRGAN's releases, such as RealESRGAN_x4plus.pth or realesr-general-x4v3.pth."


def load_network(path: Path, device: torch.device) -> Network:
    weights = {name: value.to(device, torch.float32) for name, value in _read(path).items()}
    try:
        network = _rrdb_network(weights) if "conv_first.weight" in weights else _compact_network(weights)
        side = 4 * network.multiple
        shape = network.enlarge(torch.zeros(1, 3, side, side, device=device)).shape
    except (KeyError, IndexError, RuntimeError, ValueError, ZeroDivisionError) as error:
        raise AssetError(
            f"{path.name} holds no RRDBNet or SRVGGNetCompact ({gist(error)}). {_CURE}"
        ) from error
    if shape != (1, 3, side * network.scale, side * network.scale):
        raise AssetError(f"{path.name} does not enlarge colour pictures. {_CURE}")
    return network


def _read(path: Path) -> Weights:
    try:
        is_pickle = path.suffix != ".safetensors"
        stored = torch.load(path, "cpu", weights_only=True) if is_pickle else load_file(path)
    except (OSError, EOFError, RuntimeError, LookupError, pickle.UnpicklingError, SafetensorError) as error:
        raise AssetError(f"{path.name} is damaged, or holds more than weights. {_CURE}") from error
    if isinstance(stored, dict):
        stored = stored.get("params_ema", stored.get("params", stored))
    if not (isinstance(stored, dict) and all(map(torch.is_tensor, stored.values()))):
        raise AssetError(f"{path.name} holds no weights by name. {_CURE}")
    return stored


def _rrdb_network(weights: Weights) -> Network:
    """It always enlarges by 4. The x2 and x1 models first fold squares of pixels into channels."""
    fold = math.isqrt(weights["conv_first.weight"].shape[1] // 3)
    blocks = list(takewhile(lambda it: f"{it}.rdb1.conv1.weight" in weights, (f"body.{n}" for n in count())))
    convolve = partial(_convolved, weights)

    def activated(name: str, planes: Tensor) -> Tensor:
        return functional.leaky_relu(convolve(name, planes), _SLOPE)

    def dense(name: str, planes: Tensor) -> Tensor:
        seen = planes
        for layer in range(1, 5):
            seen = torch.cat([seen, activated(f"{name}.conv{layer}", seen)], 1)
        return planes + _RESIDUAL * convolve(f"{name}.conv5", seen)

    def enlarge(batch: Tensor) -> Tensor:
        planes = first = convolve("conv_first", functional.pixel_unshuffle(batch, fold))
        for block in blocks:
            inner = planes
            for part in ("rdb1", "rdb2", "rdb3"):
                inner = dense(f"{block}.{part}", inner)
            planes = planes + _RESIDUAL * inner
        planes = first + convolve("conv_body", planes)
        for name in ("conv_up1", "conv_up2"):
            planes = activated(name, functional.interpolate(planes, scale_factor=2))
        return convolve("conv_last", activated("conv_hr", planes))

    if "conv_up3.weight" in weights:
        raise ValueError("it is a variant that enlarges by 8")
    return Network(enlarge, 4 // fold, fold)


def _compact_network(weights: Weights) -> Network:
    """Convolutions at the even places of `body`, and PReLUs between them."""
    *hidden, last = takewhile(lambda place: f"body.{place}.bias" in weights, count(0, 2))
    scale = math.isqrt(len(weights[f"body.{last}.bias"]) // 3)

    def enlarge(batch: Tensor) -> Tensor:
        planes = batch
        for place in hidden:
            planes = _convolved(weights, f"body.{place}", planes)
            planes = functional.prelu(planes, weights[f"body.{place + 1}.weight"])
        detail = functional.pixel_shuffle(_convolved(weights, f"body.{last}", planes), scale)
        return detail + functional.interpolate(batch, scale_factor=scale)

    return Network(enlarge, scale)


def _convolved(weights: Weights, name: str, planes: Tensor) -> Tensor:
    return functional.conv2d(planes, weights[f"{name}.weight"], weights[f"{name}.bias"], padding=1)
