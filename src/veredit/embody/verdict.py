"""Step 7, second half: answer the principles from the frames' measures."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from veredit.core.record import Principle, Status
from veredit.embody.measuring import Measure, Measures

_CLIP_SHARE = 0.9


@dataclass(frozen=True, kw_only=True)
class Check:
    kind: Literal["keep", "follow", "quality"]
    question: str
    measure: str
    """A field of `Measures`."""
    limit: float
    finding: str
    """A sentence with the places `value` and `limit`."""
    fault: str
    """What is wrong when the limit is passed, and what to try."""
    unchecked: str
    every_frame: bool = False
    """Whether one bad frame fails a clip. Otherwise a tenth of the frames may be bad."""


CHECKS = (
    Check(
        kind="follow",
        question="Is every human hand gone?",
        measure="hand_left",
        limit=0.0005,
        finding="{value:.2%} of the picture shows an unedited hand (limit {limit:.2%}).",
        fault="A human hand is still visible. Give a mask that covers it with --mask.",
        unchecked="The picture has no pixels.",
        every_frame=True,
    ),
    Check(
        kind="follow",
        question="Are the human's arms and sleeves gone?",
        measure="human_left",
        limit=0.04,
        finding="{value:.1%} of the limbs seen in the source are unedited (limit {limit:.0%}).",
        fault="Part of a human arm or sleeve is still visible. Give a mask that covers it with --mask.",
        unchecked="No limb was seen in the source.",
        every_frame=True,
    ),
    Check(
        kind="follow",
        question="Does a robot hand follow each human hand?",
        measure="hands_unposed",
        limit=0,
        finding="Hands in view that no robot follows, or only by a guess: {value:.0f}.",
        fault="No robot faithfully follows one of the hands: its joints could not be read, or it is a third. "
        "Use a clearer view of one person's hands, or give every hand's joints with --poses.",
        unchecked="No hand was in view.",
    ),
    Check(
        kind="follow",
        question="Are the robot's fingertips where the human's were?",
        measure="tip_error_mm",
        limit=20,
        finding="In the worse hand they are {value:.1f} mm off on average, across the line of sight "
        "(limit {limit:.0f} mm).",
        fault="The robot's fingertips cannot reach the human's. Try one with more joints, such as shadow.",
        unchecked="No hand was posed.",
    ),
    Check(
        kind="quality",
        question="Does each pose lie on a hand?",
        measure="palm_astray",
        limit=0.5,
        finding="{value:.0%} of the worse pose's palm lies where no hand shows (limit {limit:.0%}).",
        fault="A pose lies where no hand shows, so the robot's size or place is wrong. "
        "Correct the hand's joints with --poses, and check --fov.",
        unchecked="No posed palm is in view.",
    ),
    Check(
        kind="quality",
        question="Does the robot fill the place of the human's hands?",
        measure="hand_uncovered",
        limit=0.35,
        finding="{value:.0%} of the hands' area has no robot on or beside it (limit {limit:.0%}).",
        fault="The robot does not sit where the hand was, so the pose is probably misread. "
        "Correct the hand's joints with --poses, and check --fov.",
        unchecked="No hand was seen inside the human's mask.",
    ),
    Check(
        kind="quality",
        question="Are the two hands of matching size?",
        measure="distance_ratio",
        limit=2.3,
        finding="By their sizes, one is {value:.1f} times as far away as the other (limit {limit:.1f}).",
        fault="One robot hand is far larger than the other, so a pose is probably misread. "
        "Give the hands' joints with --poses.",
        unchecked="Two whole hands are not in view, or the poses were supplied.",
    ),
    Check(
        kind="keep",
        question="Is the held object kept?",
        measure="object_lost",
        limit=0.5,
        finding="{value:.0%} of what showed of it is now erased or under the robot (limit {limit:.0%}).",
        fault="Most of the held object is erased or under the robot. Try a slimmer robot, such as revo2.",
        unchecked="No held object was found.",
    ),
    Check(
        kind="keep",
        question="Is the rest of the scene kept?",
        measure="scene_changed",
        limit=0.02,
        finding="{value:.2%} of the scene away from the limbs and the robot changed (limit {limit:.0%}).",
        fault="More than the human was erased. Give a tighter mask with --mask.",
        unchecked="The limbs and the robot fill the picture.",
    ),
)


@dataclass(frozen=True)
class Verdict:
    status: Status
    reason: str | None
    score: float | None
    """10 when every checked principle passed, and otherwise 5 times the share that did."""
    principles: list[Principle]

    def doubting(self, unread: str) -> "Verdict":
        """The verdict on an instruction with these words, which nothing acted on or checked."""
        if not unread:
            return self
        doubt = f"These words were not understood, and nothing was done about them: {unread}."
        question = "Is the rest of the instruction followed?"
        return Verdict(
            "unverified" if self.status == "accepted" else self.status,
            f"{self.reason or ''} {doubt} Look at the result, or leave them out.".strip(),
            None if self.status == "accepted" else self.score,
            [*self.principles, Principle(kind="follow", question=question, passed=None, evidence=doubt)],
        )


def judge(frames: Sequence[Measures]) -> Verdict:
    principles = [_answer(check, frames) for check in CHECKS]
    faults = [check.fault for check, it in zip(CHECKS, principles, strict=True) if it.passed is False]
    checked = [principle.passed for principle in principles if principle.passed is not None]
    score = round((5 if faults else 10) * sum(checked) / len(checked), 1) if checked else None
    return Verdict("rejected" if faults else "accepted", " ".join(faults) or None, score, principles)


def is_sound(frame: Measures) -> bool:
    """Whether the frame keeps every limit that was measured in it."""
    measures = ((getattr(frame, check.measure), check.limit) for check in CHECKS)
    return all(measure is None or measure.value <= limit for measure, limit in measures)


def _answer(check: Check, frames: Sequence[Measures]) -> Principle:
    measured: dict[int, Measure] = {
        index: measure for index, frame in enumerate(frames) if (measure := getattr(frame, check.measure))
    }
    if not measured:
        return Principle(kind=check.kind, question=check.question, passed=None, evidence=check.unchecked)
    index, worst = max(measured.items(), key=lambda item: item[1].value)
    good = sum(measure.value <= check.limit for measure in measured.values())
    passed = good >= len(measured) * (1 if check.every_frame else _CLIP_SHARE)
    evidence = check.finding.format(value=worst.value, limit=check.limit)
    numbers = {check.measure: round(worst.value, 5), "limit": check.limit}
    if is_clip := len(frames) > 1:
        needed = "all" if check.every_frame else f"{_CLIP_SHARE:.0%}"
        when = f"At worst, in frame {index}" if worst.value else "Throughout"
        tally = f"Holds in {good} of {len(measured)} frames ({needed} must)."
        evidence = f"{tally} {when}: {evidence[0].lower()}{evidence[1:]}"
        numbers |= {"frames_measured": len(measured), "frames_passed": good}
    return Principle(
        kind=check.kind,
        question=check.question,
        passed=passed,
        evidence=evidence,
        measures=numbers,
        boxes_xyxy=worst.boxes_xyxy if worst.value > check.limit else [],
        frame=index if is_clip and worst.value else None,
    )
