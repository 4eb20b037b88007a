import runpy
from pathlib import Path

import cv2
import numpy as np
import pytest

from veredit.verify.grounding.eyes import Eyes
from veredit.verify.studies import Studies
from veredit.vision import boxes

FIRST, SECOND, STRAY = (60, 40, 120, 100), (320, 190, 380, 250), (90, 230, 105, 245)


def painted(rgb, *where, colour=(40, 190, 70)):
    edited = rgb.copy()
    edited[boxes.filled(where, rgb.shape)] = colour
    return edited


def taken(pasted, *where):
    return [round(pasted.mask[boxes.window(box)].mean(), 2) for box in where]


def test_without_models_whatever_may_be_the_edit_is_kept(photo, paste):
    assert taken(paste(photo, painted(photo, FIRST, STRAY), "add a green box"), FIRST, STRAY) == [1, 1]


def test_nothing_changes_outside_the_users_mask(photo, paste):
    mask = boxes.filled([(50, 30, 100, 110)], photo.shape)
    pasted = paste(photo, painted(photo, FIRST, SECOND), "add a green box", mask=mask)
    assert not (pasted.mask & ~mask).any()
    assert taken(pasted, (60, 40, 100, 100)) == [1]
    assert "outside the mask" in pasted.notes[0]


@pytest.mark.parametrize("instruction", ["move the box to the right", "duplicate the box"])
def test_a_masked_thing_may_arrive_outside_its_mask(photo, paste, instruction):
    source = painted(photo, FIRST)
    edited = painted(photo if "move" in instruction else source, SECOND, STRAY)
    pasted = paste(source, edited, instruction, mask=boxes.filled([FIRST], photo.shape))
    assert taken(pasted, FIRST, SECOND, STRAY) == ["move" in instruction, 1, 0]


def test_a_watermark_is_left_out_unless_it_is_all_there_is(photo, paste):
    corner = (400, 283, 432, 291)
    pasted = paste(photo, painted(photo, FIRST, corner), "add a green box")
    assert taken(pasted, FIRST, corner) == [1, 0]
    assert "watermark" in pasted.notes[0]
    assert taken(paste(photo, painted(photo, corner), "add a green box"), corner) == [1]


def test_texture_that_was_only_drawn_anew_is_left_out(photo, paste):
    edited, window = painted(photo, FIRST), boxes.window(SECOND)
    edited[window] = np.clip(photo[window] + np.random.default_rng(0).normal(0, 14, (60, 60, 1)), 0, 255)
    assert taken(paste(photo, edited, "add a green box"), FIRST, SECOND) == [1, 0]


@pytest.fixture(scope="module")
def studies(open_models):
    return Studies(Eyes())


@pytest.fixture(scope="module")
def scene(open_models):
    return runpy.run_path(str(Path(__file__).parents[2] / "verify" / "tabletop.py"))["scene"]


LEFT_CUP, RIGHT_CUP, CAT = ("cup", (110, 130), 130), ("cup", (390, 130), 130), ("cat", (150, 380), 170)
LEFT, RIGHT, FACE, CORNER = (
    (80, 100, 140, 160),
    (360, 100, 420, 160),
    (110, 340, 190, 420),
    (400, 400, 440, 440),
)


def test_only_the_named_thing_is_changed(paste, studies, scene):
    source = scene(LEFT_CUP, RIGHT_CUP, CAT)
    pasted = paste(source, painted(scene(CAT), CORNER), "remove the left cup", studies=studies)
    assert taken(pasted, LEFT, RIGHT, CORNER) == [1, 0, 0]
    assert "does not account for" in pasted.notes[0]


def test_both_ends_of_a_move_are_kept(paste, studies, scene):
    source, edited = scene(LEFT_CUP, RIGHT_CUP, CAT), scene(LEFT_CUP, RIGHT_CUP, ("cat", (390, 380), 170))
    stray = (240, 30, 270, 60)
    pasted = paste(source, painted(edited, stray), "move the cat to the right", studies=studies)
    assert taken(pasted, FACE, CORNER, stray) == [1, 1, 0]


def test_a_kept_thing_is_spared_even_by_a_change_to_the_whole_picture(paste, studies, scene):
    source = scene(LEFT_CUP, RIGHT_CUP, CAT)
    grey = cv2.cvtColor(cv2.cvtColor(source, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    pasted = paste(source, grey, "make it black and white", studies=studies, keeps=("the cat",))
    assert taken(pasted, LEFT, FACE) == [1, 0]


def test_a_subject_that_was_drawn_anew_keeps_its_own_pixels(paste, studies, scene):
    source = scene(LEFT_CUP, RIGHT_CUP, CAT)
    edited = np.where((source == scene()).all(axis=2, keepdims=True), np.uint8([40, 80, 200]), source)
    edited[boxes.window(FACE)] = cv2.add(edited[boxes.window(FACE)], (20, 20, 20, 0))
    pasted = paste(source, edited, "make the background blue", studies=studies)
    assert taken(pasted, FACE, CORNER) == [0, 1]
