"""The choices that shape a robot edit."""

from dataclasses import dataclass
from pathlib import Path

from veredit.core.errors import UsageError
from veredit.robots.catalogue import HandEntry

DEFAULT_FOV_DEG = 75.0
DEFAULT_SEGMENTER = "facebook/sam2.1-hiera-tiny"


@dataclass(frozen=True)
class Request:
    robots: list[HandEntry]
    instruction: str | None = None
    unread: str = ""
    """The instruction's words that were not understood. They may ask for something that goes undone."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    fov_deg: float | None = None
    """Across the longer side. Without it: the poses' intrinsics, else EXIF, else `DEFAULT_FOV_DEG`."""
    poses: Path | None = None
    """The hands' joints, in place of those that would be estimated."""
    mask: Path | None = None
    """The human's mask, in place of SAM's."""
    segmenter: str = DEFAULT_SEGMENTER
    """A SAM 2 or 2.1 model: its name on the hub, or a folder."""
    device: str = "auto"
    seed: int = 0

    def __post_init__(self) -> None:
        if self.fov_deg is not None and not 10 <= self.fov_deg <= 160:
            raise UsageError(
                f"The field of view must be 10 to 160 degrees, not {self.fov_deg:g}. "
                "A phone's main camera has about 70, and a headset's about 100."
            )
        if self.seed < 0:
            raise UsageError(f"The seed must be 0 or more, not {self.seed}.")
        for what, path in (("poses", self.poses), ("mask", self.mask)):
            if path is not None and not path.exists():
                raise UsageError(f"The {what} file {path} does not exist. Check the path.")
