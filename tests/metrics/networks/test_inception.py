import numpy as np
import pytest
import torch

from veredit.core.errors import AssetError, UsageError
from veredit.metrics.frechet import Moments, frechet_distance
from veredit.metrics.network_names import FID_MODES
from veredit.metrics.networks import load_inception


@pytest.fixture(scope="module")
def folder(tiny, tmp_path_factory):
    return tiny.write_ported_inception(tiny.write_inception(tmp_path_factory.mktemp("inception")))


@pytest.mark.parametrize("mode", FID_MODES)
def test_features_are_those_of_clean_fid(tiny, folder, peers, mode):
    found = load_inception(folder, "cpu", mode).features(tiny.pictures(peers["fid_sizes"], 3)[:3])
    assert found.shape == (3, 2048)
    np.testing.assert_allclose(found[:, ::128], peers[f"features, {mode}"], atol=2e-5)


@pytest.mark.parametrize("mode", ["clean", "legacy_tensorflow"])
def test_fid_of_ten_pictures_is_that_of_clean_fid(tiny, folder, peers, mode):
    inception, sides = load_inception(folder, "cpu", mode), (Moments(), Moments())
    for seed, side in enumerate(sides, 3):
        side.add(inception.features(tiny.pictures(peers["fid_sizes"], seed)))
    assert frechet_distance(*sides) == pytest.approx(peers[f"FID, {mode}"], rel=1e-5)


@pytest.mark.parametrize("mode", ["clean", "legacy_tensorflow"])
def test_features_of_any_size_do_not_depend_on_their_batch(tiny, folder, mode):
    inception, pictures = load_inception(folder, "cpu", mode), tiny.pictures([(1, 1), (50, 70), (2, 400)])
    alone = np.concatenate([inception.features([it]) for it in pictures])
    np.testing.assert_allclose(inception.features(pictures), alone, atol=1e-5)
    assert inception.features([]).shape == (0, 2048)
    with pytest.raises(ValueError, match="with pixels"):
        inception.features([np.zeros((0, 5, 3), np.uint8)])


def test_the_identity_follows_weights_and_mode_but_not_place(tiny, folder, tmp_path, monkeypatch):
    inception = load_inception(folder)
    assert "not the publisher's files" in inception.name
    assert load_inception(folder, mode="legacy_tensorflow").identity != inception.identity
    assert load_inception(tiny.write_inception(tmp_path, seed=1)).identity != inception.identity
    assert load_inception(folder / tiny.SCRIPTED).identity == inception.identity
    monkeypatch.setenv("VEREDIT_WEIGHTS", str(folder))
    assert load_inception().identity == inception.identity


def test_an_absent_file_is_named_with_its_address(tmp_path):
    with pytest.raises(AssetError, match=r"has no inception-2015-12-05\.pt\. Get .* from https://"):
        load_inception(tmp_path)
    with pytest.raises(AssetError, match=r"VEREDIT_WEIGHTS names .* Get pt_inception"):
        load_inception(mode="legacy_pytorch")
    with pytest.raises(UsageError, match="Use one of clean, legacy_pytorch"):
        load_inception(tmp_path, mode="legacy")


@pytest.mark.parametrize("mode", ["clean", "legacy_pytorch"])
@pytest.mark.parametrize("kind", ["the other mode's", "cut short", "another network", "code"])
def test_a_wrong_file_is_refused_with_the_right_ones_name(tiny, folder, tmp_path, trap, mode, kind):
    right, other = (tiny.SCRIPTED, tiny.PORTED) if mode == "clean" else (tiny.PORTED, tiny.SCRIPTED)
    path = folder / other if kind == "the other mode's" else tmp_path / right
    if kind == "cut short":
        with (folder / right).open("rb") as whole:
            path.write_bytes(whole.read(9999))
    elif kind != "the other mode's":
        torch.save({"fc.weight": trap if kind == "code" else torch.ones(3)}, path)
    with pytest.raises(AssetError, match=f"FID's mode {mode} needs {right}, from https://"):
        load_inception(path, "cpu", mode)
    assert not trap.sprung.exists()
