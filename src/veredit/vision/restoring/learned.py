"""What the restorers that run a network share: choosing its input's size, tiles, and keeping the colours."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import cv2
import numpy as np

from veredit.core import progress, torch_runtime
from veredit.core.arrays import Floats, Rgb
from veredit.core.errors import AssetError, UsageError
from veredit.vision.restoring.base import check_request
from veredit.vision.restoring.denoising import denoised

if TYPE_CHECKING:
    import torch

_TILE_PX, _CONTEXT_PX = 192, 16
_COLOUR_PX = 3.0
"""At scales above this, in the input's pixels, the result has the input's colours."""
_BLUR_TAKEN_PX = 1.0


@dataclass(frozen=True)
class Network:
    enlarge: Callable[["torch.Tensor"], "torch.Tensor"]
    """From (1, 3, H, W) RGB in 0..1 to the same, `scale` times as large."""
    scale: int
    multiple: int = 1
    """Of the sides that it takes."""


class Learned:
    """A `Restorer`. `load` is called at the first use, with the device."""

    def __init__(self, name: str, load: Callable[["torch.device"], Network], device: str) -> None:
        self.name, self._load, self._device_name = name, load, device

    def __call__(
        self, rgb: Rgb, size_wh: tuple[int, int], *, blur_px: float = 0.0, noise: float = 0.0
    ) -> Rgb:
        check_request(rgb, size_wh, blur_px, noise)
        values = rgb.astype(np.float32)
        if noise:  # some of these networks never met noise, and would sharpen it
            values = denoised(values, noise).clip(0, 255)
        large = _resized(self._tiled(self._input(values, size_wh, blur_px)), size_wh)
        drift = cv2.GaussianBlur(values - _resized(large, rgb.shape[1::-1]), (0, 0), _COLOUR_PX + 2 * blur_px)
        return (large + _resized(drift, size_wh)).round().clip(0, 255).astype(np.uint8)

    @cached_property
    def _device(self) -> "torch.device":
        return torch_runtime.device(self._device_name)

    @cached_property
    def _network(self) -> Network:
        return self._load(self._device)

    def _input(self, values: Floats, size_wh: tuple[int, int], blur_px: float) -> Floats:
        """A blurred picture is a sharp one at a smaller size, and from there the network can enlarge it."""
        height, width = values.shape[:2]
        spare = self._network.scale * min(width / size_wh[0], height / size_wh[1])
        shrink = min(blur_px / _BLUR_TAKEN_PX, spare)
        return (
            _resized(values, (math.ceil(width / shrink), math.ceil(height / shrink)))
            if shrink > 1
            else values
        )

    def _tiled(self, values: Floats) -> Floats:
        (height, width), scale = values.shape[:2], self._network.scale
        large = np.empty((height * scale, width * scale, 3), np.float32)
        corners = [(top, left) for top in range(0, height, _TILE_PX) for left in range(0, width, _TILE_PX)]
        for top, left in progress.track(corners, "Restoring"):
            above, before = min(top, _CONTEXT_PX), min(left, _CONTEXT_PX)
            reach = _TILE_PX + _CONTEXT_PX
            tile = self._run(values[top - above : top + reach, left - before : left + reach])
            place = large[top * scale : (top + _TILE_PX) * scale, left * scale : (left + _TILE_PX) * scale]
            place[:] = tile[above * scale :, before * scale :][: place.shape[0], : place.shape[1]]
        return large

    def _run(self, tile: Floats) -> Floats:
        import torch

        network = self._network
        margins = [(0, -side % network.multiple) for side in tile.shape[:2]]
        batch = torch.from_numpy(np.pad(tile / 255, [*margins, (0, 0)], "symmetric")).permute(2, 0, 1)[None]
        try:
            with torch.inference_mode():
                large = network.enlarge(batch.to(self._device))[0]
        except torch.OutOfMemoryError as error:
            cure = "Use --restorer classical, or free the GPU with --offload model."
            raise UsageError(f"The restorer {self.name} ran out of memory. {cure}") from error
        if not large.isfinite().all():
            raise AssetError(f"The restorer {self.name} gave no picture. Get its weights again.")
        return (255 * large.clamp(0, 1)).permute(1, 2, 0).cpu().numpy()


def _resized(values: Floats, size_wh: tuple[int, ...]) -> Floats:
    shrinks = size_wh[0] <= values.shape[1] and size_wh[1] <= values.shape[0]
    return cv2.resize(values, size_wh, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC)
