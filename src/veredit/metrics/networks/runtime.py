"""How every network here is run, so that its scores are the same on any device."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from veredit.core.arrays import Floats, Rgb, check_rgb
from veredit.core.errors import AssetError

if TYPE_CHECKING:
    import torch

_gpu_turn = threading.RLock()  # the precision flags belong to the whole process


@contextmanager
def exactly(device: "torch.device") -> Iterator[None]:
    """Inference in true float32. On CUDA, convolutions would otherwise keep 10 bits of each factor."""
    import torch

    with torch.inference_mode():
        if device.type != "cuda":
            yield
            return
        cudnn, matmul = torch.backends.cudnn, torch.backends.cuda.matmul
        with _gpu_turn, torch.autocast("cuda", enabled=False):
            before = cudnn.allow_tf32, matmul.allow_tf32
            cudnn.allow_tf32 = matmul.allow_tf32 = False
            try:
                yield
            finally:
                cudnn.allow_tf32, matmul.allow_tf32 = before


def finite(values: "torch.Tensor", network: str) -> Floats:
    """A network's output as an array. Broken weights must not become a score."""
    if not values.isfinite().all():
        raise AssetError(f"{network} gave numbers that are not finite. Get its weights again.")
    return values.float().cpu().numpy()


def check_picture(rgb: Rgb) -> None:
    check_rgb(rgb)
    if not rgb.size:
        raise ValueError(f"Expected a picture with pixels, not one of shape {rgb.shape}.")
