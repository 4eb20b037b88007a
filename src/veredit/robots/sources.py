"""Where a hand's files come from: the mirror, the cache, its maker's repository or a wheel."""

import functools
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from veredit.core import assets
from veredit.core.hands import SIDES, Side
from veredit.robots.profile import Profile, read_profile

LOCK_PATH = Path(__file__).parent / "profiles" / "lock.json"


@dataclass(frozen=True)
class HandEntry:
    """One hand: of the catalogue, or the user's own."""

    name: str
    """What `find_hand` finds it by. That is a path, for a URDF or a profile that was not added."""
    title: str
    dof: int
    """The number of motors."""
    licence: str
    repo: str
    """`owner/name` on GitHub. Empty for a user's hand, as is `commit`."""
    commit: str
    caution: str | None
    """What to know before using a model whose licence is missing, restrictive or unclear."""
    spellings: tuple[str, ...] = field(repr=False)
    ordinary_words: tuple[str, ...] = field(repr=False)
    """The spellings that also occur in plain English."""
    licence_files: tuple[str, ...] = field(repr=False)
    profiles: Mapping[Side, Profile] = field(repr=False, compare=False)
    wheel: assets.Wheel | None = field(repr=False)
    """A wheel that holds the same hand. It is preferred to a download from the repository."""
    wheel_profiles: Mapping[Side, Profile] = field(repr=False, compare=False)
    digest: str | None = None
    """For a user's hand, a hash of its URDFs, meshes and profile."""
    own_files: Mapping[Side, "HandFiles"] = field(default_factory=dict, repr=False, compare=False)
    """A user's hand needs no search and no download."""

    @property
    def label(self) -> str:
        """A short name, for ids and tables."""
        return self.spellings[0]


@dataclass(frozen=True)
class HandFiles:
    """One side of a hand, on this machine."""

    source: str
    """The repository and commit, the wheel's name, or a user's hand's name and digest."""
    folder: Path
    profile: Profile
    digests: Mapping[str, str]
    """The SHA-256 of each file, by its path under `folder`."""


def read_entry(name: str, table: Mapping[str, Any]) -> HandEntry:
    """The entry that a file of `profiles/` describes."""
    wheel = dict(table.get("wheel", {}))
    wheel_model = wheel.pop("model", None)
    return HandEntry(
        name=name,
        title=table["title"],
        dof=table["dof"],
        licence=table["licence"],
        repo=table["repo"],
        commit=table["commit"],
        caution=table.get("caution"),
        spellings=(name, table["title"], *table.get("aliases", ())),
        ordinary_words=tuple(table.get("ordinary_words", ())),
        licence_files=tuple(table["licence_files"]),
        profiles={side: read_profile(side, table["model"]) for side in SIDES},
        wheel=assets.Wheel(**wheel) if wheel else None,
        wheel_profiles={side: read_profile(side, table["model"], wheel_model) for side in SIDES if wheel},
    )


def is_at_hand(entry: HandEntry) -> bool:
    """Whether both sides load with no download."""
    return all(_find_files(entry, side) for side in SIDES)


def hand_files(entry: HandEntry, side: Side) -> HandFiles:
    """Find the files of one side. If they are not at hand, download those of both sides."""
    if found := _find_files(entry, side):
        return found
    if entry.wheel:
        locked = _lock()[entry.name]["wheel"]
        folder = assets.wheel_files(entry.wheel, locked["left"] | locked["right"])
        return HandFiles(entry.wheel.filename, folder, entry.wheel_profiles[side], locked[side])
    locked = _lock()[entry.name]["repo"]
    notice = entry.caution and (
        f"Downloading the {entry.title} from {entry.repo} (licence: {entry.licence}). {entry.caution}"
    )
    folder = assets.repo_files(entry.repo, entry.commit, locked["left"] | locked["right"], notice=notice)
    return HandFiles(f"{entry.repo}@{entry.commit}", folder, entry.profiles[side], locked[side])


def _find_files(entry: HandEntry, side: Side) -> HandFiles | None:
    if entry.own_files:
        return entry.own_files[side]
    locked = _lock()[entry.name]
    if folder := assets.find_repo_files(entry.repo, entry.commit, locked["repo"][side]):
        return HandFiles(f"{entry.repo}@{entry.commit}", folder, entry.profiles[side], locked["repo"][side])
    if entry.wheel and (folder := assets.find_wheel_files(entry.wheel, locked["wheel"][side])):
        return HandFiles(entry.wheel.filename, folder, entry.wheel_profiles[side], locked["wheel"][side])
    return None


@functools.cache
def _lock() -> dict[str, dict[str, dict[str, dict[str, str]]]]:
    """SHA-256 by hand, source, side and path."""
    return json.loads(LOCK_PATH.read_text("utf-8"))
