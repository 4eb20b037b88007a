import shutil

import h5py
import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import distance_transform_edt

from veredit.core.camera import Camera
from veredit.core.errors import InputError
from veredit.core.video import write_clip


@pytest.fixture
def video(datasets, truth, tmp_path):
    return datasets.write_egodex(tmp_path, truth)


def edit(video):
    return h5py.File(video.with_suffix(".hdf5"), "r+")


def test_hands_arms_camera_and_text(datasets, truth, video, read, check_hands):
    episode = read(video)
    check_hands(episode, 1e-4)
    assert (episode.name, episode.footage, episode.frame_count) == ("stack_cups/7", video, 8)
    assert (episode.task, episode.object_names, episode.notes) == ("Stack the cups.", ["cup", "tray"], [])
    np.testing.assert_allclose(episode.T_world_camera, truth.T_world_camera, atol=1e-6)
    left, shoulder_m = episode.hands["left"], datasets.shoulder_m("left")
    np.testing.assert_allclose(left.shoulder_m - shoulder_m, 0, atol=1e-5)
    np.testing.assert_allclose(left.elbow_m, (shoulder_m + left.joints_m[:, 0]) / 2, atol=1e-5)


@pytest.mark.parametrize("confidences", [True, False])
def test_a_frozen_pose_is_lost(datasets, truth, tmp_path, read, check_hands, confidences):
    truth.joints_m["right"][2:7] = np.nan
    video = datasets.write_egodex(tmp_path, truth)
    if not confidences:
        with edit(video) as file:
            del file["confidences"]
    check_hands(read(video), 1e-4)


def test_a_low_confidence_is_lost_though_the_pose_moves(truth, video, read, check_hands):
    with edit(video) as file:
        file["confidences/leftHand"][3:5] = 0.02, 0.4
    truth.joints_m["left"][3] = np.nan
    check_hands(episode := read(video), 1e-4)
    assert episode.hands["left"].confidence[4] == pytest.approx(0.4)


def test_without_any_tracking_the_hands_are_left_to_pixels(video, read):
    with edit(video) as file:
        file["confidences/leftHand"][:] = file["confidences/rightHand"][:] = 0
    episode = read(video)
    assert not episode.hands
    assert "estimated from pixels" in episode.notes[0]


def test_empty_intrinsics_are_the_usual_ones_at_the_videos_size(video, read):
    with edit(video) as file:
        del file["camera/intrinsic"]
        file["camera/intrinsic"] = np.zeros((0, 3))
    episode = read(video)
    assert vars(episode.camera) == pytest.approx(vars(Camera(160, 120, 736.6339 / 12, 736.6339 / 9, 80, 60)))
    assert "no intrinsics" in episode.notes[0]


def test_the_files_intrinsics_follow_a_video_that_was_scaled(truth, video, read):
    assert read(video).camera == truth.camera
    with edit(video) as file:
        file["camera/intrinsic"][:] = [[720, 0, 960], [0, 720, 540], [0, 0, 1]]
    assert read(video).camera == Camera(160, 120, 60, 80, 80, 60)


@pytest.mark.parametrize(
    ("kind", "which", "task"),
    [
        ("reversible", "1", "Open."),
        ("reversible", "2", "Shut."),
        ("reversible", b"2", "Shut."),
        ("reset", "2", "Open."),
    ],
)
def test_a_reversible_task_has_the_sentence_of_its_direction(video, read, kind, which, task):
    with edit(video) as file:
        file.attrs.update(llm_type=kind, llm_description="Open.", llm_description2="Shut.")
        file.attrs["which_llm_description"] = np.bytes_(which) if isinstance(which, bytes) else which
    assert read(video).task == task


@pytest.mark.parametrize("count", [7, 9])
def test_a_video_a_frame_off_sets_the_length(truth, video, read, count):
    write_clip(video, [truth.frames[0]] * count, 30)
    episode = read(video)
    right = episode.hands["right"]
    assert (
        episode.frame_count
        == len(right.joints_m)
        == len(right.elbow_m)
        == len(episode.T_world_camera)
        == count
    )
    np.testing.assert_allclose(right.joints_m[:7], truth.joints_m["right"][:7], atol=1e-4)
    assert np.isnan(right.joints_m[8:]).all()
    assert np.isfinite(episode.T_world_camera).all()
    assert f"8 frames, and its video has {count}" in episode.notes[0]


def test_a_video_of_another_length_is_refused(truth, video, read):
    write_clip(video, truth.frames[:4], 30)
    with pytest.raises(InputError, match=r"8 frames, and its video has 4.*Download both again"):
        read(video)


def test_a_missing_joint_is_named(video, read):
    with edit(video) as file:
        del file["transforms/leftThumbTip"]
    with pytest.raises(InputError, match=r"7\.hdf5 lacks.*leftThumbTip"):
        read(video)


def test_real_joints_land_on_the_labelled_hands(shared, read):
    labels = sorted((shared / "data/ego-clips/egodex-masks").glob("*/*.png"))
    assert len(labels) == 5
    for path in labels:
        number, frame = path.stem.split("_frame")
        episode = read(shared / f"data/ego-clips/egodex/{path.parent.name}/{number}.hdf5")
        label = np.asarray(Image.open(path))[::4, ::4]
        for value, side in enumerate(("left", "right"), 1):
            hand = episode.hands[side]
            assert np.isfinite(hand.joints_m).all()
            x, y = (episode.camera.project(hand.joints_m[int(frame)]) / 4).clip(0, (479, 269)).astype(int).T
            assert 4 * np.median(distance_transform_edt(label != value)[y, x]) < 32
            np.testing.assert_allclose(
                np.linalg.norm(hand.shoulder_m - hand.elbow_m, axis=1), 0.305, atol=0.005
            )
        assert (episode.T_world_camera[:, :3, 1] @ episode.up < -0.3).all()  # the picture's y points down


@pytest.mark.parametrize(("confidences", "lost"), [(True, range(158, 189)), (False, range(158, 184))])
def test_a_real_dropout(shared, tmp_path, read, confidences, lost):
    shutil.copyfile(shared / "data/ego-clips/egodex-poses-only/open_close/2.hdf5", tmp_path / "2.hdf5")
    write_clip(video := tmp_path / "2.mp4", [np.zeros((18, 32, 3), np.uint8)] * 263, 30)
    if not confidences:
        with edit(video) as file:
            del file["confidences"]
    hands = read(video).hands
    assert np.flatnonzero(np.isnan(hands["right"].joints_m[:, 0, 0])).tolist() == list(lost)
    assert np.isfinite(hands["left"].joints_m).all()
