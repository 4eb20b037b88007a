"""What is sent to a service and what comes back, whichever vendor runs it."""

import base64
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

from veredit.core.arrays import Rgb
from veredit.editors.hosted.sizes import Size
from veredit.llm.endpoint import Endpoint


@dataclass(frozen=True)
class Upload:
    data: bytes = field(repr=False)
    mime: str

    @property
    def base64(self) -> str:
        return base64.b64encode(self.data).decode()


@dataclass(frozen=True)
class Order:
    prompt: str
    pictures: tuple[Upload, ...]
    """The one to edit, then the references."""
    mask: Upload | None
    fields: Mapping[str, Any]
    """The rest of the request, by the vendor's own names."""


@dataclass(frozen=True, eq=False)
class Answer:
    """What a service said to an order that it took. It has a picture, a polling URL or a problem."""

    picture: Rgb | None = None
    """(H, W, 3), or (H, W, 4) if part of it is transparent."""
    polling_url: str | None = None
    problem: str = ""
    is_refusal: bool = False
    facts: dict[str, Any] = field(default_factory=dict)
    """For the provenance: the request's id and the usage."""


@dataclass(frozen=True)
class Limits:
    pictures: int
    """The one to edit counts too."""
    bytes_each: int
    bytes_in_all: int | None = None
    prompt_characters: int | None = None
    takes_mask: bool = False
    takes_seed: bool = True


class Service(ABC):
    """One vendor's protocol."""

    default_model: ClassVar[str]
    vendor_url: ClassVar[str]
    url_variable: ClassVar[str]
    key_variable: ClassVar[str]
    sdk: ClassVar[str | None]
    reserved: ClassVar[tuple[str, ...]]
    """Fields that the user cannot set: they carry the task, or would buy a reply that is not read."""
    limits: Limits

    def __init__(self, endpoint: Endpoint, extra: Mapping[str, Any], timeout_s: float) -> None:
        """Raises EditorSetupError if the model or `extra` cannot work."""
        self.endpoint, self.extra, self.timeout_s = endpoint, extra, timeout_s

    @abstractmethod
    def prepare(self, size_wh: Size) -> tuple[Size, dict[str, Any]]:
        """The canvas for a picture of this size, and the fields that ask for a reply of that shape."""

    @abstractmethod
    def submit(self, order: Order) -> Answer:
        """Exactly one request. It lets the errors of the SDK, and those of reading a strange reply, pass."""
