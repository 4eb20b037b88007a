import numpy as np
import pytest
from skimage.color import deltaE_cie76, rgb2lab

from veredit.metrics.replacement import colour_distance, replaced_share, spoilt_share


@pytest.fixture
def scene():
    source = np.full((100, 200, 3), 60, np.uint8)
    human = np.zeros((100, 200), bool)
    human[40:60, 20:60] = True
    source[human] = (210, 160, 130)
    return source, human


def test_colour_distance_agrees_with_scikit_image():
    one, other = np.random.default_rng(0).integers(0, 256, (2, 20, 20, 3), np.uint8)
    assert colour_distance(one, other) == pytest.approx(deltaE_cie76(rgb2lab(one), rgb2lab(other)), abs=0.6)


def test_replaced_counts_visible_changes_only(scene):
    source, human = scene
    result = source.copy()
    result[40:60, 20:30] = 0
    result[40:60, 30:60] += 2
    assert replaced_share(source, result, human) == 0.25


def test_skin_on_a_skin_coloured_table_proves_nothing(scene):
    _, human = scene
    table = np.full((100, 200, 3), (210, 160, 130), np.uint8)
    assert replaced_share(table, 255 - table, human) is None


def test_changes_near_the_human_do_not_spoil_the_scene(scene):
    source, human = scene
    near, far = source.copy(), source.copy()
    near[40:60, 60:88] = 255
    far[:, 100:] = 255
    assert spoilt_share(source, near, human) == 0
    assert 0.6 < spoilt_share(source, far, human) < 0.75
    assert spoilt_share(source, far, np.ones_like(human)) is None
