"""Where the user's own hands are kept, and what they may be called."""

import os
import re
from pathlib import Path

import platformdirs

PROFILE = "profile.toml"
NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,39}")


def robots_dir() -> Path:
    """`robots` in `VEREDIT_DATA`, or else in the user's data folder for Veredit. It may not exist yet."""
    if moved := os.environ.get("VEREDIT_DATA"):
        return Path(moved).expanduser().absolute() / "robots"
    return platformdirs.user_data_path("veredit", appauthor=False) / "robots"


def added_names() -> list[str]:
    """In order of name. No profile is read, so a broken one stands in nobody's way."""
    folders = (path.parent.name for path in robots_dir().glob(f"*/{PROFILE}"))
    return sorted(name for name in folders if NAME.fullmatch(name))
