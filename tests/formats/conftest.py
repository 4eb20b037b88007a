import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from veredit.formats.sources import collect_sources, read_episode


@pytest.fixture(autouse=True)
def no_mano_of_the_users(monkeypatch):
    monkeypatch.delenv("VEREDIT_MANO", raising=False)


@pytest.fixture(scope="session")
def datasets():
    return SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name("datasets.py"))))


@pytest.fixture
def truth(datasets):
    return datasets.sample()


@pytest.fixture(scope="session")
def mano(datasets, tmp_path_factory):
    return datasets.write_models(tmp_path_factory.mktemp("mano"), datasets.sample())


@pytest.fixture(scope="session")
def read():
    def read(path, mano=None):
        (source,) = collect_sources([path])
        return read_episode(source, mano=mano)

    return read


@pytest.fixture
def check_hands(truth):
    """That an episode has the true joints, with NaN in the same places."""

    def check(episode, within_m=1e-5):
        for side, joints_m in truth.joints_m.items():
            np.testing.assert_allclose(episode.hands[side].joints_m, joints_m, rtol=0, atol=within_m)
            assert ((episode.hands[side].confidence > 0) == np.isfinite(joints_m[:, 0, 0])).all()

    return check


@pytest.fixture
def check_scene(datasets, truth):
    """That an episode has the true camera, frames and box."""

    def check(episode, rate):
        assert vars(episode.camera) == pytest.approx(vars(truth.camera), abs=1e-4)
        np.testing.assert_allclose(episode.T_world_camera, truth.T_world_camera, atol=1e-5)
        np.testing.assert_allclose(episode.objects[0].T_camera_object, truth.T_camera_box, atol=1e-5)
        np.testing.assert_allclose(np.ptp(episode.objects[0].vertices_m, axis=0), datasets.BOX_M, atol=1e-6)
        assert (episode.frame_count, episode.footage.rate) == (truth.count, rate)
        np.testing.assert_allclose(list(episode.footage.read()), truth.frames, atol=2)

    return check
