"""Pipelines of diffusers' real classes with a few thousand random weights each, and LoRAs for them.

Their autoencoders shrink by 8, as the real ones do, so the real size rules apply. Without torchvision,
FLUX.2's processor is a bare tokenizer, and Qwen's has no part for videos. No edit uses what they lack.
"""

from importlib.util import find_spec

import diffusers as df
import pytest
import torch
import transformers as hf
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from veredit.editors.diffusion import editor, load_diffusion
from veredit.editors.diffusion.families import FAMILIES
from veredit.editors.settings import EditorSettings

HAS_TORCHVISION = find_spec("torchvision") is not None
WIDTH = 16
SPECIAL = ["<pad>", "</s>", "<|image_pad|>", "<|video_pad|>", "<|vision_start|>", "<|vision_end|>", "[IMG]"]
TEXT = {"vocab_size": 256 + len(SPECIAL), "pad_token_id": 0, "eos_token_id": 1, "bos_token_id": 1}
LAYERS = {"hidden_size": WIDTH, "intermediate_size": WIDTH, "num_hidden_layers": 1, "num_attention_heads": 1}
TRANSFORMER = {"num_layers": 1, "attention_head_dim": WIDTH, "num_attention_heads": 1}
CHAT = (
    "{% for m in messages %}{% if m.content is string %}{{ m.content }}"
    "{% else %}{% for part in m.content %}{{ part.text }}{% endfor %}{% endif %}{% endfor %}"
)


def tokenizer(length=77):
    """One token a byte."""
    vocabulary = {it: at for at, it in enumerate([*SPECIAL, *sorted(pre_tokenizers.ByteLevel.alphabet())])}
    core = Tokenizer(models.BPE(vocabulary, []))
    core.pre_tokenizer, core.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    core.add_special_tokens(SPECIAL)
    return hf.PreTrainedTokenizerFast(
        tokenizer_object=core,
        pad_token="<pad>",
        eos_token="</s>",
        model_max_length=length,
        chat_template=CHAT,
        model_input_names=["input_ids", "attention_mask"],
    )


def clip(kind=hf.CLIPTextModel):
    return kind(hf.CLIPTextConfig(**TEXT, **LAYERS, projection_dim=WIDTH))


def autoencoder(kind=df.AutoencoderKL, **options):
    return kind(
        down_block_types=("DownEncoderBlock2D",) * 4,
        up_block_types=("UpDecoderBlock2D",) * 4,
        block_out_channels=(4,) * 4,
        layers_per_block=1,
        norm_num_groups=2,
        mid_block_add_attention=False,
        **{"latent_channels": 4, **options},
    )


def unet(channels, **options):
    return df.UNet2DConditionModel(
        sample_size=8,
        in_channels=channels,
        block_out_channels=(8, 8),
        down_block_types=("DownBlock2D", "CrossAttnDownBlock2D"),
        up_block_types=("CrossAttnUpBlock2D", "UpBlock2D"),
        layers_per_block=1,
        norm_num_groups=2,
        attention_head_dim=1,
        **{"cross_attention_dim": WIDTH, **options},
    )


def stable_diffusion(kind, channels, objection=None):
    """With an `objection` it has a safety checker: -2 objects to every picture, and 2 to none."""
    checker = extractor = None
    if objection is not None:
        vision = LAYERS | {"image_size": 32, "patch_size": 16}
        config = hf.CLIPConfig(text_config=TEXT | LAYERS, vision_config=vision, projection_dim=WIDTH)
        checker = df.pipelines.stable_diffusion.StableDiffusionSafetyChecker(config)
        checker.concept_embeds_weights.fill_(objection)
        extractor = hf.CLIPImageProcessorPil(size=32, crop_size=32)
    return kind(
        vae=autoencoder(),
        text_encoder=clip(),
        tokenizer=tokenizer(),
        unet=unet(channels),
        scheduler=df.EulerAncestralDiscreteScheduler(steps_offset=1),
        safety_checker=checker,
        feature_extractor=extractor,
        requires_safety_checker=False,
    )


def stable_diffusion_xl(kind, channels):
    conditioned = unet(
        channels,
        cross_attention_dim=2 * WIDTH,
        addition_embed_type="text_time",
        addition_time_embed_dim=2,
        projection_class_embeddings_input_dim=6 * 2 + WIDTH,
    )
    encoders = clip(), clip(hf.CLIPTextModelWithProjection)
    return kind(autoencoder(), *encoders, tokenizer(), tokenizer(), conditioned, df.EulerDiscreteScheduler())


def flux(kind, channels):
    t5 = hf.T5Config(**TEXT, d_model=WIDTH, d_kv=WIDTH, d_ff=WIDTH, num_layers=1, num_heads=1)
    return kind(
        scheduler=df.FlowMatchEulerDiscreteScheduler(),
        vae=autoencoder(shift_factor=0.1, scaling_factor=0.4),
        text_encoder=clip(),
        tokenizer=tokenizer(),
        text_encoder_2=hf.T5EncoderModel(t5),
        tokenizer_2=tokenizer(512),
        transformer=df.FluxTransformer2DModel(
            **TRANSFORMER,
            in_channels=channels,
            out_channels=16,
            num_single_layers=1,
            joint_attention_dim=WIDTH,
            pooled_projection_dim=WIDTH,
            guidance_embeds=True,
            axes_dims_rope=(4, 6, 6),
        ),
    )


def flux2(klein):
    text = TEXT | LAYERS | {"num_hidden_layers": 30, "num_key_value_heads": 1, "head_dim": WIDTH}
    parts = {
        "scheduler": df.FlowMatchEulerDiscreteScheduler(),
        "vae": autoencoder(df.AutoencoderKLFlux2),
        "transformer": df.Flux2Transformer2DModel(
            **TRANSFORMER,
            in_channels=16,
            num_single_layers=1,
            joint_attention_dim=3 * WIDTH,
            axes_dims_rope=(4, 4, 4, 4),
            guidance_embeds=not klein,
        ),
    }
    if klein:
        encoder = hf.Qwen3ForCausalLM(hf.Qwen3Config(**text))
        return df.Flux2KleinPipeline(**parts, text_encoder=encoder, tokenizer=tokenizer(), is_distilled=True)
    config = hf.Mistral3Config(
        text_config=text | {"model_type": "mistral"},
        vision_config=LAYERS | {"model_type": "pixtral", "image_size": 32, "patch_size": 16},
    )
    processor = tokenizer()
    if HAS_TORCHVISION:
        processor = hf.PixtralProcessor(hf.PixtralImageProcessorPil(), processor, chat_template=CHAT)
    return df.Flux2Pipeline(
        **parts, text_encoder=hf.Mistral3ForConditionalGeneration(config), tokenizer=processor
    )


def qwen_vl():
    """The text encoder of Qwen-Image and LongCat, and its processor."""
    rope = {"rope_type": "default", "rope_theta": 1e6, "mrope_section": [2, 3, 3]}
    vision = {"hidden_size": WIDTH, "intermediate_size": WIDTH, "out_hidden_size": WIDTH}
    config = hf.Qwen2_5_VLConfig(
        text_config=TEXT | LAYERS | {"num_key_value_heads": 1, "rope_parameters": rope},
        vision_config=vision | {"depth": 1, "num_heads": 1, "fullatt_block_indexes": [0]},
        image_token_id=2,
        video_token_id=3,
        vision_start_token_id=4,
        vision_end_token_id=5,
    )
    pictures = hf.Qwen2VLImageProcessorPil(size={"shortest_edge": 56**2, "longest_edge": 112**2})
    videos = hf.Qwen2VLVideoProcessor() if HAS_TORCHVISION else None
    return hf.Qwen2_5_VLForConditionalGeneration(config), hf.Qwen2VLProcessor(
        pictures, tokenizer(2048), videos
    )


def qwen(kind):
    encoder, processor = qwen_vl()
    vae = df.AutoencoderKLQwenImage(
        base_dim=2, z_dim=4, dim_mult=[1] * 4, num_res_blocks=1, latents_mean=[0.0] * 4, latents_std=[1.0] * 4
    )
    transformer = df.QwenImageTransformer2DModel(
        **TRANSFORMER, in_channels=16, out_channels=4, joint_attention_dim=WIDTH, axes_dims_rope=(4, 6, 6)
    )
    return kind(df.FlowMatchEulerDiscreteScheduler(), vae, encoder, tokenizer(2048), processor, transformer)


def longcat():
    encoder, processor = qwen_vl()
    vae = autoencoder(latent_channels=16, shift_factor=0.1, scaling_factor=0.4)
    transformer = df.LongCatImageTransformer2DModel(
        **TRANSFORMER, num_single_layers=1, joint_attention_dim=WIDTH, axes_dims_rope=[4, 6, 6]
    )
    scheduler = df.FlowMatchEulerDiscreteScheduler()
    return df.LongCatImageEditPipeline(scheduler, vae, encoder, tokenizer(2048), processor, transformer)


MAKERS = {
    "pix2pix": lambda **it: stable_diffusion(df.StableDiffusionInstructPix2PixPipeline, 8, **it),
    "sdxl-pix2pix": lambda: stable_diffusion_xl(df.StableDiffusionXLInstructPix2PixPipeline, 8),
    "kontext": lambda: flux(df.FluxKontextPipeline, 16),
    "flux2": lambda: flux2(klein=False),
    "flux2-klein": lambda: flux2(klein=True),
    "qwen": lambda: qwen(df.QwenImageEditPipeline),
    "qwen-plus": lambda: qwen(df.QwenImageEditPlusPipeline),
    "longcat": longcat,
    "sd-inpaint": lambda **it: stable_diffusion(df.StableDiffusionInpaintPipeline, 9, **it),
    "sdxl-inpaint": lambda: stable_diffusion_xl(df.StableDiffusionXLInpaintPipeline, 9),
    "flux-fill": lambda: flux(df.FluxFillPipeline, 2 * 16 + 4 * 64),
    "text-to-image": lambda: stable_diffusion(df.StableDiffusionPipeline, 4),
}


class Shelf:
    """Saves each pipeline once."""

    def __init__(self, root):
        self._root = root

    def build(self, family, **options):
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            return MAKERS[family](**options)

    def folder(self, family):
        if not (folder := self._root / family).is_dir():
            self.build(family).save_pretrained(folder)
        return folder

    def editor(self, family, find_mask=None, *, model=None, extra=(), **settings):
        """Through the loader, with few steps, and a small canvas where the family allows one."""
        quick = {"num_inference_steps": 2, "resolution": max(FAMILIES[family].resolutions_px[0], 128)}
        chosen = EditorSettings(**{"device": "cpu", **settings}, extra=quick | dict(extra))
        return load_diffusion(str(model or self.folder(family)), chosen, find_mask)

    def lora(self, family, seed=0):
        """On the attention of the family's denoiser, in the format that diffusers' trainers write."""
        from peft import LoraConfig, get_peft_model_state_dict
        from safetensors.torch import save_file

        part = "unet" if hasattr(pipeline := self.build(family), "unet") else "transformer"
        denoiser, generator = getattr(pipeline, part), torch.Generator().manual_seed(seed)
        denoiser.add_adapter(LoraConfig(r=2, lora_alpha=2, target_modules=["to_v", "to_out.0"]))
        weights = {
            f"{part}.{name}": torch.randn(it.shape, generator=generator) / 2
            for name, it in get_peft_model_state_dict(denoiser).items()
        }
        save_file(weights, path := self._root / f"{family}-{seed}.safetensors")
        return str(path)


def shelf(root):
    """The body of a fixture."""
    with pytest.MonkeyPatch.context() as patch:
        if not HAS_TORCHVISION:
            patch.setattr(hf.Qwen2VLProcessor, "get_attributes", lambda *_: ["image_processor", "tokenizer"])
            patch.setattr(editor, "find_spec", lambda name: name == "torchvision" or find_spec(name))
        yield Shelf(root)
