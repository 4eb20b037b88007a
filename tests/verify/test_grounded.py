"""The default judge, with its real models, on scenes whose right answers are known."""

from functools import cache

import numpy as np
import pytest

from veredit import api
from veredit.verify.grounding.scene import Scene
from veredit.verify.model import Edit

LEFT, RIGHT, CAT = ("cup", (110, 370), 130), ("cup", (400, 370), 130), ("cat", (130, 130), 200)
BLUE, GREEN = 220, 120
ONE, TWO = (LEFT, CAT), (LEFT, RIGHT, CAT)
BESIDE = (LEFT, ("cat", (350, 370), 200))


@pytest.fixture(scope="module")
def verifier(open_models):
    """Its models remember each picture, since the cases share a few."""
    verifier = api.verifier()
    for model in (verifier.eyes.detector, verifier.eyes.matcher):
        look = cache(lambda data, shape, real=model.look: real(np.frombuffer(data, np.uint8).reshape(shape)))
        model.look = lambda rgb, look=look: look(rgb.tobytes(), rgb.shape)
    return verifier


def failed(checked):
    return {
        q.check
        for q, a in zip(checked.evidence.questions, checked.evidence.answers, strict=True)
        if a.passed is False
    }


@pytest.mark.parametrize(
    ("before", "after", "instruction"),
    [
        (ONE, (CAT,), "remove the cup"),
        (ONE, TWO, "add another cup"),
        (ONE, TWO, "add a cup on the right"),
        (ONE, TWO, "let there be two cups"),
        (ONE, ((*LEFT, BLUE), CAT), "make the cup blue"),
        (ONE, ((*LEFT, BLUE), CAT), "make the cup blue, and keep the cat as it is"),
        (ONE, (RIGHT, CAT), "move the cup to the right"),
        (ONE, (("cup", (110, 370), 195), CAT), "make the cup bigger"),
        (ONE, ((*LEFT, BLUE),), "remove the cat and make the cup blue"),
        (TWO, (RIGHT, CAT), "remove the left cup"),
        (TWO, (CAT,), "remove all the cups"),
        (TWO, ONE, "remove one of the cups"),
        ((LEFT,), BESIDE, "add a cat to the right of the cup"),
        ((LEFT,), (("cat", (120, 370), 200),), "replace the cup with a cat"),
    ],
)
def test_a_right_edit_is_accepted(verifier, tabletop, before, after, instruction):
    verdict = verifier.verify(Edit(tabletop.scene(*before), tabletop.scene(*after), instruction)).verdict
    assert (verdict.status, verdict.reason) == ("accepted", None)
    assert verdict.score > 7


@pytest.mark.parametrize(
    ("before", "after", "instruction", "check"),
    [
        (ONE, (LEFT,), "remove the cup", "gone"),
        (ONE, ((*LEFT, BLUE), CAT), "remove the cup", "gone"),
        (ONE, (), "remove the cup", "kept"),
        (ONE, TWO, "add a cup in the top left corner", "placed"),
        (ONE, TWO, "add a dog", "appears"),
        (ONE, TWO, "add two cups", "counted"),
        (ONE, TWO, "let there be three cups", "counted"),
        (ONE, ((*LEFT, GREEN), CAT), "make the cup blue", "recoloured"),
        (ONE, (LEFT, (*CAT, BLUE)), "make the cup blue", "recoloured"),
        (ONE, ((*LEFT, BLUE), (*CAT, BLUE)), "make the cup blue", "single"),
        (ONE, ((*LEFT, BLUE), (*CAT, BLUE)), "make the cup blue, and keep the cat as it is", "kept"),
        (ONE, (RIGHT, CAT), "move the cup up", "moved"),
        (ONE, TWO, "move the cup to the right", "moved"),
        (ONE, (("cup", (130, 370), 130), CAT), "move the cup to the right", "moved"),
        (ONE, (CAT,), "move the cup to the right", "moved"),
        (ONE, ((*RIGHT, BLUE), CAT), "move the cup to the right", "kept"),
        ((CAT,), TWO, "add a cup", "appears"),
        (ONE, (("cup", (110, 370), 195), CAT), "make the cup smaller", "resized"),
        (ONE, (LEFT,), "remove the cat and make the cup blue", "recoloured"),
        (TWO, ONE, "remove the left cup", "gone"),
        (TWO, (CAT,), "remove the left cup", "single"),
        (TWO, ONE, "remove all the cups", "gone"),
        (TWO, (CAT,), "remove one of the cups", "gone"),
        ((LEFT,), BESIDE, "add a cat to the left of the cup", "placed"),
        ((LEFT,), BESIDE, "add a dog", "appears"),
        ((LEFT,), ONE, "replace the cup with a cat", "replaced"),
    ],
)
def test_a_wrong_edit_is_rejected_by_the_right_check(verifier, tabletop, before, after, instruction, check):
    checked = verifier.verify(Edit(tabletop.scene(*before), tabletop.scene(*after), instruction))
    assert check in failed(checked)
    assert checked.verdict.status == "rejected"
    assert checked.verdict.score < 5


def test_a_removal_must_be_total(verifier, tabletop):
    source, clean = tabletop.scene(*ONE), tabletop.scene(CAT)
    half = np.hstack([source[:, :110], clean[:, 110:]])
    ghost = np.rint(0.25 * source + 0.75 * clean).astype(np.uint8)
    painted_over = np.where((source != clean).any(axis=2, keepdims=True), np.uint8((60, 130, 60)), clean)
    for result in (half, ghost, painted_over):
        assert "gone" in failed(verifier.verify(Edit(source, result, "remove the cup")))


@pytest.mark.parametrize(
    "instruction", ["make the cat smile", "remove the giraffe", "mach die Katze kleiner"]
)
def test_what_cannot_be_measured_is_unverified_but_scored(verifier, tabletop, instruction):
    result = tabletop.scene(LEFT, ("cat", (130, 130), 180))
    verdict = verifier.verify(Edit(tabletop.scene(*ONE), result, instruction)).verdict
    assert verdict.status == "unverified"
    assert [it.passed for it in verdict.principles if it.kind == "follow"] == [True, None]
    assert 0 < verdict.score <= 8.5


@pytest.mark.parametrize(
    ("before", "after", "instruction"),
    [
        ((CAT,), (LEFT, ("cup", (245, 370), 130), CAT), "add cup"),
        (ONE, TWO, "add a river in the background"),
        ((LEFT,), ONE, "put the cup next to a cat"),
    ],
)
def test_a_request_with_another_fair_reading_is_not_rejected(verifier, tabletop, before, after, instruction):
    checked = verifier.verify(Edit(tabletop.scene(*before), tabletop.scene(*after), instruction))
    assert not failed(checked)


def test_candidates_share_their_principles_and_the_work_on_their_source(verifier, tabletop, monkeypatch):
    source, looks, look = tabletop.scene(*ONE)[::-1].copy(), [], verifier.eyes.detector.look
    monkeypatch.setattr(verifier.eyes.detector, "look", lambda rgb: looks.append(rgb) or look(rgb))
    results = [tabletop.scene(CAT)[::-1].copy(), source]
    first, second = (verifier.verify(Edit(source.copy(), it, "remove the cup")).verdict for it in results)
    assert [it.question for it in first.principles] == [it.question for it in second.principles]
    assert "Is the cat still there?" in [it.question for it in first.principles]
    assert sum(np.array_equal(rgb, source) for rgb in looks) == 1


def test_regions_are_in_the_pixels_of_a_result_of_another_size(verifier, tabletop):
    result = tabletop.scene(*TWO).repeat(2, 0).repeat(2, 1)
    verdict = verifier.verify(Edit(tabletop.scene(*ONE), result, "add another cup")).verdict
    appears = next(it for it in verdict.principles if "now show" in it.question)
    assert appears.measures["confidence_after"] > 0.7 > appears.measures["confidence_before"]
    np.testing.assert_allclose(np.reshape(appears.boxes_xyxy[0], (2, 2)).mean(0), (800, 740), atol=30)


def test_a_warped_thing_reads_as_more_garbled(verifier, tabletop):
    natural = tabletop.scene(CAT)
    rows, columns = np.mgrid[:512, :512]
    warped = natural[np.clip(rows + 14 * np.sin(columns / 9), 0, 511).astype(int), columns]
    readings = [Scene(it, verifier.eyes).garbling((60, 70, 200, 190)) for it in (natural, warped)]
    assert readings[1] > readings[0] + 0.2


def test_detr_alone_measures_what_it_knows_and_admits_the_rest(tabletop):
    detr, source = api.verifier(detector="detr", matcher="none", segmenter="none"), tabletop.scene(*ONE)
    statuses = [
        detr.verify(Edit(source, tabletop.scene(*after), instruction)).verdict.status
        for after, instruction in [
            ((CAT,), "remove the mug"),
            ((LEFT,), "remove the mug"),
            (TWO, "add a kilt"),
        ]
    ]
    assert statuses == ["accepted", "rejected", "unverified"]
