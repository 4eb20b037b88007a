import cv2
import numpy as np
import pytest

from veredit.editors.padding import pad_to
from veredit.vision.shapes import box


def noise(width, height):
    return np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8)


@pytest.mark.parametrize("canvas_wh", [(60, 40), (60, 61), (75, 40)])
def test_a_picture_that_fits_comes_back_exactly(canvas_wh):
    rgb = noise(60, 40)
    padded = pad_to(rgb, canvas_wh)
    assert padded.rgb.shape[1::-1] == canvas_wh
    np.testing.assert_array_equal(padded.cut(padded.rgb), rgb)


@pytest.mark.parametrize("canvas_wh", [(100, 100), (900, 300), (500, 1000)])
def test_a_square_stays_square_and_its_mask_lies_on_it(canvas_wh):
    rgb, mask = np.zeros((200, 300, 3), np.uint8), np.zeros((200, 300), bool)
    rgb[30:90, 210:270], mask[30:90, 210:270] = 255, True
    padded = pad_to(rgb, canvas_wh)
    left, top, right, bottom = box(padded.rgb[..., 0] > 127)
    assert right - left == pytest.approx(bottom - top, abs=1)
    assert box(padded.mask(mask)) == pytest.approx((left, top, right, bottom), abs=1)


def test_the_padding_is_outside_every_mask():
    placed = pad_to(noise(40, 20), (80, 80)).mask(np.ones((20, 40), bool))
    assert box(placed) == (0, 20, 80, 60)


def test_a_thin_mask_survives_shrinking():
    mask = np.zeros((1000, 1000), bool)
    mask[503, 100:900] = True
    assert box(pad_to(noise(1000, 1000), (100, 100)).mask(mask)) == (10, 50, 90, 51)


@pytest.mark.parametrize(("reply_wh", "cut_wh"), [((320, 180), (180, 180)), ((336, 192), (189, 192))])
def test_a_reply_is_cut_at_its_own_resolution(reply_wh, cut_wh):
    padded = pad_to(noise(90, 90), (160, 90))
    inside = padded.mask(np.ones((90, 90), bool)) * np.uint8(255)
    reply = cv2.resize(np.dstack([inside] * 3), reply_wh, interpolation=cv2.INTER_AREA)
    cut = padded.cut(reply)
    assert cut.shape[1::-1] == pytest.approx(cut_wh, abs=1)
    assert cut.min() > 100


def test_a_reply_of_another_shape_stays_whole():
    reply = noise(100, 80)
    assert pad_to(noise(30, 30), (120, 90)).cut(reply) is reply


@pytest.mark.parametrize("size_wh", [(1, 1), (5000, 2), (2, 5000)])
def test_extreme_shapes_leave_a_picture(size_wh):
    padded = pad_to(noise(*size_wh), (96, 32))
    assert padded.rgb.shape == (32, 96, 3)
    assert padded.cut(padded.rgb[::2, ::2]).size > 0
