import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from skimage.color import deltaE_cie76, rgb2lab

from veredit.core.video import open_clip
from veredit.metrics.flicker import WORST, Frame, flicker

draw = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[1] / "drawn_limbs.py")))
SCENE = draw.table()


def frame(camera_px=0, hand_px=0, jump_px=0, colour=draw.STEEL):
    scene = draw.shifted(SCENE, camera_px)
    human = draw.shifted(draw.hand(), camera_px + hand_px)
    source = draw.over(scene, draw.shifted(draw.with_human(SCENE), camera_px + hand_px), human)
    edit = draw.with_robot(scene, camera_px + hand_px + jump_px, colour=colour)
    return Frame(source, edit, human | draw.shifted(human, jump_px))


def test_a_still_clip_and_an_unedited_one_have_none():
    assert flicker(frame(), frame()) == (0, 0)
    before, after = (Frame(it.source, it.source, it.roi) for it in (frame(), frame(7, 5)))
    assert flicker(before, after) == (0, 0)


@pytest.mark.parametrize(("camera_px", "hand_px"), [(7, 0), (0, 5), (-9, 4)])
def test_a_steady_edit_has_little_when_the_camera_and_the_hand_move(camera_px, hand_px):
    inside, outside = flicker(frame(), frame(camera_px, hand_px))
    assert inside < 1.5
    assert outside < 0.1


def test_a_change_of_the_whole_picture_is_its_colour_distance():
    before = frame()
    brighter = np.clip(before.prediction.astype(int) + 15, 0, 255).astype(np.uint8)
    distance = deltaE_cie76(rgb2lab(before.prediction), rgb2lab(brighter))
    expected = distance[before.roi].mean(), distance[~before.roi].mean()
    assert flicker(before, Frame(before.source, brighter, before.roi)) == pytest.approx(expected, rel=0.1)


@pytest.mark.parametrize(
    "faults",
    [[{"jump_px": it} for it in (0, 4, 12)], [{"colour": np.add(draw.STEEL, it)} for it in (0, 15, 40)]],
    ids=["jumps", "changes colour"],
)
def test_a_robot_that_flickers_counts_by_how_much_and_in_the_roi_alone(faults):
    inside, outside = zip(*(flicker(frame(), frame(7, 3, **fault)) for fault in faults), strict=True)
    assert (np.diff(inside) > 2).all()
    assert max(outside) < 0.1


def test_a_frozen_edit_of_a_moving_clip_flickers():
    before, after = frame(), frame(9, 5)
    assert min(flicker(before, Frame(after.source, before.prediction, after.roi))) > 1


def test_it_is_capped():
    before = frame()
    black, white = (Frame(before.source, np.full_like(SCENE, it), before.roi) for it in (0, 255))
    assert flicker(black, white) == (WORST, WORST)


@pytest.mark.parametrize(("side_px", "expected"), [(0, (None, 0)), (5, (None, 0)), (480, (0, None))])
def test_an_empty_or_tiny_region_has_no_value(side_px, expected):
    roi = np.zeros(draw.SHAPE, bool)
    roi[:side_px, :side_px] = True
    assert flicker(Frame(SCENE, SCENE, roi), Frame(SCENE, SCENE, roi)) == expected


def test_a_turning_head_is_no_flicker_and_a_flash_is(shared):
    clip = open_clip(shared / "data" / "ego-clips" / "moving-camera" / "spray_bottle.mp4")
    sources = list(clip.frames({12, 13}))
    everything = np.ones(sources[0].shape[:2], bool)
    before, after = (Frame(it, it[..., ::-1].copy(), everything) for it in sources)
    assert flicker(before, after)[0] < 0.5
    assert flicker(before, Frame(after.source, draw.warmer(after.prediction), everything))[0] > 3
