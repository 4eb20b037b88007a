"""The rasteriser against Embree ray casting, in CPU time.

    python benchmarks/rendering.py [--size 960 540] [--repeats 15]

Both sides start from a mesh and the poses of its links, and see the same samples. Embree computes the
first face that each ray hits and nothing more; its rays are made beforehand and not timed.
"""

import argparse
import statistics
import time
import tracemalloc
from collections.abc import Callable

import numpy as np
from embreex.mesh_construction import TriangleMesh
from embreex.rtcore_scene import EmbreeScene
from scipy.spatial.transform import Rotation

from veredit.core.camera import Camera
from veredit.robots.hand import load_hand
from veredit.robots.mesh import PosedMesh
from veredit.robots.render import Light, render, shadow
from veredit.robots.render.raster import Box, Projected, link_matrices, move, rasterise

HANDS = ("svh", "shadow", "leap")
FOV_DEG = 70


def in_view(name: str, side: str = "right", x_m: float = 0.08) -> PosedMesh:
    """A half-closed hand, 38 cm away and seen from its back, as its owner would see it."""
    hand = load_hand(name, side)
    q = np.clip(0.35 * hand.upper * (hand.upper > 0.6), hand.lower, hand.upper)
    T_camera_wrist = np.eye(4)
    T_camera_wrist[:3, :3] = Rotation.from_euler("zx", [90, 58], degrees=True).as_matrix()
    T_camera_wrist[:3, 3] = x_m, 0.07, 0.38
    T_root_wrist = hand.link_poses(q)[hand.wrist_link] @ hand.T_link_wrist
    return hand.posed(q, T_camera_wrist @ np.linalg.inv(T_root_wrist))


def median_ms(jobs: dict[str, Callable[[], object]], repeats: int) -> dict[str, float]:
    """The jobs take turns, so that a busy spell slows them alike. The first turn only warms up."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(repeats + 1):
        for name, job in jobs.items():
            start = time.process_time()
            job()
            times[name].append(1000 * (time.process_time() - start))
    return {name: statistics.median(values[1:]) for name, values in times.items()}


def camera_points(posed: PosedMesh) -> np.ndarray:
    return move(posed.mesh.vertices_m, posed.mesh.link, link_matrices(posed))


def rays(camera: Camera, box_xyxy: Box) -> tuple[np.ndarray, np.ndarray]:
    x0, y0, x1, y1 = box_xyxy
    pixels = np.stack(np.meshgrid(np.arange(x0, x1), np.arange(y0, y1)), axis=-1).reshape(-1, 2) + 0.5
    directions = camera.unproject(pixels).astype(np.float32)
    return np.zeros_like(directions), directions


def compare(posed: PosedMesh, camera: Camera, samples: int, repeats: int) -> tuple[dict[str, float], float]:
    """Times by job, and the overlap (IoU) of the samples that the two sides find covered."""
    fine, light = camera.resized(camera.width * samples, camera.height * samples), Light()

    def hits() -> tuple[Box, np.ndarray]:
        projected = [Projected.of(camera_points(posed), posed.mesh.faces, fine)]
        box = projected[0].box_xyxy
        return box, rasterise(projected, box)[0]

    def scene() -> EmbreeScene:
        made = EmbreeScene()
        TriangleMesh(made, camera_points(posed), posed.mesh.faces)
        return made

    box, nearness = hits()
    all_rays, box_rays, built = rays(fine, (0, 0, fine.width, fine.height)), rays(fine, box), scene()
    ours, theirs = nearness.ravel() > 0, built.run(*box_rays) >= 0
    jobs = {
        "hits": hits,
        "shaded": lambda: render([posed], camera, light, samples),
        "Embree": lambda: scene().run(*all_rays),
        "Embree, box only": lambda: scene().run(*box_rays),
        "Embree, no build": lambda: built.run(*all_rays),
        "Embree, box only, no build": lambda: built.run(*box_rays),
    }
    return median_ms(jobs, repeats), float((ours & theirs).sum() / (ours | theirs).sum())


def two_hands_ms(name: str, repeats: int) -> dict[str, float]:
    camera, light = Camera.from_fov(540, 304, FOV_DEG), Light()
    hands = [in_view(name, "left", -0.1), in_view(name, "right", 0.1)]
    table_m = np.full((camera.height, camera.width), 0.52, np.float32)
    jobs = {
        "render": lambda: render(hands, camera, light),
        "shadow": lambda: shadow(hands, camera, light, (0, 0, camera.width, camera.height), table_m),
    }
    return median_ms(jobs, repeats)


def large_picture(width: int, height: int) -> str:
    camera = Camera.from_fov(width, height, FOV_DEG)
    hands = [in_view("shadow", "left", -0.1), in_view("shadow", "right", 0.1)]
    tracemalloc.start()
    start = time.process_time()
    layer = render(hands, camera, Light())
    seconds, peak = time.process_time() - start, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    kept = sum(array.nbytes for array in (layer.rgba, layer.nearness, layer.face))
    return f"{seconds:.1f} s, peak {peak / 1e6:.0f} MB ({peak / kept:.2f}x the layer that it returns)"


def main() -> None:
    parser = argparse.ArgumentParser(description="The rasteriser against Embree ray casting.")
    parser.add_argument("--size", type=int, nargs=2, default=(960, 540), metavar=("WIDTH", "HEIGHT"))
    parser.add_argument("--repeats", type=int, default=15)
    options = parser.parse_args()
    camera = Camera.from_fov(*options.size, FOV_DEG)

    print(
        "Milliseconds of CPU time. After each of Embree's: its ratio to our hits / to our shaded picture.\n"
    )
    for samples in (1, 2):
        for name in HANDS:
            posed = in_view(name)
            ms, overlap = compare(posed, camera, samples, options.repeats)
            hits, shaded = ms.pop("hits"), ms.pop("shaded")
            print(f"{name}, {len(posed.mesh.faces):,} faces, {samples}x{samples} samples, IoU {overlap:.5f}")
            print(f"  ours: hits {hits:.1f}, shaded {shaded:.1f}")
            for job, theirs in ms.items():
                print(f"  {job}: {theirs:.1f} ({theirs / hits:.1f}x / {theirs / shaded:.1f}x)")

    print("\nTwo hands at 540x304 with 2x2 samples, and their shadow over the whole picture")
    for name in HANDS:
        ms = two_hands_ms(name, options.repeats)
        print(f"  {name}: render {ms['render']:.1f}, shadow {ms['shadow']:.1f}")

    print("\nTwo Shadow hands in a large picture")
    for width, height in ((4000, 3000), (11548, 8660)):
        print(f"  {width * height / 1e6:.0f} megapixels: {large_picture(width, height)}")


if __name__ == "__main__":
    main()
