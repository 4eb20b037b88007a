"""A vision transformer that computes its class token and nothing else.

It equals transformers' `ViTModel` and `Dinov2Model` but for rounding. It is quicker because the positions are
resampled once, the layer scales are folded into the weights, and the last block attends from one token.
"""

import math
import re
from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from veredit.metrics.networks.checkpoints import Tensors

# From the names in the hub's files, and those of transformers' modules, to one set.
_RENAMINGS = {
    r"^(dinov2|vit)\.": "",
    r"^(encoder\.layer|layers)\.": "block",
    r"attention\.(attention\.query|q_proj)": "query",
    r"attention\.(attention\.key|k_proj)": "key",
    r"attention\.(attention\.value|v_proj)": "value",
    r"attention\.(output\.dense|o_proj)": "mix",
    r"layernorm_before": "norm1",
    r"layernorm_after": "norm2",
    r"intermediate\.dense|mlp\.(fc1|weights_in)": "widen",
    r"output\.dense|mlp\.(fc2|weights_out)": "narrow",
}


class ClassToken:
    """From normalised (N, 3, H, W) to (N, D). A missing weight raises KeyError."""

    def __init__(
        self, config: Mapping[str, Any], tensors: Tensors, size_wh: tuple[int, int], device: torch.device
    ) -> None:
        if config.get("hidden_act", "gelu") != "gelu":
            raise ValueError(f"its activation is {config['hidden_act']}, and DINO's is gelu")
        weights = {_renamed(name): it.to(device) for name, it in tensors.items()}
        self._epsilon = config.get("layer_norm_eps", 1e-6 if config["model_type"] == "dinov2" else 1e-12)
        self._patches = _pair(weights, "embeddings.patch_embeddings.projection")
        self._start = _start(weights, size_wh, self._patches[0].shape[-1])
        self._blocks = [
            _Block(weights, f"block{index}", config, self._epsilon)
            for index in range(config["num_hidden_layers"])
        ]
        self._norm = _pair(weights, "layernorm")

    def __call__(self, planes: Tensor) -> Tensor:
        tokens = self._start.repeat(len(planes), 1, 1)
        patches = functional.conv2d(planes, *self._patches, stride=self._patches[0].shape[-1])
        tokens[:, 1:] += patches.flatten(2).transpose(1, 2)
        for block in self._blocks[:-1]:
            block.update(tokens)
        first = self._blocks[-1].first_of(tokens)
        return functional.layer_norm(first, first.shape[-1:], *self._norm, self._epsilon)


class _Block:
    def __init__(self, weights: Tensors, name: str, config: Mapping[str, Any], epsilon: float) -> None:
        self._heads, self._epsilon = config["num_attention_heads"], epsilon
        self._is_gated = config.get("use_swiglu_ffn", False)
        self._norm1, self._norm2 = _pair(weights, f"{name}.norm1"), _pair(weights, f"{name}.norm2")
        self._widen = _pair(weights, f"{name}.widen")
        self._mix, self._narrow = _pair(weights, f"{name}.mix"), _pair(weights, f"{name}.narrow")
        if config["model_type"] == "dinov2":
            self._mix = _scaled(self._mix, weights[f"{name}.layer_scale1.lambda1"])
            self._narrow = _scaled(self._narrow, weights[f"{name}.layer_scale2.lambda1"])
        parts = [f"{name}.{it}" for it in ("query", "key", "value")]
        self._qkv = torch.cat([weights[f"{it}.weight"] for it in parts])
        self._qkv_bias = self._qkv.new_zeros(len(self._qkv))
        if config.get("qkv_bias", True):
            self._qkv_bias = torch.cat([weights[f"{it}.bias"] for it in parts])

    def update(self, tokens: Tensor) -> None:
        """Every token of (N, T, D), in place."""
        count, length, width = tokens.shape
        qkv = functional.linear(self._normed(tokens, self._norm1), self._qkv, self._qkv_bias)
        query, key, value = qkv.view(count, length, 3, self._heads, -1).permute(2, 0, 3, 1, 4)
        seen = functional.scaled_dot_product_attention(query, key, value)
        self._finish(tokens.view(-1, width), seen.transpose(1, 2).reshape(-1, width))

    def first_of(self, tokens: Tensor) -> Tensor:
        """(N, D): what `update` would make of the first token.

        No key or value is made: the one query goes back through the keys' weights, and the tokens are
        averaged before the values' weights. The keys' bias shifts every logit alike, so it has no effect.
        """
        normed = self._normed(tokens, self._norm1)
        to_query, to_key, to_value = self._qkv.view(3, self._heads, -1, tokens.shape[-1])
        query_bias, _, value_bias = self._qkv_bias.view(3, self._heads, -1)
        query = torch.einsum("nd,hcd->nhc", normed[:, 0], to_query) + query_bias
        probes = torch.einsum("nhc,hcd->nhd", query / math.sqrt(query.shape[-1]), to_key)
        averages = (probes @ normed.transpose(1, 2)).softmax(-1) @ normed
        first = tokens[:, 0].clone()
        self._finish(first, (torch.einsum("nhd,hcd->nhc", averages, to_value) + value_bias).flatten(1))
        return first

    def _finish(self, rows: Tensor, seen: Tensor) -> None:
        rows.addmm_(seen, self._mix[0].T).add_(self._mix[1])
        wide = functional.linear(self._normed(rows, self._norm2), *self._widen)
        if self._is_gated:
            gate, values = wide.chunk(2, dim=-1)
            wide = functional.silu(gate) * values
        else:
            wide = functional.gelu(wide)
        rows.addmm_(wide, self._narrow[0].T).add_(self._narrow[1])

    def _normed(self, tokens: Tensor, norm: tuple[Tensor, Tensor]) -> Tensor:
        return functional.layer_norm(tokens, tokens.shape[-1:], *norm, self._epsilon)


def _renamed(name: str) -> str:
    for pattern, ours in _RENAMINGS.items():
        name = re.sub(pattern, ours, name)
    return name


def _pair(weights: Tensors, name: str) -> tuple[Tensor, Tensor]:
    return weights[f"{name}.weight"], weights[f"{name}.bias"]


def _scaled(linear: tuple[Tensor, Tensor], scale: Tensor) -> tuple[Tensor, Tensor]:
    return linear[0] * scale[:, None], linear[1] * scale


def _start(weights: Tensors, size_wh: tuple[int, int], patch_px: int) -> Tensor:
    """(1, T, D): the class token and the positions, resampled to the pictures' grid."""
    positions = weights["embeddings.position_embeddings"]
    side = math.isqrt(positions.shape[1] - 1)
    grid = positions[:, 1:].unflatten(1, (side, side)).permute(0, 3, 1, 2)
    grid = functional.interpolate(grid, (size_wh[1] // patch_px, size_wh[0] // patch_px), mode="bicubic")
    return torch.cat([weights["embeddings.cls_token"] + positions[:, :1], grid.flatten(2).transpose(1, 2)], 1)
