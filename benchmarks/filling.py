"""Measure the background fill against Telea, and against pypatchmatch when it can be imported.

    python benchmarks/filling.py [../shared/data]

Holes are cut where the truth is known: into scikit-image's photos and, given the data folder, into the
hand-free part of real first-person frames. Times are CPU seconds on one thread.
"""

import argparse
import time
import tracemalloc
from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np
from rich.console import Console
from rich.table import Table
from skimage import data

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.vision.fill import ClipFiller, fill

Filler = Callable[[Rgb, Mask], Rgb]
Case = tuple[Rgb, Mask, Mask]
"""The truth, the hole, and the part of the hole that is scored."""

FRAMES = 40


def telea(rgb: Rgb, hole: Mask) -> Rgb:
    return cv2.inpaint(rgb, hole.view(np.uint8), 3, cv2.INPAINT_TELEA)


def still_fillers() -> dict[str, Filler]:
    fillers: dict[str, Filler] = {"Telea": telea, "Veredit": fill}
    try:
        from patchmatch import patch_match
    except ImportError:
        print("pypatchmatch cannot be imported, and is left out.")
    else:
        fillers["pypatchmatch"] = lambda rgb, hole: patch_match.inpaint(
            rgb, hole.view(np.uint8), patch_size=3
        )
    return fillers


def arm(shape: tuple[int, ...], hand_xy: tuple[float, float], elbow_x: float) -> Mask:
    """A hand and a forearm that widens to the bottom border. Positions are fractions of the picture."""
    height, width = shape[:2]
    mask = np.zeros((height, width), np.uint8)
    x, y, elbow, wrist = hand_xy[0] * width, hand_xy[1] * height, elbow_x * width, 0.035 * width
    outline = [(x - wrist, y), (x + wrist, y), (elbow + 2.2 * wrist, height), (elbow - 2.2 * wrist, height)]
    cv2.fillConvexPoly(mask, np.array(outline, np.int32), 1)
    return cv2.circle(mask, (round(x), round(y)), round(1.7 * wrist), 1, -1) > 0


def photos() -> list[Rgb]:
    textures = [np.dstack([texture] * 3) for texture in (data.brick(), data.gravel())]
    return [data.coffee(), data.chelsea(), data.rocket(), data.astronaut(), *textures]


def photo_cases() -> Iterator[Case]:
    for photo in photos():
        hole = arm(photo.shape, (0.35, 0.55), 0.15) | arm(photo.shape, (0.65, 0.5), 0.85)
        yield photo, hole, hole


def real_cases(folder: Path) -> Iterator[Case]:
    """Every third frame. The real hands are hidden too, so that nothing copies them, but are not scored."""
    paths = sorted(folder.glob("handedit-frames/*/human/*.webp"))
    if not paths:
        raise SystemExit(f"{folder} has no handedit-frames. Name the folder that holds it, or name none.")
    for path in paths[::3]:
        rgb = cv2.cvtColor(cv2.imread(str(path)), cv2.COLOR_BGR2RGB)
        label = cv2.imread(str(path.parents[1] / "human-mask" / f"{path.stem}.png"), cv2.IMREAD_GRAYSCALE)
        human = cv2.dilate(label, np.ones((17, 17), np.uint8)) > 127
        arms = [arm(rgb.shape, (x, 0.5), x + (x - 0.5) / 3) for x in np.linspace(0.2, 0.8, 7)]
        freest = min(arms, key=lambda mask: np.sum(mask & human))
        yield rgb, freest | human, freest & ~human


def timed(filler: Filler, truth: Rgb, hole: Mask) -> tuple[Rgb, float]:
    hidden = truth * ~hole[..., None]
    start = time.process_time()
    result = filler(hidden, hole)
    return result, time.process_time() - start


def psnr_db(result: Rgb, truth: Rgb, where: Mask) -> float:
    return float(10 * np.log10(255**2 / np.mean((result[where].astype(float) - truth[where]) ** 2)))


def sharpness(rgb: Rgb, where: Mask) -> float:
    """The mean size of the Laplacian, away from the rim."""
    inner = cv2.erode(where.view(np.uint8), np.ones((7, 7), np.uint8)) > 0
    return float(np.abs(cv2.Laplacian(rgb, cv2.CV_32F))[inner].mean())


def measure_stills(title: str, cases: list[Case], fillers: dict[str, Filler]) -> Table:
    table = Table("fill", "PSNR dB", "sharpness / truth", "seconds", "time / Telea", title=title)
    rows: dict[str, list[tuple[float, float, float]]] = {name: [] for name in fillers}
    for truth, hole, scored in cases:
        for name, filler in fillers.items():
            result, seconds = timed(filler, truth, hole)
            sharp = sharpness(result, scored) / sharpness(truth, scored)
            rows[name].append((psnr_db(result, truth, scored), sharp, seconds))
    for name, values in rows.items():
        db, sharp, seconds = np.mean(values, axis=0)
        ratio = seconds / np.mean(rows["Telea"], axis=0)[2]
        table.add_row(name, f"{db:.1f}", f"{sharp:.2f}", f"{seconds:.2f}", f"{ratio:.1f}")
    return table


def measure_sizes() -> Table:
    table = Table("size", "seconds", "time / Telea", "peak of arrays, MB", title="A still, by size")
    for size_wh in (960, 540), (1920, 1080), (4000, 3000):
        photo = cv2.resize(data.coffee(), size_wh, interpolation=cv2.INTER_CUBIC)
        hole = arm(photo.shape, (0.35, 0.45), 0.15) | arm(photo.shape, (0.65, 0.4), 0.85)
        seconds, baseline = timed(fill, photo, hole)[1], timed(telea, photo, hole)[1]
        tracemalloc.start()
        fill(photo, hole)
        peak_mb = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        table.add_row(
            "{}x{}".format(*size_wh), f"{seconds:.2f}", f"{seconds / baseline:.1f}", f"{peak_mb:.0f}"
        )
    return table


def pan(photo: Rgb, size_wh: tuple[int, int]) -> Iterator[tuple[Rgb, Mask, Floats]]:
    """Frames of a camera that pans, rolls and dims, their holes, and the photo-to-frame homographies."""
    width, height = size_wh
    zoom = 1.4 * max(width / photo.shape[1], height / photo.shape[0])
    rng = np.random.default_rng(0)
    for t in np.linspace(0, 1, FRAMES):
        centre = (
            np.array(photo.shape[1::-1]) / 2
            + np.array([0.2 * (t - 0.5), 0.02 * np.sin(6 * t)]) * width / zoom
        )
        frame_from_photo = np.vstack([cv2.getRotationMatrix2D(tuple(centre), 4 * t - 2, zoom), [0, 0, 1]])
        frame_from_photo[:2, 2] += np.array(size_wh) / 2 - centre
        frame = cv2.warpPerspective(photo, frame_from_photo, size_wh, flags=cv2.INTER_CUBIC)
        noise = rng.integers(0, 3, frame.shape, np.uint8)
        reach = 0.15 * np.sin(5 * t)
        hole = arm(frame.shape, (0.3 + reach, 0.5), 0.15 + reach / 2) | arm(
            frame.shape, (0.7, 0.5 - reach), 0.85
        )
        yield cv2.addWeighted(frame, 1 - 0.1 * t, noise, 1, 0), hole, frame_from_photo


def run_clip(filler: Filler, photo: Rgb, size_wh: tuple[int, int]) -> tuple[float, float, float, float]:
    """Mean PSNR, flicker, and the median and mean time of a frame in ms.

    Flicker is the mean change in grey levels of a point of the scene that two frames in a row hide.
    """
    scores, flicker, times_ms, last = [], [], [], None
    for truth, hole, frame_from_photo in pan(photo, size_wh):
        result, seconds = timed(filler, truth, hole)
        scores.append(psnr_db(result, truth, hole))
        times_ms.append(1000 * seconds)
        if last is not None:
            motion = frame_from_photo @ np.linalg.inv(last[1])
            before = cv2.warpPerspective(last[0], motion, size_wh)
            flicker.append(cv2.absdiff(result, before[..., :3].copy())[hole & (before[..., 3] == 255)].mean())
        last = np.dstack([result, hole * np.uint8(255)]), frame_from_photo
    return (
        float(np.mean(scores)),
        float(np.mean(flicker)),
        float(np.median(times_ms)),
        float(np.mean(times_ms)),
    )


def measure_clips() -> Table:
    columns = "size", "fill", "PSNR dB", "flicker", "median ms", "mean ms", "mean time / Telea"
    table = Table(*columns, title=f"Generated clips of {FRAMES} frames")
    for size_wh, scenes in ((640, 480), photos()), ((1920, 1080), photos()[:1]):
        baseline = np.mean([run_clip(telea, photo, size_wh) for photo in scenes], axis=0)
        ours = np.mean([run_clip(ClipFiller().next, photo, size_wh) for photo in scenes], axis=0)
        for name, row in ("Telea", baseline), ("ClipFiller", ours):
            figures = [f"{value:.1f}" for value in row]
            table.add_row("{}x{}".format(*size_wh), name, *figures, f"{row[3] / baseline[3]:.2f}")
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", nargs="?", type=Path, help="the folder that holds handedit-frames")
    folder = parser.parse_args().data
    real = list(real_cases(folder)) if folder else []
    cv2.setNumThreads(1)
    fillers, console = still_fillers(), Console(width=110)
    ClipFiller().next(data.chelsea(), arm(data.chelsea().shape, (0.5, 0.5), 0.5))  # compiles the loops
    if real:
        console.print(measure_stills(f"{len(real)} first-person frames", real, fillers))
    console.print(measure_stills(f"{len(photos())} photos", list(photo_cases()), fillers))
    console.print(measure_sizes())
    console.print(measure_clips())


if __name__ == "__main__":
    main()
