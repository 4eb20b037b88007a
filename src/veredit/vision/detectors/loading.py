"""Choosing a detector by name."""

import json

from veredit.core import assets, progress
from veredit.core.errors import AssetError
from veredit.vision import torch_models
from veredit.vision.detectors.base import Detector
from veredit.vision.detectors.detr import Detr
from veredit.vision.detectors.owl import Owl

OPEN_MODEL, CLOSED_MODEL = "google/owlvit-base-patch32", "facebook/detr-resnet-50"
REVISIONS = {
    OPEN_MODEL: "cbc355fb364588351c5d51c7f74465e8e7ec6f72",
    CLOSED_MODEL: "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
}


def load_detector(name: str = "auto", device: str = "auto") -> Detector:
    """An OWL-ViT, OWLv2 or DETR model, from the hub or a folder. `auto` is OWL-ViT, or failing that DETR."""
    if name == "auto":
        try:
            return load_detector(OPEN_MODEL, device)
        except AssetError as error:
            progress.notify(f"{error} Trying DETR, which knows only 80 kinds of thing.")
            return load_detector(CLOSED_MODEL, device)
    name = {"owlvit": OPEN_MODEL, "detr": CLOSED_MODEL}.get(name, name)
    folder = assets.hub_model(name, REVISIONS.get(name))
    cure = f"Name an OWL-ViT, OWLv2 or DETR model in transformers' format, such as {OPEN_MODEL}."
    try:
        kind = json.loads((folder / "config.json").read_bytes()).get("model_type")
        if kind not in ("owlvit", "owlv2", "detr"):
            raise AssetError(f"{name} is not a detector that Veredit can use. {cure}")
        with torch_models.transformers_quiet():
            return (Detr if kind == "detr" else Owl)(name, folder, device)
    except (OSError, ValueError) as error:
        raise AssetError(f"{name} cannot be loaded: {error} {cure}") from error
