import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from veredit.metrics.undrifting import undrift

draw = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[1] / "drawn_limbs.py")))
SOURCE = draw.with_human(draw.table())


@pytest.mark.parametrize("zooms", [(1.02, 1.02), (1.15, 1), (1.3, 1.3), (0.85, 0.85)])
def test_a_zoom_is_found_whatever_the_tone(zooms):
    result = undrift(SOURCE, draw.warmer(draw.zoomed(SOURCE, *zooms)), None, draw.hand()).result
    assert result.motion[:, :2] == pytest.approx(np.diag(zooms), abs=0.01)
    assert result.cropped_off.mean() == pytest.approx(max(1 - 1 / np.prod(zooms), 0), abs=0.02)
    assert np.median(result.from_source) < 2


def test_a_mask_is_moved_back_with_its_picture():
    result = undrift(SOURCE, draw.shifted(SOURCE, 6, -4), None, draw.hand()).result
    assert (result.moved_back(draw.shifted(draw.thing(), 6, -4)) == draw.thing()).all()


def test_an_edit_of_the_hand_is_not_taken_for_drift():
    result = undrift(SOURCE, draw.jpeg(draw.with_robot(draw.table()), 90), None, draw.hand()).result
    assert result.motion is None
    assert np.median(result.from_source[draw.hand(with_arm=False)]) > 40


def test_a_scene_is_lost_only_if_the_truth_keeps_it():
    other = np.random.default_rng(0).integers(0, 256, SOURCE.shape, np.uint8)
    assert undrift(SOURCE, other, SOURCE, draw.hand()).is_scene_lost
    assert not undrift(SOURCE, other, other, draw.hand()).is_scene_lost
