"""The columns that Veredit adds to the paper's. docs/handedit-additions.md defines them."""

from collections.abc import Sequence

import numpy as np

from veredit.bench.model import Metric
from veredit.core.arrays import Floats, Mask, Rgb, check_mask, check_rgb
from veredit.metrics import contact, flicker, silhouettes
from veredit.metrics.contact import Outline
from veredit.metrics.flicker import Frame
from veredit.metrics.hidden_scene import HiddenScene
from veredit.metrics.miniature import Scale
from veredit.metrics.removal import remaining, removed_share
from veredit.metrics.replacement import VISIBLE_CHANGE
from veredit.metrics.undrifting import Edit, undrift
from veredit.vision import shapes

__all__ = ["METRICS", "VERSION", "Frame", "flicker_columns", "still_columns"]

VERSION = 4
"""Raise it when a value changes, since cached scores go by it."""

HUMAN_GONE, CONTACT, FINGERTIPS = "Human-Gone", "Contact-Error", "Fingertip-Error"
FLICKER_ROI, FLICKER_BG = "Flicker-ROI", "Flicker-BG"


def _error(name: str, meaning: str, worst: float, *, headline: bool = True) -> Metric:
    return Metric(name=name, meaning=meaning, worst=worst, best=0, digits=2, headline=headline, is_ours=True)


METRICS: Sequence[Metric] = (
    Metric(
        name=HUMAN_GONE,
        meaning="The share of the source's hands and arms that no longer shows, in any colour",
        worst=0,
        best=1,
        is_ours=True,
    ),
    _error(CONTACT, "How far off the robot touches the object, in % of the diagonal", contact.WORST),
    _error(FINGERTIPS, "How far off the robot's fingertips are, in % of the diagonal", contact.WORST),
    _error(FLICKER_ROI, "Change between frames beyond the source's own, in the ROI (CIE76)", flicker.WORST),
    _error(FLICKER_BG, "The same outside the ROI (CIE76)", flicker.WORST, headline=False),
)


def still_columns(
    source: Rgb,
    prediction: Rgb,
    truth: Rgb | None,
    *,
    human: Mask | None = None,
    robot: Mask | None = None,
    predicted_robot: Mask | None = None,
    objects: Mask | None = None,
    fingertips: Sequence[tuple[float, float]] = (),
) -> dict[str, float | None]:
    """All of one size, or ValueError. Whether a column is None never depends on `prediction`."""
    _check([source, prediction, truth], [human, robot, predicted_robot, objects])
    scale = Scale(source.shape)
    human, robot, predicted_robot, objects = map(scale.usable_mask, (human, robot, predicted_robot, objects))
    columns: dict[str, float | None] = dict.fromkeys((HUMAN_GONE, CONTACT, FINGERTIPS))
    if human is None and robot is None:
        return columns
    subjects = shapes.union([mask for mask in (human, robot) if mask is not None], scale.size_wh[::-1])
    small_truth = None if truth is None else scale.picture(truth)
    edit = undrift(scale.picture(source), scale.picture(prediction), small_truth, subjects)
    limbs = _changed_in_truth(edit) | subjects if human is None else human
    kept, behind = remaining(edit, limbs), HiddenScene(edit.source, limbs)
    if human is not None:
        columns[HUMAN_GONE] = removed_share(edit, human, kept, behind)

    if edit.truth is not None and robot is not None:
        robot = edit.truth.moved_back(robot)
    found, wanted = silhouettes.robots(edit, kept, behind, robot, predicted_robot)
    drawn, target = Outline(found), Outline(limbs) if wanted is None else Outline(wanted, robot)
    if objects is not None:
        columns[CONTACT] = contact.contact_error(drawn, target, objects)
    points = np.array(fingertips, float).reshape(-1, 2)
    points = scale.points(points[shapes.in_view(points, source.shape)])
    columns[FINGERTIPS] = _fingertip_error(drawn, target, limbs, points, is_robot=wanted is not None)
    return columns


def flicker_columns(before: Frame, after: Frame) -> dict[str, float | None]:
    """Of two neighbouring frames of a clip. Frames that differ in size have no flicker."""
    for frame in (before, after):
        _check([frame.source, frame.prediction], [frame.roi])
    values = flicker.flicker(before, after) if before.source.shape == after.source.shape else (None, None)
    return dict(zip((FLICKER_ROI, FLICKER_BG), values, strict=True))


def _check(pictures: Sequence[Rgb | None], masks: Sequence[Mask | None]) -> None:
    given = [picture for picture in pictures if picture is not None]
    size_wh = given[0].shape[1], given[0].shape[0]
    for picture in given:
        check_rgb(picture, size_wh)
    for mask in masks:
        if mask is not None:
            check_mask(mask, size_wh)


def _changed_in_truth(edit: Edit) -> Mask:
    """It holds the human, when no mask says where that is."""
    if edit.truth is None:
        return np.zeros(edit.source.shape[:2], bool)
    return shapes.opened(edit.truth.from_source > VISIBLE_CHANGE, 1.5)


def _fingertip_error(
    drawn: Outline, target: Outline, limbs: Mask, points_px: Floats, *, is_robot: bool
) -> float | None:
    if len(points_px) and not is_robot:
        return contact.point_error(drawn, points_px)
    tips = contact.tips_at(target, points_px)
    return contact.fingertip_error(drawn, target, tips if len(tips) else contact.likely_tips(target, limbs))
