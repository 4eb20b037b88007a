"""Finding and reading LPIPS's two parts: AlexNet's five convolutions, and a head for each."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from veredit.core.assets import Wheel, wheel_files
from veredit.core.assets.weights import Published, first_in, published_file, required_in, weights_dir
from veredit.core.errors import AssetError
from veredit.metrics.networks.checkpoints import read_tensors

if TYPE_CHECKING:
    import torch

ALEXNET = Published(
    "https://download.pytorch.org/models/alexnet-owt-7be5be79.pth",
    "7be5be791159472b1fbf3c69796f7cb30dca7ad8466c2df70058c37116cdee02",
)
WHEEL = Wheel(
    "lpips",
    "0.1.4",
    "lpips-0.1.4-py3-none-any.whl",
    "fd537af5828b69d2e6ffc0a397bd506dbc28ca183543617690844c08e102ec5e",
)
HEADS_SHA256 = "df73285e35b22355a2df87cdb6b70b343713b667eddbda73e1977e0c860835c0"

_HEADS_IN_WHEEL = "lpips/weights/v0.1/alex.pth"
_KERNELS = {
    0: (64, 3, 11, 11),
    3: (192, 64, 5, 5),
    6: (384, 192, 3, 3),
    8: (256, 384, 3, 3),
    10: (256, 256, 3, 3),
}
_WHOLE = ("lpips*.pth", "lpips*.pt", "lpips*.safetensors")
_CURE = f"Name a folder with torchvision's {ALEXNET.filename} and the lpips package's alex.pth."


@dataclass(frozen=True)
class _Part:
    title: str
    shapes: Mapping[str, tuple[int, ...]]
    patterns: tuple[str, ...]
    origin: str
    fetch: Callable[[], Path]


_BACKBONE = _Part(
    "AlexNet's convolutions",
    {f"{index}.weight": shape for index, shape in _KERNELS.items()}
    | {f"{index}.bias": shape[:1] for index, shape in _KERNELS.items()},
    (ALEXNET.filename, f"checkpoints/{ALEXNET.filename}", "alexnet*.pth", "alexnet*.safetensors", *_WHOLE),
    ALEXNET.url,
    lambda: published_file(ALEXNET),
)
_HEADS = _Part(
    "the heads of LPIPS-alex",
    {f"lin{layer}": (1, shape[0], 1, 1) for layer, shape in enumerate(_KERNELS.values())},
    ("alex.pth", "v0.1/alex.pth", "weights/v0.1/alex.pth", _HEADS_IN_WHEEL, "alex.safetensors", *_WHOLE),
    f"the lpips wheel ({_HEADS_IN_WHEEL})",
    lambda: wheel_files(WHEEL, {_HEADS_IN_WHEEL: HEADS_SHA256}) / _HEADS_IN_WHEEL,
)


@dataclass(frozen=True)
class LpipsWeights:
    files: list[Path]
    layers: list[tuple["torch.Tensor", "torch.Tensor", "torch.Tensor"]]
    """Each layer's kernel, bias and head."""


def lpips_weights(named: Path | None) -> LpipsWeights:
    """A part that `named` lacks is sought beside it, and then as if nothing had been named."""
    files, folder = [], None
    if named is not None:
        named = Path(named).expanduser()
        if named.is_file():
            files, folder = [named], named.parent
        else:
            folder = named
            files = [required_in(named, _BACKBONE.patterns + _HEADS.patterns, ALEXNET.url)]
    tensors = _read(files[0]) if files else {}
    if files and not any(_holds(tensors, part) for part in (_BACKBONE, _HEADS)):
        raise AssetError(f"{files[0]} holds neither {_BACKBONE.title} nor {_HEADS.title}. {_CURE}")
    for part in (_BACKBONE, _HEADS):
        if _holds(tensors, part):
            continue
        files.append(_find(part, folder))
        if not _holds(more := _read(files[-1]), part):
            raise AssetError(f"{files[-1]} does not hold {part.title}. {_CURE}")
        tensors = more | tensors | {name: more[name] for name in part.shapes}
    layers = [
        (tensors[f"{index}.weight"], tensors[f"{index}.bias"], tensors[f"lin{layer}"].flatten())
        for layer, index in enumerate(_KERNELS)
    ]
    return LpipsWeights(files, layers)


def _find(part: _Part, near: Path | None) -> Path:
    if near and (found := first_in(near, part.patterns)):
        return found
    if (only := weights_dir()) is None:
        return part.fetch()
    return first_in(only, part.patterns) or required_in(near or only, part.patterns, part.origin)


def _read(path: Path) -> dict[str, "torch.Tensor"]:
    """By our names, from torchvision's, the lpips package's, or those of a model that wraps either."""
    tensors = {}
    for name, tensor in read_tensors(path, _CURE).items():
        if match := re.search(r"(?:^|\.)(?:features|slice\d)\.(\d+\.(?:weight|bias))$", name):
            tensors[match[1]] = tensor
        elif match := re.search(r"(?:^|\.)lin(?:s\.)?(\d)\.model\.\d\.weight$", name):
            tensors[f"lin{match[1]}"] = tensor
    return tensors


def _holds(tensors: Mapping[str, "torch.Tensor"], part: _Part) -> bool:
    return all(name in tensors and tensors[name].shape == shape for name, shape in part.shapes.items())
