import shutil

import cv2
import numpy as np
import pytest

from veredit.core.errors import InputError


@pytest.mark.parametrize("cropped", [False, True])
def test_poses_from_mano(datasets, truth, tmp_path, mano, read, check_hands, check_scene, cropped):
    episode = read(datasets.write_arctic(tmp_path, truth, cropped=cropped), mano)
    check_hands(episode)
    check_scene(episode, 30)
    assert (episode.name, episode.task) == ("s01/box_use_01", "Use the box.")
    assert episode.notes == [
        "Pictures 2 to 9 were used. There are 9 pictures, and motion capture for numbers 2 to 9."
    ]


@pytest.mark.parametrize("raw", [True, False])
def test_the_splits_need_no_mano(datasets, truth, tmp_path, read, check_hands, check_scene, raw):
    sequence = datasets.write_arctic(tmp_path, truth, splits=True)
    if not raw:
        shutil.rmtree(tmp_path / "raw_seqs")
    episode = read(sequence)
    check_hands(episode)
    check_scene(episode, 30)
    np.testing.assert_allclose(episode.hands["right"].shoulder_m[3:4], datasets.shoulder_m("right"))


def test_without_mano_or_splits_the_note_says_how(datasets, truth, tmp_path, read, check_scene):
    episode = read(datasets.write_arctic(tmp_path, truth))
    check_scene(episode, 30)
    assert not episode.hands
    assert "VEREDIT_MANO" in episode.notes[-1]


def test_rows_follow_the_pictures_numbers(datasets, truth, tmp_path, mano, read):
    sequence = datasets.write_arctic(tmp_path, truth)
    for number in (1, 2, 3, 9):
        (sequence / f"0/{number:05d}.jpg").unlink()
    episode = read(sequence, mano)
    np.testing.assert_allclose(list(episode.footage.read()), truth.frames[2:7], atol=2)
    np.testing.assert_allclose(episode.hands["left"].joints_m, truth.joints_m["left"][2:7], atol=1e-5)
    np.testing.assert_allclose(episode.objects[0].T_camera_object, truth.T_camera_box[2:7], atol=1e-5)


def test_a_gap_in_the_pictures_is_refused(datasets, truth, tmp_path, read):
    sequence = datasets.write_arctic(tmp_path, truth)
    (sequence / "0/00005.jpg").unlink()
    with pytest.raises(InputError, match="lacks 1 of its 8 frames, first number 5"):
        read(sequence)


def test_the_top_turns_clockwise_about_z(datasets, truth, tmp_path, read):
    bottom, top = read(datasets.write_arctic(tmp_path, truth)).objects
    x_axis = (np.linalg.inv(bottom.T_camera_object[4]) @ top.T_camera_object[4])[:3, 0]
    assert x_axis == pytest.approx([np.cos(datasets.HINGE_RAD), -np.sin(datasets.HINGE_RAD), 0])
    assert np.ptp(top.vertices_m[:, 2]) == pytest.approx(0.004)


@pytest.mark.parametrize("cropped", [False, True])
@pytest.mark.parametrize("k1", [-0.25, 0.25])
def test_the_camera_matches_the_undistorted_picture(datasets, truth, tmp_path, read, cropped, k1):
    point_m = truth.camera.unproject(np.array([132.5, 95.5]))
    spot = cv2.GaussianBlur(np.pad(np.ones((1, 1)), ((95, 24), (132, 27))), (0, 0), 2)
    truth.frames = [np.dstack([(250 * spot / spot.max()).astype(np.uint8)] * 3)] * 8
    distortion = (k1, *datasets.ARCTIC_DISTORTION[1:])
    episode = read(datasets.write_arctic(tmp_path, truth, cropped=cropped, distortion=distortion))
    weights = (next(episode.footage.read())[..., 0] - 30.0).clip(0)
    y, x = (np.indices(weights.shape) * weights).sum(axis=(1, 2)) / weights.sum() + 0.5
    assert (x, y) == pytest.approx(episode.camera.project(point_m), abs=0.15)
    assert (episode.camera.fx > 1.05 * truth.camera.fx) == (k1 > 0)  # else the corners would be empty
