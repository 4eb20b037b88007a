"""Requests about the background, on edits made by hand."""

import cv2
import numpy as np
import pytest
from skimage import data

from veredit import api
from veredit.verify.model import Edit

PHOTO = data.coffee()
SUBJECT = (
    cv2.ellipse(np.zeros(PHOTO.shape[:2], np.uint8), (278, 205), (215, 195), 0, 0, 360, 1, -1)[..., None] > 0
)
BLURRED = cv2.GaussianBlur(PHOTO, (0, 0), 5)


def answer(checked, check):
    pairs = zip(checked.evidence.questions, checked.evidence.answers, strict=True)
    return next(it for question, it in pairs if question.check == check)


@pytest.mark.parametrize(
    ("result", "passed"),
    [
        (np.where(SUBJECT, PHOTO, np.uint8(255)), True),
        (np.where(SUBJECT, PHOTO, data.astronaut()[:400].take(range(600), 1, mode="wrap")), False),
        (np.full_like(PHOTO, 255), None),
    ],
    ids=["white", "another picture", "the subject too"],
)
def test_a_removed_background_is_flat_and_leaves_the_subject(pixels_only, result, passed):
    assert (
        answer(pixels_only.verify(Edit(PHOTO, result, "remove the background")), "outcome").passed is passed
    )


def test_a_darker_background_is_no_drift_but_a_darker_picture_is(pixels_only):
    small = cv2.circle(np.zeros(PHOTO.shape[:2], np.uint8), (360, 290), 45, 1, -1)[..., None] > 0
    darker, instruction = PHOTO // 2, "darken the table"
    assert answer(
        pixels_only.verify(Edit(PHOTO, np.where(small, PHOTO, darker), instruction)), "colour"
    ).passed
    assert answer(pixels_only.verify(Edit(PHOTO, darker, instruction)), "colour").passed is False


def test_blurring_everything_is_not_blurring_the_background(open_models):
    verifier = api.verifier(matcher="none")
    right, wrong = (
        answer(verifier.verify(Edit(PHOTO, it, "blur the background")), "adjusted")
        for it in (np.where(SUBJECT, PHOTO, BLURRED), BLURRED)
    )
    assert (right.passed, wrong.passed) == (True, False)
