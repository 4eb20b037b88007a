import numpy as np
import pytest

from veredit.editors.base import FinalEditError
from veredit.vision import shapes


@pytest.mark.parametrize(
    ("instruction", "colour"),
    [
        ("remove the background", (255, 255, 255)),
        ("make the background black", (0, 0, 0)),
        ("change the background to #1040a0", (16, 64, 160)),
    ],
)
def test_a_flat_colour_goes_behind_the_subject(edit, lawn, instruction, colour):
    scene = lawn()
    result = edit(scene.rgb, instruction, mask=scene.mask).rgb
    assert (result[~shapes.grown(scene.mask, 2)] == colour).all()
    inner = shapes.eroded(scene.mask, 3)
    assert np.array_equal(result[inner], scene.rgb[inner])


def test_the_edge_is_soft_and_has_no_fringe_of_the_old_background(edit, lawn):
    scene = lawn((150, 140, 90))
    red, green, blue = edit(scene.rgb, "remove the background", mask=scene.mask).rgb.astype(int).T
    assert ((green > 70) & (green < 225)).sum() > 100
    assert (green - blue).max() < 25  # red on white has as much of each, and the grass has 80 more green
    assert (red >= green).all()


def test_a_mask_that_holds_the_edge_is_the_background(edit, lawn):
    scene = lawn()
    draft = edit(scene.rgb, "remove the background", mask=~scene.mask)
    assert "taken for the background" in draft.notes[0]
    assert not draft.mask[scene.mask].any()
    assert (draft.rgb[0, 0] == 255).all()


def test_blur_spares_the_subject_and_gives_it_no_halo(edit, lawn):
    scene = lawn((150, 150, 100))
    result = edit(scene.rgb, "blur the background", mask=scene.mask).rgb
    ring = shapes.grown(scene.mask, 5) & ~shapes.grown(scene.mask, 1)
    assert result[ring, 0].mean() == pytest.approx(scene.rgb[ring, 0].mean(), abs=2)
    assert result[90:, :60, 1].std() < 0.3 * scene.rgb[90:, :60, 1].std()
    assert lawn().discs(result) == [pytest.approx((150, 150, 100), abs=2)]


def test_a_reference_covers_the_background_without_being_stretched(edit, lawn):
    scene, stripes = lawn(), np.zeros((100, 50, 3), np.uint8)
    stripes[:, 25:], stripes[:30], stripes[70:] = 200, 99, 99
    result = edit(scene.rgb, "use this as the background", mask=scene.mask, references=(stripes,)).rgb
    assert (result[0, 0, 0], result[0, -1, 0], result[-1, -1, 0]) == (0, 200, 200)
    assert len(scene.discs(result)) == 1


def test_with_no_subject_it_asks_for_a_mask(edit, lawn):
    with pytest.raises(FinalEditError, match=r"no subject.*--mask"):
        edit(lawn().rgb, "blur the background")
