"""What a training is asked for, and what it reports. This loads no heavy library."""

from dataclasses import dataclass
from pathlib import Path

from veredit.core.errors import UsageError

DEFAULT_STEPS = 2000
DEFAULT_FRAMES = 400
LEAST_FRAMES = 10


@dataclass(frozen=True)
class Settings:
    steps: int = DEFAULT_STEPS
    frames: int = DEFAULT_FRAMES
    seed: int = 0
    device: str = "auto"

    def __post_init__(self) -> None:
        for name, least in (("steps", 1), ("frames", LEAST_FRAMES), ("seed", 0)):
            if not least <= (value := getattr(self, name)) < 2**63:
                raise UsageError(f"--{name} cannot be {value}. Give a number from {least} up.")


@dataclass(frozen=True)
class HeldOutError:
    """The mean CIE76 distance from the undisturbed picture, over the disturbed region."""

    before: float
    after: float


@dataclass(frozen=True)
class HarmonizerTraining:
    checkpoint: Path
    training_frames: int
    held_out_frames: int
    held_out_scenes: list[str]
    """Whole videos and folders of pictures. With too few of those it is empty, and each one's end is used."""
    hands: HeldOutError
    painted: HeldOutError
    """Of the same hands in robots' colours. This is the part of the network that edits use."""
    problems: list[str]
    """Why any input was passed over."""
