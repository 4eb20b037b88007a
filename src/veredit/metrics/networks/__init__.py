"""The networks behind LPIPS, FID, DINO and CLIP scores, without torchvision.

A loader raises `AssetError` for a network that cannot be had. Each network has a `name` for people, and an
`identity` that changes with its weights and its preprocessing, for keys of caches. Threads may share one.
Importing this package loads no torch.
"""

from pathlib import Path
from typing import Literal

from veredit.metrics.networks.clip import Clip
from veredit.metrics.networks.dino import Dino
from veredit.metrics.networks.embedder import Embedder
from veredit.metrics.networks.inception import Inception
from veredit.metrics.networks.lpips import Lpips

__all__ = ["Clip", "Embedder", "Inception", "Lpips", "load_clip", "load_dino", "load_inception", "load_lpips"]


def load_lpips(weights: Path | None = None, device: str = "auto") -> Lpips:
    """`weights` is a folder with AlexNet and the heads, either file, or a saved `lpips.LPIPS` state."""
    return Lpips(weights, device)


def load_inception(weights: Path | None = None, device: str = "auto", mode: str = "clean") -> Inception:
    """`weights` is the mode's file, or its folder. `network_names.FID_MODES` has the modes."""
    return Inception(weights, device, mode)


def load_dino(
    name: str, device: str = "auto", preprocessing: Literal["own", "magicbrush"] = "own"
) -> Embedder:
    """DINO or DINOv2, by its name on the hub or its folder."""
    return Dino(name, device, preprocessing)


def load_clip(name: str, device: str = "auto") -> Clip:
    """CLIP or SigLIP, by its name on the hub or its folder."""
    return Clip(name, device)
