"""A vision transformer that computes its class token and nothing else.

It equals transformers' `ViTModel` and `Dinov2Model` but for rounding. It is quicker because the positions are
resampled once, the layer scales are folded into the weights, the last block attends from one token, and the
others can multiply in integers.
"""

import math
import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeAlias

import torch
from torch import Tensor
from torch.nn import functional

from veredit.metrics.networks.checkpoints import Tensors
from veredit.metrics.networks.integer_linear import IntegerLinear

_Layer: TypeAlias = Callable[[Tensor], Tensor]
_Maker: TypeAlias = Callable[[Tensor, Tensor], _Layer]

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
        self, config: Mapping[str, Any], tensors: Tensors, size_wh: tuple[int, int], *, in_integers: bool
    ) -> None:
        if config.get("hidden_act", "gelu") != "gelu":
            raise ValueError(f"its activation is {config['hidden_act']}, and DINO's is gelu")
        weights = {_renamed(name): it for name, it in tensors.items()}
        self._patches = _pair(weights, "embeddings.patch_embeddings.projection")
        self._start = _start(weights, size_wh, self._patches[0].shape[-1])
        *inner, last = (f"block{index}" for index in range(config["num_hidden_layers"]))
        linear = _integer_linear if in_integers else _float_linear
        self._layers: list[_Layer] = [
            *(_InnerBlock(weights, name, config, linear) for name in inner),
            _LastBlock(weights, last, config),
            _norm(weights, "layernorm", config),
        ]

    def __call__(self, planes: Tensor) -> Tensor:
        tokens = self._start.repeat(len(planes), 1, 1)
        patches = functional.conv2d(planes, *self._patches, stride=self._patches[0].shape[-1])
        tokens[:, 1:] += patches.flatten(2).transpose(1, 2)
        for layer in self._layers:
            tokens = layer(tokens)
        return tokens


class _Block:
    """Holds what every block does once its tokens have attended."""

    def __init__(self, weights: Tensors, name: str, config: Mapping[str, Any], linear: _Maker) -> None:
        self._heads, self._is_gated = config["num_attention_heads"], config.get("use_swiglu_ffn", False)
        self._norm1, self._norm2 = (_norm(weights, f"{name}.{it}", config) for it in ("norm1", "norm2"))
        mix, narrow = _pair(weights, f"{name}.mix"), _pair(weights, f"{name}.narrow")
        if config["model_type"] == "dinov2":
            mix = _scaled(mix, weights[f"{name}.layer_scale1.lambda1"])
            narrow = _scaled(narrow, weights[f"{name}.layer_scale2.lambda1"])
        self._mix, self._narrow = linear(*mix), linear(*narrow)
        self._widen = linear(*_pair(weights, f"{name}.widen"))

    def _finish(self, rows: Tensor, seen: Tensor) -> Tensor:
        rows = self._mix(seen).add_(rows)
        wide = self._widen(self._norm2(rows))
        if self._is_gated:
            gate, values = wide.chunk(2, dim=-1)
            wide = functional.silu(gate) * values
        else:
            wide = functional.gelu(wide)
        return self._narrow(wide).add_(rows)


class _InnerBlock(_Block):
    """From (N, T, D) to the same."""

    def __init__(self, weights: Tensors, name: str, config: Mapping[str, Any], linear: _Maker) -> None:
        super().__init__(weights, name, config, linear)
        self._qkv = linear(*_qkv(weights, name, config))

    def __call__(self, tokens: Tensor) -> Tensor:
        rows = tokens.flatten(0, 1)
        qkv = self._qkv(self._norm1(rows)).view(*tokens.shape[:2], 3, self._heads, -1)
        query, key, value = qkv.permute(2, 0, 3, 1, 4)
        seen = functional.scaled_dot_product_attention(query, key, value)
        return self._finish(rows, seen.transpose(1, 2).reshape(rows.shape)).view(tokens.shape)


class _LastBlock(_Block):
    """From (N, T, D) to (N, D), the first token.

    No key or value is made: the one query goes back through the keys' weights, and the tokens are averaged
    before the values' weights. The keys' bias shifts every logit alike, so it has no effect.
    """

    def __init__(self, weights: Tensors, name: str, config: Mapping[str, Any]) -> None:
        super().__init__(weights, name, config, _float_linear)
        weight, bias = _qkv(weights, name, config)
        self._to_query, self._to_key, self._to_value = weight.view(3, self._heads, -1, weight.shape[1])
        self._query_bias, _, self._value_bias = bias.view(3, self._heads, -1)

    def __call__(self, tokens: Tensor) -> Tensor:
        normed = self._norm1(tokens)
        query = torch.einsum("nd,hcd->nhc", normed[:, 0], self._to_query) + self._query_bias
        probes = torch.einsum("nhc,hcd->nhd", query / math.sqrt(query.shape[-1]), self._to_key)
        averages = (probes @ normed.transpose(1, 2)).softmax(-1) @ normed
        seen = torch.einsum("nhd,hcd->nhc", averages, self._to_value) + self._value_bias
        return self._finish(tokens[:, 0], seen.flatten(1))


def _float_linear(weight: Tensor, bias: Tensor) -> _Layer:
    return partial(functional.linear, weight=weight, bias=bias)


def _integer_linear(weight: Tensor, bias: Tensor) -> _Layer:
    return IntegerLinear(weight, bias) if IntegerLinear.fits(weight) else _float_linear(weight, bias)


def _norm(weights: Tensors, name: str, config: Mapping[str, Any]) -> _Layer:
    weight, bias = _pair(weights, name)
    epsilon = config.get("layer_norm_eps", 1e-6 if config["model_type"] == "dinov2" else 1e-12)
    return lambda tokens: functional.layer_norm(tokens, weight.shape, weight, bias, epsilon)


def _qkv(weights: Tensors, name: str, config: Mapping[str, Any]) -> tuple[Tensor, Tensor]:
    parts = [f"{name}.{it}" for it in ("query", "key", "value")]
    weight = torch.cat([weights[f"{it}.weight"] for it in parts])
    if not config.get("qkv_bias", True):
        return weight, weight.new_zeros(len(weight))
    return weight, torch.cat([weights[f"{it}.bias"] for it in parts])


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
