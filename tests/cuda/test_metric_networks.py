"""The benchmarks' networks give on the GPU what they give on the CPU, even where TF32 is switched on."""

import numpy as np
import pytest
import torch

from veredit.metrics import networks
from veredit.metrics.network_names import FID_MODES

SIZES = [(224, 224), (480, 640), (480, 640), (9, 70)]


@pytest.fixture(autouse=True)
def _tf32():
    cudnn, matmul = torch.backends.cudnn, torch.backends.cuda.matmul
    before = cudnn.allow_tf32, matmul.allow_tf32
    cudnn.allow_tf32 = matmul.allow_tf32 = True
    yield
    after = cudnn.allow_tf32, matmul.allow_tf32
    cudnn.allow_tf32, matmul.allow_tf32 = before
    assert after == (True, True)


def assert_agree(work, within=1e-4):
    np.testing.assert_allclose(work("cuda"), work("cpu"), rtol=within, atol=within)


def test_lpips(random_networks, tmp_path):
    random_networks.write_lpips(tmp_path)
    pairs = list(zip(*(random_networks.pictures(SIZES, seed) for seed in (1, 2)), strict=True))
    assert_agree(lambda device: networks.load_lpips(tmp_path, device).distances(pairs))


@pytest.mark.parametrize("mode", FID_MODES)
def test_inception(random_networks, tmp_path, mode):
    random_networks.write_ported_inception(random_networks.write_inception(tmp_path))
    pictures = random_networks.pictures(SIZES)
    assert_agree(lambda device: networks.load_inception(tmp_path, device, mode).features(pictures))


@pytest.mark.parametrize("kind", ["dinov2", "vit"])
def test_dino(random_networks, tmp_path, kind):
    name, pictures = str(getattr(random_networks, f"write_{kind}")(tmp_path)), random_networks.pictures(SIZES)
    assert_agree(lambda device: networks.load_dino(name, device).embed(pictures), 2e-4)


def test_clip(random_networks, tmp_path):
    name = str(random_networks.write_clip(tmp_path))

    def work(device):
        clip = networks.load_clip(name, device)
        return [*clip.embed(random_networks.pictures(SIZES)), *clip.embed_texts(["a cup", "a dog " * 90])]

    assert_agree(work)
