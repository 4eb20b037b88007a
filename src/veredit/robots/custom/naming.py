"""Chooses the name under which a hand is added."""

from pathlib import Path

from veredit.core.errors import UsageError
from veredit.robots.catalogue import RH5DG2, RH5DG2_TITLE, is_arm, known_name
from veredit.robots.custom.store import NAME, added_names, name_from
from veredit.robots.mentions import key_of
from veredit.robots.urdf import read_xml

_SAYS_NOTHING = ("", "robot", "model", "urdf", "main", "expanded")


def choose_name(path: Path, asked: str | None, replace: bool) -> str:
    """`asked`, or else one from the file's name or the robot's.

    Raises:
        UsageError: The name is malformed, or taken.
    """
    name = _suggested(path) if asked is None else asked.strip().lower()
    name = RH5DG2 if key_of(name) in (RH5DG2, key_of(RH5DG2_TITLE)) else name
    if not NAME.fullmatch(name) or not key_of(name):
        raise UsageError(
            f"{asked!r} cannot be a robot's name. Use up to 40 letters, digits, _ and -, "
            "and more than the word 'hand'."
        )
    if _is_veredits(name):
        raise UsageError(f"{name!r} names one of Veredit's own robots. Choose another, such as 'my_{name}'.")
    if (taken := known_name(name)) and not replace:
        raise UsageError(
            f"{taken!r} was added before. Give another --name, or --replace to derive it anew "
            "(its profile is then kept as a backup)."
        )
    return taken or name


def _suggested(path: Path) -> str:
    names = [name_from(text) for text in (path.stem, read_xml(path).get("name", ""))]
    if any(RH5DG2 in key_of(name) for name in names):
        return RH5DG2
    name = next((it for it in names if key_of(it) not in _SAYS_NOTHING), "my_hand")
    return f"my_{name}" if _is_veredits(name) else name


def _is_veredits(name: str) -> bool:
    return is_arm(name) or known_name(name) not in (None, *added_names())
