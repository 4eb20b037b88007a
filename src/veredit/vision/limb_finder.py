"""Where a picture shows human hands and arms, by their look alone.

DINOv2 describes each patch, and a small head (trained by `tools/limb_head`) classifies it. Unlike the
hand networks it needs no palm in view, so it finds fists, tool grips, sleeves and hands cut by the border.
"""

import math
from dataclasses import dataclass
from importlib import resources
from typing import Any

import cv2
import numpy as np
from scipy.special import softmax

from veredit.core import assets
from veredit.core.arrays import Floats, Mask, Rgb
from veredit.vision import shapes, torch_models

MODEL = "facebook/dinov2-small"
REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
HEAD_FILE = "limb_head.npz"
CLASSES = ("background", "hand", "arm")
SPLIT = 2
"""The head divides a patch into this many cells each way."""

_LAYERS = (9, 12)
_PATCH_PX = 14
_PATCHES = 300


@dataclass(frozen=True, eq=False)
class LimbMap:
    """Probabilities for each pixel, (H, W). They are good to about a thirtieth of the picture's width."""

    hand: Floats
    arm: Floats
    """Bare or in a sleeve."""

    @property
    def limb(self) -> Floats:
        return self.hand + self.arm


class Describer:
    """DINOv2, on a grid of about 300 patches stretched over the picture."""

    def __init__(self, device: str = "auto") -> None:
        folder = assets.hub_model(MODEL, REVISION)
        from transformers import Dinov2Model

        self._device = torch_models.device(device)
        with torch_models.transformers_quiet():
            self._model: Any = Dinov2Model.from_pretrained(folder).to(self._device).eval()

    def __call__(self, rgb: Rgb) -> Floats:
        """(rows, columns, C)."""
        import torch

        aspect = min(max(rgb.shape[1] / rgb.shape[0], 1 / 4), 4)
        rows, columns = round(math.sqrt(_PATCHES / aspect)), round(math.sqrt(_PATCHES * aspect))
        pixels = torch_models.imagenet_batch(rgb, columns * _PATCH_PX, rows * _PATCH_PX)
        with torch.inference_mode():
            states = self._model(pixels.to(self._device), output_hidden_states=True).hidden_states
            patches = torch.cat([self._model.layernorm(states[layer])[0, 1:] for layer in _LAYERS], dim=1)
        return patches.reshape(rows, columns, -1).cpu().numpy()


class LimbFinder:
    def __init__(self, device: str = "auto") -> None:
        self._describe = Describer(device)
        with resources.files(__package__).joinpath(HEAD_FILE).open("rb") as file, np.load(file) as head:
            self._head = {name: head[name].astype(np.float32) for name in head.files}

    def __call__(self, rgb: Rgb) -> LimbMap:
        features, head = self._describe(rgb), self._head
        hidden = np.maximum(features @ head["weight_1"].T + head["bias_1"], 0)
        logits = hidden @ head["weight_2"].T + head["bias_2"]
        rows, columns = features.shape[:2]
        cells = logits.reshape(rows, columns, SPLIT, SPLIT, -1).swapaxes(1, 2)
        chances = softmax(cells.reshape(rows * SPLIT, columns * SPLIT, -1), axis=-1)
        size_wh = rgb.shape[1], rgb.shape[0]
        return LimbMap(hand=cv2.resize(chances[..., 1], size_wh), arm=cv2.resize(chances[..., 2], size_wh))


def reaching_arms(limb: Floats) -> Mask:
    """The limbs that come in over the border, are too thick for a tool's handle, and leave no doubt."""
    side = max(limb.shape)
    thick = shapes.touching(shapes.opened(limb > 0.6, 0.02 * side), shapes.eroded(limb > 0.8, 0.012 * side))
    return thick & from_border(limb)


def from_border(limb: Floats) -> Mask:
    """What is joined to the picture's border, if only faintly: the map is unsure in dark corners."""
    return shapes.touching(limb > 0.25, shapes.grown(shapes.rim(limb.shape), 0.015 * max(limb.shape)))
