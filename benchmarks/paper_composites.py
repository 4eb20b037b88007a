"""The HandEdit paper's own composites of real frames, as a manifest. They come without robot masks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from scipy.ndimage import binary_fill_holes

from veredit.bench.runs.references import View
from veredit.core.arrays import Mask, Rgb
from veredit.core.images import read_mask, read_picture, write_mask
from veredit.formats.handedit import HAND_ONLY, instruction_for, target_of
from veredit.metrics.replacement import colour_distance
from veredit.vision import shapes

MOST_SHIFT_PX = 3.0

_CHANGED, _UNLIKE_OTHERS, _UNLIKE_FILL = 12.0, 6.0, 30.0
"""CIE76."""
_LEAST_PIECE = 0.001
_CLEARANCE_PX = 28


@dataclass(frozen=True)
class Frame:
    source: Path

    @property
    def scene(self) -> Path:
        return self.source.parents[1]

    @property
    def human_mask(self) -> Path:
        return self.scene / "human-mask" / f"{self.source.stem}.png"

    @property
    def composites(self) -> dict[str, Path]:
        robots = sorted(it.name for it in self.scene.iterdir() if not it.name.startswith("human"))
        return {robot: self.scene / robot / self.source.name for robot in robots}

    def id(self, robot: str) -> str:
        return f"{self.scene.name}-{self.source.stem}-{robot}"


def shift_px(source: Rgb, human: Mask, composite: Rgb) -> float:
    """The background's median motion. It is large where a composite shows another crop or another moment."""
    before, after = (cv2.cvtColor(it, cv2.COLOR_RGB2GRAY) for it in (source, composite))
    flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM).calc(before, after, None)
    return float(np.median(np.linalg.norm(flow, axis=2)[~shapes.grown(human, _CLEARANCE_PX)]))


def robot_mask(source: Rgb, human: Mask, composite: Rgb, others: Sequence[Rgb]) -> Mask:
    """The composites of a frame share one filled background, so a robot is where they disagree."""
    disagreement = [colour_distance(composite, other) > _UNLIKE_OTHERS for other in others]
    filled = cv2.inpaint(source, shapes.grown(human, 4).view(np.uint8), 3, cv2.INPAINT_TELEA)
    unlike_fill = colour_distance(composite, filled) > _UNLIKE_FILL
    over_human = np.all(disagreement, axis=0) | (np.any(disagreement, axis=0) & unlike_fill)
    changed = (colour_distance(composite, source) > _CHANGED) & np.any(disagreement, axis=0)
    mask = binary_fill_holes(shapes.closed(shapes.opened(np.where(human, over_human, changed), 1), 2))
    return shapes.union(shapes.pieces(shapes.opened(mask, 1.5), _LEAST_PIECE * mask.size), mask.shape)


def manifest_lines(
    frame: Frame, views: Mapping[str, Sequence[View]], masks: Path
) -> Iterator[dict[str, Any]]:
    """One for each composite that lines up with the frame."""
    source = read_picture(frame.source)
    human = read_mask(frame.human_mask, source.size_wh)
    pictures = {robot: read_picture(path).rgb for robot, path in frame.composites.items()}
    pictures = {
        robot: it for robot, it in pictures.items() if shift_px(source.rgb, human, it) <= MOST_SHIFT_PX
    }
    for robot, picture in pictures.items():
        others = [rgb for name, rgb in pictures.items() if name != robot]
        write_mask(mask := masks / f"{frame.id(robot)}.png", robot_mask(source.rgb, human, picture, others))
        yield {
            "id": frame.id(robot),
            "dataset": frame.scene.name,
            "replacement_scope": HAND_ONLY,
            "target_name": target_of(robot),
            "instruction": instruction_for(HAND_ONLY, target_of(robot)),
            "src_path": frame.source,
            "gt_path": frame.composites[robot],
            "human_mask_path": frame.human_mask,
            "robot_mask_path": mask,
            "gt_mask_path": mask,
            "urdf_ref_paths": [it.picture for it in views.get(robot, ())],
            "urdf_mask_paths": [it.mask for it in views.get(robot, ())],
        }
