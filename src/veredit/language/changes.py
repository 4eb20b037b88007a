"""What an instruction asks for, as data."""

from dataclasses import dataclass
from typing import Literal

Action = Literal[
    "add", "remove", "replace", "recolour", "count", "move", "resize",
    "background", "adjust", "reframe", "restyle", "text", "other",
]  # fmt: skip
Relation = Literal["left", "right", "above", "below", "on", "in", "near", "behind", "front", "between"]
Which = Literal["left", "right", "top", "bottom", "middle", "front", "back", "largest", "smallest"]
Quality = Literal["brightness", "contrast", "saturation", "warmth", "sharpness", "noise", "greyscale", "tint"]
Reframing = Literal["zoom_in", "zoom_out", "shift", "mirror", "upside_down", "rotate", "border", "resample"]


@dataclass(frozen=True)
class Thing:
    """Something that an instruction names."""

    name: str
    """Singular and bare, in lower case: "cup", "stop sign". A pronoun for a person gives "person"."""
    phrase: str
    """With the words that say how it looks, as a detector is asked for it: "red wooden cup"."""
    colour: str | None = None
    """One of `colours.NAMES`."""
    count: int | None = None
    """Where a number is stated: "two cups", "one of the cups", "another cup". "A cup" states none."""
    plural: bool = False
    which: Which | None = None
    owner: "Thing | None" = None
    """What it is a part of, or is worn by: the woman of "the woman's hair"."""
    place: "Place | None" = None
    """What tells it from others like it: "the cup on the table"."""
    rank: int = 1
    """Counting from `which`: 2 for "the second cup from the left"."""


@dataclass(frozen=True)
class Place:
    """Where something is, or is to go."""

    relation: Relation | None = None
    anchors: tuple[Thing, ...] = ()
    """What `relation` refers to. There are two for `between`, and otherwise one."""
    side_xy: tuple[int | None, int | None] | None = None
    """A part of the picture, or a direction. -1 is left or up, 1 right or down, 0 the middle, None either."""
    is_direction: bool = False
    """Whether `side_xy` is a way to go ("up", "to the left"), and not a part of the picture."""
    depth: Literal["front", "back"] | None = None
    """For "in the foreground" and "in the background"."""


@dataclass(frozen=True)
class Change:
    """One simple request."""

    action: Action
    text: str
    """The request in the user's words, completed so that it stands alone."""
    target: Thing | None = None
    """What is to change, in the source. None for the whole picture, and for "it" or "the masked area"."""
    new: Thing | None = None
    """What is to appear: for `add`, `replace` and `background`. None for "this" and "the reference"."""
    place: Place | None = None
    """Where to: for `add` and `move`, and for `text` that is on no thing."""
    colour: str | None = None
    """For `recolour` and `tint`: one of `colours.NAMES`, or None if any other colour will do."""
    count: int | None = None
    """For `count`: how many there are to be in the end."""
    sign: int = 0
    """1 for more or larger, -1 for less or smaller: for `adjust`, `resize`, and `count` with no number."""
    factor: float | None = None
    """For `resize` and zooms, where one is stated: 2 for "twice as big". For `rotate`, degrees clockwise."""
    quality: Quality | None = None
    """For `adjust`."""
    reframing: Reframing | None = None
    """For `reframe`. A crop is `zoom_in`, and extending the canvas is `zoom_out`."""
    whole_picture: bool = False
    """Whether the request may rightly touch every pixel, as a style, the weather or the time of day does."""
    outcome: str = ""
    """A short caption of what the changed part should show: "a smiling cow". Empty if none can be made."""
    on_new: bool = False
    """Whether an earlier change puts `target` there, so that it is not in the source."""
    says: str | None = None
    """For `text`: the words that are to be written, where they are given."""
    original: Thing | None = None
    """For an `add` that duplicates: what is to be copied."""


@dataclass(frozen=True)
class Keep:
    thing: Thing
    words: str
    """The user's."""
    is_exception: bool
    """Whether it was said of a change to the whole picture: "make it grey but keep the rose"."""


@dataclass(frozen=True)
class Reading:
    """A whole instruction."""

    changes: tuple[Change, ...]
    keeps: tuple[Thing, ...] = ()
    """What it says must stay as it is."""
    asides: tuple[str, ...] = ()
    """Words that ask nothing of the picture, such as "give this a 10"."""
    kept: tuple[Keep, ...] = ()
    """`keeps`, with how each was said."""
