"""The time of a whole `veredit embody` process against a plain transcode, and its memory against length.

    python benchmarks/episode_cost.py ../shared/data/ego-clips/egodex [--robot R]... [--longer 10]

Each pair of figures is against PyAV's defaults, then against its frame threads.
Run it twice after installing: the first run compiles.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import h5py
import numpy as np

from veredit.core.video import open_clip, write_clip
from veredit.formats.sources import collect_sources

TRANSCODE = """
import sys, av
with av.open(sys.argv[1]) as source, av.open(sys.argv[2], "w") as output:
    video = source.streams.video[0]
    stream = output.add_stream("libx264", video.average_rate, {"crf": "18", "preset": "veryfast"})
    stream.width, stream.height, stream.pix_fmt = video.width, video.height, "yuv420p"
    if len(sys.argv) > 3:
        video.thread_type = stream.thread_type = "AUTO"
    for frame in source.decode(video):
        output.mux(stream.encode(av.VideoFrame.from_ndarray(frame.to_ndarray(format="rgb24"), "rgb24")))
    output.mux(stream.encode(None))
"""


def timed(*arguments: str | Path) -> tuple[float, float]:
    """The seconds and the peak megabytes of a Python process."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        raise SystemExit(f"This failed: {arguments}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def embody(video: Path, robots: list[str]) -> tuple[float, float, dict[str, float]]:
    with tempfile.TemporaryDirectory() as out:
        cost = timed("-m", "veredit", "embody", video, "-o", out, *(f"--robot={it}" for it in robots))
        record = json.loads(Path(out, "edits.jsonl").read_text("utf-8").splitlines()[0])
    if not record["result"]:
        raise SystemExit(record["reason"])
    return *cost, record["provenance"]["seconds"]


def transcode(video: Path) -> list[float]:
    """With PyAV's defaults, and with its frame threads on."""
    with tempfile.TemporaryDirectory() as out:
        return [timed("-c", TRANSCODE, video, Path(out, "plain.mp4"), *it)[0] for it in ([], ["threads"])]


def write_longer(video: Path, times: int, path: Path) -> None:
    """The episode, forward and back in turn."""
    clip = open_clip(video)
    with tempfile.TemporaryFile() as file:  # in memory, they would count toward the next process's peak
        sizes = [file.write(rgb.tobytes()) for rgb in clip.frames()]
        rows = np.concatenate([np.arange(clip.frame_count)[:: (-1) ** it] for it in range(times)])
        data = (os.pread(file.fileno(), sizes[0], row * sizes[0]) for row in rows.tolist())
        shape = clip.height, clip.width, 3
        write_clip(path, (np.frombuffer(it, np.uint8).reshape(shape) for it in data), clip.rate)
    with h5py.File(video.with_suffix(".hdf5")) as source, h5py.File(path.with_suffix(".hdf5"), "w") as copy:
        copy["camera/intrinsic"] = source["camera/intrinsic"][:]
        for group in ("transforms", "confidences"):
            for name, values in source[group].items():
                copy[f"{group}/{name}"] = values[:][rows]


def growth(video: Path, robot: str, times: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        costs = []
        for count in (1, times):
            write_longer(video, count, path := Path(scratch, f"{count}.mp4"))
            costs.append(embody(path, [robot])[:2])
            print(f"{count} times as long: {costs[-1][0]:.1f} s, {costs[-1][1]:.0f} MB", flush=True)
    print("ratios: time {:.1f}, memory {:.2f}".format(*np.divide(costs[1], costs[0])))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("episodes", type=Path)
    parser.add_argument("--robot", action="append", help="the first is timed alone, and then with the rest")
    parser.add_argument("--longer", type=int, help="instead, lengthen the first episode this many times")
    arguments = parser.parse_args()
    sources, robots = collect_sources([arguments.episodes]), arguments.robot or ["allegro"]
    if arguments.longer:
        growth(sources[0].path, robots[0], arguments.longer)
        return

    stages_ms = defaultdict(list)
    for source in sources:
        count, plain_s = open_clip(source.path).frame_count, [transcode(source.path)]
        one_s, peak_mb, stages = embody(source.path, robots[:1])
        all_s = embody(source.path, robots)[0] if len(robots) > 1 else one_s
        plain = np.mean([*plain_s, transcode(source.path)], axis=0)
        line = f"{source.name}: {count} frames, transcode {plain.round(1)} s, one robot {one_s:.1f} s"
        line += f" and {peak_mb:.0f} MB, ratio {(one_s / plain).round(1)}"
        if len(robots) > 1:
            line += f", each further robot {((all_s - one_s) / (len(robots) - 1) / plain).round(1)}"
        print(line, flush=True)
        for stage, seconds in stages.items():
            stages_ms[stage].append(1000 * seconds / count)
    for stage, values in stages_ms.items():
        print(f"{stage:<30}{statistics.mean(values):6.1f} ms a frame")


if __name__ == "__main__":
    main()
