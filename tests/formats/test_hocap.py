import shutil

import numpy as np
import pytest

from veredit.core.errors import InputError


@pytest.mark.parametrize("first_release", [False, True])
def test_poses_from_mano(datasets, truth, tmp_path, mano, read, check_hands, check_scene, first_release):
    truth.joints_m["right"][2] = np.nan
    episode = read(datasets.write_hocap(tmp_path, truth, first_release=first_release, labels=False), mano)
    check_hands(episode)
    check_scene(episode, 30)
    assert (episode.name, episode.notes) == ("subject_3/20231025_165502", [])


@pytest.mark.parametrize("with_mano", [False, True])
def test_a_lone_left_hand_is_in_the_second_slot(
    datasets, truth, tmp_path, mano, read, check_hands, with_mano
):
    truth.joints_m["right"][:] = np.nan
    check_hands(read(datasets.write_hocap(tmp_path, truth), mano if with_mano else None))


def test_labels_need_no_mano(datasets, truth, tmp_path, read, check_hands):
    truth.joints_m["left"][4] = np.nan
    sequence = datasets.write_hocap(tmp_path, truth)
    (sequence / "043422252387/label_000003.npz").unlink()
    truth.joints_m["left"][3] = truth.joints_m["right"][3] = np.nan
    check_hands(read(sequence))


def test_serials_without_quotes_are_not_octal(datasets, truth, tmp_path, read, check_hands):
    sequence = datasets.write_hocap(tmp_path, truth)
    shutil.rmtree(sequence / "043422252387")
    for path in tmp_path.rglob("*.yaml"):
        path.write_text(path.read_text().replace("'", ""))
    truth.joints_m["left"][1::2] = truth.joints_m["right"][1::2] = np.nan
    check_hands(read(sequence))


def test_poses_and_labels_in_folders_of_their_own(datasets, truth, tmp_path, read, check_hands):
    datasets.write_hocap(tmp_path, truth)
    for download, pattern in (("poses", "poses_*.npy"), ("labels", "label_*.npz")):
        for path in list(tmp_path.rglob(pattern)):
            path.rename(datasets.made(tmp_path / download / path.relative_to(tmp_path)))
    check_hands(read(tmp_path))


def test_the_earliest_head_camera_files(datasets, truth, tmp_path, read, check_scene):
    sequence = datasets.write_hocap(tmp_path, truth, first_release=True)
    (sequence / "poses_pv.npy").unlink()
    shutil.rmtree(tmp_path / "calibration/intrinsics")
    np.save(sequence / "poses_pv_fd.npy", truth.T_camera_world)
    dump = np.eye(4, dtype=np.float32)
    dump[:3, :3] = (truth.K * [[-1, 1, 1], [1, 1, 1], [1, 1, 1]]).T
    folder = tmp_path / "calibration/hololens/hololens_kv5h72/personal_video/1000_160_120"
    dump.tofile(datasets.made(folder / "intrinsics.bin"))
    check_scene(episode := read(sequence), 30)
    assert not episode.hands
    assert "VEREDIT_MANO" in episode.notes[0]


def test_a_last_picture_may_be_missing_but_not_many(datasets, truth, tmp_path, read):
    sequence = datasets.write_hocap(tmp_path, truth)
    *_, third, second, last = sorted(sequence.glob("hololens*/*.jpg"))
    last.unlink()
    episode = read(sequence)
    assert (
        episode.frame_count
        == len(episode.hands["left"].joints_m)
        == len(episode.objects[0].T_camera_object)
        == 7
    )
    second.unlink()
    third.unlink()
    with pytest.raises(InputError, match="lacks 3 of its 8 frames"):
        read(sequence)


def test_poses_of_another_length_are_refused(datasets, truth, tmp_path, read):
    sequence = datasets.write_hocap(tmp_path, truth)
    np.save(sequence / "poses_pv.npy", np.load(sequence / "poses_pv.npy")[:5])
    with pytest.raises(InputError, match=r"poses_pv\.npy.*should be 8 x 7, and is 5 x 7"):
        read(sequence)
