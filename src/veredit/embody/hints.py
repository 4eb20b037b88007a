"""A person's click on a hand that the pipeline missed, and what the record says of it."""

import math
import numbers
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from veredit.core.errors import UsageError
from veredit.core.hands import SIDES, Side

_FORM = "Give X,Y[,FRAME][,left|right], such as 320,400 or 320,400,12,left."


@dataclass(frozen=True)
class HandHint:
    """A point on a hand, in pixels of the upright source. Raises UsageError unless it could be one."""

    x: float
    y: float
    frame: int = 0
    """From 0."""
    side: Side | None = None
    """The person's own left or right. Without it, the side is read off the picture."""

    def __post_init__(self) -> None:
        for name in ("x", "y"):
            if not (_is(value := getattr(self, name), numbers.Real) and 0 <= value < math.inf):
                raise UsageError(f"A hint's {name} must be a number of pixels, 0 or more, not {value!r}.")
            object.__setattr__(self, name, float(value) + 0.0)  # so that 3 and 3.0 give the same id
        if not (_is(self.frame, numbers.Integral) and self.frame >= 0):
            raise UsageError(f"A hint's frame must be a whole number, 0 or more, not {self.frame!r}.")
        object.__setattr__(self, "frame", int(self.frame))
        if self.side is not None and self.side not in SIDES:
            raise UsageError(f"A hint's side must be 'left' or 'right', or be left out, not {self.side!r}.")

    @classmethod
    def parse(cls, text: str) -> "HandHint":
        """From the command line's form.

        >>> HandHint.parse("320, 400.5, Left")
        HandHint(x=320.0, y=400.5, frame=0, side='left')
        """
        parts = [part.strip().lower() for part in text.split(",")]
        side = next((it for it in SIDES if it == parts[-1]), None)
        try:
            x, y, *rest = parts[:-1] if side else parts
            (frame,) = rest or ["0"]
            return cls(float(x), float(y), int(frame), side)
        except ValueError:
            raise UsageError(f"The hint {text!r} cannot be read. {_FORM}") from None


def _is(value: object, kind: type) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool)


def check_inside(hints: Sequence[HandHint], name: str, size_wh: tuple[int, int], frame_count: int) -> None:
    """Raises UsageError for a hint that lies outside the picture or the clip."""
    for hint in hints:
        if hint.x > size_wh[0] or hint.y > size_wh[1]:
            raise UsageError(
                f"The hint at {hint.x:g},{hint.y:g} lies outside {name}, which is {size_wh[0]} by "
                f"{size_wh[1]} pixels. Count from the top left corner of the upright picture."
            )
        if hint.frame >= frame_count:
            has = f"has frames 0 to {frame_count - 1}" if frame_count > 1 else "is a still"
            cure = "Name one of those." if frame_count > 1 else "Leave the frame out."
            raise UsageError(f"A hint is for frame {hint.frame}, but {name} {has}. {cure}")


@dataclass(frozen=True)
class Answer:
    """What came of a hint."""

    found: Literal["hand", "limb", "nothing"]
    """`limb` is a hand or an arm whose joints were not read."""
    first: int = 0
    last: int = 0
    """Of the frames through which it was followed."""


def note_on(hint: HandHint, answer: Answer, *, is_clip: bool, has_poses: bool) -> str:
    place = f"The hint at {hint.x:g},{hint.y:g}" + (f" in frame {hint.frame}" if is_clip else "")
    if answer.found == "nothing":
        return f"{place} found no hand or arm, and changed nothing. Click on the middle of the hand."
    span = f" in frames {answer.first} to {answer.last}" if is_clip else ""
    if has_poses:
        return f"{place} found a limb{span}. It was erased. The poses are supplied, so no robot moved."
    if answer.found == "limb":
        return f"{place} found a limb{span}. It was erased, but no joints could be read."
    return f"{place} found a hand{span}."
