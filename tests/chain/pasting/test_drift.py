import cv2
import numpy as np
import pytest
from PIL import Image
from skimage import data

from veredit import api
from veredit.chain.pasting import unpasted
from veredit.core.images import read_picture
from veredit.editors.base import EditError, Task
from veredit.vision import shapes
from veredit.vision.restoring import load_restorer

GREEN = (40, 190, 70)


def error(rgb, wanted, where=...):
    return np.abs(rgb[where].astype(int) - wanted[where]).mean()


def boxed(rgb, window, colour=GREEN):
    edited = rgb.copy()
    edited[window] = colour
    return edited


def reach_px(pasted, source, edited):
    return shapes.distance_to((source != edited).any(axis=2))[pasted.mask].max()


def test_seven_drifting_steps_leave_every_pixel_outside_the_edits(photo, drifting, tmp_path):
    spots = {it.instruction: it for it in drifting.SPOTS}

    def editor(image, instruction):
        return Image.fromarray(drifting.Drift()(spots[instruction].painted(np.asarray(image))))

    Image.fromarray(photo).save(tmp_path / "cat.png")
    run = api.edit(tmp_path / "cat.png", ", ".join(spots), out=tmp_path / "out", editor=editor, verify=False)
    result = read_picture(run.folder / run.records[0].result).rgb
    outside = ~shapes.grown(shapes.union([it.region(photo.shape) for it in spots.values()], photo.shape), 8)
    assert np.array_equal(result[outside], photo[outside])
    for spot in spots.values():
        assert np.abs(result[shapes.eroded(spot.region(photo.shape), 3)].mean(axis=0) - spot.colour).max() < 5


@pytest.mark.parametrize(
    "how",
    [
        {"snap": "crop", "aspect": 1.4, "tint": "cool"},
        {"snap": "pad", "tint": "gamma"},
        {"side_px": 1024, "aspect": 1.5, "tint": "vignette"},
        {"jpeg": 80, "zoom": 1.1},
    ],
    ids=str,
)
def test_the_edit_sits_exactly_and_has_its_own_colour(photo, paste, drifting, how):
    edited = boxed(photo, np.s_[100:160, 200:270])
    pasted = paste(photo, edited, "add a green box", drifting.Drift(**how))
    green = np.abs(pasted.rgb.astype(int) - GREEN).max(axis=2) < 50
    assert shapes.positions(green).mean(axis=0) == pytest.approx((235, 130), abs=0.5)
    assert error(pasted.rgb, edited, np.s_[104:156, 204:266]) < 4
    assert reach_px(pasted, photo, edited) <= 8


def test_a_reply_that_is_bent_all_over_is_straightened(photo, paste, drifting):
    flow = cv2.resize(
        np.random.default_rng(0).normal(0, 1.5, (4, 5, 2)).astype(np.float32), photo.shape[1::-1]
    )

    def bend(rgb):
        flags = cv2.INTER_CUBIC | cv2.WARP_RELATIVE_MAP
        return drifting.Drift()(cv2.remap(rgb, flow, None, flags, borderMode=cv2.BORDER_REFLECT))

    edited = boxed(photo, np.s_[100:160, 200:270])
    assert reach_px(paste(photo, edited, "add a green box", bend), photo, edited) <= 10


@pytest.mark.parametrize("snap", ["stretch", "crop"])
def test_a_thing_removed_at_the_edge_leaves_no_sliver(photo, paste, drifting, snap):
    source = boxed(photo, np.s_[120:200, :90])
    pasted = paste(source, photo, "remove the green box", drifting.Drift(snap=snap))
    assert (np.abs(pasted.rgb.astype(int) - GREEN).max(axis=2) > 60).all()


@pytest.mark.parametrize("filling", [cv2.BORDER_CONSTANT, cv2.BORDER_WRAP])
def test_what_a_shift_brings_in_at_the_edge_is_no_edit(photo, paste, filling):
    def shift(rgb):
        return cv2.warpAffine(rgb, np.float32([[1, 0, 3], [0, 1, 3]]), rgb.shape[1::-1], borderMode=filling)

    def zoom_and_shift(rgb):
        return shift(cv2.resize(rgb[5:-5, 7:-7], (480, 288)))

    edited = boxed(photo, np.s_[:50, :60])
    pasted = paste(photo, edited, "add a green box", zoom_and_shift)
    assert reach_px(pasted, photo, edited) <= 8
    assert error(pasted.rgb, edited, np.s_[:46, :56]) < 3


def test_a_soft_shadow_goes_with_its_thing(photo, paste):
    shade = cv2.GaussianBlur(boxed(np.zeros(photo.shape, np.float32), np.s_[150:185, 90:170], 0.4), (0, 0), 9)
    source = boxed((photo * (1 - shade)).astype(np.uint8), np.s_[100:160, 80:140])
    pasted = paste(source, photo, "remove the green box")
    assert np.abs(cv2.blur(pasted.rgb - photo.astype(np.float32), (9, 9))).max() < 5


def test_a_new_thing_has_no_hole_where_it_matches_the_old_pixels(photo, paste):
    source = boxed(photo, np.s_[115:145, 220:250])
    assert (
        paste(source, boxed(source, np.s_[100:160, 200:270]), "add a green box").mask[100:160, 200:270].all()
    )


def test_a_thin_part_of_a_new_thing_is_kept(photo, paste):
    edited = boxed(boxed(photo, np.s_[200:250, 330:390]), np.s_[130:200, 360:362])
    assert paste(photo, edited, "add a radio").mask[130:200, 360:362].all()


def test_a_faint_edit_survives(photo, paste):
    edited = boxed(photo, np.s_[200:250, 330:390], photo[200:250, 330:390] - 7)
    pasted = paste(photo, edited, "make the patch darker")
    assert (photo.astype(int) - pasted.rgb)[205:245, 335:385].mean() == pytest.approx(7, abs=1.5)


def test_a_change_to_most_of_the_picture_is_not_taken_for_a_tint(photo, paste):
    edited = boxed(photo, np.s_[:180], photo[:180] * 0.75)
    pasted = paste(photo, edited, "make the wall darker")
    assert not pasted.mask[195:].any()
    assert error(pasted.rgb, edited, np.s_[:175]) < 3


@pytest.fixture(scope="module")
def large(photo):
    grain = np.random.default_rng(0).integers(0, 16, (1200, 1804, 1), np.uint8)
    return cv2.add(cv2.resize(photo, (1804, 1200), interpolation=cv2.INTER_CUBIC), grain.repeat(3, 2))


def grain_of(rgb):
    return (rgb - cv2.blur(rgb.astype(np.float32), (3, 3))).mean(axis=2).ravel()


def test_a_small_edit_of_a_large_photo_survives_a_coarse_reply(large, paste, drifting):
    edited = boxed(large, np.s_[600:630, 900:930])
    pasted = paste(large, edited, "add a green box", drifting.Drift(side_px=512))
    assert pasted.restorer == "classical"
    assert error(pasted.rgb, edited, np.s_[607:623, 907:923]) < 6
    assert reach_px(pasted, large, edited) <= 8 * 1804 / 512


def test_a_recoloured_thing_keeps_detail_that_the_reply_lacks(large, paste, drifting):
    edited = boxed(large, np.s_[300:900, 500:1300], large[300:900, 500:1300, ::-1])
    pasted, inside = (
        paste(large, edited, "make the cat blue", drifting.Drift(side_px=512)),
        np.s_[350:850, 550:1250],
    )
    assert np.corrcoef(grain_of(pasted.rgb[inside]), grain_of(large[inside]))[0, 1] > 0.9
    assert error(pasted.rgb, edited, inside) < 3


def test_the_place_of_a_removed_thing_gets_the_photos_grain(large, paste, drifting):
    source, inside = boxed(large, np.s_[900:1100, 1400:1600]), np.s_[920:1080, 1420:1580]
    pasted = paste(source, large, "remove the green box", drifting.Drift(side_px=512))
    assert grain_of(pasted.rgb[inside]).std() == pytest.approx(grain_of(large[inside]).std(), rel=0.25)


@pytest.mark.parametrize(
    ("how", "restorer"),
    [
        ({}, None),
        ({"side_px": 256}, "classical"),
        ({"blur_px": 1.5}, "classical"),
        ({"noise": 8}, "classical"),
    ],
    ids=str,
)
def test_only_a_degraded_reply_is_restored(photo, paste, drifting, how, restorer):
    edited, drift = boxed(photo, np.s_[100:160, 200:270]), drifting.Drift(**how)
    assert paste(photo, edited, "add a green box", drift).restorer == restorer
    plain = unpasted(Task(photo, "add a green box"), drift(edited), load_restorer("classical"))
    assert (plain.restorer, plain.rgb.shape, plain.mask.all()) == (restorer, photo.shape, True)


def test_a_reply_that_only_drifts_changes_nothing(photo, paste):
    pasted = paste(photo, photo, "add a hat")
    assert not pasted.mask.any()
    assert pasted.measures["zoom"] == pytest.approx(1.02, abs=0.002)


@pytest.mark.parametrize("instruction", ["add a hat", "turn it into a painting"])
def test_another_picture_is_refused(photo, paste, instruction):
    with pytest.raises(EditError, match="another picture"):
        paste(photo, data.rocket(), instruction)


@pytest.mark.parametrize("source", [np.full((200, 300, 3), 120, np.uint8), data.coffee()[:24, :30].copy()])
def test_a_blank_or_tiny_picture_gets_its_edit(paste, source):
    edited = boxed(source, np.s_[8:18, 10:20])
    assert error(paste(source, edited, "add a green box", np.copy).rgb, edited, np.s_[8:18, 10:20]) < 2
