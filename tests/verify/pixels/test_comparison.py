import itertools
import math

import cv2
import numpy as np
import pytest
from skimage.color import deltaE_cie76, rgb2lab

from veredit.language.changes import Change
from veredit.verify.pixels import CHECKS, SourcePixels, check, compare, follow


def overlap(first, second):
    return (first & second).sum() / (first | second).sum()


WHOLE_PICTURE = {
    "nothing": lambda s, rgb: rgb,
    "jpeg": lambda s, rgb: s.saved(rgb, 70),
    "webp": lambda s, rgb: s.saved(rgb, 75, "WEBP"),
    "larger": lambda s, rgb: s.scaled(rgb, 1.7),
    "smaller": lambda s, rgb: s.scaled(rgb, 0.6),
    "half a pixel": lambda s, rgb: s.view(rgb, shift_xy=(0.5, 0.4)),
    "zoom and tilt": lambda s, rgb: s.view(rgb, 1.15, 3),
    "mirror": lambda s, rgb: rgb[:, ::-1],
    "tint": lambda s, rgb: s.levels(rgb * (1.1, 1, 0.85)),
    "overexposure": lambda s, rgb: s.levels(rgb * 1.3),
    "blur": lambda s, rgb: s.blurred(rgb, 2),
    "sharpening": lambda s, rgb: s.sharpened(rgb, 1),
    "noise": lambda s, rgb: s.noisy(rgb, 10),
    "frame": lambda s, rgb: s.framed(rgb, 10),
    "vignette": lambda s, rgb: s.vignetted(rgb, 0.5),
    "watermark": lambda s, rgb: s.with_colour_bar(rgb),
}


@pytest.mark.parametrize("name", WHOLE_PICTURE)
def test_only_the_edit_is_a_change(source, spoil, name):
    comparison = compare(source, WHOLE_PICTURE[name](spoil, spoil.edit(source.rgb)))
    assert len(comparison.regions) == 1
    assert overlap(comparison.changed, spoil.oval(source.rgb)) > 0.75


@pytest.mark.parametrize("name", WHOLE_PICTURE)
def test_a_copy_is_no_edit(source, spoil, name):
    found = check("edited", compare(source, WHOLE_PICTURE[name](spoil, source.rgb)))
    assert (found.passed, found.grade, found.hard) == (False, 0, True)


@pytest.mark.parametrize(
    ("zoom", "degrees", "shift_xy"),
    [
        (1.005, 0, (0, 0)),
        (1.5, 0, (0, 0)),
        (0.6, 0, (0, 0)),
        (1, 0, (1.5, 0)),
        (1, 0, (-70, 40)),
        (1.1, 7, (5, 9)),
        (3, 0, (0, 0)),
    ],
)
def test_the_view_is_recovered(source, spoil, zoom, degrees, shift_xy):
    found = compare(source, spoil.view(spoil.edit(source.rgb), zoom, degrees, shift_xy)).geometry.framing()
    assert found.zoom == pytest.approx(zoom, rel=0.002)
    assert found.rotation_deg == pytest.approx(degrees, abs=0.1)
    assert np.multiply(found.shift_xy_px, zoom) == pytest.approx(shift_xy, abs=0.3)


@pytest.mark.parametrize(("turns", "mirrored"), list(itertools.product(range(4), (False, True))))
def test_flips_and_turns_are_undone_exactly(source, turns, mirrored):
    comparison = compare(source, np.rot90(source.rgb[:, ::-1] if mirrored else source.rgb, -turns))
    found = comparison.geometry.framing()
    assert (found.quarter_turns, found.mirrored) == (turns, mirrored)
    assert np.array_equal(comparison.after, source.rgb)


def test_a_crop_covers_its_part_and_boxes_map_into_it(astronaut):
    comparison = compare(astronaut, astronaut.rgb[50:400, 100:500])
    assert cv2.boundingRect(comparison.covered.view(np.uint8)) == (100, 50, 400, 350)
    assert np.array_equal(comparison.after, astronaut.rgb)
    assert comparison.to_result((120, 60, 200, 450)) == (20, 10, 100, 350)


def test_the_drift_is_undone_and_the_edit_is_not(source, spoil):
    edited = spoil.edit(source.rgb)
    comparison = compare(source, spoil.levels(edited * (0.8, 0.9, 0.7) + 12))
    assert np.abs(comparison.corrected - edited.astype(float)).mean() < 1.5


def test_regions_come_greatest_first_with_their_difference(astronaut, spoil):
    rgb = astronaut.rgb
    result = spoil.blend(spoil.edit(rgb), (0, 200, 0), spoil.oval(rgb, (400, 80), (12, 12)))
    large, small = compare(astronaut, result).regions
    assert small.box_xyxy == pytest.approx((388, 68, 413, 93), abs=3)
    assert large.area_share == large.mask.mean()
    assert large.strength == pytest.approx(
        deltaE_cie76(rgb2lab(rgb), rgb2lab(result))[large.mask].mean(), rel=0.03
    )


def test_small_faint_and_texture_only_changes_are_seen(astronaut, spoil):
    rgb, mask = astronaut.rgb, spoil.oval(astronaut.rgb)
    speck = spoil.saved(spoil.blend(rgb, rgb // 2, spoil.rectangle(rgb, 330, 40, 340, 50)), 80)
    assert compare(astronaut, speck).changed[45, 335]
    for other in (spoil.levels(rgb + 7.0), spoil.noisy(rgb, 12)):
        changed = compare(astronaut, spoil.blend(rgb, other, mask)).changed
        assert changed[mask].mean() > 0.5
        assert changed[~mask].mean() < 0.01


def test_a_new_background_leaves_the_subject_unchanged(source, spoil):
    subject = spoil.oval(source.rgb, (250, 200), (130, 110))
    comparison = compare(source, spoil.blend(spoil.stranger(source.rgb), source.rgb, subject))
    assert overlap(~comparison.changed, subject) > 0.85
    assert [check(name, comparison).grade for name in ("framing", "colour", "borders")] == [1, 1, 1]


def test_recolouring_all_of_one_colour_is_no_drift(astronaut, spoil):
    hue, saturation, _ = cv2.split(cv2.cvtColor(astronaut.rgb, cv2.COLOR_RGB2HSV))
    suit = (hue < 14) & (saturation > 120)
    comparison = compare(astronaut, spoil.blend(astronaut.rgb, astronaut.rgb[..., ::-1], suit))
    assert comparison.changed[suit].mean() > 0.9
    assert check("colour", comparison).grade == 1


def test_a_thing_that_moves_on_a_plain_ground_is_an_edit(astronaut):
    before, after = np.full((2, 400, 400, 3), 240, np.uint8)
    before[60:200, 50:190] = after[180:320, 210:350] = astronaut.rgb[60:200, 150:290]
    comparison = compare(SourcePixels(before), after)
    assert comparison.changed[130, 120]
    assert comparison.changed[250, 280]
    assert check("framing", comparison).grade == 1


def test_a_thing_on_a_plain_ground_can_be_replaced(astronaut, spoil):
    before, after = np.full((2, 400, 400, 3), 240, np.uint8)
    before[60:260, 50:250] = astronaut.rgb[60:260, 150:350]
    after[60:260, 50:250] = spoil.stranger(before)[:200, :200]
    assert check("framing", compare(SourcePixels(before), after)).grade == 1


def test_another_picture_is_a_hard_failure_and_a_sketch_is_not_another(source, spoil):
    found = check("framing", compare(source, spoil.stranger(source.rgb)))
    assert (found.passed, found.hard) == (False, True)
    assert "another picture" in found.evidence
    grey = spoil.saturated(source.rgb, 0)
    assert check(
        "framing", compare(source, spoil.levels(255.0 * grey / (spoil.blurred(grey, 6) + 1.0)))
    ).passed


def test_the_colour_bar_is_reported(astronaut, spoil):
    assert (
        check("edited", compare(astronaut, spoil.with_colour_bar(astronaut.rgb))).measures["watermark"] == 1
    )
    assert check("edited", compare(astronaut, astronaut.rgb)).measures["watermark"] == 0


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("shape", [(1, 1), (8, 8), (3, 1500), (40, 33), (130, 70)])
def test_odd_pictures_give_finite_answers(shape):
    random = np.random.default_rng(0)
    pictures = [np.zeros((*shape, 3), np.uint8), random.integers(0, 256, (*shape, 3), np.uint8)]
    results = [*pictures, np.full((1, 1, 3), 255, np.uint8), random.integers(0, 256, (90, 50, 3), np.uint8)]
    changes = [Change("adjust", "", quality="sharpness", sign=1), Change("reframe", "", reframing="border")]
    for before, after in itertools.product(pictures, results):
        comparison = compare(SourcePixels(before), after)
        assert comparison.corrected.shape == comparison.before.shape
        for found in [check(name, comparison) for name in CHECKS] + [follow(c, comparison) for c in changes]:
            assert all(math.isfinite(value) for value in found.measures.values())
            assert found.grade is None or 0 <= found.grade <= 1


def test_a_changed_pixel_of_a_tiny_picture_is_an_edit():
    before = np.zeros((8, 8, 3), np.uint8)
    after = before.copy()
    after[2, 3] = 200
    assert compare(SourcePixels(before), after).regions[0].box_xyxy == (3, 2, 4, 3)


@pytest.mark.parametrize(
    "bad", [np.zeros((4, 4), np.uint8), np.zeros((4, 4, 3)), np.zeros((0, 4, 3), np.uint8)]
)
def test_what_is_no_picture_is_refused(astronaut, bad):
    with pytest.raises(ValueError, match="Expected"):
        compare(astronaut, bad)
