import cv2
import numpy as np
import pytest

from veredit.editors.base import FinalEditError
from veredit.vision import shapes


@pytest.mark.parametrize(
    ("instruction", "x", "y", "tolerance"),
    [
        ("move the ball 50 pixels to the right", 120, 140, 0.6),
        ("move the ball 10% to the left", 40, 140, 0.6),
        ("move the ball to the right", 145, 140, 8),
        ("move the ball slightly to the right", 94, 140, 6),
        ("move the ball to the bottom right corner", 240, 160, 12),
    ],
)
def test_it_moves_there_and_leaves_grass(edit, lawn, instruction, x, y, tolerance):
    scene = lawn()
    (disc,) = scene.discs(edit(scene.rgb, instruction, mask=scene.mask).rgb)
    assert disc[:2] == pytest.approx((x, y), abs=tolerance)
    assert disc[2] == pytest.approx(41, abs=1.5)


def test_only_the_mask_and_the_landing_change_and_there_is_a_shadow(edit, lawn):
    scene = lawn()
    draft = edit(scene.rgb, "move the ball 120 pixels to the right", mask=scene.mask)
    landing = shapes.grown(np.roll(scene.mask, 120, axis=1), 18)
    assert not draft.mask[~(scene.mask | landing)].any()
    under = np.s_[162:164, 182:198]
    assert draft.rgb[under].mean() < 0.9 * scene.rgb[under].mean()


def test_what_is_put_in_the_sky_casts_no_shadow(edit, lawn):
    scene = lawn()
    result = edit(scene.rgb, "move the ball 105 pixels up", mask=scene.mask).rgb
    assert np.array_equal(result[59:68], scene.rgb[59:68])


@pytest.mark.parametrize(
    ("instruction", "factor"),
    [("make the ball twice as big", 2), ("shrink the ball by 50%", 0.5), ("make the ball bigger", 1.5)],
)
def test_a_resized_thing_keeps_its_footing(edit, lawn, instruction, factor):
    scene = lawn()
    ((x, y, size),) = scene.discs(edit(scene.rgb, instruction, mask=scene.mask).rgb)
    assert (x, y + size / 2, size) == pytest.approx((70, 160.5, 41 * factor), abs=2)


def test_an_enlarged_thing_stays_in_the_picture(edit, lawn):
    scene = lawn((30, 140, 40))
    ((_, _, size),) = scene.discs(edit(scene.rgb, "make the ball 3 times bigger", mask=scene.mask).rgb)
    assert size == pytest.approx(123, abs=4)


def test_a_thing_that_the_border_cuts_moves_only_along_it(edit, lawn):
    scene = lawn((70, 195, 50))
    ((x, y, _),) = scene.discs(edit(scene.rgb, "move the ball to the right", mask=scene.mask).rgb)
    assert x > 120
    assert y == pytest.approx(scene.discs(scene.rgb)[0][1], abs=1)
    with pytest.raises(FinalEditError, match="cuts the ball off at the bottom"):
        edit(scene.rgb, "move the ball up", mask=scene.mask)


def test_it_says_when_there_is_no_room(edit, lawn):
    scene = lawn((28, 140, 40))
    with pytest.raises(FinalEditError, match="no room"):
        edit(scene.rgb, "move the ball to the left", mask=scene.mask)


def test_another_try_takes_another_place(edit, lawn):
    scene = lawn()
    first, second = (
        scene.discs(edit(scene.rgb, "move the ball to the right", mask=scene.mask, attempt=it).rgb)[0]
        for it in (0, 1)
    )
    assert np.linalg.norm(np.subtract(first, second)) > 10


def test_a_copy_goes_on_the_grass_and_clear_of_the_original(edit, lawn):
    scene = lawn((70, 100, 40))
    draft = edit(scene.rgb, "duplicate the ball", mask=scene.mask)
    _, (_, y, size) = sorted(scene.discs(draft.rgb), key=lambda it: abs(it[0] - 70))
    assert y + size / 2 > 80
    assert not draft.mask[scene.mask].any()


@pytest.mark.parametrize(
    ("instruction", "count"),
    [
        ("add two more balls", 5),
        ("let there be four balls", 4),
        ("double the number of balls", 6),
        ("let there be only one ball", 1),
        ("fewer balls", 1),
    ],
)
def test_it_sets_the_count(edit, lawn, instruction, count):
    scene = lawn((40, 110, 26), (150, 160, 30), (250, 110, 26))
    assert len(scene.discs(edit(scene.rgb, instruction, mask=scene.mask).rgb)) == count


def test_a_count_that_is_met_already_is_not_done(edit, lawn):
    scene = lawn((40, 110, 26), (150, 160, 30))
    with pytest.raises(FinalEditError, match="counts 2"):
        edit(scene.rgb, "let there be two balls", mask=scene.mask)


def reference(*, is_transparent):
    cover = cv2.circle(np.zeros((120, 120), np.uint8), (60, 60), 40, 255, -1)
    rgb = np.where(cover[..., None] > 0, np.uint8([220, 40, 40]), np.uint8(255))
    return np.dstack([rgb, cover]) if is_transparent else rgb


@pytest.mark.parametrize("is_transparent", [True, False])
def test_a_reference_is_cut_out_and_fitted_into_the_mask(edit, lawn, is_transparent):
    scene, room = lawn(), lawn((220, 130, 70)).mask
    draft = edit(scene.rgb, "add this", mask=room, references=(reference(is_transparent=is_transparent),))
    assert scene.discs(draft.rgb)[1] == pytest.approx((220, 130, 68), abs=4)
    assert not draft.mask[~room].any()
    assert draft.rgb[room, 2].max() < 120  # nothing of the white backdrop


def test_a_reference_goes_where_the_words_say(edit, lawn):
    scene = lawn()
    result = edit(scene.rgb, "add a ball on the right", references=(reference(is_transparent=True),)).rgb
    _, (x, y, size) = scene.discs(result)
    assert x > 180
    assert 80 < y + size / 2 < 200


def test_a_reference_takes_a_things_place(edit, lawn):
    scene, tile = lawn(), np.full((30, 30, 4), (30, 30, 220, 255), np.uint8)
    result = edit(scene.rgb, "replace the ball with this", mask=scene.mask, references=(tile,)).rgb
    assert not scene.discs(result)
    assert result[140, 70, 2] > 170


def test_a_grey_scene_greys_what_is_added(edit, lawn):
    grey = np.repeat(lawn().rgb[..., 1:2], 3, axis=2)
    draft = edit(grey, "add a ball", references=(reference(is_transparent=True),))
    assert np.ptp(draft.rgb, axis=2).max() <= 1


def test_an_empty_reference_is_refused(edit, lawn):
    with pytest.raises(FinalEditError, match="wholly transparent"):
        edit(lawn().rgb, "add a ball", references=(np.zeros((9, 9, 4), np.uint8),))
