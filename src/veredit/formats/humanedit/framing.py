"""Finding the truth's frame in the photo, of which it may be a scaled, cropped or padded copy."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from veredit.core.arrays import Floats, Mask, Rgb
from veredit.vision import shapes

Window = tuple[float, float, float, float]
"""Left, top, right and bottom in the photo's pixels. Where the truth is padded, it passes the border."""

_COMPARED_PX = 192
_MATCHED_PX = 768
_CAP = 32.0  # grey levels: a changed pixel counts no more, so that an edit cannot outweigh the scene
_SAME = 1.5  # a misfit that ends the search
_LINED_UP = 12.0
_CLEARLY = 0.8
_FEWEST_MATCHES = 8
_SLIGHT = 0.005  # of a side: an edge so near the photo's border is taken to lie on it


@dataclass(frozen=True)
class Framing:
    window: Window
    misfit: float
    """The mean difference in grey levels, outside the edit."""

    @property
    def is_found(self) -> bool:
        return self.misfit < _LINED_UP


def find_framing(photo: Rgb, truth: Rgb, edited: Mask | None) -> Framing:
    """The whole photo, unless another window fits clearly better. `edited` has the truth's size."""
    small_photo, small_truth = (_grey(picture, _MATCHED_PX) for picture in (photo, truth))
    scale = np.divide(small_photo.shape[::-1], photo.shape[1::-1])
    target = shapes.shrunk(small_truth, _COMPARED_PX)
    kept = np.ones(target.shape, bool)
    if edited is not None and edited.mean() < 0.95:
        kept = ~shapes.resized_mask(edited, *target.shape[::-1])

    def tried(window: Window) -> Framing:
        view, covered = seen_through(small_photo, _scaled(window, scale), target.shape[::-1])
        apart = np.minimum(cv2.absdiff(view, target), _CAP)[covered & kept]
        return Framing(window, float(apart.mean()) if apart.size > 0.2 * kept.sum() else _CAP)

    best = whole = tried((0, 0, photo.shape[1], photo.shape[0]))
    for window in _windows(photo, truth, small_photo, small_truth):
        other = tried(window)
        if other.is_found and other.misfit < _CLEARLY * best.misfit:
            best = other
        if best.misfit < _SAME:
            break
    at_border = np.abs(np.subtract(best.window, whole.window)) < _SLIGHT * np.tile(photo.shape[1::-1], 2)
    left, top, right, bottom = np.where(at_border, whole.window, best.window).tolist()
    return Framing((left, top, right, bottom), best.misfit)


def seen_through(photo: Rgb, window: Window, size_wh: tuple[int, ...]) -> tuple[Rgb, Mask]:
    """The window at this size, black beyond the photo, and where the photo covers it."""
    near, far, limit = np.array(window[:2], float), np.array(window[2:], float), photo.shape[1::-1]
    zoom = np.array(size_wh) / (far - near)
    start, stop = (np.rint((np.clip(it, 0, limit) - near) * zoom).astype(int) for it in (near, far))
    view, covered = np.zeros((*size_wh[::-1], *photo.shape[2:]), np.uint8), np.zeros(size_wh[::-1], bool)
    if (stop > start).all():
        box = np.clip([start / zoom + near, stop / zoom + near], 0, limit).ravel()
        place = np.s_[start[1] : stop[1], start[0] : stop[0]]
        part = Image.fromarray(photo).resize(tuple(stop - start), Image.Resampling.BICUBIC, tuple(box))
        view[place], covered[place] = np.asarray(part), True
    return view, covered


def _grey(picture: Rgb, longer_side_px: int) -> Rgb:
    return shapes.shrunk(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), longer_side_px)


def _windows(photo: Rgb, truth: Rgb, small_photo: Rgb, small_truth: Rgb) -> Iterator[Window]:
    """The cheap guesses first: the centre crop, the padded whole, then matched points or a sliding crop."""
    photo_wh, truth_wh = np.array(photo.shape[1::-1], float), np.array(truth.shape[1::-1], float)
    crop_wh, padded_wh = (truth_wh * pick(photo_wh / truth_wh) for pick in (min, max))
    for size_wh in (crop_wh, padded_wh):
        yield _window((photo_wh - size_wh) / 2, size_wh)
    if matched := _matched(small_truth, small_photo):
        enlarged = photo_wh / small_photo.shape[::-1]
        yield _window(matched[0] * enlarged, matched[1] * enlarged)
    elif (photo_wh - crop_wh).max() > 1:
        for share in np.linspace(0, 1, 65):
            yield _window((photo_wh - crop_wh) * share, crop_wh)


def _window(corner: Floats, size_wh: Floats) -> Window:
    return float(corner[0]), float(corner[1]), float(corner[0] + size_wh[0]), float(corner[1] + size_wh[1])


def _scaled(window: Window, scale: Floats) -> Window:
    return _window(window[:2] * scale, np.subtract(window[2:], window[:2]) * scale)


def _matched(truth: Rgb, photo: Rgb) -> tuple[Floats, Floats] | None:
    """The truth's corner and size in the photo, by the points that both show."""
    finder = cv2.SIFT_create(1000, contrastThreshold=0.02, enable_precise_upscale=True)
    (ours, our_looks), (theirs, their_looks) = (finder.detectAndCompute(it, None) for it in (truth, photo))
    if min(len(ours), len(theirs)) < _FEWEST_MATCHES:
        return None
    rivals = cv2.BFMatcher().knnMatch(our_looks, their_looks, k=2)
    matches = [first for first, second in rivals if first.distance < 0.75 * second.distance]
    if len(matches) < _FEWEST_MATCHES:
        return None
    starts = np.array([ours[it.queryIdx].pt for it in matches]) + 0.5
    ends = np.array([theirs[it.trainIdx].pt for it in matches]) + 0.5
    transform, agreeing = cv2.estimateAffine2D(starts, ends, ransacReprojThreshold=1.5)
    if transform is None or agreeing.sum() < _FEWEST_MATCHES or not (np.diag(transform) > 0.01).all():
        return None
    scale, inliers = np.diag(transform), agreeing.ravel() > 0
    return np.median((ends - starts * scale)[inliers], axis=0), scale * truth.shape[::-1]
