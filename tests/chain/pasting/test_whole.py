import cv2
import numpy as np
import pytest

from veredit.vision import boxes, shapes


def error(rgb, wanted):
    return np.abs(rgb.astype(int) - wanted).mean()


def brighter(rgb):
    return cv2.convertScaleAbs(rgb, alpha=1.2)


def test_new_light_is_put_on_the_sources_own_detail_without_the_editors_cast(photo, paste, drifting):
    edited = brighter(photo)
    edited[40:70, 40:70] = (40, 190, 70)
    pasted = paste(photo, edited, "brighten it", drifting.Drift(side_px=192))
    assert error(pasted.rgb, brighter(photo)) < 3
    assert error(pasted.rgb[40:70, 40:70], brighter(photo)[40:70, 40:70]) < 4
    assert pasted.restorer is None


def test_black_and_white_stays_grey_under_a_tint(photo, paste):
    grey = cv2.cvtColor(cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    pasted = paste(photo, grey, "make it black and white")
    assert np.ptp(pasted.rgb, axis=2).max() == 0
    assert error(pasted.rgb, grey) < 2.5


@pytest.mark.parametrize("instruction", ["brighten it", "mirror the picture", "turn it into a painting"])
def test_an_editor_that_does_nothing_changes_nothing(photo, paste, drifting, instruction):
    assert not paste(photo, photo, instruction, drifting.Drift(tint="none")).mask.any()


def test_a_style_is_taken_whole_and_registered(photo, paste, drifting):
    styled = cv2.medianBlur(photo, 7) // 48 * 48
    pasted = paste(photo, styled, "turn it into a cartoon", drifting.Drift(tint="none"))
    assert pasted.mask.all()
    assert error(pasted.rgb, styled) < 0.3 * error(photo, styled)


def test_a_request_that_the_rules_cannot_read_may_be_for_new_colours(photo, paste, drifting):
    dark = photo // 2
    assert error(paste(photo, dark, "mach es dunkler", drifting.Drift(tint="none")).rgb, dark) < 2


def test_a_new_background_leaves_the_subject_and_reaches_the_frame(photo, paste):
    subject = shapes.disc(np.array([225, 150]), 90, photo.shape)
    edited = np.where(subject[..., None], photo, np.uint8([60, 90, 200]))
    pasted = paste(photo, edited, "make the background blue")
    assert not pasted.mask[shapes.eroded(subject, 8)].any()
    assert np.abs(pasted.rgb.astype(int) - edited)[~shapes.grown(subject, 4)].max() < 12


def test_a_mirrored_picture_is_the_sources_own_pixels(photo, paste):
    assert np.array_equal(paste(photo, photo[:, ::-1].copy(), "mirror the picture").rgb, photo[:, ::-1])


def test_a_zoom_is_not_undone_but_a_stretch_and_a_tint_are(photo, paste, drifting):
    closer = cv2.resize(photo[50:250, 75:376], photo.shape[1::-1], interpolation=cv2.INTER_CUBIC)
    assert error(paste(photo, closer, "zoom in", drifting.Drift(zoom=1, shift_px=0)).rgb, closer) < 2.5


def test_a_quarter_turn_gets_bars(photo, paste):
    pasted = paste(photo, np.rot90(photo, -1), "rotate the picture by 90 degrees", np.ascontiguousarray)
    assert shapes.box(pasted.rgb.any(axis=2)) == (125, 0, 325, 300)
    assert "bars" in pasted.notes[0]


def test_several_changes_at_once_are_all_kept(photo, paste):
    edited = brighter(photo)
    edited[40:90, 40:90] = (40, 190, 70)
    pasted = paste(photo, edited, "brighten it and add a green box")
    assert error(pasted.rgb, edited) < 3
    assert error(pasted.rgb[45:85, 45:85], edited[45:85, 45:85]) < 6


def test_a_mask_limits_a_change_to_the_whole_picture(photo, paste):
    mask = boxes.filled([(100, 80, 300, 220)], photo.shape)
    pasted = paste(photo, brighter(photo), "brighten it", mask=mask)
    assert np.array_equal(pasted.mask, mask)
    assert error(pasted.rgb[mask], brighter(photo)[mask]) < 3
