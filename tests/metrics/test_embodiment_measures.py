import numpy as np
import pytest
from scipy.ndimage import binary_dilation
from skimage.color import deltaE_cie76, rgb2hsv, rgb2lab
from skimage.morphology import disk

from veredit.metrics import embodiment

COLOURS = np.random.default_rng(0).integers(0, 256, (2, 300, 300, 3), np.uint8)
SPECKS = np.random.default_rng(0).random((60, 90)) > 0.999
NOTHING = np.zeros_like(SPECKS)


def test_skin_is_the_papers_range_of_hsv():
    rgb = np.concatenate(
        [COLOURS[0], np.repeat(COLOURS[1, :2, :, :1], 3, axis=2), np.zeros((1, 300, 3), np.uint8)]
    )
    hsv = rgb2hsv(rgb)
    hue, saturation, value = np.moveaxis(hsv, -1, 0)
    expected = (
        ((hue <= 0.12) | (hue >= 0.9)) & (abs(saturation - 0.475) <= 0.275) & (abs(value - 0.59) <= 0.39)
    )
    on_a_bound = np.isclose(hsv[..., None], [[0.12, 0.9], [0.2, 0.75], [0.2, 0.98]]).any(axis=(2, 3))
    assert np.array_equal(embodiment.skin_coloured(rgb)[~on_a_bound], expected[~on_a_bound])


def test_removal_is_the_share_of_the_roi_without_skin():
    rgb, roi = np.full((60, 90, 3), (214, 160, 128), np.uint8), NOTHING.copy()
    roi[10:20, 10:50], rgb[:, :20] = True, 90
    assert embodiment.removal(rgb, roi) == 0.25
    assert embodiment.removal(rgb, NOTHING) is None


@pytest.mark.parametrize("brightest", [255, 20])
def test_the_colour_distance_is_scikit_images(brightest):
    a, b = COLOURS // (255 // brightest)
    left, upper = np.indices((300, 300))[::-1] < 200
    distance = embodiment.lab_distance(a, left, b, upper, pad_px=300, side_px=300)
    assert distance == pytest.approx(deltaE_cie76(rgb2lab(a), rgb2lab(b))[left & upper].mean(), abs=2e-4)


def test_the_colour_distance_ignores_where_the_robot_is():
    rgb, mask = COLOURS[0], np.zeros((300, 300), bool)
    mask[20:80, 30:70] = True
    moved = [np.roll(it, (100, 150), (0, 1)) for it in (rgb, mask)]
    assert embodiment.lab_distance(rgb, mask, *moved, pad_px=8, side_px=64) == 0


def test_masks_that_do_not_meet_have_no_colour_distance():
    rgb = COLOURS[0, :60, :90]
    assert embodiment.lab_distance(rgb, SPECKS, rgb, ~SPECKS, pad_px=90, side_px=90) is None
    assert embodiment.lab_distance(rgb, NOTHING, rgb, SPECKS, pad_px=8, side_px=90) is None


@pytest.mark.parametrize("radius_px", [0, 1, 5, 13, 25])
def test_the_disc_is_exact(radius_px):
    assert np.array_equal(
        embodiment.dilated_by_disc(SPECKS, radius_px), binary_dilation(SPECKS, disk(radius_px))
    )


def test_contact_is_around_the_object_or_else_a_band_around_the_roi():
    grown = binary_dilation(SPECKS, iterations=12)
    assert np.array_equal(embodiment.contact_region(~NOTHING, SPECKS, 12), grown)
    for objects in None, NOTHING:
        assert np.array_equal(embodiment.contact_region(SPECKS, objects, 12), grown & ~SPECKS)


def test_a_cut_out_is_the_clipped_box_with_grey_around_the_mask():
    rgb, mask = COLOURS[0, :60, :90], NOTHING.copy()
    mask[2:10, 80:85] = True
    assert np.array_equal(embodiment.cut_out(rgb, mask, 8), np.where(mask[..., None], rgb, 127)[:18, 72:])
    assert embodiment.cut_out(rgb, NOTHING, 8) is rgb


@pytest.mark.parametrize(
    ("shape", "expected"), [((16, 40), (64, 160)), ((100, 50), (128, 64)), ((64, 70), (64, 70))]
)
def test_a_crop_is_enlarged_until_its_shorter_side_is_enough(shape, expected):
    assert embodiment.enlarged(COLOURS[0, : shape[0], : shape[1]], 64).shape[:2] == expected


@pytest.mark.parametrize(
    ("a", "b", "identity", "fidelity"),
    [
        (0.2, 0.6, 0.3, 0.3),
        (0.0, 0.8, 0.2, 0),
        (None, 0.6, 0.6, 0.6),
        (0.2, None, 0.2, 0.2),
        (None, None, None, None),
    ],
)
def test_combined_scores_fall_back_on_the_part_that_exists(a, b, identity, fidelity):
    assert embodiment.identity(a, b, 3, 1) == pytest.approx(identity)
    assert embodiment.fidelity(a, b) == pytest.approx(fidelity)
