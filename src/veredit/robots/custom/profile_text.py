"""Writes a derived profile, with the comments that make it editable."""

import dataclasses
from collections.abc import Mapping
from typing import Any, cast

import tomlkit
from tomlkit.items import Item

from veredit.core.hands import Side
from veredit.robots.custom.profile_file import FORMAT_VERSION
from veredit.robots.profile import Profile

_HEADER = "A robot hand for Veredit. Edit it, then look at the result with `veredit robots show`."
_COMMENTS = {
    "wrist": "a link that is rigid with the palm",
    "wrist_offset_m": "the wrist's place in that link",
    "fingers_axis": "that link's axis toward the fingers: a name, or a vector",
    "palm_axis": "its axis out of the palm; in a gripper, toward the thumb's jaw",
    "forearm_axis": "the root link's axis toward the elbow",
    "centre_joints": "the joints' origins lie on the fingers' flanks",
    "mirror_of": "that side's settings, reflected; any set here overrule them",
    "same_as": "the model is symmetric; any settings here overrule that side's",
    "fingers": 'by human finger, the links at its three joints and its tip; "" for none',
    "tip_offsets_m": "where each tip lies in its last link",
    "natural_range": "by motor, the part of its range to use, in radians",
    "jaws": "by motor, its position when closed and when open",
}
_COUPLING = "each follower's values, at even steps of this motor's travel"
_PAINT = (
    'To repaint parts, whose names are "link/mesh file", remove the # from these lines:',
    "[[{side}.paint]]",
    'parts = "*"',
    'colour = "#3a3c45"',
)


def profile_text(title: str, sides: Mapping[Side, Profile | dict[str, str]]) -> str:
    """A side is a whole profile, or the settings that refer to the other."""
    text = tomlkit.document()
    text.add(tomlkit.comment(_HEADER))
    text.update(format_version=FORMAT_VERSION, title=title)
    for side, profile in sides.items():
        settings: dict[str, Any] = dict(profile) if isinstance(profile, dict) else dataclasses.asdict(profile)
        table = tomlkit.table()
        for key, value in sorted(settings.items(), key=lambda item: isinstance(item[1], dict)):
            if value and value != [0, 0, 0]:
                table[key] = _couplings(value) if key == "couplings" else value
                if key in _COMMENTS:
                    cast(Item, table.item(key)).comment(_COMMENTS[key])
        text[side] = table
    paint = "".join(f"# {line.format(side=next(iter(sides)))}\n" for line in _PAINT)
    return f"{tomlkit.dumps(text)}\n{paint}"


def _couplings(couplings: Mapping[str, Any]) -> Any:
    tables = tomlkit.table(is_super_table=True)
    for motor, coupling in couplings.items():
        tables[motor] = coupling
        cast(Item, tables.item(motor)).comment(_COUPLING)
    return tables
