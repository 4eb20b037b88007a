from dataclasses import replace

import pytest

from veredit.core.errors import UsageError
from veredit.embody.checks import CHECKS, LIMITS
from veredit.embody.measuring import Measure, Measures
from veredit.embody.settings import Settings
from veredit.embody.verdict import cause_of, judge

GOOD = Measures(**{check.measure: Measure(float(check.is_floor)) for check in CHECKS})
EMPTY = Measures(**dict.fromkeys(check.measure for check in CHECKS))


def frame(**values):
    return replace(GOOD, **{name: Measure(value) for name, value in values.items()})


@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.measure)
def test_every_gate_marks_its_frame_and_rejects_a_still(check):
    bad = frame(**{check.measure: check.limit + (-0.01 if check.is_floor else 0.01)})
    assert cause_of(frame(**{check.measure: check.limit})) == ""
    verdict = judge([bad])
    assert (verdict.status, verdict.reason) == ("rejected", check.fault)
    assert [(run.cause, run.stage) for run in verdict.frames.invalid] == [(check.cause, check.stage)]


def test_the_segmenters_gate_is_three_quarters_unless_changed():
    assert [cause_of(frame(mask_confidence=it)) for it in (0.74, 0.75)] == ["mask_unsure", ""]
    assert cause_of(frame(mask_confidence=0.74), LIMITS | {"mask_confidence": 0.7}) == ""


def test_a_frame_takes_the_cause_of_the_earliest_stage():
    assert cause_of(frame(object_lost=1, arm_speed=2, seam=1)) == "fill_seam"


def test_small_faults_of_several_kinds_add_up_to_a_rejection():
    frames = [frame(arm_speed=2)] * 7 + [frame(object_lost=1)] * 7 + [GOOD] * 86
    verdict = judge(frames)
    assert [it.question for it in verdict.principles if it.passed is False] == [
        verdict.principles[-1].question
    ]
    assert verdict.status == "rejected"
    assert "86 of 100" in verdict.reason
    assert judge(frames[4:] + [GOOD] * 4).status == "accepted"


def test_lost_tracking_is_marked_and_does_not_count_against_the_rest():
    lost = frame(hands_lost=1, hand_uncovered=0.9)
    verdict = judge([EMPTY] * 5 + [GOOD] * 40 + [lost] * 20 + [GOOD] * 35)
    assert verdict.status == "accepted"
    audit = verdict.frames
    assert (audit.total, audit.tracked, audit.valid) == (100, 75, 75)
    assert audit.causes == {"tracking_lost": 20, "no_hand": 5}
    assert [(run.first, run.last, run.stage) for run in audit.invalid] == [(0, 4, None), (45, 64, "tracking")]
    assert judge([GOOD] * 5 + [lost] * 5).status == "rejected"


def test_skin_rejects_a_clip_even_where_tracking_is_lost():
    assert judge([GOOD] * 99 + [frame(hands_lost=1, hand_left=0.01)]).status == "rejected"


def test_the_reason_for_having_no_base_stands_for_the_arms_faults():
    verdict = judge([frame(wrist_error_mm=80, wrist_error_deg=30)], no_base="The wrist is too far away.")
    assert (verdict.status, verdict.reason) == ("rejected", "The wrist is too far away.")


@pytest.mark.parametrize(
    ("limits", "message"),
    [
        ({"mask_confidense": 0.5}, "Did you mean 'mask_confidence'"),
        ({"mask_confidence": 75}, "share from 0 to 1"),
        ({"tip_error_mm": float("nan")}, "0 or more"),
    ],
)
def test_a_limit_that_cannot_be_meant_is_refused(limits, message):
    with pytest.raises(UsageError, match=message):
        Settings(limits=limits)


@pytest.mark.parametrize("count", [1, 3])
def test_a_limb_that_is_erased_with_no_robot_in_any_frame_is_rejected(count):
    verdict = judge([replace(GOOD, tip_error_mm=None)] * count)
    assert verdict.status == "rejected"
    assert "no hand was posed" in verdict.reason
