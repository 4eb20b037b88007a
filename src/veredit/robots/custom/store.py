"""Where the user's own hands are kept, and what they may be called."""

import os
import re
import unicodedata
from pathlib import Path

import platformdirs

from veredit.core.hands import SIDES, Side

PROFILE = "profile.toml"
NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,39}")
_SIDE_WORDS = re.compile(r"(?<![a-z0-9])(left|right|lh|rh|l|r)(?![a-z0-9])")


def robots_dir() -> Path:
    """`robots` in `VEREDIT_DATA`, or else in the user's data folder for Veredit. It may not exist yet."""
    if moved := os.environ.get("VEREDIT_DATA"):
        return Path(moved).expanduser().absolute() / "robots"
    return platformdirs.user_data_path("veredit", appauthor=False) / "robots"


def added_names() -> list[str]:
    """In order of name. No profile is read, so a broken one stands in nobody's way."""
    folders = (path.parent.name for path in robots_dir().glob(f"*/{PROFILE}"))
    return sorted(name for name in folders if NAME.fullmatch(name))


def name_from(text: str) -> str:
    """A name that suits both sides of the hand in a file called `text`.

    >>> name_from("My Hand (Right)")
    'my_hand'
    """
    letters = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    return re.sub(r"[^a-z0-9]+", "_", _SIDE_WORDS.sub("", letters)).strip("_")[:36] or "hand"


def side_in_name(text: str) -> Side | None:
    """The side that a file's or a link's name claims, if it claims one."""
    words = _SIDE_WORDS.findall(text.lower())
    named = [side for side in SIDES if side in text.lower() or any(word[0] == side[0] for word in words)]
    return named[0] if len(named) == 1 else None
