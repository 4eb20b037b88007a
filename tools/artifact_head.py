"""Trains the head that tells a garbled crop from a natural one, on faults that it plants itself.

    python tools/artifact_head.py PHOTO...

It adds scikit-image's photos to those named, and writes `src/veredit/vision/artifact_head.npz`.
No rating by a person is read.
"""

import argparse
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from skimage import data

from veredit.core import progress
from veredit.core.arrays import Floats, Rgb
from veredit.core.images import read_picture
from veredit.vision import boxes, shapes
from veredit.vision.matcher import DEFAULT_MODEL, HEAD_FILE, Matcher

Random = np.random.Generator

_OUT = Path(__file__).parents[1] / "src/veredit/vision" / HEAD_FILE
_RIDGE = 0.001  # for each pair
_FOLDS = 4


def warped(crop: Rgb, other: Rgb, where: Floats, random: Random) -> Rgb:
    height, width = crop.shape[:2]
    cells = int(random.integers(5, 14))
    moves = cv2.resize(random.normal(size=(cells, cells, 2)), (width, height), interpolation=cv2.INTER_CUBIC)
    grid = np.dstack(np.meshgrid(np.arange(width), np.arange(height)))
    grid = grid + moves * where[..., None] * random.uniform(0.2, 0.45) * width / cells
    return cv2.remap(crop, grid.astype(np.float32), None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)


def spliced(crop: Rgb, other: Rgb, where: Floats, random: Random) -> Rgb:
    return _over(crop, cv2.resize(other, crop.shape[1::-1]), where)


def cloned(crop: Rgb, other: Rgb, where: Floats, random: Random) -> Rgb:
    steps = random.choice([-1, 1], 2) * random.uniform(0.08, 0.25, 2) * crop.shape[0]
    return _over(crop, np.roll(crop, steps.astype(int), (0, 1))[:, :: random.choice([-1, 1])], where)


def smeared(crop: Rgb, other: Rgb, where: Floats, random: Random) -> Rgb:
    return _over(crop, cv2.inpaint(crop, (where > 0.5).view(np.uint8), 3, cv2.INPAINT_TELEA), where)


def plastic(crop: Rgb, other: Rgb, where: Floats, random: Random) -> Rgb:
    """Without its texture, and lit unlike its surroundings."""
    flat = cv2.medianBlur(warped(crop, other, where / 2, random), 2 * max(crop.shape[0] // 50, 1) + 1)
    return _over(crop, flat * random.uniform(0.85, 1.3, 3), where)


FAULTS: list[Callable[[Rgb, Rgb, Floats, Random], Rgb]] = [warped, warped, spliced, cloned, smeared, plastic]


def _over(crop: Rgb, top: Rgb | Floats, where: Floats) -> Rgb:
    return np.clip(crop + (top.astype(float) - crop) * where[..., None], 0, 255).astype(np.uint8)


def _blob(side: int, random: Random) -> Floats:
    """A ragged, feathered patch near the middle, from 0 to 1."""
    offsets = np.dstack(np.meshgrid(*[np.linspace(0, 1, side)] * 2)) - random.uniform(0.35, 0.65, 2)
    ragged = cv2.resize(random.normal(size=(5, 5)), (side, side), interpolation=cv2.INTER_CUBIC)
    reach = np.linalg.norm(offsets / random.uniform(0.18, 0.42, 2), axis=2) + 0.15 * ragged
    return np.clip((1 - reach) * random.uniform(3, 10), 0, 1)


def _crop(photo: Rgb, random: Random) -> Rgb:
    """The busier of two, since edits are of things and not of walls."""
    side = int(min(photo.shape[:2]) * np.exp(random.uniform(np.log(0.15), 0)))
    corners = random.integers(0, np.array(photo.shape[1::-1]) - side + 1, (2, 2))
    return np.array(max((photo[boxes.window((x, y, x + side, y + side))] for x, y in corners), key=np.std))


def _saved(crop: Rgb, random: Random) -> Rgb:
    """Compression is no fault."""
    jpeg = cv2.imencode(".jpg", crop, [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(80, 100))])[1]
    return cv2.imdecode(jpeg, cv2.IMREAD_COLOR)


def _fitted(pairs: Floats) -> tuple[Floats, float]:
    """Ridge regression to -1 for the first of each of (N, 2, C) embeddings, and 1 for the second."""
    mean = pairs.mean(axis=(0, 1))
    rows, labels = pairs.reshape(-1, len(mean)) - mean, np.tile([-1, 1], len(pairs))
    weights = np.linalg.solve(rows.T @ rows + _RIDGE * len(pairs) * np.eye(len(mean)), rows.T @ labels)
    return weights, float(-mean @ weights)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", nargs="*", type=Path)
    parser.add_argument("--pairs", type=int, default=600)
    arguments = parser.parse_args()
    photos = [shapes.shrunk(read_picture(path).rgb, 640) for path in arguments.photos]
    photos += [data.astronaut(), data.chelsea(), data.coffee(), data.rocket()]

    matcher, random = Matcher(), np.random.default_rng(0)
    origins, embeddings = np.arange(arguments.pairs) % len(photos), []
    for origin in progress.track(origins, "Planting faults"):
        crop, other = _crop(photos[origin], random), _crop(photos[random.integers(len(photos))], random)
        faulty = FAULTS[random.integers(len(FAULTS))](crop, other, _blob(len(crop), random), random)
        embeddings.append([matcher.look(_saved(it, random)) for it in (crop, faulty)])
    pairs = np.array(embeddings)

    unseen = np.zeros((len(pairs), 2))
    for fold in range(_FOLDS):
        is_held = origins % _FOLDS == fold
        weights, bias = _fitted(pairs[~is_held])
        unseen[is_held] = pairs[is_held] @ weights + bias
    print(f"On unseen photos: AUC {(unseen[:, 1, None] > unseen[:, 0]).mean():.3f}")
    print(f"Natural {unseen[:, 0].mean():+.2f}, faulty {unseen[:, 1].mean():+.2f}, spread {unseen.std(0)}")
    weights, bias = _fitted(pairs)
    np.savez(_OUT, weights=weights.astype(np.float32), bias=bias, model=DEFAULT_MODEL)


if __name__ == "__main__":
    main()
