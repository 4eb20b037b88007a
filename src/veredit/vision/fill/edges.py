"""Find straight edges that run into the hole, and say how they go on inside it."""

from dataclasses import dataclass
from itertools import combinations

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask
from veredit.vision.fill.grids import distance_to

_MIN_LENGTH = 0.025  # of the picture's long side
_MIN_CONTRAST = 14.0
_REACH = 4.0  # times its visible length that the border between two large surfaces goes on
_MAX_GAP = 12  # pixels between the end of an edge and the hole
_MAX_EDGES = 40


@dataclass
class _Ray:
    start_xy: Floats
    direction_xy: Floats
    seen: float
    """The length of the visible edge behind the start."""
    reach: float
    step: Floats
    """The change in colour across the edge, from the left of its direction to the right."""
    joined: bool = False

    @property
    def strength(self) -> float:
        return self.seen * float(np.linalg.norm(self.step))

    def at(self, distance: float) -> Floats:
        return self.start_xy + distance * self.direction_xy


def hidden_edges(features: Floats, unknown: Mask, ordinary: Floats) -> Floats:
    """(N, 2, 2) segments, each two xy points, along which edges cross the unknown area.

    Two edges that face each other are joined, and two that cross end in a corner.
    `features` must be smooth where it is unknown.
    """
    rays = _find_rays(features, unknown, ordinary)
    segments = _join_facing(rays)
    _stop_at_corners([ray for ray in rays if not ray.joined])
    segments += [(ray.at(-ray.seen), ray.at(0 if ray.joined else ray.reach)) for ray in rays]
    return np.array(segments, np.float32).reshape(-1, 2, 2)


def _find_rays(features: Floats, unknown: Mask, ordinary: Floats) -> list[_Ray]:
    clearance = distance_to(unknown)
    detector = cv2.createLineSegmentDetector(cv2.LSD_REFINE_STD)
    rays = []
    for channel, (gain, offset) in enumerate([(0.58, 0), (1, 128), (1, 128)]):
        plane = np.clip(features[..., channel] * gain + offset, 0, 255).astype(np.uint8)
        found = detector.detect(plane)[0]
        if found is None:
            continue
        ends = found.reshape(-1, 2, 2)
        for first, second in ends[np.hypot(*(ends[:, 0] - ends[:, 1]).T) > _MIN_LENGTH * max(plane.shape)]:
            rays += [_ray(*way, features, clearance, ordinary) for way in ((first, second), (second, first))]
    distinct: list[_Ray] = []
    for ray in sorted(filter(None, rays), key=lambda ray: -ray.seen):
        if not any(_same(ray, other) for other in distinct):
            distinct.append(ray)
    return distinct[:_MAX_EDGES]


def _ray(
    tail_xy: Floats, head_xy: Floats, features: Floats, clearance: Floats, ordinary: Floats
) -> _Ray | None:
    """The continuation of a segment past its head, if it is a clear edge that runs into the hole."""
    if _sample(clearance, head_xy[None])[0] > _MAX_GAP:
        return None
    length = float(np.hypot(*(head_xy - tail_xy)))
    direction = (head_xy - tail_xy) / length
    points = tail_xy + np.arange(length)[:, None] * direction
    points = points[_sample(clearance, points) > 2]
    if len(points) < _MIN_LENGTH * max(clearance.shape):
        return None
    side = 2.5 * np.array([-direction[1], direction[0]])
    left, right = points - side, points + side
    step = np.median(_sample(features, right) - _sample(features, left), axis=0)[:3]
    if np.linalg.norm(step) < _MIN_CONTRAST:
        return None
    # The outline of a small object ends sooner than the border between two large surfaces.
    trust = min(_sample(ordinary, left).mean(), _sample(ordinary, right).mean())
    ahead = points[-1] + np.arange((1 + _REACH * trust) * len(points))[:, None] * direction
    gaps = _sample(clearance, ahead)
    if not (gaps[: 3 * _MAX_GAP] == 0).any():
        return None
    entry = int(np.argmax(gaps == 0))
    beyond = np.flatnonzero(gaps[entry:] > 3)
    return _Ray(points[-1], direction, len(points), entry + beyond[0] if len(beyond) else len(ahead), step)


def _sample(image: Floats, points_xy: Floats) -> Floats:
    x, y = np.rint(points_xy).astype(np.intp).T
    return image[np.clip(y, 0, image.shape[0] - 1), np.clip(x, 0, image.shape[1] - 1)]


def _cross(a: Floats, b: Floats) -> float:
    return float(a[0] * b[1] - a[1] * b[0])


def _same(a: _Ray, b: _Ray) -> bool:
    apart = b.start_xy - a.start_xy
    parallel = a.direction_xy @ b.direction_xy > 0.99
    return bool(parallel and abs(_cross(a.direction_xy, apart)) < 1.5 and np.hypot(*apart) < 3 * _MAX_GAP)


def _join_facing(rays: list[_Ray]) -> list[tuple[Floats, Floats]]:
    pairs = []
    for a, b in combinations(rays, 2):
        apart = b.start_xy - a.start_xy
        gap = float(np.hypot(*apart))
        facing = a.direction_xy @ apart > 0 > b.direction_xy @ apart
        miss = max(abs(_cross(a.direction_xy, apart)), abs(_cross(b.direction_xy, apart)))
        if facing and a.step @ b.step < 0 and gap < 1.5 * (a.reach + b.reach) and miss < 2 + 0.12 * gap:
            pairs.append((miss, a, b))
    links = []
    for _, a, b in sorted(pairs, key=lambda pair: pair[0]):
        if not (a.joined or b.joined):
            a.joined = b.joined = True
            links.append((a.start_xy, b.start_xy))
    return links


def _stop_at_corners(rays: list[_Ray]) -> None:
    corners = []
    for a, b in combinations(rays, 2):
        sine = _cross(a.direction_xy, b.direction_xy)
        if abs(sine) > 0.2:
            apart = b.start_xy - a.start_xy
            corners.append((_cross(apart, b.direction_xy) / sine, _cross(apart, a.direction_xy) / sine, a, b))
    for along_a, along_b, a, b in sorted(corners, key=lambda corner: corner[0] + corner[1]):
        if 0 < along_a < a.reach and 0 < along_b < b.reach:
            # A weak edge ends at a strong one without ending it.
            if a.strength < 4 * b.strength:
                a.reach = along_a + 1
            if b.strength < 4 * a.strength:
                b.reach = along_b + 1
