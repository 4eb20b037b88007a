"""The verdict on a whole chain."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from skimage import data

from veredit import api
from veredit.core.images import read_mask, write_mask, write_rgb
from veredit.verify.judges import EvidenceJudge
from veredit.verify.model import Verdict


@pytest.fixture
def edit(tmp_path):
    write_rgb(
        tmp_path / "moto.png",
        cv2.resize(data.stereo_motorcycle()[0], (592, 400), interpolation=cv2.INTER_AREA),
    )
    return lambda *given, **options: api.edit(
        tmp_path / "moto.png", *given, out=tmp_path / "out", **options
    ).records[0]


def test_steps_that_cancel_out_are_rejected(edit, pixels_only):
    record = edit("brighten the picture, then darken the picture a lot", judge=pixels_only)
    assert [it.status for it in record.steps] == ["accepted", "accepted"]
    assert (record.status, record.score < 5) == ("rejected", True)
    assert "Step 1 did it, but step 2 undid it" in record.reason


def test_a_drift_that_each_step_gets_away_with_adds_up_unless_it_is_pasted(edit, pixels_only):
    def zooming(image: np.ndarray, instruction):
        reply = cv2.warpAffine(
            image, cv2.getRotationMatrix2D((296, 200), 0, 1.012), (592, 400), flags=cv2.INTER_LANCZOS4
        )
        left = 20 + 90 * int(instruction[-1])
        reply[300:350, left : left + 50] = cv2.GaussianBlur(reply[300:350, left : left + 50], (0, 0), 0.3)[
            ..., ::-1
        ] // (2, 1, 1)
        return reply

    plan = [f"do edit {number}" for number in range(6)]
    framing = {}
    for paste in (False, True):
        record = edit(plan=plan, editor=zooming, judge=pixels_only, paste=paste, retries=0)
        framing[paste] = next(it.passed for it in record.principles if "view the same" in it.question)
    assert framing == {False: False, True: True}


def test_a_later_step_may_carry_an_earlier_one_elsewhere_but_not_undo_it(edit, open_models):
    judge = api.verifier()
    carried = edit("make the motorcycle blue, mirror the picture and increase the contrast", judge=judge)
    assert (carried.status, carried.score > 7) == ("accepted", True)
    undone = edit("make the motorcycle blue, then make the picture black and white", judge=judge)
    assert "Step 1 did it, but step 2 undid it" in undone.reason


def test_a_mask_marks_the_thing_and_does_not_confine_a_step_on_the_picture(edit, pixels_only, tmp_path):
    mask = cv2.ellipse(np.zeros((400, 592), np.uint8), (320, 170), (45, 18), -15, 0, 360, 1, -1) > 0
    write_mask(tmp_path / "tank.png", mask)
    record = edit("make it green and darken the picture", mask=tmp_path / "tank.png", judge=pixels_only)
    painted, darkened = (read_mask(tmp_path / "out" / it.mask, (592, 400)) for it in record.steps)
    assert (painted.any(), painted[~mask].any(), darkened.mean() > 0.9) == (True, False, True)
    assert record.status == "accepted"


def test_what_a_change_of_the_whole_picture_spares_is_no_fault(tmp_path, open_models):
    write_rgb(tmp_path / "cup.png", data.coffee())
    instruction = "make it black and white but keep the cup"
    (record,) = api.edit(tmp_path / "cup.png", instruction, out=tmp_path / "out").records
    assert record.status == "accepted", record.reason


@pytest.mark.parametrize("status", ["accepted", "unverified", "rejected"])
def test_a_judges_own_word_on_the_whole_stands(edit, status):
    def judge(evidence):
        is_whole = len({it.subject for it in evidence.questions} - {None}) > 1
        return Verdict(status if is_whole else "accepted", 6, [], "So I say.")

    judge.concurrency = 1
    verifier = api.verifier(judge, detector="none", matcher="none", segmenter="none")
    record = edit("brighten the picture, then mirror it", judge=verifier)
    assert (record.status, record.reason, record.score) == (status, "So I say.", 6)


@pytest.mark.parametrize(("paste", "status"), [(True, "accepted"), (False, "rejected")])
def test_small_faults_add_up_only_where_whole_replies_are_taken(edit, paste, status):
    class Stern(EvidenceJudge):
        def __call__(self, evidence):
            verdict = super().__call__(evidence)
            is_whole = len({it.subject for it in evidence.questions} - {None}) > 1
            return replace(verdict, status="rejected", score=4.5) if is_whole else verdict

    def brighter(image: np.ndarray, instruction):
        return (255 * (image / 255) ** 0.8).astype(np.uint8)

    verifier = api.verifier(Stern(), detector="none", matcher="none", segmenter="none")
    record = edit(plan=["brighten the picture"] * 2, editor=brighter, judge=verifier, paste=paste)
    assert ([it.status for it in record.steps], record.status) == (["accepted"] * 2, status)
