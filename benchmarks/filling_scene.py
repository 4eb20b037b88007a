"""A generated first-person clip whose background is known, for `filling.py`.

A head turns and sways over a table before a wall, which gives parallax, and the exposure sinks. The left arm
stays in view. The right one picks up a disc and puts it down elsewhere. Both cast soft shadows. The masks
miss the right hand in some frames, and the whole right arm in others.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.core.camera import Camera

PERIOD = 130  # frames, after which the action runs backward
SKIN, DISC = (225, 120, 150), (20, 200, 230)
_PICK, _PUT = 0.35, 0.6  # of the period
_FROM_XY, _TO_XY = (0.70, 0.62), (0.48, 0.55)
_HAND_PATH = [
    (0, 0.85, 0.95),
    (_PICK, *_FROM_XY),
    (_PUT, *_TO_XY),
    (0.72, *_FROM_XY),
    (0.86, 0.55, 0.5),
    (1, 0.8, 0.9),
]


@dataclass(frozen=True)
class Frame:
    rgb: Rgb
    truth: Rgb
    """Without arms and shadows."""
    human: Mask
    held: Mask
    frame_from_table: Floats
    on_table: Mask
    T_first_camera: Floats


def arm(shape: tuple[int, ...], hand_xy: tuple[float, float], elbow_x: float) -> Mask:
    """A hand and a forearm that widens to the bottom border. Positions are fractions of the picture."""
    height, width = shape[:2]
    mask = np.zeros((height, width), np.uint8)
    x, y, elbow, wrist = hand_xy[0] * width, hand_xy[1] * height, elbow_x * width, 0.035 * width
    outline = [(x - wrist, y), (x + wrist, y), (elbow + 2.2 * wrist, height), (elbow - 2.2 * wrist, height)]
    cv2.fillConvexPoly(mask, np.array(outline, np.int32), 1)
    return cv2.circle(mask, (round(x), round(y)), round(1.7 * wrist), 1, -1) > 0


class Scene:
    def __init__(self, table: Rgb, wall: Rgb, size_wh: tuple[int, int], turn_deg: float = 10) -> None:
        self.camera, self._size_wh, self._turn_deg = Camera.from_fov(*size_wh, 85), size_wh, turn_deg
        self._table, self._wall = table, wall
        self._noise = np.random.default_rng(0).integers(0, 4, (size_wh[1] + 16, size_wh[0], 3), np.uint8)

    def frame(self, index: int) -> Frame:
        t = 1 - abs(index % (2 * PERIOD) / PERIOD - 1)
        width, height = self._size_wh
        from_table, from_wall, pose = self._view(t)
        table = self._warped(self._table, from_table)
        row = np.linalg.inv(from_table)[1]  # positive before the table's far edge
        on_table = row[0] * np.arange(width) + row[2] > -row[1] * np.arange(height)[:, None]
        truth = cv2.copyTo(table, on_table.view(np.uint8), self._warped(self._wall, from_wall))

        def on_screen(xy: tuple[float, float]) -> Floats:
            """Where a point of the table is now, given its place half-way through, as fractions."""
            now_from_then = from_table @ np.linalg.inv(self._view(0.5)[0])
            return (
                cv2.perspectiveTransform(np.multiply([[xy]], self._size_wh), now_from_then)[0, 0]
                / self._size_wh
            )

        def hand_at(t: float) -> Floats:
            times, *xy = np.transpose(_HAND_PATH)
            return on_screen(tuple(np.interp(t, times, values) for values in xy))

        hand, centre = hand_at(t), hand_at(min(max(t, _PICK), _PUT)) * self._size_wh - (0, 0.05 * width)
        disc = (
            cv2.circle(np.zeros((height, width), np.uint8), centre.round().astype(int), width // 28, 1, -1)
            > 0
        )
        truth[disc] = DISC
        left = arm(
            disc.shape, (0.27 + 0.09 * np.sin(7 * t), 0.6 + 0.05 * np.cos(9 * t)), 0.17 + 0.05 * np.sin(5 * t)
        )
        right = arm(disc.shape, tuple(hand), 0.45 + 0.5 * hand[0])

        shade = cv2.resize((left | right).astype(np.float32), (160, 90), interpolation=cv2.INTER_NEAREST)
        shade = cv2.resize(
            cv2.GaussianBlur(np.pad(shade, ((3, 0), (0, 5)))[:-3, 5:], (0, 0), 2.5), self._size_wh
        )
        truth = cv2.convertScaleAbs(truth, alpha=1 - 0.2 * t)
        rgb = cv2.multiply(truth, cv2.merge([1 - 0.3 * shade] * 3), dtype=cv2.CV_8U)
        rgb[left | right] = np.multiply(SKIN, 1 - 0.2 * t)
        rgb = cv2.add(rgb, self._noise[index * 7 % 16 :][:height])
        if index % 40 in (23, 24, 25):
            right = np.zeros_like(right)
        elif index % 40 in range(6, 11):
            right[: max(round((hand[1] + 0.05) * height), 0)] = False
        held = disc & ~(left | right) & (_PICK - 0.03 < t < _PUT + 0.03)
        return Frame(
            rgb,
            cv2.add(truth, (1, 1, 1, 0)),
            left | right,
            held,
            from_table,
            on_table,
            np.linalg.inv(self._view(0)[2]) @ pose,
        )

    def _warped(self, photo: Rgb, frame_from_photo: Floats) -> Rgb:
        return cv2.warpPerspective(photo, frame_from_photo, self._size_wh, borderMode=cv2.BORDER_REFLECT)

    def _view(self, t: float) -> tuple[Floats, Floats, Floats]:
        """The homographies from the two photos, and the camera's pose. The world's y is down."""
        pose = np.eye(4)
        angles = self._turn_deg * (t - 0.5), -35 + 2 * np.sin(8 * t), 2 * np.sin(5 * t)
        pose[:3, :3] = Rotation.from_euler("YXZ", angles, degrees=True).as_matrix()
        pose[:3, 3] = 0.025 * np.sin(6 * t), 0.005 * np.sin(9 * t), 0.01 * np.sin(4 * t)
        c = self.camera
        projection = np.array([[c.fx, 0, c.cx], [0, c.fy, c.cy], [0, 0, 1]]) @ np.linalg.inv(pose)[:3]
        a, b = 0.9 / self._table.shape[1], 1.5 / self._wall.shape[1]
        table = np.array([[a, 0, -0.45], [0, 0, 0.45], [0, -a, 0.8], [0, 0, 1]])
        wall = np.array([[b, 0, -0.75], [0, b, -0.1], [0, 0, 1.3], [0, 0, 1]])
        return projection @ table, projection @ wall, pose
