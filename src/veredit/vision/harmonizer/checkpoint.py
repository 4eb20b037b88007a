"""The checkpoint: a safetensors file of the network's weights, which states its format and its origin.

A change to `network`, `view` or the filters' meaning needs a new version, and a reader for the old one.
"""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from veredit.core.errors import InputError, UsageError
from veredit.core.files import first_bytes, replacing
from veredit.vision.harmonizer.network import Network

FORMAT = "veredit-harmonizer"
FORMAT_VERSION = 1

_TRAIN_ONE = "Make one with `veredit train harmonizer`."
_COPY_AGAIN = "Copy it again, or make a new one with `veredit train harmonizer`."


@dataclass(frozen=True, eq=False)
class Checkpoint:
    network: Network
    provenance: dict[str, Any]


def write_checkpoint(path: Path, checkpoint: Checkpoint) -> None:
    weights = {name: it.cpu().contiguous() for name, it in checkpoint.network.state_dict().items()}
    metadata = {
        "format": FORMAT,
        "format_version": str(FORMAT_VERSION),
        "weights_sha256": _digest(weights),
        "provenance": json.dumps(checkpoint.provenance),
    }
    with replacing(path) as temporary:
        temporary.write_bytes(save(weights, metadata))


def read_checkpoint(path: Path) -> Checkpoint:
    """With the network on the CPU.

    Raises:
        UsageError: The file is missing, damaged, another model's, or of a later format.
    """
    try:
        first_bytes(path)
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
            _check_format(path, metadata)
            weights = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118  (not a dict)
    except InputError as error:
        raise UsageError(f"The harmonizer {error}") from error
    except (SafetensorError, OSError) as error:
        raise UsageError(
            f"The harmonizer {path.name} is not a safetensors file, or is cut off. {_COPY_AGAIN}"
        ) from error
    network = Network().eval()
    try:
        network.load_state_dict(weights)
        provenance = dict(json.loads(metadata["provenance"]))
        is_sound = metadata["weights_sha256"] == _digest(network.state_dict())
    except (RuntimeError, KeyError, ValueError, TypeError):
        is_sound = False
    if not (is_sound and all(it.isfinite().all() for it in weights.values())):
        raise UsageError(f"The harmonizer {path.name} is damaged. {_COPY_AGAIN}")
    return Checkpoint(network, provenance)


def is_checkpoint(path: Path) -> bool:
    """Whether the file calls itself a harmonizer, of any version."""
    try:
        with safe_open(path, "pt") as file:
            return (file.metadata() or {}).get("format") == FORMAT
    except (SafetensorError, OSError):
        return False


def _check_format(path: Path, metadata: dict[str, str]) -> None:
    if metadata.get("format") != FORMAT:
        raise UsageError(f"{path.name} holds another model, and not a harmonizer of Veredit's. {_TRAIN_ONE}")
    if (version := metadata.get("format_version")) != str(FORMAT_VERSION):
        raise UsageError(
            f"The harmonizer {path.name} has format version {version}, and this Veredit knows only up to "
            f"{FORMAT_VERSION}. Upgrade Veredit."
        )


def _digest(weights: dict[str, Tensor]) -> str:
    return hashlib.sha256(b"".join(weights[name].numpy().tobytes() for name in sorted(weights))).hexdigest()
