"""Reference views of the robot that some records were made with."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from veredit import __version__
from veredit.core.errors import UsageError
from veredit.core.files import replacing, stable_id
from veredit.core.images import write_mask, write_rgb
from veredit.core.record import Record
from veredit.robots.embodiments import Embodiment, find_robot

_INDEX = "views.json"


def reference_views(
    records: Sequence[Record], out: Path, given: Embodiment | None
) -> list[tuple[Path, Path]]:
    """Each view with its mask. Views that were drawn once are kept, and need the robot no longer.

    Raises:
        VereditError: The robot cannot be loaded, or is not the one that the records were made with.
    """
    label, models = str(records[0].robot), {_own_models(it) for it in records}
    folder = out / "references" / stable_id(label, sorted(models, key=str), __version__)
    with suppress(OSError, ValueError):
        views = _paths(folder, json.loads((folder / _INDEX).read_bytes()))
        if all(path.is_file() for view in views for path in view):
            return views
    robot = given or find_robot(label)
    if (robot.hand.digest, robot.arm and robot.arm.digest) not in models:
        raise UsageError(f"The model that is called {label} here is not the one that made the edits.")
    names = _draw(robot, folder)
    with replacing(folder / _INDEX) as temporary:
        temporary.write_text(json.dumps(names), "utf-8")
    return _paths(folder, names)


def _own_models(record: Record) -> tuple[str | None, str | None]:
    """The digests of a user's own hand and arm."""
    settings = record.provenance.get("settings") or {}
    return settings.get("hand"), settings.get("arm")


def _paths(folder: Path, names: Sequence[str]) -> list[tuple[Path, Path]]:
    return [(folder / f"{name}.png", folder / f"{name}-mask.png") for name in names]


def _draw(robot: Embodiment, folder: Path) -> list[str]:
    from veredit.robots.arms import load_pair
    from veredit.robots.hand import load_hand
    from veredit.robots.showing.views import hand_views, pair_views

    names = []
    for side in ("right", "left"):
        views = (
            pair_views(load_pair(robot, side)) if robot.arm else hand_views(load_hand(robot.hand.name, side))
        )
        for name, rgb, mask in views:
            names.append(f"{side}-{name}")
            picture_path, mask_path = _paths(folder, names)[-1]
            write_rgb(picture_path, rgb)
            write_mask(mask_path, mask)
    return names
