import numpy as np
import pytest
import torch
from skimage import data

from veredit.editors.base import EditorSetupError, FinalEditError, Task
from veredit.editors.diffusion.families import FAMILIES

CAT = data.chelsea()[::3, ::3]
TASK = Task(CAT, "make the cat green", CAT[..., 0] > 100)


def distance(first, second):
    return np.abs(first.rgb.astype(int) - second.rgb).mean()


@pytest.mark.parametrize("family", FAMILIES)
def test_the_gpu_paints_what_the_cpu_does(tiny, family):
    on_cpu, on_gpu = (tiny.editor(family, device=it, precision="float32") for it in ("cpu", "cuda"))
    draft, other_seed = on_gpu.edit(TASK), Task(CAT, TASK.instruction, TASK.mask, seed=1)
    assert distance(draft, on_cpu.edit(TASK)) < 0.5 < 1 < distance(draft, on_gpu.edit(other_seed))


@pytest.mark.parametrize("family", FAMILIES)
def test_auto_is_the_gpu_at_the_published_precision(tiny, family):
    said = tiny.editor(family, device="auto").edit(TASK).provenance
    assert (said["device"], said["precision"]) == ("cuda", FAMILIES[family].half)


@pytest.mark.parametrize("precision", ["float16", "bfloat16"])
@pytest.mark.parametrize("family", FAMILIES)
def test_a_lora_counts_and_offloading_changes_nothing(tiny, family, precision):
    settings = {"device": "cuda", "precision": precision}
    plain = tiny.editor(family, **settings).edit(TASK)
    settings["loras"] = (f"{tiny.lora(family)}:0.8",)
    tuned = tiny.editor(family, **settings).edit(TASK)
    for offload in ("model", "sequential"):
        editor = tiny.editor(family, offload=offload, **settings)
        for _ in range(2):
            assert distance(editor.edit(TASK), tuned) < distance(plain, tuned) / 10


@pytest.mark.parametrize("offload", ["none", "model", "sequential"])
def test_the_safety_checker_refuses(tiny, tmp_path, offload):
    tiny.build("pix2pix", objection=-2).save_pretrained(tmp_path)
    with pytest.raises(FinalEditError, match="safety checker"):
        tiny.editor("pix2pix", model=tmp_path, device="cuda", offload=offload).edit(TASK)


@pytest.mark.parametrize(("offload", "cure"), [("none", "model"), ("model", "sequential")])
def test_after_running_out_of_memory_it_names_the_cure_and_works_again(tiny, offload, cure):
    sizes = iter([2**40, 1, 1])

    def greedy(*_):
        torch.empty(next(sizes), device="cuda")
        return {}

    editor = tiny.editor("kontext", device="cuda", offload=offload, extra={"callback_on_step_end": greedy})
    with pytest.raises(FinalEditError, match=f"out of memory .* --offload {cure}"):
        editor.edit(TASK)
    assert distance(editor.edit(TASK), tiny.editor("kontext", device="cuda").edit(TASK)) < 0.1


def test_a_gpu_that_is_not_there_is_named(tiny):
    tiny.editor("pix2pix", device="cuda:0").edit(TASK)
    with pytest.raises(EditorSetupError, match="'cuda:99' cannot be used"):
        tiny.editor("pix2pix", device="cuda:99").edit(TASK)
