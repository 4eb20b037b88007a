"""The parts of a record's score. Each is cached by itself, so a change redoes only those that it touches."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from veredit.bench.handedit import additions
from veredit.bench.handedit.columns import REGIONS
from veredit.bench.handedit.models import Network
from veredit.bench.handedit.scene import Pair, Scene
from veredit.bench.handedit.settings import Settings
from veredit.core.arrays import Rgb
from veredit.metrics import embodiment, similarity

VERSION = 1
"""Raise it when a part's value changes for the same files and settings."""

_PAIR = ("src", "pred", "gt")
_ROI = ("human_mask", "robot_mask")
_ROBOTS = ("test_mask", "gt_mask")
_ALL = (*_PAIR, *_ROI, *_ROBOTS, "bg_mask", "object_mask")


@dataclass(frozen=True)
class Part:
    name: str
    take: Callable[[Scene], Any]
    """Its value as JSON or, if it has a network, that network's input. None where it does not apply."""
    depends_on: Sequence[str]
    """The roles of the files that it reads, and `fingertips` and `before`."""
    settings: Sequence[object] = ()
    network: Network | None = None


def parts_of(settings: Settings, networks: Mapping[str, Network]) -> list[Part]:
    off = settings.disable_embodied
    parts = [Part("pixels", partial(_pixels, settings), _ALL, [off, settings.lab_size])]
    if not settings.disable_additions:
        parts += [
            Part("additions", _additions, (*_ALL, "fingertips"), [additions.VERSION]),
            Part("flicker", _flicker, (*_PAIR, *_ROI, "before"), [additions.VERSION]),
        ]
    if network := networks.get("LPIPS"):
        for region, masks in zip(REGIONS, ((), _ROI, (*_ROI, "bg_mask")), strict=True):
            take = partial(Scene.pair, region=region)
            parts.append(Part(f"{region}-LPIPS", take, (*_PAIR, *masks), (), network))
        sizes = [off, settings.contact_band_width_px, settings.interaction_min_crop_size]
        parts.append(
            Part("contact", partial(_contact, settings), (*_PAIR, *_ROI, "object_mask"), sizes, network)
        )
    if network := networks.get("CLIP"):
        parts.append(Part("robot", partial(_robot, settings), (*_PAIR, *_ROI, *_ROBOTS), (), network))
    # A truth's parts do not depend on the prediction, so that all editors share them.
    for side, name, files in (0, "prediction", _PAIR), (1, "truth", ("gt",)):
        if network := networks.get("shape"):
            parts.append(Part(f"shape {name}", partial(_shape, side), (*files, *_ROI), (), network))
        if network := networks.get("FID"):
            mode = settings.fid_roi_mode
            parts += [
                Part(f"Full-FID {name}", partial(_whole, side), files, (), network),
                Part(f"ROI-FID {name}", partial(_region, mode, side), (*files, *_ROI), [mode], network),
            ]
    return parts


def _pixels(settings: Settings, scene: Scene) -> dict[str, Any]:
    values: dict[str, float | None] = {}
    if (truth := scene.truth) is not None:
        for region in REGIONS:
            values[f"{region}-PSNR"] = similarity.psnr(scene.prediction, truth, scene.mask_of(region))
            values[f"{region}-SSIM"] = similarity.ssim(*pair) if (pair := scene.pair(region)) else None
    if scene.is_embodied:
        values["Removal"] = embodiment.removal(scene.prediction, scene.roi)
        if truth is not None:
            everything, robot = np.ones_like(scene.roi), scene.predicted_robot
            values["Fidelity-ID-lab-dist"] = embodiment.lab_distance(
                scene.prediction,
                everything if robot is None else robot,
                truth,
                scene.masks.get("gt_mask", everything),
                pad_px=settings.roi_pad,
                side_px=settings.lab_size,
            )
    return values


def _additions(scene: Scene) -> dict[str, float | None]:
    return additions.still_columns(
        scene.source,
        scene.prediction,
        scene.truth,
        human=scene.masks.get("human_mask"),
        robot=scene.masks.get("robot_mask", scene.masks.get("gt_mask")),
        predicted_robot=scene.masks.get("test_mask"),
        objects=scene.masks.get("object_mask"),
        fingertips=scene.fingertips,
    )


def _flicker(scene: Scene) -> dict[str, float | None] | None:
    if scene.before is None or scene.before.source.shape != scene.source.shape:
        return None
    before, after = (additions.Frame(it.source, it.prediction, it.roi) for it in (scene.before, scene))
    return additions.flicker_columns(before, after)


def _contact(settings: Settings, scene: Scene) -> Pair | None:
    if not scene.is_embodied or not (box := embodiment.padded_window(scene.contact(), settings.roi_pad)):
        return None
    least = settings.interaction_min_crop_size
    return embodiment.enlarged(scene.source[box], least), embodiment.enlarged(scene.prediction[box], least)


def _robot(settings: Settings, scene: Scene) -> Rgb | None:
    if not scene.is_embodied:
        return None
    return embodiment.cut_out(scene.prediction, scene.predicted_robot, settings.roi_pad)


def _shape(side: int, scene: Scene) -> Rgb | None:
    return pair[side] if scene.is_embodied and (pair := scene.pair("ROI")) else None


def _whole(side: int, scene: Scene) -> Rgb | None:
    return None if scene.truth is None else (scene.saved_prediction, scene.truth)[side]


def _region(mode: str, side: int, scene: Scene) -> Rgb | None:
    """As officially, the prediction goes straight to the truth's size, and a record without masks is out."""
    if scene.truth is None or not scene.has_roi_masks:
        return None
    picture = embodiment.resampled((scene.saved_prediction, scene.truth)[side], scene.truth.shape[1::-1])
    if mode == "mask":
        return embodiment.on_black(picture, scene.roi)
    return None if scene.box is None else picture[scene.box]
