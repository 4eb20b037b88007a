"""The kinds of pipeline that can edit, and how each is called."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from veredit.editors.diffusion import sizes


@dataclass(frozen=True)
class Family:
    name: str
    pipeline: str
    """Its class in diffusers."""
    size_rule: sizes.SizeRule = sizes.any_shape
    resolutions_px: tuple[int, int] = (64, 4096)
    """The least and the most that the side of a square canvas may be."""
    half: Literal["float16", "bfloat16"] = "bfloat16"
    """The precision that it was published for."""
    long_prompt: Literal["prompt", "prompt_2"] | None = "prompt"
    """The argument that takes the keeps and the feedback too. CLIP reads 77 tokens, and no negation."""
    inpaints: bool = False
    takes_references: bool = False
    needs_torchvision: bool = False
    defaults: Mapping[str, Any] = field(default_factory=dict)
    """Arguments for which the pipeline's own default will not do."""


_QWEN_DEFAULTS = {"negative_prompt": " "}  # without one, it runs with no guidance

FAMILIES = {
    family.name: family
    for family in (
        Family("pix2pix", "StableDiffusionInstructPix2PixPipeline", half="float16", long_prompt=None),
        Family("sdxl-pix2pix", "StableDiffusionXLInstructPix2PixPipeline", half="float16", long_prompt=None),
        Family(
            "kontext",
            "FluxKontextPipeline",
            sizes.kontext,
            long_prompt="prompt_2",
            defaults={"_auto_resize": False},
        ),
        Family(
            "flux2",
            "Flux2Pipeline",
            resolutions_px=(128, 1024),
            takes_references=True,
            needs_torchvision=True,
        ),
        Family("flux2-klein", "Flux2KleinPipeline", resolutions_px=(128, 1024), takes_references=True),
        Family(
            "qwen",
            "QwenImageEditPipeline",
            sizes.qwen,
            (1024, 1024),
            needs_torchvision=True,
            defaults=_QWEN_DEFAULTS,
        ),
        Family(
            "qwen-plus",
            "QwenImageEditPlusPipeline",
            sizes.qwen,
            (1024, 1024),
            takes_references=True,
            needs_torchvision=True,
            defaults=_QWEN_DEFAULTS,
        ),
        Family("longcat", "LongCatImageEditPipeline", sizes.longcat, (1024, 1024), needs_torchvision=True),
        Family("sd-inpaint", "StableDiffusionInpaintPipeline", half="float16", inpaints=True),
        Family("sdxl-inpaint", "StableDiffusionXLInpaintPipeline", half="float16", inpaints=True),
        Family("flux-fill", "FluxFillPipeline", inpaints=True),
    )
}
