"""What is sent to a chat model and what comes back, whichever backend runs it."""

import io
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from veredit.core.arrays import Rgb, check_rgb
from veredit.core.files import printable

Role = Literal["system", "user", "assistant"]
Part = str | Rgb


@dataclass(frozen=True, eq=False)
class Message:
    role: Role
    parts: tuple[Part, ...]
    """Text and pictures, in the order in which the model meets them."""


def user(*parts: Part) -> Message:
    for part in parts:
        if not isinstance(part, str):
            check_rgb(part)
    return Message("user", tuple(printable(part) if isinstance(part, str) else part for part in parts))


def system(text: str) -> Message:
    return Message("system", (printable(text),))


def assistant(text: str) -> Message:
    return Message("assistant", (printable(text),))


@dataclass(frozen=True, eq=False)
class Request:
    messages: tuple[Message, ...]
    temperature: float
    seed: int
    max_tokens: int
    schema: Mapping[str, Any] | None = None
    yes_no: bool = False
    """Whether to read the probability of a yes."""


@dataclass(frozen=True)
class Reply:
    text: str
    """Without the model's thinking. It may be empty."""
    finish: Literal["stop", "length"] = "stop"
    """`length` when the limit on tokens cut it off."""
    thinking: str = ""
    input_tokens: int = 0
    output_tokens: int = 0
    """Thinking included. Both counts are 0 where a server gives none."""
    yes_probability: float | None = None
    """P(yes) / (P(yes) + P(no)), in replies to `Chat.yes_no`."""
    from_logits: bool = False
    """False where the probability is only 0 or 1, read from the text."""
    retries: int = 0
    """How many passing faults came before it."""
    dropped: tuple[str, ...] = ()
    """The parameters that were left out because the server rejects them."""
    cached: bool = False


class Backend(Protocol):
    """Makes one call. `Chat` adds the cache and the limit on calls at once."""

    @property
    def identity(self) -> object:
        """A JSON value that changes whenever the replies may: the model, its server, its weights."""

    def __call__(self, request: Request) -> Reply: ...


def png(picture: Rgb) -> bytes:
    """Lossless, since a judge must not blame an edit for our compression."""
    from PIL import Image

    buffer = io.BytesIO()
    Image.fromarray(picture).save(buffer, "PNG", compress_level=3)
    return buffer.getvalue()
