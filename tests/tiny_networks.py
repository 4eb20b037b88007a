"""Networks with seeded random weights, in their publishers' formats. Their scores mean nothing.

Each `write_` function fills a folder and returns it. LPIPS and Inception need only torch and NumPy.
"""

import json
import warnings

import numpy as np
import torch

ALEXNET, HEADS = "alexnet-owt-7be5be79.pth", "alex.pth"
SCRIPTED, PORTED = "inception-2015-12-05.pt", "pt_inception-2015-12-05-6726825d.pth"
IMAGENET = {"image_mean": [0.485, 0.456, 0.406], "image_std": [0.229, 0.224, 0.225]}
SMALL = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}


def pictures(sizes_hw, seed=0):
    """Blocks of colour under noise. They take only whole numbers, so they are the same everywhere."""
    rng = np.random.default_rng(seed)
    made = []
    for height, width in sizes_hw:
        blocks = rng.integers(0, 200, (5, 5, 3))[np.arange(height) * 5 // height]
        noise = rng.integers(0, 56, (height, width, 3))
        made.append((blocks[:, np.arange(width) * 5 // width] + noise).astype(np.uint8))
    return made


def feature_sets(count, width):
    """Two sets of correlated features that differ in mean and spread."""
    rng = np.random.default_rng(count)
    a, b = rng.random((2, count, width))
    return a + a[:, :1], 1.2 * b + np.roll(b, 1, axis=1)


def _uniform(rng, shape, low, high):
    return torch.from_numpy(low + (high - low) * rng.random(shape, np.float32))


def _kernel(rng, shape):
    reach = float(np.sqrt(6 / np.prod(shape[1:])))
    return _uniform(rng, shape, -reach, reach)


def write_lpips(folder, seed=0):
    """AlexNet's convolutions as torchvision names them, and the heads as the lpips package does."""
    rng = np.random.default_rng(seed)
    backbone, heads, inputs = {}, {}, 3
    layers = [(0, 64, 11), (3, 192, 5), (6, 384, 3), (8, 256, 3), (10, 256, 3)]
    for layer, (index, width, side) in enumerate(layers):
        backbone[f"features.{index}.weight"] = _kernel(rng, (width, inputs, side, side))
        backbone[f"features.{index}.bias"] = _uniform(rng, (width,), -0.1, 0.1)
        heads[f"lin{layer}.model.1.weight"] = _uniform(rng, (1, width, 1, 1), 0, 0.4)
        inputs = width
    folder.mkdir(parents=True, exist_ok=True)
    torch.save(backbone, folder / ALEXNET)
    torch.save(heads, folder / HEADS, _use_new_zipfile_serialization=False)
    return folder


class _Scripted(torch.nn.Module):
    """Two convolutions behind the two ways in that NVIDIA's file has."""

    def __init__(self, rng):
        super().__init__()
        nn = torch.nn
        self.layers = nn.Sequential(
            nn.Conv2d(3, 16, 7, 6, bias=False),
            nn.ReLU(),
            nn.Conv2d(16, 128, 5, 4, bias=False),
            nn.ReLU(),
            nn.AdaptiveAvgPool2d(4),
        )
        for parameter in self.parameters():
            parameter.data = _kernel(rng, parameter.shape)

    def forward(self, img: torch.Tensor, return_features: bool = False):
        resized = torch.nn.functional.interpolate(img, [299, 299], mode="bilinear")
        features = self.layers((resized - 128) / 128).flatten(1)
        return features if return_features else features[:, :1008].softmax(1)


def write_inception(folder, seed=0):
    """A TorchScript file for the modes clean and legacy_tensorflow. It is quick, and no Inception."""
    folder.mkdir(parents=True, exist_ok=True)
    _Scripted.__module__ = "tiny_networks"  # runpy's name for this module is no identifier to TorchScript
    with warnings.catch_warnings(action="ignore"):
        torch.jit.script(_Scripted(np.random.default_rng(seed))).save(str(folder / SCRIPTED))
    return folder


def _inception_kernels():
    """The name and shape of each of Inception v3's 94 kernels."""
    one, three, across, down = (1, 1), (3, 3), (1, 7), (7, 1)

    def chain(inputs, branch, *steps):
        for index, (width, kernel) in enumerate(steps, 1):
            yield (f"{branch}_{index}" if len(steps) > 1 else branch), (width, inputs, *kernel)
            inputs = width

    for name, inputs, width in [("1a", 3, 32), ("2a", 32, 32), ("2b", 32, 64), ("4a", 80, 192)]:
        yield from chain(inputs, f"Conv2d_{name}_3x3", (width, three))
    yield from chain(64, "Conv2d_3b_1x1", (80, one))
    for block, inputs, pooled in [("5b", 192, 32), ("5c", 256, 64), ("5d", 288, 64)]:
        at = f"Mixed_{block}.branch"
        yield from chain(inputs, at + "1x1", (64, one))
        yield from chain(inputs, at + "5x5", (48, one), (64, (5, 5)))
        yield from chain(inputs, at + "3x3dbl", (64, one), (96, three), (96, three))
        yield from chain(inputs, at + "_pool", (pooled, one))
    yield from chain(288, "Mixed_6a.branch3x3", (384, three))
    yield from chain(288, "Mixed_6a.branch3x3dbl", (64, one), (96, three), (96, three))
    for block, inner in [("6b", 128), ("6c", 160), ("6d", 160), ("6e", 192)]:
        at = f"Mixed_{block}.branch"
        yield from chain(768, at + "1x1", (192, one))
        yield from chain(768, at + "7x7", (inner, one), (inner, across), (192, down))
        yield from chain(
            768, at + "7x7dbl", *[(inner, it) for it in (one, down, across, down)], (192, across)
        )
        yield from chain(768, at + "_pool", (192, one))
    yield from chain(768, "Mixed_7a.branch3x3", (192, one), (320, three))
    yield from chain(768, "Mixed_7a.branch7x7x3", *[(192, it) for it in (one, across, down, three)])
    for block, inputs in [("7b", 1280), ("7c", 2048)]:
        at = f"Mixed_{block}.branch"
        yield from chain(inputs, at + "1x1", (320, one))
        yield from chain(inputs, at + "3x3_1", (384, one))
        yield from chain(inputs, at + "3x3dbl", (448, one), (384, three))
        for fork in ("3x3_2", "3x3dbl_3"):
            yield from chain(384, f"{at}{fork}a", (384, (1, 3)))
            yield from chain(384, f"{at}{fork}b", (384, (3, 1)))
        yield from chain(inputs, at + "_pool", (192, one))


def write_ported_inception(folder, seed=0):
    """The whole of Inception v3 (96 MB), for the mode legacy_pytorch."""
    rng = np.random.default_rng(seed)
    weights = {"fc.weight": torch.zeros(1008, 2048), "fc.bias": torch.zeros(1008)}
    for name, shape in _inception_kernels():
        weights[f"{name}.conv.weight"] = _kernel(rng, shape)
        for part, middle in [("weight", 1), ("bias", 0), ("running_mean", 0), ("running_var", 1)]:
            weights[f"{name}.bn.{part}"] = _uniform(rng, shape[:1], middle - 0.1, middle + 0.1)
    folder.mkdir(parents=True, exist_ok=True)
    torch.save(weights, folder / PORTED)
    return folder


def _save(folder, model, processor, seed):
    """Every parameter is disturbed, since fresh biases and scales would hide a mistake in their use."""
    from veredit.core.torch_runtime import transformers_quiet

    rng = np.random.default_rng(seed)
    for name, parameter in model.named_parameters():
        middle = 1 if "lambda" in name or ("norm" in name and name.endswith("weight")) else 0
        is_kernel = parameter.ndim > 1 and name.endswith("weight")
        shape = tuple(parameter.shape)
        parameter.data = (
            _kernel(rng, shape) if is_kernel else middle + _uniform(rng, shape or (1,), -0.2, 0.2)
        )
        parameter.data = parameter.data.reshape(shape)
    with transformers_quiet():
        model.save_pretrained(folder)
    (folder / "preprocessor_config.json").write_text(json.dumps(processor))
    return folder


def write_dinov2(folder, seed=0, **config):
    import transformers as hf

    model = hf.Dinov2Model(hf.Dinov2Config(**SMALL | {"image_size": 280, "patch_size": 28} | config))
    processor = {"size": {"shortest_edge": 256}, "crop_size": {"height": 224, "width": 224}, "resample": 3}
    return _save(folder, model, {"image_processor_type": "BitImageProcessor", **processor, **IMAGENET}, seed)


def write_vit(folder, seed=0, **config):
    """As DINO's first version is published."""
    import transformers as hf

    settings = hf.ViTConfig(**SMALL | {"intermediate_size": 64, "patch_size": 32} | config)
    processor = {"image_processor_type": "ViTImageProcessor", "size": 224, "resample": 2, **IMAGENET}
    return _save(folder, hf.ViTModel(settings, add_pooling_layer=False), processor, seed)


def write_clip(folder, seed=0):
    """With a tokenizer that spells every word out, byte by byte."""
    import transformers as hf
    from tokenizers.pre_tokenizers import ByteLevel

    letters = sorted(ByteLevel.alphabet())
    words = [*letters, *(f"{it}</w>" for it in letters), "<|startoftext|>", "<|endoftext|>"]
    ids = {"bos_token_id": len(words) - 2, "eos_token_id": len(words) - 1, "pad_token_id": len(words) - 1}
    tower = SMALL | {"intermediate_size": 64}
    text = tower | ids | {"vocab_size": len(words)}
    model = hf.CLIPModel(hf.CLIPConfig(text_config=text, vision_config=tower, projection_dim=16))
    _save(folder, model, {"image_processor_type": "CLIPImageProcessor", "size": 224, "crop_size": 224}, seed)
    hf.CLIPTokenizer(vocab={word: index for index, word in enumerate(words)}, merges=[]).save_pretrained(
        folder
    )
    return folder
