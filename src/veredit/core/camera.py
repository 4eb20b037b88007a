"""The pinhole camera.

Its frame has x to the right, y down and z away from the viewer, in metres. Pixel coordinates are
continuous, with (0, 0) at the picture's top left corner, so the first pixel's centre is (0.5, 0.5).
"""

import math
from dataclasses import dataclass

import numpy as np

from veredit.core.arrays import Floats


@dataclass(frozen=True)
class Camera:
    """Intrinsics in pixels, for a picture of `width` by `height`."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float

    @classmethod
    def from_focal(cls, width: int, height: int, focal_px: float) -> "Camera":
        return cls(width, height, focal_px, focal_px, width / 2, height / 2)

    @classmethod
    def from_fov(cls, width: int, height: int, fov_deg: float) -> "Camera":
        """`fov_deg` is the field of view across the picture's longer side."""
        return cls.from_focal(width, height, max(width, height) / 2 / math.tan(math.radians(fov_deg) / 2))

    @property
    def size_wh(self) -> tuple[int, int]:
        return self.width, self.height

    @property
    def fov_deg(self) -> float:
        """The field of view across the picture's longer side."""
        return math.degrees(2 * math.atan(max(self.width / self.fx, self.height / self.fy) / 2))

    def resized(self, width: int, height: int) -> "Camera":
        """The same view in a picture of another size."""
        sx, sy = width / self.width, height / self.height
        return Camera(width, height, self.fx * sx, self.fy * sy, self.cx * sx, self.cy * sy)

    def project(self, points_m: Floats) -> Floats:
        """(..., 3) points to (..., 2) pixels."""
        return points_m[..., :2] / points_m[..., 2:] * (self.fx, self.fy) + (self.cx, self.cy)

    def unproject(self, pixels: Floats, depth_m: Floats | float = 1.0) -> Floats:
        """(..., 2) pixels to the (..., 3) points on their rays whose z is `depth_m`."""
        xy = (pixels - np.array([self.cx, self.cy])) / (self.fx, self.fy)
        return np.concatenate([xy, np.ones_like(xy[..., :1])], axis=-1) * np.asarray(depth_m)[..., None]
