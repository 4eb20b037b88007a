"""Recolouring under a given mask, against the same scene rendered in the new colour."""

import cv2
import numpy as np
import pytest

from veredit import language
from veredit.editors.base import FinalEditError, Task
from veredit.editors.local import LocalEditor
from veredit.editors.local.shades import asked_for, lab_of
from veredit.vision import colour_names, shapes
from veredit.vision.fill import fill

RED, BLACK, WHITE, GROUND = (200, 30, 35), (34, 34, 36), (235, 235, 232), (225, 222, 215)
Y, X = (np.indices((200, 200)) - 99.5) / 70
RADIUS = np.hypot(X, Y)
BALL, BODY = RADIUS < 1, RADIUS < 0.85
SHADE = 0.7 + 0.3 * (np.sqrt(np.maximum(1 - RADIUS**2, 0)) * 0.7 - 0.5 * X - 0.5 * Y)
GLINT = np.exp(-((X + 0.35) ** 2 + (Y + 0.35) ** 2) / 0.008)
LABEL = (abs(X - 0.2) < 0.3) & (abs(Y - 0.3) < 0.12)


def ball(paint, label=None):
    colour = np.where(LABEL[..., None], label or paint, paint) * SHADE[..., None]
    colour += (255 - colour) * GLINT[..., None]
    alpha = cv2.GaussianBlur(BALL.astype(float), (0, 0), 1)[..., None]
    return np.rint(alpha * colour + (1 - alpha) * GROUND).astype(np.uint8)


@pytest.fixture
def recoloured(pixels_only):
    editor = LocalEditor(pixels_only.studies, fill)
    return lambda rgb, words, mask=BALL, **fields: editor.edit(Task(rgb, words, mask, **fields))


@pytest.mark.parametrize(
    ("paint", "colour"),
    [(RED, "blue"), (RED, "white"), (RED, "black"), (BLACK, "red"), (BLACK, "white"), (WHITE, "black")],
)
def test_the_colour_changes_and_the_shading_stays(recoloured, paint, colour):
    result = recoloured(ball(paint), f"make the ball {colour}").rgb
    lightness, matt = lab_of(result)[..., 0], BODY & (GLINT < 0.01)
    assert colour_names.share(result[matt], colour) > 0.75
    assert np.corrcoef(lightness[matt], SHADE[matt])[0, 1] > 0.8
    assert np.ptp(lightness[matt]) > 6
    assert np.array_equal(result[~BALL], ball(paint)[~BALL])


def test_a_highlight_stays_white(recoloured):
    assert recoloured(ball(RED), "make the ball blue").rgb[GLINT > 0.9].min() > 215


def test_the_edge_has_no_fringe_of_the_old_colour(recoloured):
    loose = shapes.grown(BALL, 4)
    result = recoloured(ball(RED), "make the ball blue", loose).rgb.astype(int)
    assert (result[..., 0] - result[..., 2]).max() < GROUND[0] - GROUND[2] + 12


def test_print_keeps_its_colour_until_the_last_try(recoloured):
    source, middle = ball(RED, label=(40, 170, 60)), shapes.eroded(LABEL, 3)
    first, last = (recoloured(source, "make the ball blue", attempt=it).rgb for it in (0, 2))
    assert colour_names.commonest(first[middle]) == "green"
    assert colour_names.commonest(last[middle]) == "blue"
    with pytest.raises(FinalEditError, match="no other way"):
        recoloured(source, "make the ball blue", attempt=3)


def test_with_no_colour_named_it_picks_another_and_says_which(recoloured):
    draft = recoloured(ball(RED), "change the colour of the ball")
    chosen = colour_names.commonest(draft.rgb[BODY])
    assert chosen != "red"
    assert f"made {chosen}" in draft.notes[0]


def test_what_has_the_colour_already_can_still_take_another_shade(recoloured):
    with pytest.raises(FinalEditError, match="The ball is already red"):
        recoloured(ball(RED), "make the ball red")
    assert recoloured(ball(RED), "make the ball maroon").rgb[BODY].mean() < 0.75 * ball(RED)[BODY].mean()


@pytest.mark.parametrize("mask", [RADIUS < 0.012, (abs(Y) < 0.008) & BALL, np.ones_like(BALL)])
def test_any_mask_will_do_however_thin_or_wide(recoloured, mask):
    changed = recoloured(ball(RED), "make it green", mask).mask
    assert changed.any()
    assert not (changed & ~mask).any()


def test_shades_go_by_their_words():
    def lightness(words):
        return asked_for(language.read(f"turn the pale blue car {words}").changes[0]).lab[0]

    levels = [lightness(it) for it in ("navy", "blue", "light blue", "pale blue")]
    assert np.diff(levels).min() > 5
    assert lightness("dark green") < lightness("green") < lightness("mint green")
