"""Swin2SR through transformers, without its processor."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from veredit.core import torch_runtime
from veredit.core.errors import AssetError
from veredit.vision.restoring.learned import Network

if TYPE_CHECKING:
    import torch

MODELS = (
    "caidas/swin2SR-realworld-sr-x4-64-bsrgan-psnr",
    "caidas/swin2SR-compressed-sr-x4-48",
    "caidas/swin2SR-classical-sr-x2-64",
    "caidas/swin2SR-classical-sr-x4-64",
    "caidas/swin2SR-lightweight-x2-64",
)
"""Those that were trained on damaged pictures come first."""

_CURE = f"Name a Swin2SR model in transformers' format, such as {MODELS[0]}."


def check_folder(name: str, folder: Path) -> None:
    try:
        settings = json.loads((folder / "config.json").read_bytes())
    except (OSError, ValueError) as error:
        raise AssetError(f"{name} has no config.json that can be read. {_CURE}") from error
    if settings.get("model_type") != "swin2sr" or settings.get("num_channels", 3) != 3:
        raise AssetError(f"{name} is not a Swin2SR model for colour pictures. {_CURE}")
    if not any(folder.glob("model*.safetensors")):
        raise AssetError(f"{name} has no model.safetensors. {_CURE}")


def load_network(name: str, folder: Path, device: "torch.device") -> Network:
    import torch
    from safetensors import SafetensorError
    from transformers import Swin2SRForImageSuperResolution

    try:
        with torch_runtime.transformers_quiet():
            model, report = Swin2SRForImageSuperResolution.from_pretrained(
                folder, dtype=torch.float32, use_safetensors=True, output_loading_info=True
            )
    except (OSError, RuntimeError, ValueError, SafetensorError) as error:
        raise AssetError(f"{name} cannot be loaded ({torch_runtime.gist(error)}). {_CURE}") from error
    if missing := report["missing_keys"]:
        raise AssetError(f"{name} lacks {len(missing)} weights, such as {min(missing)}. {_CURE}")
    model.to(device).eval()
    return Network(lambda batch: model(batch).reconstruction, model.config.upscale, model.config.window_size)
