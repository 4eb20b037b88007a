"""Our LPIPS and FID against the `lpips` and `clean-fid` packages, with the same random weights in both.

Those packages need torchvision, so they run in an environment of their own, with its sockets switched off:

    micromamba create -y -p peers -c conda-forge python=3.11 pytorch-cpu "torchvision=*=cpu*" \\
        "scipy<1.18" requests tqdm pip
    peers/bin/python -m pip install --no-deps lpips==0.1.4 clean-fid==0.1.35
    python benchmarks/network_parity.py peers/bin/python

`--pin` writes the packages' values to the file that the tests compare with.
"""

import argparse
import json
import os
import runpy
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from PIL import Image

TESTS = Path(__file__).parents[1] / "tests"
PINNED = TESTS / "metrics" / "networks" / "peer_values.json"
tiny = SimpleNamespace(**runpy.run_path(str(TESTS / "tiny_networks.py")))

LPIPS_SIZES = [(31, 31), (64, 64), (64, 64), (47, 203), (224, 160), (480, 640)]
FID_SIZES = [(299, 299), (40, 70), (480, 640), (311, 97)]
FID_COUNT = 10
MODES = ("clean", "legacy_tensorflow", "legacy_pytorch")
FEATURE_SETS = {
    "2 in 2048": (2, 2048),
    "10 in 2048": (10, 2048),
    "3000 in 2048": (3000, 2048),
    "500 in 64": (500, 64),
}
TOLERANCE = 1e-4

Values = dict[str, Any]


def lpips_pairs() -> list[tuple[np.ndarray, np.ndarray]]:
    return list(zip(tiny.pictures(LPIPS_SIZES, 1), tiny.pictures(LPIPS_SIZES, 2), strict=True))


def fid_pictures(side: int) -> list[np.ndarray]:
    return tiny.pictures((FID_SIZES * FID_COUNT)[:FID_COUNT], 3 + side)


def timed(work: Callable[[], Any], repeats: int = 1) -> tuple[Any, float]:
    """The result, and the least CPU time."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
    return result, min(times)


def peer_lpips(folder: Path) -> Values:
    import lpips
    import torchvision

    # torchvision finds the whole of AlexNet in its cache, as it would after a download.
    alexnet = torchvision.models.alexnet()
    alexnet.load_state_dict(alexnet.state_dict() | torch.load(folder / tiny.ALEXNET))
    torch.save(alexnet.state_dict(), folder / "hub" / "checkpoints" / tiny.ALEXNET)
    shutil.copy(Path(lpips.__file__).with_name("weights") / "v0.1" / tiny.HEADS, folder / "hub")

    def distances(model: torch.nn.Module) -> list[float]:
        with torch.no_grad():
            return [model(*map(lpips.im2tensor, pair)).item() for pair in pairs]

    pairs = lpips_pairs()
    random_heads = lpips.LPIPS(model_path=str(folder / tiny.HEADS), verbose=False)
    torch.save(random_heads.state_dict(), folder / "whole.pt")
    return {
        "LPIPS": timed(partial(distances, random_heads), 5),
        "LPIPS, published heads": timed(partial(distances, lpips.LPIPS(verbose=False)), 5),
        "LPIPS, the package's saved state": timed(partial(distances, random_heads), 5),
    }


def peer_fid(folder: Path) -> Values:
    from cleanfid import features, fid, inception_torchscript

    def distance(a: np.ndarray, b: np.ndarray) -> float:
        return fid.frechet_distance(a.mean(0), np.cov(a, rowvar=False), b.mean(0), np.cov(b, rowvar=False))

    cpu, values = torch.device("cpu"), {}
    shutil.copy(folder / tiny.PORTED, folder / "hub" / "checkpoints")
    files = [[folder / f"{side}-{index}.png" for index in range(FID_COUNT)] for side in (0, 1)]
    for side, paths in enumerate(files):
        for path, picture in zip(paths, fid_pictures(side), strict=True):
            Image.fromarray(picture).save(path)
    for mode in MODES:
        if mode == "legacy_pytorch":
            model = features.build_feature_extractor(mode, cpu, use_dataparallel=False)
        else:
            model = inception_torchscript.InceptionV3W(str(folder), False, mode == "legacy_tensorflow")
        both = [
            fid.get_files_features(
                it, model, num_workers=0, batch_size=1, device=cpu, mode=mode, verbose=False
            )
            for it in files
        ]
        values[f"features, {mode}"] = both[0].tolist(), None
        values[f"FID, {mode}"] = distance(*both), None
    for name, shape in FEATURE_SETS.items():
        values[f"Fréchet distance, {name}"] = timed(partial(distance, *tiny.feature_sets(*shape)))
    return values


def run_peers(folder: Path) -> None:
    def refuse(*_: object, **__: object) -> None:
        raise RuntimeError("A package tried to download something.")

    socket.getaddrinfo = socket.socket.connect = refuse
    (folder / "hub" / "checkpoints").mkdir(parents=True)
    versions = {name: version(name) for name in ("lpips", "clean-fid", "torch", "torchvision", "scipy")}
    (folder / "peers.json").write_text(json.dumps([versions, peer_lpips(folder) | peer_fid(folder)]))


def ours(folder: Path) -> Values:
    from veredit.metrics import networks
    from veredit.metrics.frechet import Moments, frechet_distance

    def distance(*sets: np.ndarray) -> float:
        both = Moments(), Moments()
        for moments, features in zip(both, sets, strict=True):
            moments.add(features)
        return frechet_distance(*both)

    places = {
        "": folder,
        ", published heads": folder / "hub",
        ", the package's saved state": folder / "whole.pt",
    }
    values = {
        f"LPIPS{name}": timed(partial(networks.load_lpips(place, "cpu").distances, lpips_pairs()), 5)
        for name, place in places.items()
    }
    for mode in MODES:
        inception = networks.load_inception(folder, "cpu", mode)
        both = [inception.features(fid_pictures(side)) for side in (0, 1)]
        values[f"features, {mode}"] = both[0], None
        values[f"FID, {mode}"] = distance(*both), None
    for name, shape in FEATURE_SETS.items():
        values[f"Fréchet distance, {name}"] = timed(partial(distance, *tiny.feature_sets(*shape)))
    return values


def pin(versions: dict[str, str], peers: Values) -> None:
    pinned = {
        "versions": versions,
        "lpips_sizes": LPIPS_SIZES,
        "lpips": peers["LPIPS"][0],
        "fid_sizes": (FID_SIZES * FID_COUNT)[:FID_COUNT],
        **{f"features, {it}": np.array(peers[f"features, {it}"][0])[:3, ::128].tolist() for it in MODES},
        **{f"FID, {it}": peers[f"FID, {it}"][0] for it in MODES[:2]},
        "frechet": [[*shape, peers[f"Fréchet distance, {it}"][0]] for it, shape in FEATURE_SETS.items()],
    }
    lines = ",\n".join(f"  {json.dumps(name)}: {json.dumps(value)}" for name, value in pinned.items())
    PINNED.write_text(f"{{\n{lines}\n}}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("python", help="the interpreter that has the two packages")
    parser.add_argument("--pin", action="store_true")
    parser.add_argument("--as-peer", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.as_peer:
        run_peers(options.as_peer)
        return
    with tempfile.TemporaryDirectory() as name:
        folder = tiny.write_ported_inception(tiny.write_inception(tiny.write_lpips(Path(name))))
        command = [options.python, "-W", "ignore", __file__, options.python, "--as-peer", name]
        subprocess.run(command, check=True, env=os.environ | {"TORCH_HOME": name})
        versions, peers = json.loads((folder / "peers.json").read_text())
        own = ours(folder)
    print(", ".join(f"{package} {number}" for package, number in versions.items()))
    print(f"{'':36}{'largest value':>14}{'difference':>12}{'relative':>10}{'speed':>9}")
    worst = 0.0
    for measure, (theirs, their_s) in peers.items():
        value, our_s = own[measure]
        scale, gap = np.abs(theirs).max(), np.abs(np.subtract(value, theirs)).max()
        speed = f"{their_s / our_s:.1f}x" if our_s else ""
        print(f"{measure:36}{scale:14.4f}{gap:12.1e}{gap / scale:10.1e}{speed:>9}")
        worst = np.maximum(worst, gap / scale)
    if options.pin:
        pin(versions, peers)
    if not worst <= TOLERANCE:
        sys.exit(f"A value differs by {worst:.1e} of its size, and {TOLERANCE} is allowed.")


if __name__ == "__main__":
    main()
