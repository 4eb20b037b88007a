"""One training, from the user's paths to a checkpoint."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

from veredit.core import progress
from veredit.core.errors import UsageError
from veredit.train.harmonizer.fitting import examine, fit
from veredit.train.harmonizer.gathering import gather, list_material
from veredit.train.harmonizer.samples import sample_of, split
from veredit.train.harmonizer.settings import LEAST_FRAMES, HarmonizerTraining, HeldOutError, Settings
from veredit.vision import torch_models
from veredit.vision.harmonizer.checkpoint import Checkpoint, is_checkpoint, write_checkpoint


def train_into(out: Path, paths: Sequence[Path], settings: Settings) -> HarmonizerTraining:
    device = torch_models.device(settings.device)
    material = list_material(paths)
    _check_output(out)
    problems: list[str] = []
    frames = gather(material, settings.frames, settings.device, problems.append)
    samples = [sample for frame in frames if (sample := sample_of(*frame))]
    for problem in problems:
        progress.notify(f"Passed over: {problem}")
    if len(samples) < LEAST_FRAMES:
        raise UsageError(
            f"Training needs at least {LEAST_FRAMES} frames that show a hand, and {len(samples)} could be "
            "had. Add pictures or videos of hands at work."
        )

    parts = split(samples, settings.seed)
    network = fit(parts.training, settings.steps, settings.seed, device)
    training = HarmonizerTraining(
        checkpoint=out.absolute(),
        training_frames=len(parts.training),
        held_out_frames=len(parts.held_out),
        held_out_scenes=parts.held_out_scenes,
        hands=HeldOutError(*examine(network, parts.held_out, is_skin=True)),
        painted=HeldOutError(*examine(network, parts.held_out, is_skin=False)),
        problems=problems,
    )
    with _writing(out):
        write_checkpoint(out, Checkpoint(network, _provenance(training, settings, device.type)))
    return training


def _provenance(training: HarmonizerTraining, settings: Settings, device: str) -> dict[str, object]:
    """It names no path, since checkpoints are passed around."""
    return {
        "versions": {name: version(name) for name in ("veredit", "torch")},
        "settings": asdict(settings) | {"device": device},
        "training_frames": training.training_frames,
        "held_out_frames": training.held_out_frames,
        "held_out_scenes": len(training.held_out_scenes),
        "held_out_cie76": {"hands": asdict(training.hands), "painted": asdict(training.painted)},
    }


def _check_output(out: Path) -> None:
    with _writing(out):
        if out.exists() and not is_checkpoint(out):
            raise UsageError(
                f"{out} is in the way, and is not a harmonizer to replace. "
                "Name a new file, such as harmonizer.safetensors."
            )
        out.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=out.parent).close()


@contextmanager
def _writing(out: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UsageError(
            f"Cannot write {out}: {error.strerror or error}. Choose a writable folder with free space."
        ) from error
