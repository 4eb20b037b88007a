"""Spares a local model from encoding the same pictures for each question, which is most of its time."""

import copy
import functools
import hashlib
from collections import OrderedDict
from typing import Any

_REMEMBERED = 4


def remember_pictures(model: Any) -> None:
    """Make the model's `get_image_features` reuse its last few results. For inference only."""
    body = getattr(model, "model", None)
    if (encode := getattr(body, "get_image_features", None)) is None:
        return
    recent: OrderedDict[str, Any] = OrderedDict()

    def remembering(*args: Any, **kwargs: Any) -> Any:
        key = repr([*map(_mark, args), {name: _mark(value) for name, value in kwargs.items()}])
        if key not in recent:
            recent[key] = encode(*args, **kwargs)
            if len(recent) > _REMEMBERED:
                recent.popitem(last=False)
        recent.move_to_end(key)
        return copy.deepcopy(recent[key])  # a model may change its features in place

    # `generate` reads the signature to choose the arguments.
    setattr(body, "get_image_features", functools.wraps(encode)(remembering))  # noqa: B010


def _mark(value: Any) -> object:
    import torch

    if isinstance(value, torch.Tensor):
        raw = value.detach().cpu().contiguous().flatten().view(torch.uint8).numpy()
        return tuple(value.shape), hashlib.sha256(raw.data).hexdigest()
    return [_mark(it) for it in value] if isinstance(value, list | tuple) else value
