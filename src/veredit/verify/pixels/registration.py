"""Finding the source in the result.

The source's landmarks are tracked from a first guess, and an affine transform is fitted to those that are
found. The first guess is the same view. If that fails, flips, turns and matched keypoints give others.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.verify.pixels.geometry import Geometry, Size, corners, fitting, moved, pulled, size_of
from veredit.verify.pixels.planes import correlation, grey, local_mean, local_rms, resized, smooth
from veredit.vision.shapes import shrunk_size

_SIDE_PX = 512
_THUMBNAIL_PX = 64
_PATCH_PX = 15
_GRID = 16  # one landmark for each square of this many by this many
_FEWEST = 8  # landmarks that make a fit
_FOUND = 0.6  # the correlation of a landmark's patch with its match
_CONVINCING = 0.55  # the share of found landmarks that ends the search
_STILL_PX = 0.2  # a smaller movement of every corner is the tracker's own error


class Landmarks:
    """What registration needs of a source."""

    def __init__(self, rgb: Rgb) -> None:
        self.size_wh = size_of(rgb)
        self.grey = resized(grey(rgb), *shrunk_size(*self.size_wh, _SIDE_PX))
        self.relief = _relief(self.grey)
        self.points_px = _landmarks(self.grey)
        self.patches = _patches(self.relief, self.points_px)
        self.outlines = _outlines(self.grey)

    @cached_property
    def keypoints(self) -> tuple[Floats, Rgb]:
        return _keypoints(self.relief)


@dataclass(frozen=True, eq=False)
class _Fit:
    transform: Floats
    """From the landmarks' picture to the view of the result."""
    found: Mask
    """For each landmark."""

    @property
    def count(self) -> int:
        return int(self.found.sum())


def register(source: Landmarks, result: Rgb) -> Geometry:
    own_wh, result_wh = size_of(source.grey), size_of(result)
    view = resized(grey(result), *_view_size(own_wh, result_wh))
    same_view = fitting(own_wh, size_of(view))
    fit = _Fit(same_view, np.zeros(len(source.points_px), bool))
    measurable = len(source.points_px) >= _FEWEST and min(result_wh) >= _PATCH_PX
    if measurable:
        fit = _search(source, view, same_view)
    likeness = _likeness(source, view, fit.transform)
    support = fit.count / max(len(source.points_px), 1)
    transform = fitting(size_of(view), result_wh) @ fit.transform @ fitting(source.size_wh, own_wh)
    related = not measurable or fit.count >= _FEWEST or likeness > 0.2
    return Geometry(
        _snapped(transform, source.size_wh, result_wh), source.size_wh, result_wh, support, likeness, related
    )


def _view_size(own_wh: Size, result_wh: Size) -> Size:
    """The result at about the source's scale, in its own proportions."""
    scale = np.sqrt(np.prod(own_wh, dtype=float) / np.prod(result_wh, dtype=float))
    width, height = (int(np.clip(round(size * scale), 1, 4 * _SIDE_PX)) for size in result_wh)
    return width, height


def _search(source: Landmarks, view: Floats, same_view: Floats) -> _Fit:
    relief = _relief(view)
    enough = _CONVINCING * len(source.points_px)
    unmoved = _Fit(
        same_view, _found(source, pulled(relief, same_view, size_of(source.grey)), source.points_px)
    )
    best = _tracked(source, relief, same_view)
    if best.count < enough:
        for guess in _guesses(source, view, relief):
            fit = _tracked(source, relief, guess)
            if fit.count > 1.2 * best.count + 2:
                best = fit
            if best.count >= enough:
                break
    if best.count < _FEWEST:
        return unmoved
    if _gap_px(best.transform, same_view, size_of(source.grey)) > 1:
        best = max(_tracked(source, relief, best.transform, levels=0), best, key=lambda fit: fit.count)
    return unmoved if _only_a_thing_moved(source, view, best, unmoved) else best


def _only_a_thing_moved(source: Landmarks, view: Floats, fit: _Fit, unmoved: _Fit) -> bool:
    """Whether the fit follows an object, or its own errors, while the scene stays where it was."""
    own_wh = size_of(source.grey)
    gaps = np.hypot(*(moved(fit.transform, source.points_px) - moved(unmoved.transform, source.points_px)).T)
    if np.median(gaps[fit.found]) < _STILL_PX and unmoved.count >= 0.9 * fit.count:
        return True
    if np.count_nonzero(unmoved.found & ~fit.found & (gaps > 3)) >= max(_FEWEST, 0.3 * fit.count):
        return True
    hull_px2 = cv2.contourArea(cv2.convexHull(source.points_px[fit.found]))
    if np.median(gaps[fit.found]) < 4 or hull_px2 > 0.4 * np.prod(own_wh):
        return False
    differs = np.abs(pulled(view, unmoved.transform, own_wh) - source.grey) > 8
    margin = max(min(own_wh) // 25, 1)
    inner = differs[margin:-margin, margin:-margin]
    return bool(differs.sum() - inner.sum() < 0.01 * (differs.size - inner.size))


def _tracked(source: Landmarks, relief: Rgb, guess: Floats, levels: int = 3) -> _Fit:
    points, nothing = source.points_px, _Fit(guess, np.zeros(len(source.points_px), bool))
    seen = pulled(relief, guess, size_of(source.relief))
    stop = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 0.02)
    window = (_PATCH_PX, _PATCH_PX)
    ends = cv2.calcOpticalFlowPyrLK(
        source.relief, seen, points - 0.5, None, winSize=window, maxLevel=levels, criteria=stop
    )[0]
    ends = np.nan_to_num(ends.reshape(-1, 2)) + 0.5
    found = _found(source, seen, ends)
    if found.sum() < _FEWEST:
        return nothing
    step = _simplest_fit(points[found], ends[found])
    if step is None or not _plausible(guess @ step):
        return nothing
    return _Fit(guess @ step, found & (np.hypot(*(moved(step, points) - ends).T) < 1.2))


def _simplest_fit(starts: Floats, ends: Floats) -> Floats | None:
    """A shift, unless an affine transform is clearly better: few landmarks cannot pin six numbers down."""
    shift = np.eye(3)
    shift[:2, 2] = np.median(ends - starts, axis=0)
    affine, _ = cv2.estimateAffine2D(starts, ends, ransacReprojThreshold=0.8, maxIters=500)
    if affine is None or not np.isfinite(affine).all():
        return None
    affine = np.vstack([affine, (0, 0, 1)])
    by_shift, by_affine = (
        np.minimum(np.hypot(*(moved(fit, starts) - ends).T), 1).mean() for fit in (shift, affine)
    )
    return affine if by_affine < (0.9 - 3 / len(starts)) * by_shift - 0.02 else shift


def _plausible(transform: Floats) -> bool:
    most, least = np.linalg.svd(transform[:2, :2], compute_uv=False)
    return bool(0.15 < least <= most < min(7, 3 * least))


def _found(source: Landmarks, seen: Rgb, points_px: Floats) -> Mask:
    return correlation(source.patches, _patches(seen, points_px), floor=10) > _FOUND


def _guesses(source: Landmarks, view: Floats, relief: Rgb) -> Iterator[Floats]:
    own_wh, (width, height) = size_of(source.grey), size_of(view)
    turns = [np.array(turn) for turn in _TURNS]
    centred = np.array([[2 / own_wh[0], 0, -1], [0, 2 / own_wh[1], -1], [0, 0, 1]])
    to_view = np.array([[width / 2, 0, width / 2], [0, height / 2, height / 2], [0, 0, 1]])
    turns = [to_view @ turn @ centred for turn in turns]
    likenesses = [_likeness(source, view, turn) for turn in turns]
    if max(likenesses) > 0.3:
        yield turns[int(np.argmax(likenesses))]
    for mirror in (np.eye(3), np.array([[-1.0, 0, width], [0, 1, 0], [0, 0, 1]])):
        guess = _matched(source.keypoints, _keypoints(pulled(relief, mirror, (width, height))))
        if guess is not None:
            yield mirror @ guess


_TURNS = [
    [[*first, 0], [*second, 0], [0, 0, 1]]
    for x in (1, -1)
    for y in (1, -1)
    for first, second in (((x, 0), (0, y)), ((0, x), (y, 0)))
][1:]


def _keypoints(relief: Rgb) -> tuple[Floats, Rgb]:
    nothing = np.empty((0, 2), np.float32), np.empty((0, 32), np.uint8)
    if min(relief.shape) < 48:
        return nothing
    finder = cv2.ORB_create(700, 1.25, 7, edgeThreshold=16, fastThreshold=15)
    points, descriptors = finder.detectAndCompute(relief, None)
    return nothing if descriptors is None else (cv2.KeyPoint_convert(points) + 0.5, descriptors)


def _matched(source: tuple[Floats, Rgb], view: tuple[Floats, Rgb]) -> Floats | None:
    if min(len(source[0]), len(view[0])) < _FEWEST:
        return None
    nearest = cv2.BFMatcher(cv2.NORM_HAMMING).knnMatch(source[1], view[1], k=2)
    pairs = np.array([(a.queryIdx, a.trainIdx) for a, b in nearest if a.distance < 0.85 * b.distance])
    if len(pairs) < 6:
        return None
    starts, ends = source[0][pairs[:, 0]], view[0][pairs[:, 1]]
    best, most = None, 4.0
    for estimate, handicap in ((cv2.estimateAffinePartial2D, 1.0), (cv2.estimateAffine2D, 1.3)):
        affine, agree = estimate(starts, ends, ransacReprojThreshold=3, maxIters=800)
        if (
            affine is not None
            and np.isfinite(affine).all()
            and agree.sum() > handicap * most
            and _plausible(affine)
        ):
            best, most = np.vstack([affine, (0, 0, 1)]), agree.sum()
    return best


def _snapped(transform: Floats, source_wh: Size, result_wh: Size) -> Floats:
    """The same view, or a move by whole pixels, if the fit is as good as one. They need no resampling."""
    sampling = np.sqrt(abs(np.linalg.det(transform[:2, :2])))
    whole = transform.round()
    centre = np.array(source_wh) / 2
    whole[:2, 2] = np.round(moved(transform, centre) - whole[:2, :2] @ centre)
    for exact in (fitting(source_wh, result_wh), whole):
        if _gap_px(transform, exact, source_wh) < _STILL_PX * sampling:
            return exact
    return transform


def _gap_px(first: Floats, second: Floats, size_wh: Size) -> float:
    points = corners((0, 0, *size_wh))
    return float(np.hypot(*(moved(first, points) - moved(second, points)).T).max())


def _relief(plane: Floats) -> Rgb:
    """Detail at an even contrast, which exposure and colour do not alter."""
    detail = smooth(plane, 1.0) - local_mean(plane, 17)
    return cv2.convertScaleAbs(np.maximum(detail / (local_rms(detail, 25) + 3) + 2.6, 0), alpha=49)


def _landmarks(plane: Floats) -> Floats:
    """(N, 2) the best corner in each square of a grid, so that no one object outvotes the scene."""
    margin = _PATCH_PX // 2 + 1
    if min(plane.shape) < 4 * margin:
        return np.empty((0, 2), np.float32)
    half = cv2.pyrDown(plane)
    strength = cv2.cornerMinEigenVal(half, 5)[margin // 2 : -margin // 2, margin // 2 : -margin // 2]
    side = int(np.clip(np.sqrt(strength.size) // _GRID, 3, min(strength.shape)))
    rows, columns = (size // side for size in strength.shape)
    squares = strength[: rows * side, : columns * side].reshape(rows, side, columns, side)
    squares = squares.transpose(0, 2, 1, 3).reshape(rows * columns, -1)
    (row, column), (down, across) = (
        np.divmod(np.arange(len(squares)), columns),
        np.divmod(squares.argmax(1), side),
    )
    points = 2 * np.stack([column * side + across, row * side + down], axis=1) + margin + 0.5
    return points[squares.max(axis=1) > 1.0].astype(np.float32)


def _patches(relief: Rgb, points_px: Floats) -> Floats:
    """(N, pixels) the square round each point."""
    if not len(points_px):
        return np.empty((0, _PATCH_PX**2), np.float32)
    down, across = np.indices((_PATCH_PX, _PATCH_PX), np.float32).reshape(2, 1, -1) - _PATCH_PX / 2
    patches = cv2.remap(
        relief, points_px[:, :1] + across, points_px[:, 1:] + down, cv2.INTER_LINEAR, borderValue=127
    )
    return patches.astype(np.float32)


def _outlines(plane: Floats) -> Floats:
    """The directions of a thumbnail's edges, as doubled angles: light on dark equals dark on light."""
    thumbnail = smooth(resized(plane, _THUMBNAIL_PX, _THUMBNAIL_PX), 0.7)
    across, down = (cv2.Sobel(thumbnail, cv2.CV_32F, x, 1 - x, scale=1 / 8) for x in (1, 0))
    doubled = np.stack([across**2 - down**2, 2 * across * down]) / (across**2 + down**2 + 4)
    return np.stack([part - local_mean(part, 11) for part in doubled]).ravel()


def _likeness(source: Landmarks, view: Floats, transform: Floats) -> float:
    return float(correlation(source.outlines, _outlines(pulled(view, transform, size_of(source.grey)))))
