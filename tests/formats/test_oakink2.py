import pickle
import shutil
import subprocess
import sys

import numpy as np
import pytest

from veredit.core.errors import InputError


@pytest.mark.parametrize("suffix", [".png", ".jpg"])
def test_poses_by_id(datasets, truth, tmp_path, mano, read, check_hands, check_scene, suffix):
    truth.joints_m["left"][5] = np.nan
    episode = read(datasets.write_oakink2(tmp_path, truth, suffix=suffix), mano)
    check_hands(episode)
    check_scene(episode, 30)
    assert (episode.task, episode.object_names, episode.notes) == ("Move the box. Open the box.", ["box"], [])


def test_what_is_missing_is_noted(datasets, truth, tmp_path, read):
    sequence = datasets.write_oakink2(tmp_path, truth)
    shutil.rmtree(tmp_path / "object_raw")
    shutil.rmtree(tmp_path / "program")
    episode = read(sequence)
    assert (episode.hands, episode.objects, episode.task) == ({}, [], None)
    assert "VEREDIT_MANO" in episode.notes[0]
    assert "no mesh of O02@0015@00001" in episode.notes[1]


def test_a_frame_without_the_cameras_pose_has_no_hands(datasets, truth, tmp_path, mano, read, check_hands):
    sequence = datasets.write_oakink2(tmp_path, truth)
    (path,) = tmp_path.glob("anno_preview/*.pkl")
    record = pickle.loads(path.read_bytes())
    del record["cam_extr"]["egocentric"][record["frame_id_list"][7]]
    path.write_bytes(pickle.dumps(record))
    truth.joints_m["left"][7] = truth.joints_m["right"][7] = np.nan
    check_hands(episode := read(sequence, mano))
    np.testing.assert_allclose(episode.T_world_camera[7], truth.T_world_camera[6], atol=1e-6)


def test_pictures_that_were_shrunk_are_refused(datasets, truth, tmp_path, read):
    truth.frames = [rgb[::2, ::2] for rgb in truth.frames]
    with pytest.raises(InputError, match="do not suit pictures of 80 x 60"):
        read(datasets.write_oakink2(tmp_path, truth))


def test_its_tensors_are_read_without_torch(datasets, truth, tmp_path, mano):
    script = """
import sys, pathlib
from veredit.formats.sources import collect_sources, read_episode
assert not {"h5py", "trimesh", "scipy", "yaml", "numba"} & sys.modules.keys()
(source,) = collect_sources([pathlib.Path(sys.argv[1])])
assert read_episode(source, mano=pathlib.Path(sys.argv[2])).hands
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script, datasets.write_oakink2(tmp_path, truth), mano], check=True)
