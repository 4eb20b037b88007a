import math

import numpy as np
import pytest
from skimage import data
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

from veredit.metrics.similarity import l1, l2, psnr, ssim

NOISE = np.random.default_rng(0).integers(0, 256, (2, 40, 53, 3), np.uint8)
WHITE, CHECKED = (
    np.full((20, 20, 3), 255, np.uint8),
    (np.indices((20, 20, 3)).sum(0) % 2 * 255).astype(np.uint8),
)
PHOTO = data.coffee()
PAIRS = {
    "noise": NOISE,
    "one window": NOISE[:, :7, :7],
    "views of a photo": (PHOTO[:99, 2:], PHOTO[1:100, :-2]),
    "black and white": (WHITE, ~WHITE),
    "the largest sums": (WHITE, WHITE - CHECKED // 255),
    "the largest variances": (CHECKED, ~CHECKED),
}


@pytest.mark.parametrize("pair", PAIRS.values(), ids=PAIRS)
def test_they_agree_with_scikit_image_and_numpy(pair):
    a, b = pair
    assert ssim(a, b) == pytest.approx(structural_similarity(a, b, channel_axis=2), abs=1e-6)
    assert psnr(a, b) == pytest.approx(peak_signal_noise_ratio(a, b))
    assert l1(a, b) == pytest.approx(np.abs(a / 255 - b / 255).mean())
    assert l2(a, b) == pytest.approx(np.square(a / 255 - b / 255).mean())


def test_equal_pictures_are_perfect():
    assert (ssim(PHOTO, PHOTO), psnr(PHOTO, PHOTO), l1(PHOTO, PHOTO)) == (pytest.approx(1), math.inf, 0)


def test_psnr_counts_only_the_masks_pixels():
    a, b = NOISE
    where = a[..., 0] > 200
    assert psnr(a, b, where) == pytest.approx(peak_signal_noise_ratio(a[where], b[where]))
    assert psnr(a, b, np.zeros_like(where)) is None


def test_a_picture_narrower_than_the_window_has_no_ssim():
    assert ssim(*NOISE[:, :, :6]) is None


@pytest.mark.parametrize("measure", [l1, l2, psnr, ssim])
@pytest.mark.parametrize("other", [NOISE[1, 1:], NOISE[1] / 255, NOISE[1, ..., 0]])
def test_another_size_or_type_is_refused(measure, other):
    with pytest.raises(ValueError, match="Expected"):
        measure(NOISE[0], other)
