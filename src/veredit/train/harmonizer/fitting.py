"""The training loop, and the error that it lowers: the mean CIE76 distance over the disturbed region."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from veredit.core import progress
from veredit.train.harmonizer.lessons import Lesson, examination, exercise
from veredit.train.harmonizer.samples import Sample
from veredit.vision.harmonizer.filters import filtered
from veredit.vision.harmonizer.network import Network

_BATCH = 32
_LEARNING_RATE = 4e-3
_SCORED_PIXELS = 128
_EXAMINED = 512
_XYZ = ((0.4339, 0.3762, 0.1899), (0.2126, 0.7152, 0.0722), (0.0177, 0.1095, 0.8728))  # over D65's white


def fit(samples: Sequence[Sample], steps: int, seed: int, device: torch.device) -> Network:
    rng = np.random.default_rng(seed)
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        network = Network().to(device)
    optimiser = torch.optim.AdamW(network.parameters(), _LEARNING_RATE, betas=(0.9, 0.98), weight_decay=0.05)
    for step in progress.track(range(steps), "Training"):
        optimiser.param_groups[0]["lr"] = _LEARNING_RATE * min((step + 1) / 50, 1) * (1 - step / steps)
        with torch.no_grad():
            lesson = exercise(*_batch(samples, rng.integers(len(samples), size=_BATCH), device), rng)
            scored = _some_pixels(lesson, rng)
        arguments = network(lesson.disturbed, lesson.region, lesson.is_skin)
        optimiser.zero_grad()
        errors(scored, arguments).mean().backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0)
        optimiser.step()
    return network.eval()


def examine(network: Network, samples: Sequence[Sample], *, is_skin: bool) -> tuple[float, float]:
    """The error before and after the network's filters. The disturbances are the same on every call."""
    rng, found = np.random.default_rng(0), []
    order = np.tile(np.arange(len(samples)), max(_EXAMINED // len(samples), 1))
    with torch.inference_mode():
        for start in range(0, len(order), _BATCH):
            batch = _batch(samples, order[start : start + _BATCH], network.head.weight.device)
            lesson = examination(*batch, rng, is_skin=is_skin)
            arguments = network(lesson.disturbed, lesson.region, lesson.is_skin)
            found.append(torch.stack([errors(lesson, 0 * arguments), errors(lesson, arguments)]))
    before, after = torch.cat(found, 1).mean(1).tolist()
    return before, after


def _batch(samples: Sequence[Sample], indices: np.ndarray, device: torch.device) -> tuple[Tensor, Tensor]:
    views = torch.from_numpy(np.stack([samples[index].view for index in indices])).to(device)
    whites = torch.from_numpy(np.stack([samples[index].white for index in indices])).float().to(device)
    return views / 255, whites


def _some_pixels(lesson: Lesson, rng: np.random.Generator) -> Lesson:
    """A few from each region tell the error as well as all."""
    totals = (lesson.region.flatten(1) + 1e-9).cumsum(1)
    marks = totals.new_tensor((np.arange(_SCORED_PIXELS) + rng.random()) / _SCORED_PIXELS) * totals[:, -1:]
    at = torch.searchsorted(totals, marks).clamp(max=totals.shape[1] - 1)[:, None]
    truth, disturbed, region = (
        planes.flatten(2).take_along_dim(at, 2)[..., None]
        for planes in (lesson.truth, lesson.disturbed, lesson.region)
    )
    return Lesson(truth, disturbed, region, lesson.is_skin)


def errors(lesson: Lesson, arguments: Tensor) -> Tensor:
    """(B) for each picture, after the filters."""
    restored = lesson.disturbed.lerp(filtered(lesson.disturbed, arguments), lesson.region)
    distances = (((_lab(restored) - _lab(lesson.truth)) ** 2).sum(1, keepdim=True) + 1e-4).sqrt()
    return (distances * lesson.region).sum((1, 2, 3)) / (lesson.region.sum((1, 2, 3)) + 1e-6)


def _lab(rgb: Tensor) -> Tensor:
    linear = torch.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92)
    xyz = torch.einsum("ij,bjhw->bihw", rgb.new_tensor(_XYZ), linear)
    x, y, z = torch.where(xyz > 0.008856, xyz.clamp(min=0.008) ** (1 / 3), 7.787 * xyz + 16 / 116).unbind(1)
    return torch.stack([116 * y - 16, 500 * (x - y), 200 * (y - z)], 1)
