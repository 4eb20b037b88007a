"""Follow a head camera from frame to frame, by the background alone."""

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.core.camera import Camera
from veredit.vision.fill.grids import grow

_WINDOW = 15
_MIN_POINTS = 8
_TOLERANCE = 1.0  # pixels
_STIFFNESS = 0.03  # how many points' worth of doubt stands against any change of perspective
_KEY_SHIFT = 3.0  # pixels that the view may move before it becomes the new key frame
_KEY_AGE = 10


class CameraTracker:
    """Measures each frame against a key frame, so that a camera at rest gathers little drift."""

    def __init__(self, rgb: Rgb, blocked: Mask) -> None:
        self._key_from_last: Floats
        self._age: int
        self._set_key(_texture(rgb), blocked)

    def next(self, rgb: Rgb, blocked: Mask) -> Floats:
        """The homography from this frame's pixels to the last frame's; the identity if nothing shows one."""
        texture = _texture(rgb)
        key_from_frame = self._measure(texture, blocked)
        if key_from_frame is None:
            self._set_key(texture, blocked)
            return np.eye(3)
        last_from_frame = np.linalg.solve(self._key_from_last, key_from_frame)
        self._key_from_last = key_from_frame
        self._age += 1
        if self._age >= _KEY_AGE or largest_shift(key_from_frame, blocked.shape) > _KEY_SHIFT:
            self._set_key(texture, blocked)
        return last_from_frame

    def _set_key(self, texture: Rgb, blocked: Mask) -> None:
        clear = (~grow(blocked, _WINDOW // 2 + 2)).view(np.uint8)
        self._points = cv2.goodFeaturesToTrack(texture, 120, 0.005, max(texture.shape) / 30, mask=clear)
        self._key = texture
        self._key_from_last = np.eye(3)
        self._age = 0

    def _measure(self, texture: Rgb, blocked: Mask) -> Floats | None:
        if self._points is None:
            return None
        options = {"winSize": (_WINDOW, _WINDOW), "maxLevel": 3, "criteria": (3, 12, 0.02)}
        there, found, _ = cv2.calcOpticalFlowPyrLK(self._key, texture, self._points, None, **options)
        in_key, in_frame = self._points.reshape(-1, 2), there.reshape(-1, 2)
        x, y = np.clip(in_frame, 0, np.array(blocked.shape[::-1]) - 1).astype(np.intp).T
        good = (found.ravel() == 1) & ~grow(blocked, _WINDOW // 2)[y, x]
        if good.sum() < _MIN_POINTS:
            return None
        return _fit(in_frame[good], in_key[good], blocked.shape)


def largest_shift(homography: Floats, shape: tuple[int, ...]) -> float:
    """How far the homography moves any corner of a picture, along either axis."""
    corners = np.array([[[0, 0], [shape[1], 0], [0, shape[0]], [shape[1], shape[0]]]], np.float64)
    return float(np.abs(cv2.perspectiveTransform(corners, homography) - corners).max())


def rescale(homography: Floats, factor: float) -> Floats:
    """The same motion in a picture that is `factor` times as large."""
    shift = (factor - 1) / 2
    large_from_small = np.array([[factor, 0, shift], [0, factor, shift], [0, 0, 1]])
    return large_from_small @ homography @ np.linalg.inv(large_from_small)


def rotation_of(last_from_frame: Floats, camera: Camera) -> Floats:
    """The `R_last_camera` that comes nearest to a homography between pixel indices, all over the picture."""
    grid = np.stack(np.meshgrid([0.15, 0.5, 0.85], [0.15, 0.5, 0.85]), axis=-1).reshape(1, -1, 2)
    here = grid * (camera.width, camera.height)
    there = cv2.perspectiveTransform(here - 0.5, last_from_frame) + 0.5
    rays = camera.unproject(np.concatenate([there, here]))
    rays /= np.linalg.norm(rays, axis=-1, keepdims=True)
    left, _, right = np.linalg.svd(rays[0].T @ rays[1])
    return left @ np.diag([1, 1, np.linalg.det(left @ right)]) @ right


def _texture(rgb: Rgb) -> Rgb:
    """Grey without its slow changes, which are exposure and the soft shadows of arms."""
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    return cv2.addWeighted(grey, 2, cv2.blur(grey, (25, 25)), -2, 128)


def _fit(source_xy: Floats, target_xy: Floats, shape: tuple[int, ...]) -> Floats | None:
    """A robust homography that stays near a similarity where the points leave it free."""
    similarity, agree = cv2.estimateAffinePartial2D(
        source_xy, target_xy, ransacReprojThreshold=2 * _TOLERANCE
    )
    if similarity is None or agree.sum() < max(_MIN_POINTS, 0.2 * len(agree)):
        return None
    unit = max(shape) / 2
    centred = np.array([[1, 0, -shape[1] / 2], [0, 1, -shape[0] / 2], [0, 0, unit]]) / unit
    start = np.vstack([similarity, [0, 0, 1]])
    x, y = cv2.perspectiveTransform(source_xy[None].astype(np.float64), centred @ start)[0].T
    u, v = cv2.perspectiveTransform(target_xy[None].astype(np.float64), centred)[0].T
    one, zero = np.ones_like(x), np.zeros_like(x)
    design = np.array(
        [[x, y, one, zero, zero, zero, -u * x, -u * y], [zero, zero, zero, x, y, one, -v * x, -v * y]]
    )
    design, error = np.hstack(list(design)), np.concatenate([u - x, v - y])
    change, stiffness = np.zeros(8), _STIFFNESS * np.eye(8)
    for tolerance in (2 * _TOLERANCE, _TOLERANCE, _TOLERANCE, _TOLERANCE / 2, _TOLERANCE / 2):
        miss = np.square((error - change @ design) * (unit / tolerance))
        weight = (1 + miss[: len(x)] + miss[len(x) :]) ** -2
        weighted = design * np.concatenate([weight, weight])
        change = np.linalg.solve(weighted @ design.T + stiffness, weighted @ error)
    return np.linalg.inv(centred) @ (np.eye(3) + np.append(change, 0).reshape(3, 3)) @ centred @ start
