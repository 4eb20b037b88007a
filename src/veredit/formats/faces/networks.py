"""MediaPipe's face networks, from the wheel that has the hands': a detector, a mesh and a silhouette."""

from collections.abc import Iterator

import cv2
import numpy as np
from scipy.special import expit

from veredit.core import assets
from veredit.core.arrays import Floats, Mask, Rgb
from veredit.vision import shapes
from veredit.vision.hand_networks import UP, WHEEL, Crop, LiteNetwork, anchor_centres

_DETECTOR = "mediapipe/modules/face_detection/face_detection_short_range.tflite"
_MESH = "mediapipe/modules/face_landmark/face_landmark.tflite"
_SILHOUETTE = "mediapipe/modules/selfie_segmentation/selfie_segmentation.tflite"
FILES = {
    _DETECTOR: "bbff11cebd1eb27a1e004cae0b0e63ec8c551cbf34a4451148b4908b8db3eca8",
    _MESH: "1055cb9d4a9ca8b8c688902a3a5194311138ba256bcc94e336d8373a5f30c814",
    _SILHOUETTE: "9ee168ec7c8f2a16c56fe8e1cfbc514974cbbb7e434051b455635f1bd1462f5c",
}

_DETECTOR_PX, _MESH_PX, _SILHOUETTE_PX = 128, 192, 256
_EYE_CORNERS = (33, 263)


class FaceNetworks:
    """One instance serves one thread at a time."""

    def __init__(self) -> None:
        folder = assets.wheel_files(WHEEL, FILES)
        self._detector, self._mesh, self._silhouette = (LiteNetwork(folder / name) for name in FILES)
        self._anchors = np.concatenate([anchor_centres(16, 2), anchor_centres(8, 6)])

    def mesh(self, rgb: Rgb) -> Floats | None:
        """(468, 2) in pixels, of the plainest face, or None if there is none."""
        for view in _views(rgb):
            crop = self._detected(rgb, view)
            first = None if crop is None else self._points(rgb, crop)
            if first is not None and (points := self._points(rgb, around(first, 1.5))) is not None:
                return points
        return None

    def person(self, rgb: Rgb) -> Mask:
        (chance,) = self._silhouette(cv2.resize(rgb, (_SILHOUETTE_PX,) * 2, interpolation=cv2.INTER_AREA))
        return cv2.resize(chance, rgb.shape[1::-1]) > 0.5

    def _detected(self, rgb: Rgb, view: Crop) -> Crop | None:
        # This network alone wants values from -1 to 1, and `LiteNetwork` divides by 255.
        boxes, logits = self._detector(view.cut(rgb, _DETECTOR_PX, cv2.BORDER_CONSTANT) * np.float32(2) - 255)
        if logits[best := logits.argmax(), 0] < 0:
            return None
        centre, size, *eyes = boxes[best].reshape(8, 2)[:4] / _DETECTOR_PX
        return Crop(
            view.to_picture(centre + self._anchors[best]), 1.5 * size.max() * view.side_px, _up(*eyes)
        )

    def _points(self, rgb: Rgb, crop: Crop) -> Floats | None:
        pixels, presence = self._mesh(crop.cut(rgb, _MESH_PX, cv2.BORDER_REPLICATE))
        if expit(presence.item()) < 0.5:
            return None
        return crop.to_picture(pixels.reshape(-1, 3)[:, :2] / _MESH_PX)


def around(mesh_px: Floats, scale: float) -> Crop:
    """An upright square about a face, `scale` times its size."""
    crop = Crop(np.zeros(2), 1, _up(*mesh_px[list(_EYE_CORNERS)]))
    local = mesh_px @ crop.axes.T
    low, high = local.min(axis=0), local.max(axis=0)
    return Crop((low + high) / 2 @ crop.axes, scale * float((high - low).max()), crop.up)


def _up(left_eye: Floats, right_eye: Floats) -> Floats:
    across = shapes.unit(right_eye - left_eye)
    return np.array([across[1], -across[0]])


def _views(rgb: Rgb) -> Iterator[Crop]:
    """The whole picture, and then overlapping tiles: the detector misses a face under a sixth of its view."""
    size = np.array(rgb.shape[1::-1], float)
    yield Crop(size / 2, size.max(), UP)
    for y in (0.25, 0.5, 0.75):
        for x in (0.5, 0.25, 0.75):
            yield Crop(size * (x, y), size.max() / 2, UP)
