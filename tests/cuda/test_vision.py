"""Each model gives on the GPU what it gives on the CPU."""

import numpy as np
import pytest
import torch
import transformers as hf
from skimage import data

from veredit.embody.harmonizing import Harmonizing
from veredit.train.harmonizer.fitting import examine, fit
from veredit.train.harmonizer.samples import sample_of
from veredit.vision import boxes, limb_finder
from veredit.vision.detectors import load_detector
from veredit.vision.fill import load_inpainter
from veredit.vision.harmonizer.checkpoint import Checkpoint, write_checkpoint
from veredit.vision.matcher import Matcher
from veredit.vision.restoring import load_restorer
from veredit.vision.sam import NATIVE_SIZE_PX, Sam

PHOTO = data.coffee()
CUP = (170, 18, 412, 305)
ON_CUP = boxes.filled([CUP], PHOTO.shape)


def assert_agree(work):
    """`work` takes a device and gives arrays. They may differ by 2% of their own spread."""
    with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):  # random models spread very little
        pairs = zip(work("cpu"), work("cuda"), strict=True)
    for on_cpu, on_gpu in pairs:
        assert np.abs(np.subtract(on_cpu, on_gpu, dtype=float)).mean() < 0.02 * np.std(on_cpu)


def test_sam(tmp_path):
    hf.Sam2Model(hf.Sam2Config()).save_pretrained(tmp_path)

    def work(device):
        view = Sam(str(tmp_path), device, 448).look(PHOTO, (100, 0, 500, 400))
        pointed = view.segments([np.array([300, 150])], [np.array([120, 380])])
        return [view.features, view.boxed(CUP).logits, *(it.logits for it in pointed)]

    assert_agree(work)
    native = Sam(str(tmp_path))
    assert native.look(PHOTO).features.shape[:2] == (NATIVE_SIZE_PX // 16,) * 2


@pytest.mark.parametrize("kind", ["OwlViT", "Owlv2"])
def test_owl(parts, tmp_path, kind):
    config = getattr(hf, f"{kind}Config")(
        text_config=parts.TEXT | parts.LAYERS,
        vision_config=parts.LAYERS | {"image_size": 64, "patch_size": 16},
        projection_dim=parts.WIDTH,
    )
    model = getattr(hf, f"{kind}ForObjectDetection")(config)
    for weights in (*model.class_head.parameters(), *model.box_head.parameters()):
        torch.nn.init.normal_(weights, std=0.05)
    model.save_pretrained(tmp_path)
    parts.tokenizer().save_pretrained(tmp_path)
    assert_agree(lambda device: sighted(tmp_path, device))


def test_detr(tmp_path):
    backbone = hf.ResNetConfig(
        embedding_size=8, hidden_sizes=[8] * 4, depths=[1] * 4, out_features=["stage4"]
    )
    config = hf.DetrConfig(
        backbone_config=backbone,
        d_model=32,
        encoder_layers=1,
        decoder_layers=1,
        id2label={0: "cup"},
        init_std=0.2,
    )
    hf.DetrForObjectDetection(config).save_pretrained(tmp_path)
    assert_agree(lambda device: sighted(tmp_path, device))


def sighted(folder, device):
    sighting = load_detector(str(folder), device).look(PHOTO)
    return sighting.boxes_xyxy, sighting.confidence("cup")


def test_siglip(parts, tmp_path):
    vision = parts.LAYERS | {"image_size": 64, "patch_size": 16}
    config = hf.SiglipConfig(text_config=parts.TEXT | parts.LAYERS, vision_config=vision)
    hf.SiglipModel(config).save_pretrained(tmp_path)
    parts.tokenizer().save_pretrained(tmp_path)

    def work(device):
        matcher = Matcher(str(tmp_path), device)
        embedding = matcher.look(PHOTO)
        return embedding, matcher.log_odds(embedding, ["a cup", "a dog on a long lead", "x" * 60])

    assert_agree(work)


def test_the_limb_finder(tmp_path, monkeypatch):
    hf.Dinov2Model(hf.Dinov2Config(hidden_size=384, num_attention_heads=6)).save_pretrained(tmp_path)
    monkeypatch.setattr(limb_finder, "MODEL", str(tmp_path))
    assert_agree(
        lambda device: [limb_finder.Describer(device)(PHOTO), limb_finder.LimbFinder(device)(PHOTO).limb]
    )


class Spectral(torch.nn.Module):
    """Has LaMa's signature, and like it works on the Fourier transform."""

    def __init__(self):
        super().__init__()
        self.mix = torch.nn.Conv2d(4, 3, 3, padding=1)

    def forward(self, image, mask):
        mixed = self.mix(torch.cat([image * (1 - mask), mask], 1))
        return torch.fft.irfft2(torch.fft.rfft2(mixed).conj()).sigmoid()


@pytest.mark.filterwarnings("ignore:.*torch.jit")
def test_lama(tmp_path):
    torch.jit.script(Spectral()).save(path := str(tmp_path / "big-lama.pt"))
    assert_agree(lambda device: [load_inpainter(f"lama:{path}", device)(PHOTO, ON_CUP)[ON_CUP]])


@pytest.mark.parametrize("kind", ["rrdb", "compact", "swin"])
def test_restorers(restorers, tmp_path, kind):
    name = getattr(restorers, kind)(tmp_path)
    assert_agree(lambda device: [load_restorer(name, device)(PHOTO[:210, :230], (500, 420), noise=2)])


def test_the_harmonizer_learns_on_the_gpu_and_grades_on_either(tmp_path):
    samples = [
        sample_of(np.roll(PHOTO, 9 * step, 1), np.roll(ON_CUP, 9 * step, 1), "a") for step in range(10)
    ]
    network = fit(samples, 250, 0, torch.device("cuda"))
    before, after = examine(network, samples, is_skin=True)
    assert after < before / 2
    write_checkpoint(path := tmp_path / "harmonizer.safetensors", Checkpoint(network, {}))
    bluish = np.where(ON_CUP[..., None], PHOTO * (0.6, 0.8, 1), PHOTO).astype(np.uint8)

    def work(device):
        graded = bluish.copy()
        Harmonizing(path, device).apply(graded, [((0, 0, 600, 400), ON_CUP.astype(np.float32))], None)
        return [graded[ON_CUP].astype(int) - bluish[ON_CUP]]

    assert_agree(work)
