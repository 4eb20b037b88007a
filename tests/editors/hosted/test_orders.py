"""What each vendor is sent, by its real SDK, and what is made of the picture that comes back."""

import json
from dataclasses import replace

import cv2
import numpy as np
import pytest

from veredit.editors.base import FinalEditError, Task
from veredit.vision.shapes import box

MODELS = [
    "openai:gpt-image-2.6-flare",
    "openai:gpt-image-1.5",
    "gemini:gemini-3.1-flash-image",
    "gemini:gemini-2.5-flash-image",
    "bfl:flux-2-pro",
    "bfl:flux-kontext-max",
    "ark:seedream-4-5-251128",
]


@pytest.mark.parametrize("size_wh", [(333, 251), (60, 1300)])
@pytest.mark.parametrize("name", MODELS)
def test_the_edit_comes_back_in_its_place(image_server, connect, name, size_wh):
    width, height = size_wh
    rgb = np.zeros((height, width, 3), np.uint8)
    rgb[height // 5 : height // 2, width // 2 : width * 5 // 6] = 255, 0, 0
    image_server.edit = lambda picture, prompt: picture[..., ::-1]
    editor = connect(*name.split(":"))
    draft = editor.edit(Task(rgb, "Make it blue."))
    assert editor.name == name
    assert draft.mask is None
    assert draft.rgb.shape[1] / draft.rgb.shape[0] == pytest.approx(width / height, rel=0.05)
    back = cv2.resize(draft.rgb, size_wh, interpolation=cv2.INTER_AREA)
    assert box(back[..., 2] > 127) == pytest.approx(box(rgb[..., 0] > 127), abs=1)
    assert image_server.orders[0].prompt.startswith("Make it blue.")


def test_the_provenance_says_what_was_bought(image_server, connect, vendor, task, small):
    image_server.script(small)
    provenance = connect(vendor).edit(task).provenance
    (order,) = image_server.orders
    assert json.loads(json.dumps(provenance)) == provenance
    assert (provenance["model"], provenance["prompt"]) == (order.model, order.prompt)
    assert provenance["sent_size"] == list(order.pictures[0].shape[1::-1])
    assert (provenance["reply_size"], provenance["reused"]) == ([40, 30], False)
    assert provenance["request_id"]
    assert list(provenance["usage"].values()) == [3 if vendor == "bfl" else 1290]


def test_feedback_and_the_seed_are_sent(image_server, connect, vendor, task, small):
    image_server.script(small)
    task = replace(task, instruction="Add a \udce9 café.", feedback=("Is there a hat?",), seed=2**31 + 5)
    connect(vendor).edit(task)
    (order,) = image_server.orders
    assert "café" in order.prompt
    assert "Is there a hat?" in order.prompt
    assert order.fields.get("seed") == (None if vendor == "openai" else 5)


def test_openai_mask_is_transparent_on_the_thing_to_edit(image_server, connect, small):
    rgb, mask = np.zeros((100, 500, 3), np.uint8), np.zeros((100, 500), bool)
    rgb[10:40, 400:450], mask[10:40, 400:450] = 255, True
    image_server.script(small)
    connect("openai").edit(Task(rgb, "Remove it.", mask))
    (order,) = image_server.orders
    assert box(order.mask) == pytest.approx(box(order.pictures[0][..., 0] > 127), abs=1)


def test_a_mask_is_said_in_words(image_server, connect, vendor, task, small):
    mask = np.zeros((48, 64), bool)
    mask[36:48, 48:64] = mask[0:12, 0:8] = True
    image_server.script(small, small)
    connect(vendor).edit(replace(task, mask=mask))
    connect(vendor).edit(replace(task, mask=mask, mask_is_target=False))
    exact, loose = (it.prompt for it in image_server.orders)
    assert "the bottom right, 75% to 100% of the way across and 75% to 100% of the way down" in exact
    assert "top left" in exact
    assert "Change nothing outside" in loose
    assert "Change nothing outside" not in exact


def test_an_empty_mask_costs_nothing(connect, task, budget):
    with pytest.raises(FinalEditError, match="mask is empty"):
        connect("openai").edit(replace(task, mask=np.zeros((48, 64), bool)))
    assert budget.spent == 0


@pytest.mark.parametrize(
    ("name", "most"),
    [("openai:", 15), ("gemini:", 13), ("bfl:", 7), ("bfl:flux-kontext-pro", 3), ("ark:", 13)],
)
def test_references_follow_in_order_up_to_the_limit(image_server, connect, task, small, budget, name, most):
    references = tuple(np.full((8, 200, 3), it, np.uint8) for it in range(most + 1))
    editor = connect(*name.split(":"))
    image_server.script(small)
    editor.edit(replace(task, references=references[:most]))
    (order,) = image_server.orders
    assert [it[0, 0, 0] for it in order.pictures] == [90, *range(most)]
    assert f"Images 2 to {most + 1} are references" in order.prompt
    assert f"at most {most} reference" in editor.declines(replace(task, references=references))
    with pytest.raises(FinalEditError, match="Give fewer"):
        editor.edit(replace(task, references=references))
    assert budget.spent == 1


def test_openai_declines_a_prompt_that_is_too_long(connect, task):
    assert connect("openai").declines(task) is None
    assert "Shorten" in connect("openai").declines(replace(task, instruction="a" * 32_001))


@pytest.mark.parametrize(("shade", "ground"), [(20, 255), (250, 64)])
def test_a_cut_out_reference_stands_out_from_its_ground(image_server, connect, task, small, shade, ground):
    cutout = np.zeros((300, 300, 4), np.uint8)
    cutout[100:200, 100:200] = shade, shade, shade, 255
    image_server.script(small)
    connect("openai").edit(replace(task, references=(cutout,)))
    sent = image_server.orders[0].pictures[1]
    assert (sent[0, 0].tolist(), sent[150, 150].tolist()) == ([ground] * 3, [shade] * 3)


@pytest.mark.parametrize(("vendor", "side", "references"), [("gemini", 2048, 6), ("ark", 2400, 0)])
def test_noise_is_kept_within_the_byte_limits(image_server, connect, small, vendor, side, references):
    noise = np.random.default_rng(0).integers(0, 256, (side, side, 3), np.uint8)
    image_server.script(small)
    connect(vendor).edit(Task(noise, "Add a hat.", references=(noise[:1024, :1024],) * references))
    assert image_server.orders[0].pictures[0].shape == noise.shape


@pytest.mark.parametrize(
    ("name", "extra", "reply_wh"),
    [
        ("openai:", {"size": "1024x1536", "quality": "low"}, (1024, 1536)),
        ("gemini:", {"aspect_ratio": "1:1", "image_size": 512, "temperature": 0.5}, (512, 512)),
        ("bfl:", {"width": 256, "height": 512, "safety_tolerance": 1}, (256, 512)),
        ("bfl:flux-kontext-pro", {"aspect_ratio": "1:1", "seed": 3}, (1024, 1024)),
        ("ark:", {"size": "2048x2048", "guidance_scale": 4}, (2048, 2048)),
    ],
)
def test_extra_fields_are_sent_and_the_canvas_follows_them(
    image_server, connect, task, name, extra, reply_wh
):
    draft = connect(*name.split(":"), extra=extra).edit(task)
    (order,) = image_server.orders
    field, value = list(extra.items())[-1]
    assert order.fields[field] == value
    assert order.size_wh == order.pictures[0].shape[1::-1] == reply_wh
    assert draft.rgb.shape[1::-1] == (reply_wh[0], reply_wh[0] * 3 // 4)


def test_only_the_model_that_stores_edits_is_told_not_to(image_server, connect, task, small):
    image_server.script(small, small)
    for model in ("gpt-image-2.6-sunburst", "gpt-image-2"):
        connect("openai", model).edit(task)
    assert [it.fields.get("store") for it in image_server.orders] == ["false", None]


def test_a_transparent_reply_is_flattened_with_a_note(image_server, connect, vendor, task):
    rgba = np.zeros((30, 40, 4), np.uint8)
    rgba[:, 20:] = 10, 20, 30, 255
    image_server.script(image_server.file(rgba), image_server.file(rgba[:, 20:]))
    see_through, opaque = (connect(vendor).edit(task) for _ in range(2))
    assert see_through.rgb[5, [0, -1]].tolist() == [[255, 255, 255], [10, 20, 30]]
    assert "transparent" in see_through.notes[0]
    assert (opaque.rgb.shape, opaque.notes) == ((30, 20, 3), ())
