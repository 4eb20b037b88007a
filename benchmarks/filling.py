"""Measure the background fill against Telea, and against pypatchmatch when it can be imported.

    python benchmarks/filling.py [../shared/data] [--only stills|clips|cost]

Holes are cut where the truth is known: into scikit-image's photos and, given the data folder, into the
hand-free part of real first-person frames. Clips come from `filling_scene.py`. Times are CPU time on one
thread, and the peak of memory is read as Linux gives it.
"""

import argparse
import multiprocessing
import tempfile
import time
import tracemalloc
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from filling_scene import DISC, PERIOD, SKIN, Frame, Scene, arm
from rich.console import Console
from rich.table import Table
from skimage import data

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.core.video import Clip, open_clip, write_clip
from veredit.embody.erasing import ClipEraser, erase_with
from veredit.vision import shapes
from veredit.vision.fill import ClipFiller, fill

Filler = Callable[[Rgb, Mask], Rgb]
Case = tuple[Rgb, Mask, Mask]
"""The truth, the hole, and the part of the hole that is scored."""
Masks = Callable[[int], tuple[Mask, Mask]]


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


def generated(scene: Scene, folder: Path, count: int = PERIOD) -> tuple[Clip, Masks]:
    """The scene as an H.264 file, and its masks at 960 px or less. They are kept packed, on disk."""
    folder.mkdir()
    width, height = shapes.shrunk_size(scene.camera.width, scene.camera.height, 960)

    def frames() -> Iterator[Rgb]:
        for index in range(count):
            frame = scene.frame(index)
            pair = [shapes.resized_mask(mask, width, height) for mask in (frame.human, frame.held)]
            np.packbits(pair).tofile(folder / str(index))
            yield frame.rgb

    write_clip(folder / "clip.mp4", frames(), 30)
    return open_clip(folder / "clip.mp4"), partial(stored_masks, folder, (2, height, width))


def stored_masks(folder: Path, shape: tuple[int, int, int], index: int) -> tuple[Mask, Mask]:
    human, held = np.unpackbits(np.fromfile(folder / str(index), np.uint8)).reshape(shape).view(bool)
    return human, held


def studied(clip: Clip, masks: Masks) -> ClipEraser:
    eraser = ClipEraser(clip, masks, seed=0, inpainter=None, scratch=clip.path.parent / "scratch")
    eraser.study()
    return eraser


class Scores:
    """Of one fill, frame by frame."""

    def __init__(self) -> None:
        self.db: list[float] = []
        self.flicker: list[float] = []
        self.strays: list[float] = []
        self._last: tuple[Floats, Mask, Floats] | None = None

    def add(self, result: Rgb, frame: Frame, hole: Mask) -> None:
        """Flicker is the change of the error at a point of the table that two frames in a row hide."""
        self.db.append(psnr_db(result, frame.truth, hole))
        error, judged = cv2.subtract(result, frame.truth, dtype=cv2.CV_32F), hole & frame.on_table
        foreign = np.abs(error[hole]).max(axis=1) > 50
        like = [np.abs(result[hole] - 0.9 * np.array(colour)).max(axis=1) < 35 for colour in (SKIN, DISC)]
        self.strays.append(float(np.mean(foreign & (like[0] | like[1]))))
        if self._last is not None:
            motion, size_wh = frame.frame_from_table @ np.linalg.inv(self._last[2]), hole.shape[::-1]
            both = judged & (cv2.warpPerspective(self._last[1] * np.uint8(255), motion, size_wh) == 255)
            self.flicker.append(
                np.abs(error - cv2.warpPerspective(self._last[0], motion, size_wh))[both].mean()
            )
        self._last = error, judged, frame.frame_from_table


def measure_clips(folder: Path) -> tuple[Table, Table]:
    """The quality of the fills, and how well the seam tells them from wrong backgrounds."""
    columns = "table, turn", "fill", "PSNR dB", "over Telea", "flicker", "skin or ghost, % of hole"
    table = Table(*columns, "turn error, deg", title=f"Generated clips of {PERIOD} frames, 960x540")
    seams: dict[str, list[float]] = defaultdict(list)
    pictures = {"coffee": data.coffee(), "brick": np.dstack([data.brick()] * 3), "cat": data.chelsea()}
    for (name, photo), turn_deg in zip(pictures.items(), (10, 44, 25), strict=True):
        scene = Scene(photo, data.rocket(), (960, 540), turn_deg)
        clip, masks = generated(scene, folder / name)
        eraser, live = studied(clip, masks), ClipFiller()
        scores = {method: Scores() for method in ("Telea", "ClipFiller", "ClipEraser")}
        turns, turn_errors_deg = eraser.T_first_camera(scene.camera), []
        for index, rgb in enumerate(clip.frames()):
            frame, erased = scene.frame(index), eraser.erase(index, rgb)
            results = telea(rgb, erased.hole), live.next(rgb, erased.hole, avoid=frame.held), erased.rgb
            for score, result in zip(scores.values(), results, strict=True):
                score.add(result, frame, erased.hole)
            miss = turns[index, :3, :3].T @ frame.T_first_camera[:3, :3]
            turn_errors_deg.append(np.degrees(np.linalg.norm(cv2.Rodrigues(miss)[0])))
            seams["ClipEraser"] += [] if erased.seam is None else [erased.seam]
            if index % 5:
                continue
            backgrounds = {
                "the true background": frame.truth,
                "that of one second later": scene.frame(index + 30).truth,
                "another photo": cv2.resize(data.astronaut(), clip.size_wh),
            }
            for it, behind in backgrounds.items():
                seam = erase_with(rgb, *masks(index), behind).seam
                seams[it] += [] if seam is None else [seam]
        for method, score in scores.items():
            db = np.mean(score.db)
            figures = f"{db:.1f}", f"{db - np.mean(scores['Telea'].db):+.1f}", f"{np.mean(score.flicker):.2f}"
            turn = f"{max(turn_errors_deg):.1f}" * (method == "ClipEraser")
            table.add_row(
                f"{name}, {turn_deg}°", method, *figures, f"{100 * np.mean(score.strays):.3f}", turn
            )
    gate = Table("background", "least", "median", "most", title="The seam, over the frames of those clips")
    for name, values in seams.items():
        gate.add_row(name, *(f"{value:.2f}" for value in np.percentile(values, [0, 50, 100])))
    return table, gate


def erasing_cost(clip: Clip, masks: Masks) -> tuple[float, float, float]:
    """The ms a frame to study and to erase, less the caller's own decoding; and the process's peak in MB."""
    cv2.setNumThreads(1)
    warm_up()
    start = time.process_time()
    eraser = studied(clip, masks)
    study_s, erase_s = time.process_time() - start, 0.0
    for index, rgb in enumerate(clip.frames()):
        start = time.thread_time()
        eraser.erase(index, rgb)
        erase_s += time.thread_time() - start
    peak_kb = Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]
    return 1000 * study_s / clip.frame_count, 1000 * erase_s / clip.frame_count, int(peak_kb) / 1000


def measure_cost(folder: Path) -> Table:
    columns = "size", "frames", "study, ms", "erase, ms", "both / Telea", "peak of the process, MB"
    table = Table(*columns, title="A clip's cost for each frame")
    for size_wh, count in ((1920, 1080), PERIOD), ((640, 360), PERIOD), ((640, 360), 10 * PERIOD):
        scene = Scene(data.coffee(), data.rocket(), size_wh)
        clip, masks = generated(scene, folder / f"{size_wh[0]}-{count}", count)
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            study_ms, erase_ms, peak_mb = fresh.submit(erasing_cost, clip, masks).result()
        frames = map(scene.frame, range(0, PERIOD, 13))
        telea_ms = 1000 * np.mean(
            [timed(telea, it.rgb, shapes.grown(it.human, 0.012 * size_wh[0]))[1] for it in frames]
        )
        figures = (
            f"{study_ms:.1f}",
            f"{erase_ms:.1f}",
            f"{(study_ms + erase_ms) / telea_ms:.2f}",
            f"{peak_mb:.0f}",
        )
        table.add_row("{}x{}".format(*size_wh), str(count), *figures)
    return table


def warm_up() -> None:
    """Compile or load the loops, which a process does once."""
    scene, filler = Scene(data.coffee(), data.rocket(), (320, 180)), ClipFiller()
    for frame in map(scene.frame, range(40, 60)):
        filler.next(frame.rgb, frame.human, avoid=frame.held)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", nargs="?", type=Path, help="the folder that holds handedit-frames")
    parser.add_argument("--only", choices=["stills", "clips", "cost"], help="one part of the three")
    arguments = parser.parse_args()
    real = list(real_cases(arguments.data)) if arguments.data else []
    cv2.setNumThreads(1)
    console = Console(width=110)
    warm_up()
    if arguments.only in (None, "stills"):
        fillers = still_fillers()
        if real:
            console.print(measure_stills(f"{len(real)} first-person frames", real, fillers))
        console.print(measure_stills(f"{len(photos())} photos", list(photo_cases()), fillers))
        console.print(measure_sizes())
    with tempfile.TemporaryDirectory() as folder:
        if arguments.only in (None, "clips"):
            console.print(*measure_clips(Path(folder)))
        if arguments.only in (None, "cost"):
            console.print(measure_cost(Path(folder)))


if __name__ == "__main__":
    main()
