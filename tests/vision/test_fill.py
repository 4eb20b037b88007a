import cv2
import numpy as np
import pytest
from skimage import data

from veredit.core.errors import UsageError
from veredit.vision.fill import fill

SHAPE = (240, 320)


def arm(shape=SHAPE):
    height, width = shape
    mask = np.zeros(shape, np.uint8)
    cv2.line(mask, (width // 2, height // 3), (width * 6 // 10, height), 1, max(width // 6, 1))
    return mask > 0


def grainy(colour, shape=SHAPE, grain=3.0):
    noise = np.random.default_rng(0).normal(0, grain, (*shape, 1))
    return np.clip(np.asarray(colour) + noise + np.zeros(3), 0, 255).astype(np.uint8)


def roughness(rgb, where):
    return np.abs(cv2.Laplacian(rgb[..., 1], cv2.CV_32F))[where].mean()


def error(a, b):
    return np.abs(a.astype(int) - b).max(axis=-1)


def test_only_the_hole_changes_and_what_it_held_has_no_effect():
    photo, hole = data.coffee()[:241, :323], arm((241, 323))
    painted = photo.copy()
    painted[hole] = (255, 0, 255)
    before = painted.copy()
    result = fill(painted, hole)
    assert np.array_equal(result[~hole], photo[~hole])
    assert np.array_equal(result, fill(photo, hole))
    assert np.array_equal(painted, before)
    assert not np.array_equal(result, fill(photo, hole, seed=1))


@pytest.mark.parametrize("texture", [data.gravel, data.grass])
def test_texture_is_kept(texture):
    photo, hole = np.dstack([texture()[:240, :320]] * 3), arm()
    assert 0.7 < roughness(fill(photo, hole), hole) / roughness(photo, hole) < 1.2


def test_grain_is_kept_in_a_picture_larger_than_the_search():
    shape = (1201, 1603)
    photo, hole = grainy((150, 120, 90), shape), arm(shape)
    result = fill(photo, hole)
    assert 0.7 < roughness(result, hole) / roughness(photo, hole) < 1.2
    assert error(result, photo)[hole].max() < 35
    assert np.array_equal(result[~hole], photo[~hole])


@pytest.mark.parametrize("slope", [-0.4, 0.0, 0.25])
def test_a_table_edge_is_continued(slope):
    y, x = np.indices(SHAPE)
    below = y - 150 - slope * (x - 160)
    photo, hole = grainy(np.where(below[..., None] > 0, (160, 110, 60), (70, 80, 110))), arm()
    assert np.mean(error(fill(photo, hole), photo)[hole & (np.abs(below) > 2)] > 25) < 0.005


def test_a_hidden_corner_is_rebuilt():
    y, x = np.indices(SHAPE)
    photo = grainy(np.where(((y > 110) & (x < 175))[..., None], 220, 60))
    hole = np.hypot(x - 165, y - 120) < 50
    assert np.mean(error(fill(photo, hole), photo)[hole] > 40) < 0.03


def test_a_lighting_gradient_goes_on():
    photo, hole = grainy(np.linspace(60, 220, SHAPE[1])[:, None], grain=1), arm()
    assert error(fill(photo, hole), photo)[hole].mean() < 4


def test_a_salient_object_beside_the_hole_is_not_cloned():
    photo, hole = grainy((90, 130, 100)), arm()
    for centre in (128, 130), (212, 170):
        cv2.circle(photo, centre, 14, (230, 30, 30), -1)
    assert hole[photo[..., 0] == 230].any()
    result = fill(photo, hole)
    depth = cv2.distanceTransform(hole.astype(np.uint8), cv2.DIST_L2, 3)
    assert result[depth > 8][:, 0].max() < 120


def test_avoided_pixels_stay_and_do_not_bleed():
    photo, hole = grainy((90, 130, 100)), arm()
    avoid = np.zeros(SHAPE, bool)
    avoid[30:180, 20:160] = True
    avoid &= ~hole
    photo[avoid] = (30, 40, 230)
    result = fill(photo, hole, avoid=avoid)
    assert np.array_equal(result[avoid], photo[avoid])
    assert result[hole][:, 2].max() < 120
    assert fill(photo, hole)[hole][:, 2].max() > 200


def test_a_shadow_on_the_rim_does_not_darken_the_hole():
    hole = arm()
    outside = cv2.distanceTransform((~hole).astype(np.uint8), cv2.DIST_L2, 3)
    photo = grainy(180 - 35 * np.exp(-outside / 2.5)[..., None], grain=1)
    depth = cv2.distanceTransform(hole.astype(np.uint8), cv2.DIST_L2, 3)
    assert fill(photo, hole)[depth > 12].mean() > 168


def test_a_black_bar_stays_a_bar():
    photo, hole = grainy((170, 160, 150)), arm()
    photo[-5:] = 0
    result = fill(photo, hole)
    assert result[-5:].max() == 0
    assert result[:-5].min() > 125


def test_an_empty_hole_gives_a_copy():
    photo = grainy((1, 2, 3))
    result = fill(photo, np.zeros(SHAPE, bool))
    assert result is not photo
    assert np.array_equal(result, photo)


def test_a_hole_over_everything_is_grey():
    assert (fill(grainy((200, 30, 30)), np.ones(SHAPE, bool)) == 128).all()


@pytest.mark.parametrize("shape", [SHAPE, (900, 1200)])
@pytest.mark.parametrize("left", [1, 5, 12])
def test_a_hole_over_nearly_everything_takes_the_colour_that_is_left(shape, left):
    photo, hole = grainy((40, 90, 200), shape, grain=0), np.ones(shape, bool)
    hole[:left, :left] = False
    assert error(fill(photo, hole), photo).max() <= 2


@pytest.mark.parametrize("shape", [(1, 2), (2, 1), (3, 3), (9, 17), (1, 700), (700, 3), (2, 70000)])
def test_tiny_and_thin_pictures(shape):
    photo, hole = grainy((40, 90, 200), shape, grain=0), np.zeros(shape, bool)
    hole[shape[0] // 2 :, shape[1] // 2 :] = True
    assert error(fill(np.where(hole[..., None], np.uint8(255), photo), hole), photo).max() <= 2


def test_a_hole_inside_an_avoided_object_gets_background():
    photo, avoid, hole = grainy((90, 130, 100)), np.zeros(SHAPE, bool), np.zeros(SHAPE, bool)
    avoid[40:200, 60:260] = hole[110:130, 150:170] = True
    photo[avoid] = (30, 40, 230)
    assert fill(photo, hole, avoid=avoid)[hole][:, 2].max() < 120


@pytest.mark.parametrize(
    ("rgb", "hole", "avoid", "cause"),
    [
        (np.zeros(SHAPE, np.uint8), arm(), None, "8-bit RGB"),
        (np.zeros((*SHAPE, 3)), arm(), None, "float64"),
        (grainy(9), arm().astype(np.uint8), None, "`hole` must be a bool mask"),
        (grainy(9), arm(), arm((5, 5)), r"`avoid`.*\(240, 320\)"),
    ],
)
def test_bad_input_names_its_cause(rgb, hole, avoid, cause):
    with pytest.raises(UsageError, match=cause):
        fill(rgb, hole, avoid=avoid)
