"""The speed and memory of `veredit score handedit`, against the plain version in `tests/plain_handedit.py`.

    python benchmarks/scoring.py [speed] [dino] [memory] [fid] [--size 1280x720 ...]

The samples are drawn on photos and saved as PNG, and share no file. Every run starts with an empty cache, and
with its models loaded. On one core times are processor time. On all cores they are the clock's, and the plain
version's network may use all cores too. `memory`, which needs Linux, and `fid` use stand-ins for Inception,
whose values mean nothing.
"""

import argparse
import multiprocessing
import os
import runpy
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from rich.console import Console
from rich.table import Table

from veredit import api
from veredit.core.arrays import Floats, Rgb
from veredit.core.process import reuse_freed_memory
from veredit.metrics import networks

TESTS = Path(__file__).parents[1] / "tests"
PLAIN, MADE = (runpy.run_path(str(TESTS / f"{name}.py")) for name in ("plain_handedit", "handedit_samples"))
OFF: dict[str, Any] = {
    "disable_lpips": True,
    "disable_fid": True,
    "shape_model": "none",
    "clip_model": "none",
}
PARTS = ("speed", "dino", "memory", "fid")
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
SAMPLES, DINO_SAMPLES = 12, 4
COUNTS = (1_000, 3_000, 10_000)
"""Past 2,048 samples, FID holds two square matrices in place of the features."""


def scored(manifest: Path, **options: Any) -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as folder:
        return list(api.score_handedit(manifest, output_dir=folder, debug=True, **OFF | options).rows())


def timed(work: Callable[[], Any], cores: int) -> tuple[float, Any]:
    clock = time.process_time if cores == 1 else time.perf_counter
    start = clock()
    result = work()
    return clock() - start, result


def check_alike(ours: Sequence[dict[str, Any]], plain: Sequence[dict[str, Any]]) -> None:
    for row, wanted in zip(ours, plain, strict=True):
        for name in (name for name in wanted if not name.endswith("_pct")):
            if abs(row[name] - wanted[name]) > 0.001:
                raise SystemExit(f"{name} of {row['id']} is {row[name]}, and plainly {wanted[name]}.")


def speed(manifests: dict[str, Path]) -> Table:
    """The plain version has one thread either way, so it is timed once, on both clocks."""
    table = Table("Size", "Cores", "Plain, ms", "The paper's columns", "With ours too", title="Networks off")
    for size, manifest in manifests.items():
        scored(manifest)
        start_s = time.perf_counter()
        processor_s, expected = timed(partial(PLAIN["Plain"]().score_manifest, manifest), 1)
        for cores, plain_s in ({CORES: time.perf_counter() - start_s} | {1: processor_s}).items():
            cells = []
            for is_official in True, False:
                ours_s, rows = timed(
                    partial(scored, manifest, workers=cores, disable_additions=is_official), cores
                )
                check_alike(rows, expected)
                cells.append(f"{1000 * ours_s / SAMPLES:.0f} ms, {plain_s / ours_s:.1f} x")
            table.add_row(size, str(cores), f"{1000 * plain_s / SAMPLES:.0f}", *cells)
    return table


def dino(manifests: dict[str, Path]) -> Table:
    import torch

    table = Table("Model", "Size", "Cores", "Plain, ms", "With our columns", title="DINOv2 on")
    for name in "facebook/dinov2-small", "facebook/dinov2-base":
        ours, plain = networks.load_dino(name, "cpu"), PLAIN["Plain"](shape=PLAIN["dino"](name))
        plain.shape(np.zeros((8, 8, 3), np.float32))
        for size, whole in manifests.items():
            manifest = whole.with_name("few.jsonl")
            manifest.write_text("".join(whole.read_text().splitlines(keepends=True)[:DINO_SAMPLES]))
            scored(manifest)
            for cores in {CORES, 1}:
                torch.set_num_threads(cores)
                plain_s, expected = timed(partial(plain.score_manifest, manifest), cores)
                ours_s, rows = timed(partial(scored, manifest, workers=cores, shape_model=ours), cores)
                check_alike(rows, expected)
                cell = f"{1000 * ours_s / DINO_SAMPLES:.0f} ms, {plain_s / ours_s:.2f} x"
                table.add_row(
                    name.split("/")[1], size, str(cores), f"{1000 * plain_s / DINO_SAMPLES:.0f}", cell
                )
    return table


class Thumbnails:
    """As many features as Inception has, at no cost."""

    name = identity = "thumbnails"

    def features(self, pictures: Sequence[Rgb]) -> Floats:
        return np.array([cv2.resize(it, (32, 22)).ravel()[:2048] for it in pictures], np.float32)


def peak_mb(manifest: Path, has_fid: bool) -> float:
    """Of this process, which is a fresh one."""
    reuse_freed_memory()
    with_fid = {"disable_fid": False, "fid_model": Thumbnails(), "disable_additions": True}
    options = OFF | {"workers": 1, "lab_size": 32} | (with_fid if has_fid else {})
    with tempfile.TemporaryDirectory() as folder:
        if api.score_handedit(manifest, output_dir=folder, **options).exit_status:
            raise SystemExit(f"Not all of {manifest.name} was scored.")
    status = Path("/proc/self/status").read_text()  # getrusage would count the parent's peak too
    return int(status.split("VmHWM:")[1].split()[0]) / 1024


def memory(folder: Path) -> Table:
    """Each sample pairs a small scene with another's prediction on the same photo, so none is cached."""
    unused = {"test_mask_path": None, "object_mask_path": None}
    scenes = [MADE["write_sample"](folder, number, (96, 64), **unused) for number in range(200)]
    records = [
        scene | {"id": scene["id"] + other["id"], "pred_path": other["pred_path"]}
        for number, scene in enumerate(scenes)
        for other in scenes[number % 4 :: 4]
    ]
    manifests = [MADE["write_manifest"](folder / f"{count}.jsonl", records[:count]) for count in COUNTS]
    table = Table("FID", *(f"{count:,} samples" for count in COUNTS), title="Peak memory")
    with ProcessPoolExecutor(CORES, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        runs = {has_fid: [pool.submit(peak_mb, it, has_fid) for it in manifests] for has_fid in (False, True)}
        for has_fid, futures in runs.items():
            peaks_mb = [it.result() for it in futures]
            cells = (f"{it:.0f} MB, {it / peaks_mb[0]:.2f} x" for it in peaks_mb)
            table.add_row("stand-in" if has_fid else "off", *cells)
    return table


def fid(folder: Path) -> Table:
    weights = runpy.run_path(str(TESTS / "tiny_networks.py"))["write_ported_inception"](folder / "weights")
    records = [MADE["write_sample"](folder, number, (320, 180)) for number in range(10)]
    options = OFF | {"disable_fid": False, "fid_mode": "legacy", "fid_weights": weights}
    manifest = MADE["write_manifest"](folder / "ten.jsonl", records)
    meta = api.score_handedit(manifest, output_dir=folder, **options).summary["_meta"]
    table = Table("Samples", "Full-FID", "ROI-FID", title="Inception v3 with random weights", min_width=40)
    table.add_row(*(f"{meta[name]:.4g}" for name in ("n", "Full-FID", "ROI-FID")))
    return table


def write_samples(folder: Path, size: str) -> Path:
    size_wh = tuple(map(int, size.split("x")))
    records = [MADE["write_sample"](folder, number, size_wh) for number in range(SAMPLES)]
    return MADE["write_manifest"](folder / "manifest.jsonl", records)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--size", nargs="+", default=["1280x720", "1920x1080"], help="of the timed pictures")
    arguments = parser.parse_args()
    if not (parts := set(arguments.parts or PARTS)) <= set(PARTS):
        parser.error(f"the parts are {', '.join(PARTS)}")
    reuse_freed_memory()  # as the command line does; the plain version gains from it too
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as name:
        folder, sizes = Path(name), arguments.size if parts & {"speed", "dino"} else ()
        manifests = {size: write_samples(folder / size, size) for size in sizes}
        measures = {
            "speed": partial(speed, manifests),
            "dino": partial(dino, manifests),
            "memory": partial(memory, folder / "many"),
            "fid": partial(fid, folder / "ten"),
        }
        for part in filter(parts.__contains__, PARTS):
            Console().print(measures[part]())


if __name__ == "__main__":
    main()
