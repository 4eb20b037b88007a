"""The Inception features of FID, in the three modes of clean-fid (Parmar et al., 2022)."""

import os
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from veredit.core import torch_runtime
from veredit.core.arrays import Floats, Rgb
from veredit.core.assets.weights import Published, published_file, required_in, weights_dir
from veredit.core.errors import AssetError, UsageError
from veredit.core.files import file_digest, stable_id
from veredit.metrics.network_names import FID_MODES
from veredit.metrics.networks.checkpoints import named_for, read_tensors
from veredit.metrics.networks.runtime import check_picture, exactly, finite

if TYPE_CHECKING:
    import torch

SCRIPTED = Published(
    "https://nvlabs-fi-cdn.nvidia.com/stylegan2-ada-pytorch/pretrained/metrics/inception-2015-12-05.pt",
    "f58cb9b6ec323ed63459aa4fb441fe750cfe39fafad6da5cb504a16f19e958f4",
    also_in=Path("." if os.name == "nt" else "/tmp"),  # where clean-fid puts it
)
PORTED = Published(
    "https://github.com/mseitzer/pytorch-fid/releases/download/fid_weights/pt_inception-2015-12-05-6726825d.pth",
    "6726825d0af5f729cebd5821db510b11b1cfad8faad88a03f1befd49fb9129b2",
)
FEATURES = 2048

_SIDE = 299
_BATCH = {"cpu": 2, "cuda": 64}


class Inception:
    def __init__(self, weights: Path | None, device: str, mode: str) -> None:
        if mode not in FID_MODES:
            raise UsageError(f"There is no FID mode {mode!r}. Use one of {', '.join(FID_MODES)}.")
        published = PORTED if mode == "legacy_pytorch" else SCRIPTED
        path = _find(published, weights)
        cure = f"FID's mode {mode} needs {published.filename}, from {published.url}."
        self._mode, self._device = mode, torch_runtime.device(device)
        self.name = path.name
        try:
            self._network = _network(path, mode, self._device, cure)
            self.features([np.zeros((8, 8, 3), np.uint8)])  # fail before any work is done
        except (RuntimeError, ValueError, AttributeError, LookupError, TypeError, OSError) as error:
            cause = torch_runtime.gist(error)
            raise AssetError(f"{path} does not run as FID's Inception ({cause}). {cure}") from error
        digest = file_digest(path)
        self.name = named_for(f"Inception-2015-12-05, {mode}", {path: digest}, [published.sha256])
        self.identity = stable_id("inception", mode, digest)

    def features(self, pictures: Sequence[Rgb]) -> Floats:
        """(N, 2048), for pictures of any sizes."""
        import torch

        # In TensorFlow's way the network resizes, so pictures of two sizes cannot share a batch.
        step = 1 if self._mode == "legacy_tensorflow" else _BATCH.get(self._device.type, _BATCH["cpu"])
        features = np.empty((len(pictures), FEATURES), np.float32)
        for start in range(0, len(pictures), step):
            batch = torch.stack([self._planes(it) for it in pictures[start : start + step]])
            with exactly(self._device), torch.jit.optimized_execution(False):  # type: ignore[attr-defined]
                found = self._network(batch.to(self._device)).reshape(len(batch), FEATURES)
                features[start : start + step] = finite(found, self.name)
        return features

    def _planes(self, rgb: Rgb) -> "torch.Tensor":
        """(3, H, W) from 0 to 255, never rounded."""
        import torch

        check_picture(rgb)
        planes = np.ascontiguousarray(rgb.transpose(2, 0, 1), np.float32)
        if self._mode == "clean":
            resized = [Image.fromarray(it).resize((_SIDE, _SIDE), Image.Resampling.BICUBIC) for it in planes]
            return torch.from_numpy(np.stack([np.asarray(it) for it in resized]).clip(0, 255))
        if self._mode == "legacy_pytorch":
            return torch.nn.functional.interpolate(torch.from_numpy(planes)[None], _SIDE, mode="bilinear")[0]
        return torch.from_numpy(planes)


def _find(published: Published, named: Path | None) -> Path:
    place = weights_dir() if named is None else Path(named).expanduser()
    if place is None:
        return published_file(published)
    patterns = [published.filename, f"checkpoints/{published.filename}"]
    if published is PORTED:
        patterns += ["*inception-2015-12-05*.pth", "*inception-2015-12-05*.safetensors"]
    return place if place.is_file() else required_in(place, patterns, published.url)


def _network(
    path: Path, mode: str, device: "torch.device", cure: str
) -> Callable[["torch.Tensor"], "torch.Tensor"]:
    import torch

    if mode == "legacy_pytorch":
        from veredit.metrics.networks.inception_layers import InceptionLayers

        layers = InceptionLayers(read_tensors(path, cure), device)
        return lambda planes: layers(planes / 127.5 - 1)
    with warnings.catch_warnings(), path.open("rb") as file:
        warnings.filterwarnings("ignore", ".*torch.jit.load")  # deprecated, yet nothing else reads it
        script = torch.jit.load(file, map_location=device).eval()
    if mode == "clean":
        return lambda planes: script.layers.forward((planes - 128) / 128)
    return lambda planes: script(planes, return_features=True)
