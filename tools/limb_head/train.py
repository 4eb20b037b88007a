"""Train the limb finder's head, and write it into the package.

    python tools/limb_head/train.py ../shared/data

The hands come from the MIT-licensed pictures in `ego-clips`, and the backgrounds from MagicBrush's
source photos (CC BY 4.0). No benchmark frame is used. The labels are model-labelled, by SAM.
"""

import argparse
from pathlib import Path

import cv2
import numpy as np
import torch
from collages import Stock, collage
from cutouts import cut_out_hands, cut_out_objects
from skimage import data as bundled

from veredit.core import progress
from veredit.core.arrays import Floats, Ints, Rgb
from veredit.core.images import read_picture
from veredit.vision import limb_finder
from veredit.vision.limb_finder import CLASSES, SPLIT, Describer

_COLLAGES = 1000
_HIDDEN = 96
_STEPS = 2000
_PHOTOS_WITH_ARMS = """
    104304 122896 182759 204863 211860 237569 253975 254387 256884 2585 289514 332877 336015 357220
    392687 395040 399759 403265 44437 458804 468505 49 496215 515743 519172 532493 538741 573453 67269
    70952 77596 81971 96497
""".split()  # noqa: SIM905


def backgrounds(data: Path) -> list[Rgb]:
    paths = sorted(data.glob("rated-edits/images/*/input.jpg"))
    photos = [read_picture(path).rgb for path in paths if path.parent.name not in _PHOTOS_WITH_ARMS]
    face = bundled.astronaut()[:256, 100:356]
    return [*photos, face, face, face]


def examples(stock: Stock, count: int) -> tuple[Floats, Floats]:
    """Each patch's features, and the share of each class in each of its cells."""
    describe, rng = Describer(), np.random.default_rng(0)
    features, shares = [], []
    for _ in progress.track(range(count), "Describing collages"):
        rgb, labels = collage(stock, rng)
        grid = describe(rgb)
        features.append(grid.reshape(-1, grid.shape[2]))
        shares.append(_shares(labels, *grid.shape[:2]))
    return np.concatenate(features), np.concatenate(shares)


def _shares(labels: Ints, rows: int, columns: int) -> Floats:
    one_hot = np.eye(len(CLASSES), dtype=np.float32)[labels]
    cells = cv2.resize(one_hot, (columns * SPLIT, rows * SPLIT), interpolation=cv2.INTER_AREA)
    return cells.reshape(rows, SPLIT, columns, SPLIT, -1).swapaxes(1, 2).reshape(-1, SPLIT**2, len(CLASSES))


def fit(features: Floats, shares: Floats) -> dict[str, Floats]:
    torch.manual_seed(0)
    inputs, targets = torch.from_numpy(features), torch.from_numpy(shares)
    first = torch.nn.Linear(inputs.shape[1], _HIDDEN)
    second = torch.nn.Linear(_HIDDEN, SPLIT**2 * len(CLASSES))
    head = torch.nn.Sequential(torch.nn.Dropout(0.4), first, torch.nn.ReLU(), second)
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=0.5)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-3, total_steps=_STEPS)
    # A missed limb costs more than a false one, which SAM and the hand networks get to overrule.
    weights = torch.tensor([1.0, 2.0, 2.0])
    for _ in progress.track(range(_STEPS), "Training"):
        batch = torch.randint(len(inputs), (512,))
        logits = head(inputs[batch]).reshape(-1, len(CLASSES))
        loss = torch.nn.functional.cross_entropy(logits, targets[batch].flatten(0, 1), weights)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    return {
        f"{name}_{number}": parameter.detach().numpy().astype(np.float16)
        for number, layer in enumerate((first, second), start=1)
        for name, parameter in layer.named_parameters()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds ego-clips and rated-edits")
    data = parser.parse_args().data
    photos = backgrounds(data)
    stock = Stock(cut_out_hands(data / "ego-clips"), photos, cut_out_objects(photos[::3]))
    head = fit(*examples(stock, _COLLAGES))
    np.savez(Path(limb_finder.__file__).with_name(limb_finder.HEAD_FILE), **head)


if __name__ == "__main__":
    main()
