"""A harmonizer in use, with checkpoints made to misbehave."""

import numpy as np
import pytest
import torch

from veredit.core.errors import UsageError
from veredit.embody.harmonizing import Harmonizing, check_checkpoint
from veredit.vision.harmonizer.checkpoint import Checkpoint, write_checkpoint
from veredit.vision.harmonizer.network import Network

ALPHA = np.pad(np.ones((40, 60), np.float32), 5)
PATCHES = [((0, 20, 70, 70), ALPHA), ((80, 40, 150, 90), ALPHA)]
ROBOT = np.zeros((90, 160), bool)
ROBOT[25:65, 5:65] = ROBOT[45:85, 85:145] = True


def picture(paint, scene=(170, 110, 60)):
    return np.where(ROBOT[..., None], np.uint8(paint), np.uint8(scene))


def harmonizing(tmp_path, spoil):
    torch.manual_seed(0)
    network = Network().requires_grad_(False)
    spoil(network)
    write_checkpoint(tmp_path / "checkpoint", Checkpoint(network, {}))
    return Harmonizing(tmp_path / "checkpoint", "cpu")


def toward_skin(network):
    network.head.bias[:] = torch.tensor([9, 9, -9, -9, 9, 9, 9] * 2)


def overflowing(network):
    for weights in network.parameters():
        weights.normal_(0, 1e30)


def test_without_a_checkpoint_nothing_changes():
    Harmonizing(None, "auto").apply(rgb := picture(128), PATCHES, None)
    assert np.array_equal(rgb, picture(128))


def test_only_the_robot_changes(tmp_path):
    harmonizing(tmp_path, toward_skin).apply(rgb := picture(128), PATCHES, None)
    assert np.array_equal((rgb != picture(128)).any(axis=2), ROBOT)


@pytest.mark.parametrize("spoil", [toward_skin, overflowing])
def test_no_checkpoint_makes_a_robot_skin_coloured(tmp_path, spoil):
    harmonizer = harmonizing(tmp_path, spoil)
    for paint in (0, 25, 50, 90, 128, 200, 255, (48, 34, 24), (200, 185, 170)):
        harmonizer.apply(rgb := picture(paint), PATCHES, None)
        colour = rgb[ROBOT][0].astype(int)
        assert colour.max() <= 50 or colour.min() > 0.8 * colour.max()
        assert np.abs(colour - paint).max() < 50


def test_a_robot_that_the_lamp_has_made_orange_gets_no_more_so(tmp_path):
    harmonizing(tmp_path, toward_skin).apply(rgb := picture((190, 150, 110)), PATCHES, None)
    red, green, blue = rgb[ROBOT][0].astype(int)
    assert red > 190
    assert green / red >= 150 / 190
    assert blue / red >= 110 / 190


def test_a_jumpy_network_gives_a_steady_clip_from_few_predictions(tmp_path, monkeypatch):
    harmonizer = harmonizing(tmp_path, lambda network: network.head.weight.normal_(0, 2))
    calls, predict = [], Network.predict
    monkeypatch.setattr(Network, "predict", lambda *it, **named: calls.append(1) or predict(*it, **named))

    def levels(is_clip):
        for index, scene in enumerate(np.random.default_rng(0).integers(0, 256, (90, 3))):
            harmonizer.apply(rgb := picture(128, scene), PATCHES, 1 / 30 if index and is_clip else None)
            yield int(rgb[30, 30, 1])

    steady = list(levels(True))
    assert len(calls) <= 12
    assert np.abs(np.diff(steady)).max() <= 1
    assert np.abs(np.diff(list(levels(False)))).max() > 10


def test_a_robot_that_comes_late_is_graded_from_its_first_frame(tmp_path):
    harmonizer = harmonizing(tmp_path, toward_skin)
    harmonizer.apply(still := picture(128), PATCHES, None)
    harmonizer.apply(picture(128), [], None)
    harmonizer.apply(picture(128), [(PATCHES[0][0], 0 * ALPHA)], 1 / 30)
    harmonizer.apply(late := picture(128), PATCHES, 1 / 30)
    assert np.array_equal(late, still)


def test_a_bad_checkpoint_is_found_before_any_frame(tmp_path):
    (tmp_path / "notes.txt").write_text("not a network")
    with pytest.raises(UsageError, match="veredit train harmonizer"):
        check_checkpoint(tmp_path / "notes.txt")
