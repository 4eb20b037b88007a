import numpy as np
import pytest
from skimage import data

from veredit.editors.base import FinalEditError, Task
from veredit.editors.diffusion import inpainting
from veredit.vision import boxes, shapes

PHOTO = data.coffee()
SPOON = boxes.filled([(400, 250, 430, 290)], PHOTO.shape)


@pytest.mark.parametrize("family", ["sd-inpaint", "sdxl-inpaint", "flux-fill"])
def test_a_small_region_is_painted_close_up_and_put_back(tiny, watch, family):
    calls = watch(family)
    draft = tiny.editor(family).edit(Task(PHOTO, "remove the spoon", SPOON))
    window = boxes.window(draft.provenance["window_xyxy"])
    assert np.array_equal(calls[0]["image"], PHOTO[window])
    assert np.array_equal(calls[0]["mask_image"], 255 * SPOON[window])
    assert "spoon" not in calls[0]["prompt"]
    changed = (draft.rgb != PHOTO).any(2)
    assert changed[SPOON].mean() > 0.99
    assert not changed[~shapes.grown(SPOON, 5)].any()


@pytest.mark.parametrize(
    ("instruction", "prompt", "negative"),
    [
        ("Replace the cup with a vase", "a vase", "cup"),
        ("replace the red cup with a blue cup", "a blue cup", None),
        ("make the couch green", "a green couch", None),
        ("give her a hat", "a hat", None),
        ("a wooden bench", "a wooden bench", None),
        ("remove the dog", "empty background, continuing the surroundings", "dog"),
    ],
)
def test_an_order_becomes_a_description(instruction, prompt, negative):
    words = inpainting.description(Task(PHOTO, instruction))
    assert (words["prompt"], words.get("negative_prompt")) == (prompt, negative)


def test_the_target_is_found_unless_the_users_mask_is_it():
    half = boxes.filled([(0, 0, 415, 400)], PHOTO.shape)

    def region(**given):
        return inpainting.region(Task(PHOTO, "remove the spoon", **given), lambda _: SPOON)

    assert np.array_equal(region(), SPOON)
    assert np.array_equal(region(mask=half), half)
    assert np.array_equal(region(mask=half, mask_is_target=False), SPOON & half)
    with pytest.raises(FinalEditError, match="no region"):
        region(mask=~SPOON, mask_is_target=False)


def test_it_declines_what_it_has_no_region_or_no_means_for(tiny):
    finding, blind = tiny.editor("sd-inpaint", lambda _: SPOON), tiny.editor("sd-inpaint")
    assert finding.declines(Task(PHOTO, "remove the spoon")) is None
    assert finding.declines(Task(PHOTO, "add a bird", SPOON)) is None
    assert "no one thing to find. Give --mask" in finding.declines(Task(PHOTO, "add a bird"))
    assert "cannot move" in finding.declines(Task(PHOTO, "move the cup to the left", SPOON))
    with pytest.raises(FinalEditError, match="Give --mask"):
        blind.edit(Task(PHOTO, "remove the spoon"))
