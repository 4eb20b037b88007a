import numpy as np
import pytest
from skimage import color, data

from veredit.editors.base import FinalEditError
from veredit.verify.model import Edit

PHOTO = np.ascontiguousarray(data.astronaut()[:320:2, 64:384:2])
RAMP = np.repeat(np.tile(np.arange(256, dtype=np.uint8), (4, 1))[..., None], 3, axis=2)


def lightness(rgb):
    return color.rgb2lab(rgb)[..., 0].mean()


@pytest.mark.parametrize(
    "instruction",
    [
        "brighten it",
        "darken it slightly",
        "increase the contrast",
        "reduce the contrast",
        "make it more vivid",
        "make it warmer",
        "make it cooler",
        "make it black and white",
        "make it sepia",
        "add a green tint",
        "sharpen it",
        "blur it",
        "add film grain",
    ],
)
def test_the_verifier_accepts_it(edit, pixels_only, instruction):
    verdict = pixels_only.verify(Edit(PHOTO, edit(PHOTO, instruction).rgb, instruction)).verdict
    assert (verdict.status, verdict.reason) == ("accepted", None)


def test_the_words_set_the_degree(edit):
    wordings = ("brighten it slightly", "brighten it", "make it much brighter")
    slight, plain, strong = (lightness(edit(PHOTO, it).rgb) for it in wordings)
    assert lightness(PHOTO) < slight < plain < strong


def test_a_stated_amount_is_met(edit):
    assert edit(RAMP, "darken it by 20%").rgb[0, 200, 0] == pytest.approx(160, abs=2)
    assert edit(RAMP, "reduce the exposure by one stop").rgb[0, 255, 0] == 188  # half the light
    assert not np.ptp(edit(PHOTO, "reduce the saturation by 100%").rgb, axis=2).any()


@pytest.mark.parametrize("instruction", ["make it much brighter", "increase the contrast"])
def test_highlights_do_not_clip_and_hues_stay(edit, instruction):
    curve = edit(RAMP, instruction).rgb[0, :, 0].astype(int)
    assert (np.diff(curve) >= 0).all()
    assert curve[245] < curve[255] == 255
    before, after = (color.rgb2hsv(it)[..., 0] for it in (PHOTO, edit(PHOTO, instruction).rgb))
    turn = np.abs((after - before + 0.5) % 1 - 0.5)[np.ptp(PHOTO, axis=2) > 60]
    assert 360 * turn.max() < 2


def test_denoising_brings_a_noisy_photo_nearer_the_clean_one(edit):
    noisy = (PHOTO + np.random.default_rng(0).normal(0, 12, PHOTO.shape)).clip(0, 255).astype(np.uint8)
    before, after = (np.std(it - PHOTO.astype(float)) for it in (noisy, edit(noisy, "reduce the noise").rgb))
    assert after < 0.75 * before


@pytest.mark.parametrize("instruction", ["blur it", "darken the face", "make it black and white"])
def test_only_the_mask_changes(edit, instruction):
    mask = np.zeros(PHOTO.shape[:2], bool)
    mask[35:85, 55:105] = True
    draft = edit(PHOTO, instruction, mask=mask)
    assert not draft.mask[~mask].any()
    assert draft.mask[mask].mean() > 0.8


def test_feedback_turns_the_strength_the_right_way_until_the_ways_run_out(edit):
    first = lightness(edit(PHOTO, "brighten it").rgb)
    more, less = (
        lightness(edit(PHOTO, "brighten it", attempt=1, feedback=(f"It changed, which is too {it}.",)).rgb)
        for it in ("little", "much")
    )
    assert less < first < more
    with pytest.raises(FinalEditError, match="no other way"):
        edit(PHOTO, "brighten it", attempt=3)


def test_a_grey_picture_made_grey_is_not_done(edit):
    with pytest.raises(FinalEditError, match="just as it is"):
        edit(RAMP, "make it black and white")
