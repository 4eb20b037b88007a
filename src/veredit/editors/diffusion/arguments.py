"""What a pipeline is called with: the user's options, the words and the pictures."""

import difflib
import inspect
from collections.abc import Mapping
from functools import cache
from typing import Any

from PIL import Image

from veredit.core import torch_runtime
from veredit.core.arrays import Rgb
from veredit.core.images import Picture
from veredit.editors.base import EditorSetupError, Task
from veredit.editors.diffusion import sizes
from veredit.editors.diffusion.families import Family
from veredit.editors.padding import pad_to

RESOLUTION = "resolution"
"""The one option that is Veredit's own: the side of a square of the canvas's area."""

_SIZES = ("width", "height", "max_area")
_RESERVED = {
    *_SIZES, "_auto_resize", "prompt", "prompt_2", "image", "mask_image", "padding_mask_crop", "generator",
    "num_images_per_prompt", "output_type", "return_dict",
}  # fmt: skip
_MULTIPLE = 16


@cache
def parameters(family_pipeline: str) -> dict[str, Any]:
    """Each argument's default. Some pipelines swallow unknown ones without a word."""
    with torch_runtime.transformers_quiet(), torch_runtime.quiet("diffusers"):
        import diffusers

        call = getattr(diffusers, family_pipeline).__call__
    named = inspect.signature(call).parameters.values()
    return {it.name: it.default for it in named if it.default is not it.empty}


def check_options(family: Family, options: Mapping[str, Any]) -> None:
    for name, value in options.items():
        if name == RESOLUTION:
            _check_resolution(family, value)
        elif name in _RESERVED:
            instead = f", and set {RESOLUTION} for the size" if name in _SIZES else ""
            raise EditorSetupError(f"Veredit sets {name} itself. Leave it out{instead}.")
        elif name not in parameters(family.pipeline):
            known = sorted({*parameters(family.pipeline), RESOLUTION} - _RESERVED)
            near = difflib.get_close_matches(name, known, 1) or [it for it in known if name in it.split("_")]
            cure = f"Did you mean {near[0]}?" if near else f"It takes: {', '.join(known)}."
            raise EditorSetupError(f"A {family.pipeline} has no option {name!r}. {cure}")


def canvas_size(family: Family, rgb: Rgb, side_px: int) -> tuple[int, int]:
    return family.size_rule(rgb.shape[1] / rgb.shape[0], side_px, _MULTIPLE)


def sizing(family: Family, size_wh: tuple[int, int]) -> dict[str, int]:
    """Untold, some give a square, and Qwen-Image-Edit-Plus gives the shape of the last reference."""
    width, height = size_wh
    told = zip(_SIZES, (width, height, width * height), strict=True)
    return {name: value for name, value in told if name in parameters(family.pipeline)}


def wording(family: Family, task: Task) -> dict[str, str]:
    words = {"prompt": task.instruction}
    if family.long_prompt:
        words[family.long_prompt] = task.prompt
    if family.takes_references and task.references:
        words["prompt"] += "\nEdit picture 1. The other pictures only show what is to appear in it."
    return {name: text.replace("<|", "< |") for name, text in words.items()}  # never a control token


def pictures(family: Family, canvas: Rgb, task: Task, side_px: int) -> Image.Image | list[Image.Image]:
    if not family.takes_references:
        return Image.fromarray(canvas)
    return [Image.fromarray(it) for it in (canvas, *(_reference(it, side_px) for it in task.references))]


def _reference(pixels: Rgb, side_px: int) -> Rgb:
    rgb = Picture(pixels[..., :3], pixels[..., 3]).on_white if pixels.shape[2] == 4 else pixels
    return pad_to(rgb, sizes.any_shape(rgb.shape[1] / rgb.shape[0], side_px, _MULTIPLE)).rgb


def _check_resolution(family: Family, value: object) -> None:
    least, most = family.resolutions_px
    if not (isinstance(value, int) and least <= value <= most):
        allowed = f"always {most}" if least == most else f"a whole number from {least} to {most}"
        raise EditorSetupError(f"The {RESOLUTION} of a {family.pipeline} is {allowed}, and not {value!r}.")
