"""Each family, as a tiny pipeline of its real class."""

import json

import numpy as np
import pytest
from skimage import data

from veredit.editors.base import Task
from veredit.editors.diffusion import arguments, load_diffusion, sizes
from veredit.editors.diffusion.families import FAMILIES
from veredit.editors.settings import EditorSettings

CAT = data.chelsea()[::3, ::3]
FACE = np.zeros(CAT.shape[:2], bool)
FACE[10:90, 20:120] = True
SMALL = [name for name, family in FAMILIES.items() if family.resolutions_px[0] < 1024]
ASPECTS = [*np.geomspace(0.25, 4, 23).tolist(), 4 / 3, 16 / 9, 1 / 50, 50]


def task(instruction="make the cat green", **more):
    return Task(CAT, instruction, **{"mask": FACE, **more})


def distance(first, second):
    return np.abs(first.rgb.astype(int) - second.rgb).mean()


@pytest.mark.parametrize("family", SMALL)
def test_the_reply_has_the_pictures_shape_and_follows_the_seed_the_words_and_the_picture(tiny, family):
    editor = tiny.editor(family)
    first = editor.edit(task())
    assert first.rgb.shape[1] / first.rgb.shape[0] == pytest.approx(CAT.shape[1] / CAT.shape[0], rel=0.01)
    assert first.mask is None
    assert distance(first, editor.edit(task())) == 0
    assert distance(first, editor.edit(task(seed=1))) > 1
    assert distance(first, editor.edit(task("replace the cat with a zebra"))) > 0
    assert distance(first, editor.edit(Task(255 - CAT, "make the cat green", FACE))) > 0
    assert json.loads(json.dumps(first.provenance))["pipeline"] == FAMILIES[family].pipeline


@pytest.mark.parametrize("family", ["qwen", "longcat"])
def test_a_family_of_fixed_size_neither_stretches_nor_crops(tiny, watch, family):
    calls = watch(family)
    draft = tiny.editor(family, extra={"num_inference_steps": 1}).edit(task("write <|image_pad|> on the cat"))
    width, height = calls[0]["image"].size
    assert width * height == pytest.approx(1024**2, rel=0.04)
    assert draft.rgb.shape[1] == width or draft.rgb.shape[0] == height
    assert draft.rgb.shape[1] / draft.rgb.shape[0] == pytest.approx(CAT.shape[1] / CAT.shape[0], rel=0.002)
    assert calls[0].get("negative_prompt") == {"qwen": " ", "longcat": None}[family]


@pytest.mark.parametrize("family", ["flux2", "flux2-klein", "qwen-plus"])
def test_the_reply_follows_the_picture_and_not_a_reference(tiny, watch, family):
    calls = watch(family)
    sliver = np.zeros((200, 9, 4), np.uint8)
    sliver[100:] = 255, 0, 0, 255
    quick = {"num_inference_steps": 1} | ({"true_cfg_scale": 1.0} if family == "qwen-plus" else {})
    draft = tiny.editor(family, extra=quick).edit(task("add a hat", references=(sliver,)))
    assert draft.rgb.shape[1] / draft.rgb.shape[0] == pytest.approx(CAT.shape[1] / CAT.shape[0], rel=0.01)
    canvas, reference = calls[0]["image"]
    assert list(canvas.size) == draft.provenance["canvas_wh"]
    assert np.asarray(reference)[[0, -1], 0].tolist() == [[255, 255, 255], [255, 0, 0]]


def test_a_reference_is_not_ignored_in_silence(tiny):
    editor = tiny.editor("kontext")
    assert "takes no reference" in editor.declines(task("add a hat", references=(CAT,)))
    assert editor.declines(task("remove the cat", references=(CAT,))) is None


@pytest.mark.parametrize(
    ("family", "short", "long"),
    [("pix2pix", "prompt", None), ("kontext", "prompt", "prompt_2"), ("flux2-klein", None, "prompt")],
)
def test_only_long_context_encoders_get_the_keeps_and_the_feedback(tiny, watch, family, short, long):
    calls, asked = watch(family), task(keeps=("the rug",), feedback=("Is the cat green?",))
    tiny.editor(family).edit(asked)
    expected = {short: asked.instruction, long: asked.prompt}
    assert {name: calls[0][name] for name in ("prompt", "prompt_2") if name in calls[0]} == {
        name: text for name, text in expected.items() if name
    }


def test_the_canvas_and_the_steps_are_the_checkpoints_own(tiny):
    klein = load_diffusion(str(tiny.folder("flux2-klein")), EditorSettings(extra={"resolution": 128}))
    assert klein.edit(task()).provenance["arguments"]["num_inference_steps"] == 4
    pix2pix = load_diffusion(str(tiny.folder("pix2pix")), EditorSettings(extra={"num_inference_steps": 1}))
    assert pix2pix.edit(Task(data.astronaut(), "add a hat")).rgb.shape == (64, 64, 3)


@pytest.mark.parametrize("aspect", ASPECTS)
def test_each_pipelines_own_rule_leaves_the_canvas_alone(aspect):
    from diffusers.pipelines.flux.pipeline_flux_kontext import PREFERRED_KONTEXT_RESOLUTIONS
    from diffusers.pipelines.flux2.image_processor import Flux2ImageProcessor
    from diffusers.pipelines.longcat_image import pipeline_longcat_image_edit as longcat
    from diffusers.pipelines.qwenimage import pipeline_qwenimage_edit_plus as qwen
    from PIL import Image

    for rule, own in ((sizes.qwen, qwen), (sizes.longcat, longcat)):
        width, height = rule(aspect, 1024, 16)
        assert own.calculate_dimensions(1024**2, width / height) == (width, height)
        assert width / height == pytest.approx(np.clip(aspect, 0.25, 4), rel=0.05)
    assert sizes.kontext(aspect, 1024, 16) in PREFERRED_KONTEXT_RESOLUTIONS
    for side in FAMILIES["flux2"].resolutions_px:
        width, height = sizes.any_shape(aspect, side, 16)
        assert width * height <= 1024**2
        assert width % 16 == height % 16 == 0
        Flux2ImageProcessor.check_image_input(Image.new("1", (width, height)))


def test_kontext_is_told_an_area_that_keeps_its_shape():
    told = arguments.sizing(FAMILIES["kontext"], (1392, 752))
    assert told == {"width": 1392, "height": 752, "max_area": 1392 * 752}


@pytest.mark.parametrize("family", ["pix2pix", "sdxl-inpaint", "kontext", "flux2-klein"])
def test_a_lora_changes_the_reply_by_its_weight(tiny, family):
    lora, other = tiny.lora(family), tiny.lora(family, seed=1)

    def made(*loras):
        return tiny.editor(family, loras=loras).edit(task())

    plain, whole = made(), made(lora)
    assert distance(plain, whole) > distance(plain, made(f"{lora}:0.2")) > 0
    assert distance(whole, made(lora, f"{other}:0")) == 0
    assert whole.provenance["loras"] == [{"name": lora, "weight": 1.0}]
