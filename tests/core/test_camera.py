import cv2
import numpy as np
import pytest

from veredit.core.camera import Camera

CAMERA = Camera(640, 480, 500, 520, 310, 250)
POINTS = np.random.default_rng(0).uniform((-1, -1, 0.2), (1, 1, 2), (2, 5, 3))


def test_projection_agrees_with_opencv():
    matrix = np.array([[500.0, 0, 310], [0, 520, 250], [0, 0, 1]])
    expected = cv2.projectPoints(POINTS.reshape(-1, 3), np.zeros(3), np.zeros(3), matrix, None)[0]
    assert CAMERA.project(POINTS) == pytest.approx(expected.reshape(2, 5, 2))


def test_unprojecting_undoes_projecting():
    assert CAMERA.unproject(CAMERA.project(POINTS), POINTS[..., 2]) == pytest.approx(POINTS)
    assert CAMERA.unproject(np.array([810, 250])) == pytest.approx([1, 0, 1])


@pytest.mark.parametrize("size", [(640, 480), (480, 640)])
def test_the_field_of_view_spans_the_longer_side(size):
    camera = Camera.from_fov(*size, 90)
    assert (camera.fx, camera.fy, camera.fov_deg) == pytest.approx((320, 320, 90))
    assert (2 * camera.cx, 2 * camera.cy) == size


def test_a_resized_camera_sees_the_same_view():
    assert CAMERA.resized(320, 120).project(POINTS) == pytest.approx(CAMERA.project(POINTS) / (2, 4))
