"""MediaPipe's two hand networks, on LiteRT: one proposes palms, the other reads 21 joints off a crop."""

import math
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import astuple, dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from scipy.special import expit

from veredit.core import assets
from veredit.core.arrays import Floats, Rgb
from veredit.core.hands import BONES, WRIST
from veredit.vision.shapes import unit

WHEEL = assets.Wheel(
    project="mediapipe",
    version="0.10.21",
    filename="mediapipe-0.10.21-cp311-cp311-manylinux_2_28_x86_64.whl",
    sha256="05dc4a9e593655a79558d05d6227d31018c2537a4bd3362b51e230cf22aecfe3",
)
_PALM_FILE = "mediapipe/modules/palm_detection/palm_detection_full.tflite"
_JOINT_FILE = "mediapipe/modules/hand_landmark/hand_landmark_full.tflite"
FILES = {
    _PALM_FILE: "1b14e9422c6ad006cde6581a46c8b90dd573c07ab7f3934b5589e7cea3f89a54",
    _JOINT_FILE: "11c272b891e1a99ab034208e23937a8008388cf11ed2a9d776ed3d01d0ba00e3",
}

UP = np.array([0.0, -1.0])

_LOADING = threading.Lock()
_PALM_PX = 192
_JOINT_PX = 224
_BONES_PER_HAND_LENGTH = 4.45
# The joints that frame the next crop. The outer ones move too much from frame to frame.
_STEADY_JOINTS = [0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18]


@dataclass(frozen=True, eq=False)
class Crop:
    """A turned, and perhaps mirrored, square of a picture."""

    centre_px: Floats
    side_px: float
    up: Floats
    """The unit vector in the picture that points to the crop's top."""
    mirrored: bool = False

    @classmethod
    def around(cls, joints_px: Floats) -> "Crop":
        """The crop in which the joint network expects a hand with these joints."""
        up = unit((joints_px[5] + joints_px[13]) / 4 + joints_px[9] / 2 - joints_px[WRIST])
        axes = np.array([[-up[1], up[0]], up])
        local = joints_px[_STEADY_JOINTS] @ axes.T
        low, high = local.min(axis=0), local.max(axis=0)
        centre = (low + high) / 2 + (0, 0.1 * (high - low)[1])
        return cls(centre @ axes, 2.0 * float((high - low).max()), up)

    def turned(self, angle_rad: float) -> "Crop":
        cos, sin = math.cos(angle_rad), math.sin(angle_rad)
        return replace(self, up=np.array([[cos, -sin], [sin, cos]]) @ self.up)

    @property
    def axes(self) -> Floats:
        """(2, 2): the crop's x and y axes as rows, in the picture."""
        right = np.array([-self.up[1], self.up[0]])
        return np.array([-right if self.mirrored else right, -self.up])

    def to_picture(self, fractions: Floats) -> Floats:
        """(..., 2) positions in the crop, from 0 to 1, as pixels of the picture."""
        return (fractions - 0.5) * self.side_px @ self.axes + self.centre_px

    def cut(self, rgb: Rgb, size_px: int, border: int) -> Rgb:
        # A warp does not filter, so a large crop is cut at twice the size and then halved.
        cut_px = size_px * 2 if self.side_px > 1.5 * size_px else size_px
        first_pixel = self.to_picture(np.full(2, 0.5 / cut_px)) - 0.5
        to_picture = np.column_stack([self.axes.T * self.side_px / cut_px, first_pixel])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        cut = cv2.warpAffine(rgb, to_picture, (cut_px, cut_px), flags=flags, borderMode=border)
        return cv2.resize(cut, (size_px, size_px), interpolation=cv2.INTER_AREA)


@dataclass(frozen=True, eq=False)
class Palm:
    """A place that may show a hand."""

    crop: Crop
    score: float


@dataclass(frozen=True, eq=False)
class Sighting:
    """What the joint network read off one crop."""

    joints_px: Floats
    """(21, 2) in the picture."""
    relief_px: Floats
    """(21,) how much further from the camera each joint is than the wrist, at the picture's scale."""
    presence: float
    """The probability that the crop shows a hand."""
    rightness: float
    """The probability that it is a right hand."""

    @property
    def size_px(self) -> float:
        """The hand's length if it were stretched flat and faced the camera."""
        points = np.column_stack([self.joints_px, self.relief_px])
        starts, ends = np.transpose(BONES)
        return float(np.linalg.norm(points[ends] - points[starts], axis=1).sum() / _BONES_PER_HAND_LENGTH)

    def blended(self, other: "Sighting", share: float) -> "Sighting":
        """`share` of the way from this reading to `other`."""
        pairs = zip(astuple(self), astuple(other), strict=True)
        return Sighting(*(mine + share * (theirs - mine) for mine, theirs in pairs))


class HandNetworks:
    """Both networks. One instance serves one thread at a time."""

    def __init__(self) -> None:
        folder = assets.wheel_files(WHEEL, FILES)
        self._palm = LiteNetwork(folder / _PALM_FILE)
        self._joint = LiteNetwork(folder / _JOINT_FILE)
        self._anchors = np.concatenate([anchor_centres(24, 2), anchor_centres(12, 6)])

    def palms(self, rgb: Rgb, view: Crop, min_score: float) -> list[Palm]:
        """The palms inside `view`, best first."""
        boxes, logits = self._palm(view.cut(rgb, _PALM_PX, cv2.BORDER_CONSTANT))
        scores = expit(logits[:, 0])
        kept = scores > min_score
        points = boxes[kept].reshape(-1, 9, 2) / _PALM_PX  # the centre, the size, then seven keypoints
        points[:, [0, *range(2, 9)]] += self._anchors[kept, None]
        scores = scores[kept]

        palms = []
        while len(scores):
            best = points[scores.argmax()]
            same = np.linalg.norm(points[:, 0] - best[0], axis=1) <= 0.5 * abs(best[1].max())
            centre, size, wrist, _, knuckle = np.average(points[same], axis=0, weights=scores[same])[:5]
            up = unit(view.to_picture(knuckle) - view.to_picture(wrist))
            side_px = float(size.max()) * view.side_px
            crop = Crop(view.to_picture(centre) + 0.5 * side_px * up, 2.6 * side_px, up)
            palms.append(Palm(crop, float(scores.max())))
            points, scores = points[~same], scores[~same]
        return palms

    def joints(self, rgb: Rgb, crop: Crop) -> Sighting:
        """Read a hand off `crop`. There are always joints: `presence` says whether to believe them."""
        pixels, presence, rightness, _ = self._joint(crop.cut(rgb, _JOINT_PX, cv2.BORDER_CONSTANT))
        return Sighting(
            joints_px=crop.to_picture(pixels.reshape(21, 3)[:, :2] / _JOINT_PX),
            relief_px=pixels.reshape(21, 3)[:, 2].astype(float) * crop.side_px / _JOINT_PX,
            presence=float(presence[0]),
            rightness=float(1 - rightness[0] if crop.mirrored else rightness[0]),
        )


class LiteNetwork:
    def __init__(self, path: Path) -> None:
        from ai_edge_litert.interpreter import Interpreter

        with _LOADING, _native_stderr_dropped():
            self._interpreter = Interpreter(model_content=path.read_bytes(), num_threads=1)
            self._interpreter.allocate_tensors()
        self._input = self._interpreter.get_input_details()[0]["index"]
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]

    def __call__(self, rgb: Rgb) -> list[Floats]:
        self._interpreter.set_tensor(self._input, rgb[None].astype(np.float32) / 255)
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(index)[0] for index in self._outputs]


@contextmanager
def _native_stderr_dropped() -> Iterator[None]:
    """LiteRT announces its delegate from C++, and has no setting that stops it."""
    sys.stderr.flush()
    saved = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as null:
            os.dup2(null.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)


def anchor_centres(cells: int, per_cell: int) -> Floats:
    centres = (np.arange(cells) + 0.5) / cells
    return np.stack(np.meshgrid(centres, centres), axis=-1).reshape(-1, 2).repeat(per_cell, axis=0)
