"""Our DINO embedder against a plain loop over transformers' own processor and model.

    python benchmarks/embedders.py [MODEL ...]

The two take turns on the same crops of scikit-image's photos. Speed is the median ratio of their times:
CPU time with `OMP_NUM_THREADS=1`, and the clock's with more threads.
"""

import argparse
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import torch
import transformers as hf
from PIL import Image
from skimage import data

from veredit.core import assets
from veredit.core.arrays import Floats, Rgb
from veredit.core.torch_runtime import transformers_quiet
from veredit.metrics import networks
from veredit.metrics.network_names import DINOV2_BASE, REVISIONS

PHOTOS = (data.astronaut, data.coffee, data.chelsea, data.rocket)
TURN = 4
TOLERANCE = 0.001


def crops(count: int) -> list[Rgb]:
    """From 12 px to most of a photo, in any shape, and two without any detail."""
    rng = np.random.default_rng(0)
    made = [np.full((90, 120, 3), level, np.uint8) for level in (0, 128)]
    for index in range(count - len(made)):
        photo = PHOTOS[index % len(PHOTOS)]()
        height, width = rng.integers(12, photo.shape[:2])
        top, left = rng.integers(0, np.subtract(photo.shape[:2], (height, width)))
        made.append(photo[top : top + height, left : left + width].copy())
    return made


def plain(name: str) -> Callable[[Sequence[Rgb]], Floats]:
    folder = assets.hub_model(name, REVISIONS.get(name))
    with transformers_quiet():
        model = hf.Dinov2Model.from_pretrained(folder).eval()
    processor = partial(hf.BitImageProcessorPil.from_pretrained(folder), return_tensors="pt")

    @torch.inference_mode()
    def embed(pictures: Sequence[Rgb]) -> Floats:
        tokens = torch.cat([model(**processor(Image.fromarray(it))).pooler_output for it in pictures])
        return torch.nn.functional.normalize(tokens).numpy()

    return embed


def compare(name: str, pictures: Sequence[Rgb]) -> float:
    """Prints a row, and returns the largest difference in the cosine of any two pictures."""
    clock = time.process_time if torch.get_num_threads() == 1 else time.perf_counter
    rivals = plain(name), networks.load_dino(name, "cpu").embed
    vectors: list[list[Floats]] = [[], []]
    times_s: list[list[float]] = [[], []]
    for start in range(0, len(pictures), TURN):
        for embed, found, spent in zip(rivals, vectors, times_s, strict=True):
            began = clock()
            found.extend(embed(pictures[start : start + TURN]))
            spent.append((clock() - began) / TURN)
    theirs, ours = np.array(vectors)
    gap = float(np.abs(theirs @ theirs.T - ours @ ours.T).max())
    plain_ms, our_ms = 1000 * np.median(times_s, axis=1)
    print(f"{name:28}{plain_ms:10.0f}{our_ms:10.0f}{np.median(np.divide(*times_s)):8.2f}x{gap:16.1e}")
    return gap


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("models", nargs="*", default=["facebook/dinov2-small", DINOV2_BASE])
    parser.add_argument("--turns", type=int, default=12, help=f"of {TURN} pictures each")
    options = parser.parse_args()
    print(f"Threads: {torch.get_num_threads()}. Vectors: {torch.backends.cpu.get_cpu_capability()}.")
    print(f"{'':28}{'plain, ms':>10}{'ours, ms':>10}{'speed':>9}{'worst cosine':>16}")
    worst = np.max([compare(name, crops(options.turns * TURN)) for name in options.models])
    if not worst <= TOLERANCE:
        sys.exit(f"A cosine differs by {worst:.1e}, and {TOLERANCE} is allowed.")


if __name__ == "__main__":
    main()
