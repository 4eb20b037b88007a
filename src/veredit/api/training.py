"""The commands that train."""

import os
from collections.abc import Iterable
from pathlib import Path

from veredit.train.harmonizer.settings import DEFAULT_FRAMES, DEFAULT_STEPS, HarmonizerTraining, Settings

__all__ = ["HarmonizerTraining", "train_harmonizer"]

PathLike = str | os.PathLike[str]


def train_harmonizer(
    inputs: PathLike | Iterable[PathLike],
    *,
    out: PathLike,
    steps: int = DEFAULT_STEPS,
    frames: int = DEFAULT_FRAMES,
    device: str = "auto",
    seed: int = 0,
) -> HarmonizerTraining:
    """Train a harmonizer on frames of human hands, without labels, and measure it on some that are held out.

    An input that cannot be read is passed over, and listed in the result's `problems`.

    Args:
        inputs: Pictures, videos, folders of them, datasets' folders, or run folders.
        out: The checkpoint. An earlier harmonizer there is replaced, and any other file is refused.
        steps: Of the optimiser, on 32 frames each.
        frames: The most that are read, spread evenly over the inputs.
        device: `auto`, `cpu`, `cuda`, or any other that torch knows.
        seed: Of the first weights, the disturbances, and the choice of scenes to hold out.

    Raises:
        UsageError: The call cannot work, or too few frames show a hand. Nothing was written.
        AssetError: The limb finder's model cannot be had.
        RunFolderError: A run folder cannot be read.
    """
    settings = Settings(steps=steps, frames=frames, seed=seed, device=device)
    from veredit.train.harmonizer.run import train_into

    paths = [Path(it) for it in ([inputs] if isinstance(inputs, str | os.PathLike) else inputs)]
    return train_into(Path(out), paths, settings)
