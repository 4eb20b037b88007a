"""Labels, and the room that they take in Arial, Helvetica or Liberation Sans, which have the same widths."""

import unicodedata
from dataclasses import dataclass
from typing import Literal

LINE_EM = 1.16
_BASELINE_EM = 0.35
"""From the middle of a line down to its baseline."""

_WIDTHS_EM = {
    char: width
    for width, chars in {
        0.23: "'ijl", 0.28: " !,./:;Ift", 0.34: "()-r", 0.5: "Jcksvxyz", 0.56: "0123456789L_abdeghnopqu",
        0.67: "ABEFKPSTVXYZ", 0.73: "CDHNRUw", 0.84: "GMOQm", 1.02: "W@%\N{HORIZONTAL ELLIPSIS}",
    }.items()
    for char in chars
}  # fmt: skip


@dataclass(frozen=True)
class Label:
    text: str
    x: float
    y: float
    """Of the middle of the line."""
    size: float
    anchor: Literal["start", "middle", "end"] = "start"
    turn_deg: float = 0
    """Clockwise, about the chart's origin."""

    @property
    def width(self) -> float:
        return width_of(self.text, self.size)

    @property
    def baseline(self) -> float:
        return self.y + _BASELINE_EM * self.size


def width_of(text: str, size: float) -> float:
    return size * sum(map(_width_em, unicodedata.normalize("NFD", text)))


def fitted(text: str, size: float, room: float) -> str:
    """The text, cut short with an ellipsis if it is wider than the room."""
    if width_of(text, size) <= room:
        return text
    kept = text[: int(room / size / min(_WIDTHS_EM.values()))]
    while kept and width_of(f"{kept}\N{HORIZONTAL ELLIPSIS}", size) > room:
        kept = kept[:-1]
    return f"{kept}\N{HORIZONTAL ELLIPSIS}"


def _width_em(char: str) -> float:
    """A guess beyond ASCII, which is why the templates hold each label to its width."""
    if char in _WIDTHS_EM:
        return _WIDTHS_EM[char]
    if unicodedata.category(char) == "Mn" or "\u1160" <= char <= "\u11ff":  # accents, and Hangul's finals
        return 0.0
    return 1.0 if unicodedata.east_asian_width(char) in ("W", "F") else 0.58
