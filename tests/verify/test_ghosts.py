import cv2
import numpy as np
import pytest
from skimage import data

from veredit.verify.model import Edit

PHOTO = data.coffee()
REGION = cv2.GaussianBlur(cv2.circle(np.zeros((400, 600), np.float32), (480, 200), 80, 1, -1), (0, 0), 2)[
    ..., None
]
CAT = cv2.resize(data.chelsea(), (600, 400))[..., ::-1]


def solidity(verifier, result, instruction):
    principles = verifier.verify(
        Edit(PHOTO, np.rint(result).astype(np.uint8), instruction)
    ).verdict.principles
    return next((it for it in principles if "ghost of the source" in it.question), None)


@pytest.mark.parametrize(("strength", "passed"), [(1, True), (0.9, True), (0.5, False), (0.3, False)])
def test_measures_how_much_of_the_source_shows_through(pixels_only, strength, passed):
    answer = solidity(pixels_only, PHOTO + (CAT - PHOTO.astype(float)) * REGION * strength, "add a cat")
    assert answer.passed is passed
    assert answer.measures["source_share"] == pytest.approx(1 - strength, abs=0.07)


@pytest.mark.parametrize(
    "instruction", ["add some smoke", "add a shadow", "make the table blue", "add a cat and warm it up"]
)
def test_is_not_asked_where_the_source_should_show(pixels_only, instruction):
    assert solidity(pixels_only, PHOTO * (1 - 0.5 * REGION), instruction) is None


def test_a_new_things_shadow_is_no_ghost(pixels_only):
    shaded = PHOTO * (1 - 0.4 * np.roll(REGION, 25, axis=0))
    assert solidity(pixels_only, shaded + (CAT - shaded) * REGION, "add a cat").passed
