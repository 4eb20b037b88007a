"""How HandEdit is scored. The names and defaults are those of the official evaluator's flags."""

import math
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeAlias, get_args

from veredit.core.arrays import Floats
from veredit.core.errors import UsageError
from veredit.metrics.network_names import CLIP_B32, DINOV2_BASE

if TYPE_CHECKING:
    from veredit.metrics.networks import Embedder, Inception, Lpips

FidRoiMode = Literal["crop", "mask"]
FidMode = Literal["clean", "legacy", "legacy_pytorch", "legacy_tensorflow"]
VlmMode = Literal["off", "merge", "online"]
Location: TypeAlias = str | os.PathLike[str] | None
Distance: TypeAlias = Callable[[Floats, Floats], float]
"""Between two (H, W, 3) float32 pictures from 0 to 1."""

_CHOICES = {"fid_roi_mode": FidRoiMode, "fid_mode": FidMode, "vlm_mode": VlmMode}
_RANGES = {
    **dict.fromkeys(("roi_pad", "roi_dilate_px", "contact_band_width_px"), (0, 100_000)),
    **dict.fromkeys(("fid_max_items", "id_clip_weight", "id_lab_weight", "vlm_sleep"), (0, math.inf)),
    **dict.fromkeys(("fid_batches", "batch_size", "video_frames", "workers"), (1, math.inf)),
    "vlm_concurrency": (1, math.inf),
    "roi_dilate_ratio": (0, 1),
    "interaction_min_crop_size": (0, 2048),
    "lab_size": (1, 4096),
    "lab_tau": (1e-6, math.inf),
}


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Raises UsageError for a value that cannot work."""

    device: str = "auto"
    roi_pad: int = 8
    roi_dilate_px: int = 0
    roi_dilate_ratio: float = 0.0
    """Of the shorter side. Above 0, it takes the place of `roi_dilate_px`."""

    disable_lpips: bool = False
    lpips_weights: Location = None
    lpips_model: "Lpips | Distance | None" = None
    """In place of the weights. A function's values are not cached, since a change to it would not show."""

    disable_fid: bool = False
    fid_weights: Location = None
    fid_model: "Inception | None" = None
    """In place of the weights."""
    fid_roi_mode: FidRoiMode = "crop"
    fid_mode: FidMode = "clean"
    fid_batches: int = 64
    fid_max_items: int = 0

    disable_embodied: bool = False
    contact_band_width_px: int = 12
    interaction_min_crop_size: int = 64
    shape_model: "str | os.PathLike[str] | Embedder" = DINOV2_BASE
    clip_model: "str | os.PathLike[str] | Embedder" = CLIP_B32
    id_clip_weight: float = 0.5
    id_lab_weight: float = 0.5
    lab_tau: float = 25.0
    lab_size: int = 224

    vlm_mode: VlmMode = "off"
    vlm_offline_jsonl: Location = None
    vlm_model: str = "gpt-4o"
    vlm_api_key_path: Location = None
    vlm_base_url: str | None = None
    vlm_sleep: float = 0.3
    vlm_cache_jsonl: Location = None
    vlm_concurrency: int | None = None
    shuffle_references: bool = False
    seed: int = 0

    disable_additions: bool = False
    video_frames: int = 8
    batch_size: int = 16
    workers: int | None = None
    debug: bool = False
    """Whether a fault of Veredit's own is raised, and not recorded in the row."""

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if (choice := getattr(self, name)) not in get_args(choices):
                raise UsageError(f"{_flag(name)} is {choice!r}. Use one of {', '.join(get_args(choices))}.")
        for name, (least, most) in _RANGES.items():
            value = getattr(self, name)
            if value is not None and not (least <= value <= most and math.isfinite(value)):
                allowed = f"{least:g} or more" if most == math.inf else f"from {least:g} to {most:g}"
                raise UsageError(f"{_flag(name)} is {value}. It must be {allowed}.")
        if not self.id_clip_weight + self.id_lab_weight:
            raise UsageError("--id-clip-weight and --id-lab-weight are both 0. Raise one of them.")
        if self.vlm_mode == "merge" and not self.vlm_offline_jsonl:
            raise UsageError("--vlm-mode merge needs the judge's scores. Give --vlm-offline-jsonl FILE.")


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
