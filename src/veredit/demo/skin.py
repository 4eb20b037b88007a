"""The hand's skin: its colour, nails, creases, tendons and veins, and how it follows the bones."""

from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

import numpy as np

from veredit.core.arrays import Floats
from veredit.core.hands import KNUCKLES
from veredit.demo.flesh import distance_to_segment, flesh, in_bone
from veredit.demo.modelling import Colour, bell, linear, noise, ramp, solid, vertex_normals
from veredit.demo.skeleton import DIGITS, REST_BONES, REST_JOINTS, bone_of
from veredit.robots.mesh import Mesh

_TRANSLUCENCY = 0.8
_NAIL, _NAIL_EDGE, _PALM = linear((222, 172, 160)), linear((232, 214, 196)), linear((226, 172, 150))
_BLOOD, _VEIN, _CREASE = np.array([1.0, 0.76, 0.76]), np.array([0.8, 0.9, 0.98]), np.array([0.74, 0.62, 0.6])
# Paths over the back of the hand, as (x, y) in millimetres.
_VEINS = (
    ((-14, 76), (-13, 58), (-7, 44), (-11, 24), (-15, 2), (-13, -40)),
    ((7, 74), (8, 57), (2, 47), (-7, 44)),
    ((25, 66), (20, 48), (12, 33), (11, 10), (5, -30)),
    ((8, 57), (12, 33)),
)


@dataclass(frozen=True, eq=False)
class Skin:
    """A right hand at rest."""

    mesh: Mesh
    weights: Floats

    def posed(self, bones: Floats) -> Mesh:
        """The skin on bones from `pose_bones`, in the hand's frame, by linear blend skinning."""
        moves = (bones @ np.linalg.inv(REST_BONES))[:, :3] * (1, 1, 1, 0.001)
        blended = (self.weights @ moves.reshape(-1, 12).astype(np.float32)).reshape(-1, 3, 4)
        vertices = np.einsum("vij,vj->vi", blended[..., :3], self.mesh.vertices_m) + blended[..., 3]
        normals = np.einsum("vij,vj->vi", blended[..., :3], self.mesh.normals)
        normals /= np.sqrt(np.einsum("vi,vi->v", normals, normals))[:, None] + 1e-12
        return replace(self.mesh, vertices_m=vertices, normals=normals)


@lru_cache(maxsize=4)
def skin(tone: Colour, from_mm: float) -> Skin:
    """The part of the arm that lies past y = `from_mm`. `tone` is the colour of the back of the hand."""
    whole = flesh()
    kept, faces = np.unique(
        whole.faces[(whole.vertices_mm[whole.faces, 1] > from_mm).all(axis=1)], return_inverse=True
    )
    painter = _Painter(
        whole.vertices_mm[kept], vertex_normals(whole.vertices_mm, whole.faces)[kept], linear(tone)
    )
    painter.mottle()
    painter.draw_back_of_hand()
    for digit in range(5):
        painter.draw_joints(digit)
        painter.draw_nail(digit)
    vertices = painter.points + painter.normals * painter.relief_mm[:, None]
    return Skin(
        solid(vertices, faces.reshape(-1, 3), painter.albedo, painter.roughness, _TRANSLUCENCY),
        whole.weights[kept],
    )


class _Painter:
    def __init__(self, points: Floats, normals: Floats, tone: Floats) -> None:
        self.points, self.normals, self.tone = points, normals, tone
        self.albedo = np.tile(tone.astype(float), (len(points), 1))
        self.relief_mm = np.zeros(len(points))
        self.roughness = np.full(len(points), 0.56)
        self.wobble = noise(points, 5, seed=1)

    def tint(self, factor: Floats, amount: Floats) -> None:
        self.albedo *= 1 + (factor - 1) * amount[:, None]

    def paint(self, colour: Floats, amount: Floats) -> None:
        self.albedo += (colour - self.albedo) * amount[:, None]

    def mottle(self) -> None:
        points = self.points
        self.paint((_PALM + self.tone) / 2, ramp(self.normals[:, 2], 0.1, -0.5))
        self.tint(
            _BLOOD,
            0.14 * noise(points, 14, seed=2)
            + 0.09 * noise(points, 3.5, seed=3)
            + 0.22 * ramp(points[:, 1], 60, 150),
        )
        self.albedo *= 1 + (0.025 * noise(points, 22, seed=4) + 0.028 * noise(points, 1.3, seed=5))[:, None]
        self.tint(
            np.array([0.72, 0.62, 0.52]),
            0.7 * ramp(noise(points, 1.8, seed=6), 2.6, 3.6) * (self.normals[:, 2] > 0),
        )
        self.relief_mm += 0.035 * noise(points, (2.2, 1.3, 2.2), seed=7) + 0.12 * noise(points, 9, seed=8)
        self.roughness += 0.035 * noise(points, 2.5, seed=9)

    def draw_back_of_hand(self) -> None:
        back, flat, y = ramp(self.normals[:, 2], 0.2, 0.6), self.points[:, :2], self.points[:, 1]
        for knuckle in REST_JOINTS[KNUCKLES, :2]:
            tendon = (
                back
                * bell(distance_to_segment(flat, np.array([0.25 * knuckle[0], 10]), knuckle), 3.2)
                * ramp(y, 20, 72)
            )
            self.relief_mm += 0.75 * tendon
            self.tint(np.array([1.03, 1.06, 1.05]), tendon)
        winding = flat + 1.5 * noise(self.points, 11, seed=10)[:, None]
        gap = np.min(
            [distance_to_segment(winding, a, b) for path in map(np.array, _VEINS) for a, b in pairwise(path)],
            axis=0,
        )
        vein = back * bell(gap, 2.3) * ramp(y, 78, 55) * ramp(y, -40, 15)
        self.relief_mm += 0.5 * vein
        self.tint(_VEIN, 0.6 * vein)
        folds = bell(y + 2, 9) * ramp(np.cos((y + 0.7 * self.wobble) * 2 * np.pi / 6), 0.4, 1)
        self.relief_mm -= 0.1 * folds
        self.tint(_CREASE, 0.14 * folds)

    def draw_joints(self, digit: int) -> None:
        for segment in range(0 if digit else 1, 3):
            x, y, z = in_bone(self.points, bone_of(digit, segment)).T
            radius = DIGITS[digit].radii[segment]
            here = ramp(np.hypot(x, z), radius + 4.5, radius + 2.5)
            top = here * ramp(z, 0, 0.7 * radius) * bell(y + 1.5, (8, 7.5, 4.5)[segment])
            self.tint(_BLOOD * 0.93, 0.62 * top)
            # Creases bow away from the middle of the joint.
            across = (y + 1.5) * (1 + 0.008 * x * x) + 0.35 * self.wobble
            creases = top * ramp(np.cos(across * 2 * np.pi / 3.3), 0, 1) * (0.3, 1, 0.8)[segment]
            under = here * ramp(z, 0, -0.5 * radius) * bell(y - 1, 1.3) * (segment > 0)
            self.relief_mm += 0.45 * top - 0.26 * creases - 0.5 * under
            self.tint(_CREASE, 0.5 * creases + 0.7 * under)

    def draw_nail(self, digit: int) -> None:
        x, y, z = in_bone(self.points, bone_of(digit, 2)).T
        length, radius = DIGITS[digit].lengths[2], DIGITS[digit].radii[3]
        here = ramp(np.hypot(x, z), radius + 4.5, radius + 2.5) * (y < length + 10)
        self.tint(_BLOOD, 0.5 * here * ramp(y, 0.2 * length, length))
        half_length = 0.9 * radius
        along = (y - (length + 2.2 - half_length)) / half_length
        outline = np.cbrt(np.abs(x / (0.76 * radius)) ** 3 + np.abs(along) ** 3)
        here *= z > 0
        nail, rim = here * ramp(outline, 1.03, 0.9), here * bell(outline - 1.05, 0.11)
        self.paint(0.5 * _NAIL + 0.6 * self.tone, 0.9 * nail)
        self.paint(
            0.7 * _NAIL_EDGE + 0.4 * self.tone,
            nail * (0.85 * ramp(along, 0.6, 0.8) + 0.4 * ramp(along, -0.45, -0.7)),
        )
        self.tint(_CREASE, 0.75 * rim)
        self.relief_mm += nail * (0.25 + 0.5 * ramp(along, 0, 1) - self.relief_mm) - 0.3 * rim
        self.roughness += nail * (0.3 - self.roughness)
