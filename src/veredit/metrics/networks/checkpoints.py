"""Reading weights, without running anything that their files hold."""

import json
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from veredit.core import assets
from veredit.core.assets.hub import weight_files
from veredit.core.errors import AssetError
from veredit.core.files import file_digest
from veredit.metrics.network_names import REVISIONS

if TYPE_CHECKING:
    import torch

Tensors: TypeAlias = dict[str, "torch.Tensor"]


def read_tensors(path: Path, cure: str) -> Tensors:
    """The float32 tensors of a pickle or a safetensors file, by name."""
    import torch
    from safetensors.torch import load_file

    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            is_safetensors = file.read(9)[8:] == b"{"
            file.seek(0)
            stored = load_file(path) if is_safetensors else torch.load(file, "cpu", weights_only=True)
    except PermissionError as error:
        raise AssetError(f"Cannot read {path}: {error.strerror}. Check its permissions.") from error
    except Exception as error:  # a damaged pickle can raise anything
        raise AssetError(f"{path} is damaged, or holds more than weights. {cure}") from error
    if isinstance(stored, Mapping):
        stored = stored.get("state_dict", stored)
    if not isinstance(stored, Mapping):
        raise AssetError(f"{path} holds no weights by name. {cure}")
    return {str(name): it.float() for name, it in stored.items() if torch.is_tensor(it)}


def named_for(network: str, digests: Mapping[Path, str], published: Iterable[str]) -> str:
    """What to call a network, so that other weights never pass for the publisher's."""
    known = set(published)
    others = [f"{path.name} {digest[:8]}" for path, digest in digests.items() if digest not in known]
    return f"{network} (not the publisher's files: {', '.join(others)})" if others else network


@dataclass(frozen=True)
class Checkpoint:
    """A model in transformers' format."""

    name: str
    folder: Path
    config: dict[str, Any]
    weights: list[Path]

    @classmethod
    def open(cls, name: str, kinds: Iterable[str], cure: str) -> "Checkpoint":
        """`kinds` are the values of `model_type` that will do."""
        folder = assets.hub_model(name, REVISIONS.get(name), allow_pickle=True)
        if (config := read_settings(folder / "config.json", cure)) is None:
            raise AssetError(f"{name} has no config.json. {cure}")
        if config.get("model_type") not in list(kinds):
            raise AssetError(f"{name} is a model of the kind {config.get('model_type')!r}. {cure}")
        try:
            weights = weight_files(folder, allow_pickle=True)
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise AssetError(f"The index of {name}'s weights is damaged. {cure}") from error
        if not weights:
            raise AssetError(f"{name} has no model.safetensors or pytorch_model.bin. {cure}")
        return cls(name, folder, config, weights)

    def digests(self, *also: str) -> list[str]:
        """Of the configuration, the weights, and those of the other files named that exist."""
        files = [self.folder / "config.json", *self.weights, *(self.folder / name for name in also)]
        return [file_digest(it) for it in files if it.is_file()]


def read_settings(path: Path, cure: str) -> dict[str, Any] | None:
    """The object in a JSON file, or None if there is no such file."""
    if not path.is_file():
        return None
    try:
        settings = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise AssetError(f"{path} cannot be read as JSON ({error}). {cure}") from error
    if not isinstance(settings, dict):
        raise AssetError(f"{path} holds no JSON object. {cure}")
    return settings
