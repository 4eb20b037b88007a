"""CLIP (Radford et al., 2021) and SigLIP, which put pictures and texts in one space."""

import threading
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from veredit.core.arrays import Floats
from veredit.core.errors import AssetError
from veredit.core.files import printable
from veredit.core.torch_runtime import gist, transformers_quiet
from veredit.metrics.network_names import CLIP_B32
from veredit.metrics.networks.checkpoints import Checkpoint
from veredit.metrics.networks.embedder import Embedder
from veredit.metrics.networks.preprocessing import own_preprocessing
from veredit.metrics.networks.runtime import exactly

if TYPE_CHECKING:
    import torch

_CURE = f"Name a whole CLIP or SigLIP model in transformers' format, such as {CLIP_B32}."
_CLASSES = {"clip": "CLIPModel", "siglip": "SiglipModel"}
_VOCABULARIES = ("tokenizer.json", "vocab.json")
_TEXT_BATCH = 32


class Clip(Embedder):
    def __init__(self, name: str, device: str) -> None:
        checkpoint = Checkpoint.open(name, _CLASSES, _CURE)
        steps = own_preprocessing(checkpoint, _CURE)
        super().__init__(name, checkpoint.digests(*_VOCABULARIES, "merges.txt"), steps, device)
        self._folder, self._is_siglip = checkpoint.folder, checkpoint.config["model_type"] == "siglip"
        self._tokenizing = threading.Lock()  # a tokenizer keeps its padding and truncation as state
        self._model = _model(checkpoint).to(self._device).eval()
        try:
            self._try_out()
        except (RuntimeError, ValueError) as error:
            raise AssetError(f"{name} cannot be run ({gist(error)}). {_CURE}") from error

    def embed_texts(self, texts: Sequence[str]) -> Floats:
        """(N, D) unit vectors. Text beyond the model's length, 77 tokens for CLIP, is left out."""
        batches = [np.empty((0, self._width), np.float32)]
        for start in range(0, len(texts), _TEXT_BATCH):
            tokens = self._tokens(texts[start : start + _TEXT_BATCH])
            with exactly(self._device):
                batches.append(self._units(self._model.get_text_features(tokens).pooler_output))
        return np.concatenate(batches)

    def _vectors(self, planes: "torch.Tensor") -> "torch.Tensor":
        return self._model.get_image_features(planes).pooler_output

    def _tokens(self, texts: Sequence[str]) -> "torch.Tensor":
        """SigLIP was trained on padded text. CLIP's attention is causal, so it never sees the padding."""
        with self._tokenizing:
            tokens = self._tokenizer(
                [printable(it).lower() for it in texts],
                padding="max_length" if self._is_siglip else "longest",
                truncation=True,
                max_length=self._model.config.text_config.max_position_embeddings,
                split_special_tokens=True,
                return_tensors="pt",
            )["input_ids"]
        if tokens.max() >= self._model.config.text_config.vocab_size:
            raise AssetError(f"{self.name}'s tokenizer belongs to another model. {_CURE}")
        return tokens.to(self._device)

    @cached_property
    def _tokenizer(self) -> Any:
        from transformers import CLIPTokenizer, PreTrainedTokenizerFast

        # Without its files, transformers makes a tokenizer to which every word is unknown.
        if not any((self._folder / name).is_file() for name in _VOCABULARIES):
            raise AssetError(f"{self.name} has no tokenizer.json, so it cannot read text. {_CURE}")
        kind = PreTrainedTokenizerFast if self._is_siglip else CLIPTokenizer  # neither needs sentencepiece
        try:
            with transformers_quiet():
                return kind.from_pretrained(self._folder)
        except Exception as error:  # the tokenizers library raises plain Exception
            raise AssetError(f"{self.name}'s tokenizer cannot be loaded ({gist(error)}). {_CURE}") from error


def _model(checkpoint: Checkpoint) -> Any:
    import torch
    import transformers

    kind = getattr(transformers, _CLASSES[checkpoint.config["model_type"]])
    try:
        with transformers_quiet():
            model, report = kind.from_pretrained(
                checkpoint.folder, dtype=torch.float32, weights_only=True, output_loading_info=True
            )
    except Exception as error:  # a damaged pickle can raise anything
        raise AssetError(f"{checkpoint.name} cannot be loaded ({gist(error)}). {_CURE}") from error
    if missing := sorted(report["missing_keys"]):
        raise AssetError(f"{checkpoint.name} lacks {len(missing)} weights, such as {missing[0]}. {_CURE}")
    return model
