"""Time a whole photo against the two steps that it cannot do without, and weigh a 12-megapixel one.

    python benchmarks/photo_cost.py PHOTO...

A whole photo is `api.embody`, warm, from the file to the report. The baseline is one pass of the same SAM
encoder and one fill of the same human, in the same process. Times are the least of several, by the clock.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import torch
from rich.console import Console
from rich.table import Table

from veredit import api
from veredit.core.images import read_mask, read_picture, write_rgb
from veredit.embody.looking import eyes
from veredit.embody.settings import Settings
from veredit.vision import shapes
from veredit.vision.fill import fill

_REPEATS = 3


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def costs(photo: Path, scratch: Path) -> tuple[float, float, float]:
    """Of the encoder, the fill and the whole, measured in turn."""
    picture, sam = read_picture(photo), eyes(Settings().segmenter, Settings().device).sam
    run = api.embody(photo, out=scratch / "warm")
    human = read_mask(run.folder / run.records[0].masks["human"], picture.size_wh)
    hole = shapes.grown(human, 0.01 * max(picture.size_wh))
    works = [
        lambda: sam.look(picture.rgb),
        lambda: fill(picture.rgb, hole),
        lambda: api.embody(photo, out=tempfile.mkdtemp(dir=scratch)),
    ]
    encoder, filling, whole = np.min([[seconds(work) for work in works] for _ in range(_REPEATS)], axis=0)
    return encoder, filling, whole


def peak_gb(photo: Path, scratch: Path) -> float:
    """The peak resident memory of the command, on the photo enlarged to 12 megapixels."""
    rgb = read_picture(photo).rgb
    scale = np.sqrt(12e6 / (rgb.shape[0] * rgb.shape[1]))
    write_rgb(scratch / "large.jpg", cv2.resize(rgb, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC))
    command = [sys.executable, "-m", "veredit", "embody", scratch / "large.jpg", "-o", scratch / "large"]
    subprocess.run([*command, "--robot", "shadow"], check=False)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    return peak / (1e9 if sys.platform == "darwin" else 1e9 / 1024)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", nargs="+", type=Path)
    photos = parser.parse_args().photos
    table = Table(
        "photo", "encoder, s", "fill, s", "whole, s", "ratio", title=f"{torch.get_num_threads()} threads"
    )
    with tempfile.TemporaryDirectory() as scratch:
        print(f"12 megapixels: {peak_gb(photos[0], Path(scratch)):.2f} GB at the peak")
        rows = [costs(photo, Path(scratch)) for photo in photos]
    labels = ["/".join(photo.parts[-3:]) for photo in photos]
    for label, (encoder, filling, whole) in zip(
        [*labels, "mean"], [*rows, np.mean(rows, axis=0)], strict=True
    ):
        table.add_row(label, *(f"{it:.2f}" for it in (encoder, filling, whole, whole / (encoder + filling))))
    Console(width=110).print(table)


if __name__ == "__main__":
    main()
