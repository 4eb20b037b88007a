"""LaMa's weights cannot be had, so small TorchScript models with its signature stand in."""

import numpy as np
import pytest
import torch

from veredit.core.errors import AssetError, UsageError
from veredit.vision.fill import fill, load_inpainter

pytestmark = pytest.mark.filterwarnings("ignore:.*torch.jit")


class MeanOfTheRest(torch.nn.Module):
    def forward(self, image, mask):
        assert image.shape[2] % 8 == 0
        assert image.shape[3] % 8 == 0
        assert image.max() <= 1
        assert ((mask == 0) | (mask == 1)).all()
        mean = (image * (1 - mask)).sum((2, 3), keepdim=True) / (1 - mask).sum()
        return mask * mean + (1 - mask) * image


class TakesNoMask(torch.nn.Module):
    def forward(self, image):
        return image


class GivesNoPicture(torch.nn.Module):
    def forward(self, image, mask):
        return mask


def saved(model, folder):
    torch.jit.script(model).save(str(folder / "big-lama.pt"))
    return f"lama:{folder / 'big-lama.pt'}"


@pytest.mark.parametrize("shape", [(9, 13), (101, 150), (1080, 1920)])
def test_lama_fills_the_hole_alone_and_sees_neither_it_nor_what_is_avoided(tmp_path, shape):
    rgb, (y, x) = np.full((*shape, 3), (40, 90, 200), np.uint8), np.indices(shape)
    hole = (y > shape[0] // 2) & (x > shape[1] // 3)
    avoid = (x > 0.8 * shape[1]) & ~hole
    rgb[hole | avoid] = 255, 0, 0
    result = load_inpainter(saved(MeanOfTheRest(), tmp_path), "cpu")(rgb, hole, avoid=avoid)
    assert np.array_equal(result[~hole], rgb[~hole])
    assert np.abs(result[hole].astype(int) - (40, 90, 200)).max() <= 1


@pytest.mark.parametrize("model", [TakesNoMask(), GivesNoPicture()])
def test_another_model_is_refused_at_once(tmp_path, model):
    with pytest.raises(AssetError, match="Use the TorchScript file"):
        load_inpainter(saved(model, tmp_path), "cpu")


def test_missing_and_wrong_weights_name_the_cure(tmp_path):
    with pytest.raises(UsageError, match="lama:path"):
        load_inpainter("lama", "cpu")
    with pytest.raises(AssetError, match="Give the path"):
        load_inpainter(f"lama:{tmp_path / 'best.ckpt'}", "cpu")
    torch.save({"state_dict": {}}, tmp_path / "best.ckpt")
    with pytest.raises(AssetError, match="not a training checkpoint"):
        load_inpainter(f"lama:{tmp_path / 'best.ckpt'}", "cpu")


def test_other_packages_add_inpainters(tmp_path, monkeypatch):
    (tmp_path / "my_paint.py").write_text("def make(argument, device):\n    return argument, device\n")
    info = tmp_path / "my_paint-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: my_paint\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "[veredit.inpainters]\nmine = my_paint:make\nbroken = my_paint:no\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert load_inpainter("patchmatch", "cpu") is fill
    assert load_inpainter("mine:a:b", "cpu") == ("a:b", "cpu")
    with pytest.raises(UsageError, match="Reinstall"):
        load_inpainter("broken", "cpu")
    with pytest.raises(UsageError, match="patchmatch, lama:<weights>, broken, mine"):
        load_inpainter("telea", "cpu")
