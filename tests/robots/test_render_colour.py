import numpy as np
import pytest
from skimage.color import rgb2xyz

from veredit.core.colour import to_linear, to_srgb

LEVELS = np.arange(256, dtype=np.uint8)
GREYS = np.dstack([LEVELS] * 3)


@pytest.mark.parametrize("levels", [LEVELS, GREYS, GREYS[:, ::-2], GREYS[:0]])
def test_every_level_comes_back(levels):
    assert to_linear(levels).dtype == np.float32
    assert np.array_equal(to_srgb(to_linear(levels)), levels)


def test_linear_grey_is_the_luminance_that_scikit_image_computes():
    assert to_linear(GREYS)[..., 1] == pytest.approx(rgb2xyz(GREYS)[..., 1], abs=1e-6)


def test_light_out_of_range_is_clipped():
    assert to_srgb(np.array([-1, np.nan, 0.5, 7, np.inf])).tolist() == [0, 0, 188, 255, 255]
