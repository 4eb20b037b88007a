import cv2
import numpy as np
import pytest
from skimage import data

from veredit.studio.change_map import change_map


def coloured(rgb):
    return np.ptp(rgb, axis=2) > 40


def as_jpeg(rgb, quality):
    return cv2.imdecode(cv2.imencode(".jpg", rgb, [cv2.IMWRITE_JPEG_QUALITY, quality])[1], cv2.IMREAD_COLOR)


@pytest.mark.parametrize("size_wh", [(451, 300), (902, 600), (256, 256)])
def test_the_edit_shows_and_compression_and_resizing_do_not(size_wh):
    source = data.chelsea()
    result = source.copy()
    result[100:150, 200:300] = result[100:150, 200:300, ::-1]
    marked = coloured(
        change_map(source, as_jpeg(cv2.resize(result, size_wh, interpolation=cv2.INTER_AREA), 80))
    )
    marked = cv2.resize(marked.astype(np.uint8), (451, 300), interpolation=cv2.INTER_NEAREST)
    assert marked[105:145, 205:295].mean() > 0.95
    marked[90:160, 190:310] = 0
    assert marked.mean() < 0.01


def test_a_change_to_the_whole_picture_is_not_taken_for_noise():
    source = data.chelsea()
    assert coloured(change_map(source, (source * 0.8).astype(np.uint8))).mean() > 0.9
    assert not coloured(change_map(source, source)).any()


def test_a_single_pixel_has_a_map():
    assert coloured(change_map(np.zeros((1, 1, 3), np.uint8), np.full((1, 900, 3), 200, np.uint8))).all()
