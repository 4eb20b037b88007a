import runpy
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from veredit.bench.handedit.additions import METRICS, Frame, flicker_columns, still_columns
from veredit.core.images import read_mask, read_picture
from veredit.metrics.embodiment import removal

draw = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / "drawn_limbs.py")))

GONE, CONTACT, TIPS = "Human-Gone", "Contact-Error", "Fingertip-Error"
SCENE = draw.table()
SOURCE, TRUTH = draw.with_human(SCENE), draw.with_robot(SCENE)
MASKS = {"human": draw.hand(), "robot": draw.hand(with_arm=False), "objects": draw.thing()}
WORST = {GONE: 0, CONTACT: 10, TIPS: 10}
with_and_without_truth = pytest.mark.parametrize("truth", [TRUTH, None], ids=["truth", "no truth"])


def score(prediction, truth=TRUTH, source=SOURCE, **changes):
    return still_columns(source, prediction, truth, **MASKS | changes)


def speck(side_px):
    mask = np.zeros(draw.SHAPE, bool)
    mask[150 : 150 + side_px, 240 : 240 + side_px] = True
    return mask


def test_the_truth_is_best_and_doing_nothing_is_worst():
    assert score(TRUTH) == {GONE: 1, CONTACT: 0, TIPS: 0}
    assert score(SOURCE) == WORST


def test_the_declared_metrics_are_the_columns():
    frame = Frame(SOURCE, TRUTH, draw.hand())
    assert [it.name for it in METRICS] == [*score(TRUTH), *flicker_columns(frame, frame)]


def test_wood_fools_the_official_removal_and_not_ours():
    wood = draw.table(draw.SKIN)
    assert removal(wood, draw.hand()) < 0.05
    assert score(wood, None, draw.with_human(wood))[GONE] > 0.9
    assert score(draw.with_human(wood), None, draw.with_human(wood))[GONE] == 0


@pytest.mark.parametrize("colour", [draw.GLOVE, (40, 28, 22)], ids=["glove", "dark skin"])
def test_a_hand_of_any_colour_that_stays_is_not_gone(colour):
    source = draw.with_human(SCENE, colour)
    assert removal(source, draw.hand()) > 0.9
    assert score(source, None, source)[GONE] == 0
    assert score(SCENE, None, source)[GONE] > 0.95


@with_and_without_truth
def test_a_hand_in_another_colour_is_neither_gone_nor_a_robot(truth):
    columns = score(draw.with_human(SCENE, (130, 130, 140)), truth)
    assert columns == pytest.approx(WORST, abs=0.05)


@with_and_without_truth
@pytest.mark.parametrize("row", [150, 190, 230])
def test_what_is_left_of_the_human_counts_by_its_area(truth, row):
    left = draw.hand()
    left[:row] = False
    expected = 1 - left.sum() / draw.hand().sum()
    assert score(draw.over(TRUTH, SOURCE, left), truth)[GONE] == pytest.approx(expected, abs=0.05)


@with_and_without_truth
def test_scene_inside_a_loose_mask_need_not_change(truth):
    loose = cv2.dilate(draw.hand().view(np.uint8), np.ones((9, 9))) > 0
    assert score(TRUTH, truth, human=loose)[GONE] > 0.93


@pytest.mark.parametrize("drift", draw.DRIFTS.values(), ids=draw.DRIFTS)
def test_drift_neither_helps_doing_nothing_nor_harms_a_good_edit(drift):
    assert score(drift(SOURCE)) == pytest.approx(WORST, abs=0.03)
    good = score(drift(TRUTH))
    assert good[GONE] > 0.97
    assert max(good[CONTACT], good[TIPS]) < 0.3


@pytest.mark.parametrize("level", [0, 128, 255])
def test_a_blank_picture_is_worst(level):
    assert score(np.full_like(SOURCE, level)) == WORST


def test_erasing_without_a_robot_removes_but_touches_nothing():
    assert score(SCENE) == pytest.approx(WORST | {GONE: 1}, abs=0.02)


@pytest.mark.parametrize("has_mask", [False, True])
def test_errors_grow_with_a_shift_and_never_exceed_it(has_mask):
    shifts_px, found = np.array([6, 12, 24]), []
    for down_px in shifts_px:
        mask = draw.shifted(MASKS["robot"], 0, down_px) if has_mask else None
        columns = score(draw.with_robot(SCENE, 0, down_px), predicted_robot=mask)
        found.append([columns[CONTACT], columns[TIPS]])
    shares = np.array(found) / (shifts_px[:, None] / draw.UNIT_PX)
    assert (np.diff(found, axis=0) > 0.5).all()
    assert shares.min() > 0.6
    assert shares.max() < 1.1


@with_and_without_truth
def test_known_fingertips_notice_short_fingers(truth):
    right, short = (
        score(draw.with_robot(SCENE, shorter_px=it), truth, fingertips=draw.TIPS)[TIPS] for it in (0, 22)
    )
    assert right < 0.3
    assert 2 < short < 22 / draw.UNIT_PX + 0.3


@pytest.mark.parametrize("tips", [[(20, 20)], [(-5, 100), (9000, 1)], [(np.nan, np.nan)]])
def test_fingertips_that_the_true_robot_does_not_reach_are_not_held_against_it(tips):
    assert score(TRUTH, fingertips=tips)[TIPS] == 0


def test_a_mask_over_untouched_pixels_earns_nothing():
    assert score(SOURCE, predicted_robot=MASKS["robot"]) == WORST


@pytest.mark.parametrize("mask", [None, speck(0), speck(1), speck(6)], ids=["missing", "empty", "1", "36"])
def test_a_missing_empty_or_tiny_mask_gives_no_value(mask):
    assert score(TRUTH, human=mask) == {GONE: None, CONTACT: 0, TIPS: 0}
    assert score(TRUTH, objects=mask) == {GONE: 1, CONTACT: None, TIPS: 0}
    assert score(TRUTH, human=mask, robot=mask) == dict.fromkeys(WORST)
    assert score(TRUTH, robot=mask, predicted_robot=mask) == {GONE: 1, CONTACT: 0, TIPS: 0}


def test_an_object_that_is_not_touched_has_no_contact_whatever_the_prediction():
    far = draw.shifted(draw.thing(), 150, -50)
    assert [score(it, objects=far)[CONTACT] for it in (TRUTH, SOURCE, SCENE)] == [None] * 3


@pytest.mark.parametrize("shape", [(1, 1), (3, 40), (40, 3), (9, 9), (33, 33), (2, 30_000), (1500, 200)])
def test_odd_sizes_give_none_or_a_value_in_range(shape):
    random = np.random.default_rng(0)
    source, prediction, truth = random.integers(0, 256, (3, *shape, 3), np.uint8)
    for share in 0.01, 0.5, 1:
        mask = random.random(shape) < share
        columns = still_columns(source, prediction, truth, human=mask, objects=~mask, fingertips=[(0, 0)])
        columns |= flicker_columns(Frame(source, prediction, mask), Frame(truth, source, mask))
        for metric in METRICS:
            low, high = sorted((metric.worst, metric.best))
            assert columns[metric.name] is None or low <= columns[metric.name] <= high


def test_the_size_of_the_pictures_hardly_matters():
    edit = draw.with_robot(SCENE, 0, 12)
    source, larger, truth = (cv2.resize(it, (1280, 720)) for it in (SOURCE, edit, TRUTH))
    masks = {name: cv2.resize(mask * np.uint8(255), (1280, 720)) > 127 for name, mask in MASKS.items()}
    assert still_columns(source, larger, truth, **masks) == pytest.approx(score(edit), abs=0.3)


def test_arrays_of_another_size_are_refused():
    with pytest.raises(ValueError, match=r"shape \(270, 480, 3\), not uint8 of \(100, 480, 3\)"):
        score(TRUTH[:100])
    with pytest.raises(ValueError, match="Expected bool"):
        score(TRUTH, human=draw.hand().astype(np.uint8))


def test_frames_of_two_sizes_have_no_flicker():
    frames = (Frame(SOURCE[:rows], TRUTH[:rows], draw.hand()[:rows]) for rows in (200, 270))
    assert flicker_columns(*frames) == {"Flicker-ROI": None, "Flicker-BG": None}


@pytest.mark.parametrize("scene", ["cut", "laptop", "rearrange"])
def test_the_papers_composites_have_no_human_left_and_their_frames_have(shared, scene):
    folder = shared / "data" / "handedit-frames" / scene
    source = read_picture(folder / "human" / "03.webp").rgb
    human = read_mask(folder / "human-mask" / "03.png", source.shape[1::-1])
    composites = [it for it in folder.glob("*/03.webp") if it.parent.name != "human"]
    assert (
        min(still_columns(source, read_picture(it).rgb, None, human=human)[GONE] for it in composites) > 0.85
    )
    assert still_columns(source, draw.jpeg(draw.warmer(source), 40), None, human=human)[GONE] < 0.03
