"""Finding things by their words, with the real models."""

import runpy
from pathlib import Path

import cv2
import numpy as np
import pytest
from skimage import data

from veredit import api, language
from veredit.editors.base import FinalEditError, Task
from veredit.editors.local import LocalEditor
from veredit.editors.local.finding import locate
from veredit.editors.local.workbench import Workbench
from veredit.vision import boxes, colour_names, shapes
from veredit.vision.fill import fill

scene = runpy.run_path(str(Path(__file__).parents[2] / "verify" / "tabletop.py"))["scene"]

LEFT, RIGHT, CAT = ("cup", (110, 370), 130), ("cup", (400, 370), 130, 220), ("cat", (130, 130), 200)


@pytest.fixture(scope="module")
def studies(open_models):
    return api.verifier().studies


@pytest.fixture(scope="module")
def table():
    return scene(LEFT, RIGHT, CAT)


def found(studies, rgb, words, **fields):
    change = language.read(f"remove {words}").changes[0]
    return locate(Workbench(Task(rgb, change.text, **fields), change, studies, fill), change.target)


def pixels_of(*things):
    return abs(scene(*things).astype(int) - scene()).max(axis=2) > 12


def overlap(masks, truth):
    mask = shapes.union(masks, truth.shape)
    return (mask & truth).sum() / (mask | truth).sum()


@pytest.mark.parametrize(
    ("words", "things"),
    [("the left cup", [LEFT]), ("the blue cup", [RIGHT]), ("all the cups", [LEFT, RIGHT])],
)
def test_the_words_pick_out_the_right_pixels(studies, table, words, things):
    masks = found(studies, table, words).masks
    assert len(masks) == len(things)
    assert overlap(masks, pixels_of(*things)) > 0.85


def test_an_open_choice_is_noted(studies, table):
    located = found(studies, table, "the cup")
    assert len(located.masks) == 1
    assert "2 things fit" in located.notes[-1]


def test_a_mask_that_is_not_the_target_narrows_the_search(studies, table):
    half = boxes.filled([(256, 0, 512, 512)], table.shape)
    assert (
        overlap(found(studies, table, "the cup", mask=half, mask_is_target=False).masks, pixels_of(RIGHT))
        > 0.85
    )


@pytest.mark.parametrize("words", ["the giraffe", "the dog", "the green cup", "three cups"])
def test_what_is_not_there_is_not_found(studies, table, words):
    with pytest.raises(FinalEditError, match="--mask"):
        found(studies, table, words)


def test_a_large_picture_gets_an_outline_of_its_own_size(studies):
    large = cv2.resize(scene(LEFT), (2560, 2560), interpolation=cv2.INTER_CUBIC)
    truth = shapes.resized_mask(pixels_of(LEFT), 2560, 2560)
    assert overlap(found(studies, large, "the cup").masks, truth) > 0.88


def test_the_sky_is_found_without_the_rocket(studies):
    (sky,) = found(studies, data.rocket(), "the sky").masks
    assert sky[20:200, 130:280].mean() > 0.95
    assert sky[160:380, 316:328].mean() < 0.2


def test_a_removal_leaves_no_trace_and_spares_the_rest(studies, table):
    result = LocalEditor(studies, fill).edit(Task(table, "remove the left cup")).rgb
    assert np.quantile(abs(result.astype(int) - scene(RIGHT, CAT))[pixels_of(LEFT)], 0.99) < 35
    assert np.array_equal(result[pixels_of(RIGHT, CAT)], table[pixels_of(RIGHT, CAT)])


def test_what_is_to_be_kept_is_not_painted(studies, table):
    result = LocalEditor(studies, fill).edit(Task(table, "make the cups green", keeps=("the blue cup",))).rgb
    assert colour_names.commonest(result[pixels_of(LEFT)]) == "green"
    assert (result != table).any(axis=2)[pixels_of(RIGHT)].mean() < 0.05


def test_detr_finds_its_own_kinds_with_no_matcher(table):
    plain = api.verifier(detector="detr", matcher="none").studies
    assert overlap(found(plain, table, "the cup").masks, pixels_of(LEFT)) > 0.85
    with pytest.raises(FinalEditError, match="cannot look for the lighthouse"):
        found(plain, table, "the lighthouse")
