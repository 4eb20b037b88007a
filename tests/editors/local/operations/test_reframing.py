import numpy as np
import pytest


def test_flips_and_half_turns_are_exact(edit, lawn):
    rgb = lawn().rgb
    assert np.array_equal(edit(rgb, "mirror it").rgb, rgb[:, ::-1])
    assert np.array_equal(edit(rgb, "flip it vertically").rgb, rgb[::-1])
    assert np.array_equal(edit(rgb, "rotate it 180 degrees").rgb, rgb[::-1, ::-1])


def test_a_square_turns_a_quarter_clockwise(edit, lawn):
    square = np.ascontiguousarray(lawn().rgb[:, :200])
    assert np.array_equal(edit(square, "rotate it 90 degrees").rgb[:, -1], square[0])


def test_a_tilt_goes_clockwise_about_the_middle(edit, lawn):
    scene = lawn((200, 100, 20))
    ((x, y, _),) = scene.discs(edit(scene.rgb, "rotate it 10 degrees").rgb)
    assert np.degrees(np.arctan2(y - 99.5, x - 149.5)) == pytest.approx(10.5, abs=0.5)


def test_a_zoom_centres_on_the_mask(edit, lawn):
    scene = lawn((100, 120, 30))
    (disc,) = scene.discs(edit(scene.rgb, "zoom in 2x", mask=scene.mask).rgb)
    assert disc == pytest.approx((149.5, 99.5, 62), abs=1.5)


def test_a_border_has_the_width_and_the_colour_asked_for(edit, lawn):
    draft = edit(lawn().rgb, "add a 10 px black border")
    assert not draft.rgb[:10].any()
    assert not draft.mask[10:-10, 10:-10].any()
