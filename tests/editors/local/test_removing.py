"""Removing, on scenes where the bare ground is known."""

import numpy as np
import pytest
from skimage import data

from veredit.editors.base import FinalEditError, Task
from veredit.editors.local import LocalEditor
from veredit.editors.local.remnants import remnants
from veredit.editors.local.shadows import shadow
from veredit.vision import boxes, shapes
from veredit.vision.fill import fill

SHAPE = (256, 256)
GROUND = (np.array([150, 170, 120]) + (data.grass()[:256, :256, None] - 120.0) / 8).astype(np.uint8)
POST, CAST, NOTHING = (
    boxes.filled([(90, 70, 120, 170)], SHAPE),
    boxes.filled([(120, 152, 180, 170)], SHAPE),
    boxes.filled([], SHAPE),
)


def scene(*things, shaded=NOTHING):
    rgb = np.where(shaded[..., None], GROUND * 0.55, GROUND).astype(np.uint8)
    rgb[shapes.union(things, SHAPE)] = (190, 30, 160)
    return rgb


@pytest.fixture
def editor(pixels_only):
    return LocalEditor(pixels_only.studies, fill)


def test_a_cast_shadow_is_told_from_the_ground():
    found = shadow(scene(POST, shaded=CAST), POST, NOTHING)
    assert found[CAST].mean() > 0.85
    assert not (found & ~shapes.grown(CAST, 3)).any()


def test_dark_ground_that_runs_on_is_no_shadow():
    stripe = boxes.filled([(0, 152, 256, 170)], SHAPE)
    assert not (shadow(scene(POST, shaded=stripe), POST, NOTHING) & ~shapes.grown(POST, 8)).any()


def test_a_stub_goes_with_the_thing_and_a_long_rail_does_not():
    stub, rail = boxes.filled([(100, 63, 108, 70)], SHAPE), boxes.filled([(120, 110, 256, 116)], SHAPE)
    found = remnants(scene(POST, stub, rail), POST, NOTHING)
    assert found[stub].mean() > 0.6
    assert not found[rail].any()


def test_each_piece_of_a_mask_goes_and_nothing_else_changes(editor):
    mask = POST | boxes.filled([(200, 20, 230, 50)], SHAPE)
    source = scene(mask, shaded=CAST)
    result = editor.edit(Task(source, "remove it", mask)).rgb
    assert abs(result[mask] - GROUND[mask].astype(int)).mean() < 12
    assert np.array_equal(result[~mask], source[~mask])


@pytest.mark.parametrize(
    ("mask", "attempt", "words"),
    [
        (boxes.filled([(0, 0, 256, 150)], SHAPE), 0, "59% of the picture"),
        (NOTHING, 0, "black all over"),
        (None, 0, "--mask"),
        (POST, 4, "no other way"),
    ],
)
def test_what_cannot_be_done_is_refused_with_its_cause(editor, mask, attempt, words):
    with pytest.raises(FinalEditError, match=words):
        editor.edit(Task(scene(POST), "remove the post", mask, attempt=attempt))


@pytest.mark.parametrize("words", ["remove the sky", "remove the man's shirt"])
def test_it_declines_what_leaves_nothing_to_fill_in_from(editor, words):
    assert "cannot draw" in editor.declines(Task(GROUND, words))
