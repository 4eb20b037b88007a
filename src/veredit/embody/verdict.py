"""Step 7, second half: answer the principles from the frames' measures, and mark each frame."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from veredit.core.record import FrameAudit, Principle, Status
from veredit.embody.checks import CHECKS, LIMITS, STAGE_OF_CAUSE, VALID_SHARE, Check
from veredit.embody.measuring import Measure, Measures

NO_HAND = "no_hand"
_NO_ROBOT = "A limb was erased, but no hand was posed. Point at the hand itself, or give --poses."
_UNTRACKED = (NO_HAND, "tracking_lost")


@dataclass(frozen=True)
class Verdict:
    status: Status
    reason: str | None
    score: float | None
    """10 when every checked principle passed, and otherwise 5 times the share that did."""
    principles: list[Principle]
    frames: FrameAudit | None = None

    def doubting(self, unread: str) -> "Verdict":
        """The verdict on an instruction with these words, which nothing acted on or checked."""
        if not unread:
            return self
        doubt = f"These words were not understood, and nothing was done about them: {unread}."
        question = "Is the rest of the instruction followed?"
        return replace(
            self,
            status="unverified" if self.status == "accepted" else self.status,
            reason=f"{self.reason or ''} {doubt} Look at the result, or leave them out.".strip(),
            score=None if self.status == "accepted" else self.score,
            principles=[
                *self.principles,
                Principle(kind="follow", question=question, passed=None, evidence=doubt),
            ],
        )


def judge(
    frames: Sequence[Measures], limits: Mapping[str, float] = LIMITS, no_base: str | None = None
) -> Verdict:
    """`no_base` says why no base was plausible for the arms. It stands for the faults that follow."""
    answers = [(check, it) for check in CHECKS if (it := _answer(check, frames, limits))]
    principles = [principle for _, principle in answers]
    failed = [check for check, principle in answers if principle.passed is False]
    audit = _audit([cause_of(frame, limits) for frame in frames])
    if len(frames) > 1 and audit.tracked:
        principles.append(_enough_valid(audit, limits[VALID_SHARE]))
    is_robotless = not failed and audit.causes == {NO_HAND: audit.total}
    if is_robotless:
        principles.append(
            Principle(kind="follow", question="Is there a robot?", passed=False, evidence=_NO_ROBOT)
        )
    is_rejected = any(principle.passed is False for principle in principles)

    faults = [_NO_ROBOT] if is_robotless else [check.fault for check in failed]
    if no_base and any(check.stage == "retargeting" for check in failed):
        faults = [*(it.fault for it in failed if it.stage not in ("retargeting", "rendering")), no_base]
    if is_rejected and not faults:
        faults = [f"Too few frames are valid. {principles[-1].evidence}", no_base or ""]
    checked = [principle.passed for principle in principles if principle.passed is not None]
    score = round((5 if is_rejected else 10) * sum(checked) / len(checked), 1) if checked else None
    reason = " ".join(dict.fromkeys(faults)).strip() or None
    return Verdict("rejected" if is_rejected else "accepted", reason, score, principles, audit)


def cause_of(frame: Measures, limits: Mapping[str, float] = LIMITS) -> str:
    """Why the frame is not valid, by the first check that it fails. Empty if it is valid."""
    for check in CHECKS:
        measure = getattr(frame, check.measure)
        if measure and not check.passes(measure.value, limits[check.measure]):
            return check.cause
    return "" if frame.tip_error_mm else NO_HAND


def _audit(causes: Sequence[str]) -> FrameAudit:
    marks = [(cause, STAGE_OF_CAUSE.get(cause)) if cause else None for cause in causes]
    return FrameAudit.of(marks, tracked=sum(cause not in _UNTRACKED for cause in causes))


def _enough_valid(audit: FrameAudit, needed: float) -> Principle:
    causes = ", ".join(f"{count} {cause}" for cause, count in audit.causes.items())
    return Principle(
        kind="quality",
        question="Are enough of the tracked frames valid?",
        passed=audit.valid >= needed * audit.tracked - 1e-9,
        evidence=f"{audit.valid} of {audit.tracked} pass every check ({needed:.0%} must)."
        + (f" Marked: {causes}." if causes else ""),
        measures={VALID_SHARE: round(audit.valid / audit.tracked, 4), "limit": needed},
    )


def _answer(check: Check, frames: Sequence[Measures], limits: Mapping[str, float]) -> Principle | None:
    # A frame whose tracking is lost is marked already, and the missing robot must not count against it again.
    is_excused = check.stage not in ("segmentation", "inpainting") and check.measure != "hands_lost"
    measured: dict[int, Measure] = {
        index: measure
        for index, frame in enumerate(frames)
        if (measure := getattr(frame, check.measure))
        and not (is_excused and frame.hands_lost and frame.hands_lost.value > limits["hands_lost"])
    }
    if not measured:
        if check.unchecked is None:
            return None
        return Principle(kind=check.kind, question=check.question, passed=None, evidence=check.unchecked)
    limit, share = limits[check.measure], check.share or limits[VALID_SHARE]
    index, worst = (min if check.is_floor else max)(measured.items(), key=lambda item: item[1].value)
    good = sum(check.passes(measure.value, limit) for measure in measured.values())
    evidence = check.finding.format(value=worst.value, limit=limit)
    numbers = {check.measure: round(worst.value, 5), "limit": limit}
    has_worst = len(frames) > 1 and bool(worst.value or check.is_floor)
    if len(frames) > 1:
        tally = f"Holds in {good} of {len(measured)} frames ({'all' if share == 1 else f'{share:.0%}'} must)."
        when = f"At worst, in frame {index}" if has_worst else "Throughout"
        evidence = f"{tally} {when}: {evidence[0].lower()}{evidence[1:]}"
        numbers |= {"frames_measured": len(measured), "frames_passed": good}
    return Principle(
        kind=check.kind,
        question=check.question,
        passed=good >= len(measured) * (share if len(frames) > 1 else 1) - 1e-9,
        evidence=evidence,
        measures=numbers,
        boxes_xyxy=[] if check.passes(worst.value, limit) else worst.boxes_xyxy,
        frame=index if has_worst else None,
    )
