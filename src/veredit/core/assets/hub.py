"""Models on the Hugging Face hub. Only JSON, text and safetensors are fetched, so no code or pickle is."""

import json
import os
from pathlib import Path

from veredit.core import progress
from veredit.core.assets.cache import cache_dir
from veredit.core.errors import AssetError

_PATTERNS = ["*.json", "*.safetensors", "*.jinja", "merges.txt", "vocab.txt"]


def find_hub_model(name_or_folder: str, revision: str | None = None) -> Path | None:
    """As `hub_model`, but None where that would download or fail."""
    if (folder := Path(name_or_folder).expanduser()).is_dir():
        return folder
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    for cache in (hub_cache(), None):
        try:
            config = try_to_load_from_cache(name_or_folder, "config.json", cache, revision)
        except HFValidationError:
            return None  # a folder that does not exist
        if isinstance(config, str) and _has_weights(Path(config).parent):
            return Path(config).parent
    return None


def hub_model(name_or_folder: str, revision: str | None = None) -> Path:
    """The folder of a model's configuration and weights: the one named, or a snapshot from the hub.

    A snapshot goes under `VEREDIT_CACHE` if that is set, and otherwise into the hub's usual cache.
    One that is already in either place is used as it is.
    """
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import HFValidationError

    try:
        if found := find_hub_model(name_or_folder, revision):
            return found
        with progress.bar(f"Downloading {name_or_folder}"):
            snapshot = snapshot_download(
                name_or_folder, revision=revision, cache_dir=hub_cache(), allow_patterns=_PATTERNS
            )
    except HFValidationError as error:
        raise AssetError(
            f"{name_or_folder} is neither a folder nor a model's name on the hub, such as owner/model."
        ) from error
    except Exception as error:  # the client's HTTP library, and so its errors, vary with its version
        cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        raise AssetError(
            f"Cannot download the model {name_or_folder}: {cause}. Check its name and the network. "
            "To work offline, copy the model's files to a folder and name that folder instead."
        ) from error
    if not _has_weights(Path(snapshot)):
        raise AssetError(
            f"No safetensors weights could be had for {name_or_folder}. Check the network, "
            "or name a model or a folder that has them."
        )
    return Path(snapshot)


def hub_cache() -> Path | None:
    """Under `VEREDIT_CACHE` if that is set, and otherwise None, for the hub's own."""
    return cache_dir() / "hub" if os.environ.get("VEREDIT_CACHE") else None


def _has_weights(snapshot: Path) -> bool:
    """False for a snapshot that an interrupted download left with some files only."""
    index = snapshot / "model.safetensors.index.json"
    shards = (
        json.loads(index.read_bytes())["weight_map"].values() if index.is_file() else ["model.safetensors"]
    )
    return all((snapshot / shard).is_file() for shard in shards)
