"""How every network here is run, so that its scores are the same on any device."""

import threading
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from typing import TYPE_CHECKING

from veredit.core import threads
from veredit.core.arrays import Floats, Rgb, check_rgb
from veredit.core.errors import AssetError
from veredit.vision.torch_models import threads_each

if TYPE_CHECKING:
    import torch

_gpu_turn = threading.RLock()  # the precision flags belong to the whole process
_cpu_turn = threading.RLock()  # and so does the number of threads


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


def integers_are_quicker(device: "torch.device") -> bool:
    """Ours are as wide as AVX2. With AVX-512, torch multiplies as many float32 at once."""
    import torch

    return device.type == "cpu" and torch.backends.cpu.get_cpu_capability() == "AVX2"


@contextmanager
def one_core_each() -> Iterator[Executor]:
    """As many threads as torch would spread one operation over, in each of which it keeps to one core."""
    import torch

    with _cpu_turn, threads.pool(torch.get_num_threads()) as pool, threads_each(1):
        yield pool


def finite(values: "torch.Tensor", network: str) -> Floats:
    """A network's output as an array. Broken weights must not become a score."""
    if not values.isfinite().all():
        raise AssetError(f"{network} gave numbers that are not finite. Get its weights again.")
    return values.float().cpu().numpy()


def check_picture(rgb: Rgb) -> None:
    check_rgb(rgb)
    if not rgb.size:
        raise ValueError(f"Expected a picture with pixels, not one of shape {rgb.shape}.")
