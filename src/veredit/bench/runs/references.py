"""Reference views of the robot that a record was made with."""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from veredit import __version__
from veredit.bench.runs.robot_edits import digests_of, own_models
from veredit.core.errors import UsageError, VereditError
from veredit.core.files import replacing, stable_id
from veredit.core.images import write_mask, write_rgb
from veredit.core.record import Record
from veredit.robots.embodiments import Embodiment, find_robot

_INDEX = "views.json"


class View(NamedTuple):
    picture: Path
    mask: Path


def reference_views(record: Record, out: Path, given: Embodiment | None) -> list[View]:
    """Views that were drawn once are kept, and need the robot no longer.

    Raises:
        VereditError: The robot cannot be loaded, or is not the one that the record was made with.
    """
    folder = out / "references" / stable_id(str(record.robot), own_models(record), __version__)
    return kept_views(folder) or draw_views(_robot_of(record, given), folder)


def _robot_of(record: Record, given: Embodiment | None) -> Embodiment:
    for name in filter(None, (given and given.name, record.provenance.get("robot_path"), record.robot)):
        with suppress(VereditError):
            if digests_of(robot := find_robot(str(name))) == own_models(record):
                return robot
    raise UsageError("The model that made its edits has moved or changed.")


def kept_views(folder: Path) -> list[View]:
    """Empty, unless all are there."""
    try:
        views = [_view(folder, name) for name in json.loads((folder / _INDEX).read_bytes())]
    except (OSError, ValueError, TypeError):
        return []
    return views if all(path.is_file() for view in views for path in view) else []


def draw_views(robot: Embodiment, folder: Path) -> list[View]:
    from veredit.robots.arms import load_pair
    from veredit.robots.hand import load_hand
    from veredit.robots.showing.views import hand_views, pair_views

    views = {}
    for side in ("right", "left"):
        drawn = (
            pair_views(load_pair(robot, side)) if robot.arm else hand_views(load_hand(robot.hand.name, side))
        )
        for name, rgb, mask in drawn:
            view = views[f"{side}-{name}"] = _view(folder, f"{side}-{name}")
            write_rgb(view.picture, rgb)
            write_mask(view.mask, mask)
    with replacing(folder / _INDEX) as temporary:
        temporary.write_text(json.dumps(list(views)), "utf-8")
    return list(views.values())


def _view(folder: Path, name: str) -> View:
    return View(folder / f"{name}.png", folder / f"{name}-mask.png")
