from itertools import pairwise

import cv2
import numpy as np
import pytest
from skimage import data

from veredit.metrics.faces import face_quality, preserve_l1

DAMAGE = {
    "blur": (lambda rgb, sigma: cv2.GaussianBlur(rgb, (0, 0), sigma), [1, 2, 4]),
    "noise": (
        lambda rgb, sigma: np.random.default_rng(0).normal(rgb, sigma).clip(0, 255).astype(np.uint8),
        [3, 8, 16, 32],
    ),
    "jpeg": (
        lambda rgb, level: cv2.imdecode(cv2.imencode(".jpg", rgb, [cv2.IMWRITE_JPEG_QUALITY, level])[1], 1),
        [50, 25, 8],
    ),
}


def grey_row(values):
    return np.repeat(np.rint(255 * np.array(values)).astype(np.uint8)[None, :, None], 3, axis=2)


def test_preserve_l1_divides_by_the_pixels_outside_the_mask():
    source, result = grey_row([0.2, 0.4, 0.6, 0.8]), grey_row([0.9, 0.5, 0.6, 0.6])
    assert preserve_l1(source, result, np.array([[1, 0, 0, 0]], bool)) == pytest.approx(0.1, abs=1e-3)


def test_preserve_l1_has_no_value_under_a_full_mask():
    assert preserve_l1(grey_row([0, 1]), grey_row([1, 0]), np.ones((1, 2), bool)) is None
    assert preserve_l1(grey_row([0, 1]), grey_row([1, 0]), np.zeros((1, 2), bool)) == 1


def test_preserve_l1_refuses_two_sizes():
    with pytest.raises(ValueError, match="one shape"):
        preserve_l1(grey_row([0, 1]), grey_row([1]), np.ones((1, 2), bool))


def qualities(rgb, window, damage):
    spoil, levels = DAMAGE[damage]
    return [face_quality(it[window]).overall for it in (rgb, *(spoil(rgb, level) for level in levels))]


@pytest.mark.parametrize("damage", DAMAGE)
def test_quality_falls_with_damage(damage):
    found = qualities(data.astronaut(), np.s_[61:190, 171:280], damage)
    assert all(first > second for first, second in pairwise(found))
    assert found[-1] < found[0] / 2


@pytest.mark.parametrize("damage", DAMAGE)
def test_quality_falls_with_damage_to_studio_portraits(damage, shared):
    files = sorted((shared / "data/faces/neutral").iterdir())[::6]
    found = [
        qualities(cv2.imread(str(it))[..., ::-1].copy(), np.s_[110:400, 150:365], damage) for it in files
    ]
    assert (np.diff(np.mean(found, axis=0)) < -0.05).all()
    assert all(it[-1] < it[0] / 2 for it in found)


@pytest.mark.parametrize("shape", [(1, 1, 3), (3, 400, 3), (200, 200, 3)])
def test_a_blank_picture_has_no_quality(shape):
    assert face_quality(np.full(shape, 128, np.uint8)).overall == 0
