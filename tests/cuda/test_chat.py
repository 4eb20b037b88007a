"""The local chat model, as a small Idefics3, which is SmolVLM's class."""

import pytest
import torch
import transformers as hf
from skimage import data

from veredit.llm.local import LocalModel
from veredit.llm.local_files import find_files
from veredit.llm.messages import Request, user

TEMPLATE = (
    "{% for m in messages %}{% for part in m.content %}"
    "{{ part.text if part.type == 'text' else '<image>' }}{% endfor %}{% endfor %}"
)
CAT, COFFEE = data.chelsea(), data.coffee()


@pytest.fixture
def model(parts):
    tokenizer, size = parts.tokenizer(512), {"longest_edge": 32}
    pictures = hf.Idefics3ImageProcessorPil(size=size, max_image_size=size)
    processor = hf.Idefics3Processor(pictures, tokenizer, image_seq_len=4, chat_template=TEMPLATE)
    text = parts.TEXT | parts.LAYERS | {"vocab_size": len(tokenizer), "initializer_range": 0.5}
    config = hf.Idefics3Config(
        text_config=text | {"model_type": "llama"},
        vision_config=parts.LAYERS | {"image_size": 32, "patch_size": 8},
        image_token_id=tokenizer.convert_tokens_to_ids("<image>"),
        pad_token_id=0,
    )
    return hf.Idefics3ForConditionalGeneration(config), processor


def saved(model, folder, dtype=torch.float32):
    model[0].to(dtype).save_pretrained(folder)
    model[1].save_pretrained(folder)
    return folder


def loaded(folder, device, adapter=None):
    return LocalModel("small", find_files(str(folder), adapter), device, split_pictures=False)


def asking(picture, **options):
    return Request(
        (user(picture, "Is there a cat?"),), **{"max_tokens": 12, "temperature": 0, "seed": 0, **options}
    )


def test_the_gpu_says_what_the_cpu_does(model, tmp_path):
    on_cpu, on_gpu = (loaded(saved(model, tmp_path), it) for it in ("cpu", "cuda"))
    requests = [asking(it, yes_no=True) for it in (CAT, COFFEE, CAT)]
    replies = [on_gpu(it).text for it in requests]
    assert replies == [on_cpu(it).text for it in requests]
    assert replies[0] != replies[1]


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_sampling_at_half_precision_follows_the_seed_and_disturbs_no_other(model, tmp_path, dtype):
    chat, state = loaded(saved(model, tmp_path, dtype), "auto"), torch.cuda.get_rng_state()
    first, again, other = (chat(asking(CAT, temperature=1.0, seed=seed)).text for seed in (1, 1, 2))
    assert first == again != other
    assert torch.equal(state, torch.cuda.get_rng_state())


def test_an_adapter_counts(model, tmp_path):
    from peft import LoraConfig, get_peft_model

    base, adapter = saved(model, tmp_path / "base"), tmp_path / "adapter"
    lora = LoraConfig(r=4, lora_alpha=64, target_modules=["o_proj"], init_lora_weights=False)
    get_peft_model(model[0], lora).save_pretrained(adapter)
    on_cpu, on_gpu = (loaded(base, it, adapter)(asking(CAT)).text for it in ("cpu", "cuda"))
    assert on_cpu == on_gpu != loaded(base, "cuda")(asking(CAT)).text
