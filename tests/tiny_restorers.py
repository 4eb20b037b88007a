"""Small files laid out as Real-ESRGAN's and Swin2SR's are. Each function gives a restorer's name."""

from itertools import product

import torch


def _convolutions(shapes, gain):
    generator, weights = torch.Generator().manual_seed(0), {}
    for name, (outputs, inputs) in shapes.items():
        weights[f"{name}.weight"] = (
            gain * torch.randn(outputs, inputs, 3, 3, generator=generator) / inputs**0.5
        )
        weights[f"{name}.bias"] = torch.zeros(outputs)
    return weights


def rrdb_weights(fold=1, gain=0.05):
    """With no `gain`, the first three channels pass through, and it repeats one pixel of each fold."""
    shapes = {"conv_first": (8, 3 * fold**2), "conv_last": (3, 8)}
    shapes |= dict.fromkeys(("conv_body", "conv_up1", "conv_up2", "conv_hr"), (8, 8))
    for block, part, layer in product(range(2), range(1, 4), range(5)):
        shapes[f"body.{block}.rdb{part}.conv{layer + 1}"] = (8 if layer == 4 else 4, 8 + 4 * layer)
    weights = _convolutions(shapes, gain)
    for name, channel in product(("conv_first", "conv_up1", "conv_up2", "conv_hr", "conv_last"), range(3)):
        weights[f"{name}.weight"][channel, channel * (fold**2 if name == "conv_first" else 1), 1, 1] += 1
    return weights


def compact_weights(scale=4, gain=0.1):
    weights = _convolutions({"body.0": (8, 3), "body.2": (8, 8), "body.4": (3 * scale**2, 8)}, gain)
    return weights | {f"body.{place}.weight": torch.full((8,), 0.25) for place in (1, 3)}


def rrdb(folder, **options):
    torch.save({"params_ema": rrdb_weights(**options)}, folder / "RealESRGAN_x4plus.pth")
    return f"realesrgan:{folder / 'RealESRGAN_x4plus.pth'}"


def compact(folder, **options):
    torch.save({"params": compact_weights(**options)}, folder / "realesr-general-x4v3.pth")
    return f"realesrgan:{folder / 'realesr-general-x4v3.pth'}"


def swin(folder):
    from transformers import Swin2SRConfig, Swin2SRForImageSuperResolution

    config = Swin2SRConfig(embed_dim=8, depths=[2], num_heads=[1], upscale=2, upsampler="pixelshuffledirect")
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        Swin2SRForImageSuperResolution(config).save_pretrained(folder)
    return f"transformers:{folder}"
