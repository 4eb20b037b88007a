"""How to verify. Importing this loads nothing heavy."""

import os
from dataclasses import dataclass
from typing import Literal, TypedDict

DEFAULT_JUDGE = "evidence"

JudgeMode = Literal["auto", "reasoning", "yes_no"]


class VerifyOptions(TypedDict, total=False):
    """What the verifier takes by keyword. `docs/verify.md` has the details."""

    writer: str
    """Who writes the principles: `rules`, a chat model's name, or `auto` for the judge's own model."""
    detector: str
    """An OWL-ViT, OWLv2 or DETR model on the hub or in a folder, `auto`, or `none`."""
    matcher: str
    """The same, for SigLIP."""
    segmenter: str
    """The same, for SAM 2."""
    device: str
    base_url: str | None
    """The chat model's server."""
    adapter: str | os.PathLike[str] | None
    """A trained adapter for a `transformers:` judge."""
    samples: int
    """How many of a reasoning judge's replies are averaged."""
    judge_mode: JudgeMode
    concurrency: int | None
    """The most calls to a chat model at once."""
    cache: bool
    """Whether a chat model's replies are kept on disk."""
    seed: int


@dataclass(frozen=True)
class Settings:
    """`VerifyOptions`, with their defaults."""

    writer: str = "auto"
    detector: str = "auto"
    matcher: str = "auto"
    segmenter: str = "auto"
    device: str = "auto"
    base_url: str | None = None
    adapter: str | os.PathLike[str] | None = None
    samples: int = 1
    judge_mode: JudgeMode = "auto"
    concurrency: int | None = None
    cache: bool = True
    seed: int = 0
