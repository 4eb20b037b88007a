"""Measure restorers against a bicubic resize.

    python benchmarks/restoring.py [RESTORER ...] [--side PX] [--sheet FILE.png]

The middles of scikit-image's photos are blurred, shrunk and made noisy by known amounts, which the restorer
is told. A halo is how far a pixel lies outside the range of the true pixels within 3 px of it. Times are CPU
time on one thread.
"""

import argparse
import time
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from rich.console import Console
from rich.table import Table
from skimage import data
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

from veredit.core.arrays import Rgb
from veredit.core.images import write_rgb
from veredit.vision.restoring import Restorer, load_restorer


@dataclass(frozen=True)
class Damage:
    shrink: float = 1
    blur_px: float = 0
    noise: float = 0

    def done_to(self, rgb: Rgb) -> Rgb:
        values = rgb.astype(np.float32)
        if self.blur_px:
            values = cv2.GaussianBlur(values, (0, 0), self.blur_px * self.shrink)
        side = round(len(rgb) / self.shrink)
        values = cv2.resize(values, (side, side), interpolation=cv2.INTER_AREA)
        values += np.random.default_rng(0).normal(0, self.noise, values.shape)
        return values.round().clip(0, 255).astype(np.uint8)


DAMAGES = {
    "2/3 size": Damage(1.5),
    "1/2 size": Damage(2),
    "1/4 size": Damage(4),
    "blur 1": Damage(blur_px=1),
    "blur 2": Damage(blur_px=2),
    "noise 3": Damage(noise=3),
    "noise 10": Damage(noise=10),
    "1/2 size, blur 0.8, noise 4": Damage(2, 0.8, 4),
}


class Bicubic:
    name = "bicubic"

    def __call__(self, rgb: Rgb, size_wh: tuple[int, int], *, blur_px: float = 0, noise: float = 0) -> Rgb:
        return cv2.resize(rgb, size_wh, interpolation=cv2.INTER_CUBIC)


def photos(side_px: int) -> list[Rgb]:
    colour = [data.astronaut(), data.coffee(), data.chelsea(), data.rocket(), data.immunohistochemistry()]
    found = []
    for rgb in (*colour, *(np.dstack([it] * 3) for it in (data.camera(), data.coins(), data.brick()))):
        top, left = ((side - side_px) // 2 for side in rgb.shape[:2])
        found.append(np.ascontiguousarray(rgb[top : top + side_px, left : left + side_px]))
    return found


def measure(restorer: Restorer, truth: Rgb, damage: Damage) -> tuple[Rgb, list[float]]:
    """The result, and its PSNR, SSIM, 99.9th centile of halo, and time."""
    damaged, start = damage.done_to(truth), time.process_time()
    result = restorer(damaged, (len(truth), len(truth)), blur_px=damage.blur_px, noise=damage.noise)
    taken_s = time.process_time() - start
    low, high = (it(truth, np.ones((7, 7), np.uint8)) for it in (cv2.erode, cv2.dilate))
    halo = np.quantile(cv2.absdiff(result, np.clip(result, low, high)), 0.999)
    ssim = structural_similarity(truth, result, channel_axis=2)
    return result, [peak_signal_noise_ratio(truth, result), ssim, halo, taken_s]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("restorers", nargs="*", default=["classical"])
    parser.add_argument("--side", type=int, default=288, help="of the photos' middles, 300 at most")
    parser.add_argument("--sheet", type=Path, help="where to save the first photo: a row for each restorer")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    torch.set_num_threads(1)
    restorers, truths = [Bicubic(), *map(load_restorer, options.restorers)], photos(options.side)
    table = Table("damage", "restorer", "PSNR", "least gain", "SSIM", "halo", "ms", "x bicubic")
    sheet = []
    for label, damage in DAMAGES.items():
        runs = [[measure(it, truth, damage) for truth in truths] for it in restorers]
        figures = np.array([[numbers for _, numbers in run] for run in runs])
        sheet.append(np.vstack([run[0][0] for run in runs]))
        for restorer, own in zip(restorers, figures, strict=True):
            psnr, ssim, halo, taken_s = own.mean(0)
            gain, ratio = (own - figures[0])[:, 0].min(), taken_s / figures[0, :, 3].mean()
            cells = f"{psnr:.2f} {gain:+.2f} {ssim:.3f} {halo:.1f} {1000 * taken_s:.1f} {ratio:.0f}".split()
            table.add_row(label, restorer.name.partition(":")[0], *cells)
    Console(width=120).print(table)
    if options.sheet:
        write_rgb(options.sheet, np.hstack(sheet))


if __name__ == "__main__":
    main()
