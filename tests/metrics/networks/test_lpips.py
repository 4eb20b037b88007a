import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
from safetensors.torch import save_file

from veredit.core.errors import AssetError
from veredit.metrics.networks import load_lpips


@pytest.fixture(scope="module")
def published(tiny, tmp_path_factory):
    return tiny.write_lpips(tmp_path_factory.mktemp("lpips"))


@pytest.fixture
def folder(published, tmp_path):
    return shutil.copytree(published, tmp_path / "weights")


@pytest.fixture(scope="module")
def lpips(published):
    return load_lpips(published, "cpu")


@pytest.fixture(scope="module")
def pairs(tiny):
    return lambda sizes: list(zip(tiny.pictures(sizes, 1), tiny.pictures(sizes, 2), strict=True))


def test_distances_are_those_of_the_lpips_package(lpips, pairs, peers):
    assert lpips.distances(pairs(peers["lpips_sizes"])) == pytest.approx(peers["lpips"], abs=1e-5)


def test_a_distance_does_not_depend_on_its_batch(lpips, pairs):
    batch = pairs([(40, 50), (64, 33), (40, 50), (9, 70), (40, 50)])
    batch.insert(1, (batch[0][0], batch[0][0].copy()))
    together = lpips.distances(batch)
    assert together == pytest.approx([lpips.distances([it])[0] for it in batch], abs=1e-6)
    assert together[1] == 0 < min(together[2:])
    assert lpips.distances([]) == []


def test_bytes_and_fractions_are_the_same_pictures(lpips, pairs):
    [(one, other)] = pairs([(40, 50)])
    same = [(one / 255, other / np.float32(255)), (one, other / 255), (other, one)]
    assert lpips.distances(same) == pytest.approx(lpips.distances([(one, other)]) * 3, abs=1e-6)


@pytest.mark.parametrize(
    ("size", "stretched"), [((1, 1), (31, 31)), ((1, 90), (31, 90)), ((45, 1), (45, 31))]
)
def test_a_side_too_short_for_alexnet_is_stretched(lpips, pairs, size, stretched):
    [pair] = pairs([size])
    repeated = tuple(np.broadcast_to(it, (*stretched, 3)) for it in pair)
    small, large = lpips.distances([pair, repeated])
    assert small == pytest.approx(large, abs=1e-5)
    assert small > 0.01


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (np.zeros((40, 40, 3)), np.ones((40, 41, 3))),
        (np.zeros((40, 40)), np.ones((40, 40))),
        (np.zeros((0, 40, 3)), np.ones((0, 40, 3))),
        (np.zeros((40, 40, 3), np.uint16), np.ones((40, 40, 3), np.uint16)),
        (np.zeros((40, 40, 3)), np.full((40, 40, 3), 255.0)),
        (np.zeros((40, 40, 3)), np.full((40, 40, 3), np.nan)),
    ],
    ids=["two sizes", "grey", "empty", "16 bits", "floats to 255", "not numbers"],
)
def test_pictures_that_cannot_be_compared_are_refused(lpips, one, other):
    with pytest.raises(ValueError, match="Expected"):
        lpips.distances([(one, other)])


@pytest.mark.parametrize("way", ["AlexNet", "heads", "variable", "torch's cache", "saved", "safetensors"])
def test_every_way_to_name_the_weights_gives_one_network(tiny, folder, lpips, pairs, monkeypatch, way):
    backbone, heads = folder / tiny.ALEXNET, folder / tiny.HEADS
    named = {"AlexNet": backbone, "heads": heads, "variable": None}.get(way, folder)
    if way == "variable":
        monkeypatch.setenv("VEREDIT_WEIGHTS", str(folder))
    elif way == "torch's cache":
        (folder / "checkpoints").mkdir()
        backbone.rename(folder / "checkpoints" / backbone.name)
    elif way == "saved":
        layers = {key.replace("features", "net.slice1"): it for key, it in torch.load(backbone).items()}
        torch.save(layers | torch.load(heads), named := folder.parent / "mine.pt")
    elif way == "safetensors":
        save_file(torch.load(backbone) | torch.load(heads), named := folder.parent / "mine.safetensors")
    found = load_lpips(named, "cpu").distances(pairs([(40, 50)]))
    assert found == pytest.approx(lpips.distances(pairs([(40, 50)])), abs=1e-6)


def test_other_weights_never_pass_for_the_publishers(tiny, folder, lpips):
    assert "not the publisher's files" in lpips.name
    assert load_lpips(folder).identity == lpips.identity
    torch.save({key: 2 * it for key, it in torch.load(folder / tiny.HEADS).items()}, folder / tiny.HEADS)
    assert load_lpips(folder).identity != lpips.identity


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda it: it.unlink(), r"Get alexnet-owt-7be5be79\.pth from https://"),
        (lambda it: it.write_bytes(it.read_bytes()[:9999]), r"is damaged.*Name a folder with"),
        (lambda it: it.write_text("<html>Sign in</html>"), "is damaged"),
        (lambda it: it.write_bytes(b""), "is damaged"),
        (lambda it: torch.save(torch.zeros(3), it), "holds no weights by name"),
        (lambda it: torch.save({"features.0.weight": torch.zeros(64, 3, 3, 3)}, it), "holds neither"),
        (lambda it: shutil.rmtree(it.parent), r"weights does not exist\. Get"),
    ],
    ids=["absent", "cut short", "a web page", "empty", "one tensor", "VGG", "no folder"],
)
def test_a_bad_backbone_is_named_with_the_cure(tiny, folder, spoil, message):
    spoil(folder / tiny.ALEXNET)
    with pytest.raises(AssetError, match=message):
        load_lpips(folder)


def test_the_heads_of_another_backbone_are_refused(tiny, folder):
    widths = enumerate((64, 128, 256, 512, 512))
    torch.save({f"lin{at}.model.1.weight": torch.ones(1, it, 1, 1) for at, it in widths}, folder / tiny.HEADS)
    with pytest.raises(AssetError, match=r"alex\.pth does not hold the heads of LPIPS-alex"):
        load_lpips(folder)


def test_a_missing_part_is_missed_in_the_folder_that_was_named(tiny, folder):
    (folder / tiny.HEADS).unlink()
    with pytest.raises(
        AssetError, match=r"weights has no alex\.pth\. Get alex\.pth from the lpips wheel"
    ) as error:
        load_lpips(folder)
    assert str(folder) in str(error.value)


def test_broken_weights_give_no_score(tiny, folder, pairs):
    torch.save({key: it / 0 * 0 for key, it in torch.load(folder / tiny.HEADS).items()}, folder / tiny.HEADS)
    with pytest.raises(AssetError, match="not finite"):
        load_lpips(folder).distances(pairs([(40, 40)]))


@pytest.mark.parametrize("zipped", [True, False])
def test_code_in_a_pickle_is_not_run(tiny, folder, trap, zipped):
    torch.save({"lin0": trap}, folder / tiny.HEADS, _use_new_zipfile_serialization=zipped)
    with pytest.raises(AssetError, match="holds more than weights"):
        load_lpips(folder)
    assert not trap.sprung.exists()
    torch.load(folder / tiny.HEADS, weights_only=False)
    assert trap.sprung.exists()


def test_importing_the_networks_loads_no_torch():
    script = "import sys, veredit.metrics.networks; print({'torch', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
