"""Time all the pixel evidence for a pair against scikit-image's SSIM of the same pair.

    python benchmarks/pixel_cost.py [--side 512]

The evidence is `compare` and every check. Times are processor time on one thread: for each photo the least of
several runs, and then the median over the photos.
SSIM can be slower where a side is a power of two, so try 500 too.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from functools import partial

import cv2
import numpy as np
from rich.console import Console
from rich.table import Table
from skimage import data
from skimage.metrics import structural_similarity
from threadpoolctl import threadpool_limits

from veredit.core.arrays import Rgb
from veredit.verify.pixels import CHECKS, SourcePixels, check, compare

PHOTOS = (data.astronaut, data.coffee, data.chelsea, data.rocket)
RUNS = 5


def edited(source: Rgb) -> Rgb:
    """A tenth of it shows another photo, and it is saved as a JPEG."""
    side = len(source)
    mask = cv2.circle(np.zeros((side, side), np.uint8), (side // 3, side // 2), round(0.18 * side), 1, -1)
    result = np.where(mask[..., None], cv2.resize(data.immunohistochemistry(), (side, side)), source)
    return cv2.imdecode(cv2.imencode(".jpg", result, (cv2.IMWRITE_JPEG_QUALITY, 90))[1], cv2.IMREAD_COLOR)


def zoomed(rgb: Rgb, zoom: float) -> Rgb:
    side = len(rgb)
    return cv2.warpAffine(rgb, cv2.getRotationMatrix2D((0.45 * side, 0.5 * side), 0, zoom), (side, side))


CASES: dict[str, Callable[[Rgb], Rgb]] = {
    "Aligned": lambda rgb: rgb,
    "Zoomed 3%": lambda rgb: zoomed(rgb, 1.03),
    "Zoomed 30% and darker": lambda rgb: cv2.convertScaleAbs(zoomed(rgb, 1.3), alpha=0.8),
    "Mirrored": lambda rgb: cv2.flip(rgb, 1),
}


def least_s(work: Callable[[], object]) -> float:
    times = []
    for _ in range(RUNS):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def evidence(source: Rgb | SourcePixels, result: Rgb) -> None:
    comparison = compare(source if isinstance(source, SourcePixels) else SourcePixels(source), result)
    for name in CHECKS:
        check(name, comparison)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--side", type=int, default=512, help="of the square pictures, in pixels")
    side = parser.parse_args().side
    cv2.setNumThreads(1)
    sources = [cv2.resize(photo(), (side, side), interpolation=cv2.INTER_CUBIC) for photo in PHOTOS]
    table = Table("Result", "SSIM, ms", "With the source's work, x SSIM", "Without, x SSIM")
    with threadpool_limits(1):
        for name, spoil in CASES.items():
            rows = []
            for source in sources:
                result = spoil(edited(source))
                ssim_s = least_s(partial(structural_similarity, source, result, channel_axis=2))
                cold_s, warm_s = (
                    least_s(partial(evidence, s, result)) for s in (source, SourcePixels(source))
                )
                rows.append((1000 * ssim_s, cold_s / ssim_s, warm_s / ssim_s))
            ssim_ms, cold, warm = (statistics.median(column) for column in zip(*rows, strict=True))
            table.add_row(name, f"{ssim_ms:.0f}", f"{cold:.2f}", f"{warm:.2f}")
    Console().print(table)


if __name__ == "__main__":
    main()
