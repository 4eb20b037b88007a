"""From answered principles to an edit's status. Every judge ends here."""

from collections.abc import Sequence

from veredit.core.record import Principle, Status

_MOST_REASONS = 3


def decide(principles: Sequence[Principle], unchecked_cure: str) -> tuple[Status, str | None]:
    """Rejected if any principle failed. Otherwise accepted, if every Follow question was answered."""
    if failed := [it for it in principles if it.passed is False]:
        more = f" {len(failed) - _MOST_REASONS} more checks failed." if len(failed) > _MOST_REASONS else ""
        return "rejected", " ".join(it.evidence for it in failed[:_MOST_REASONS]) + more
    if unanswered := [it for it in principles if it.kind == "follow" and it.passed is None]:
        questions = " ".join(it.question for it in unanswered[:_MOST_REASONS])
        return "unverified", f"No check failed, but this could not be checked: {questions} {unchecked_cure}"
    return "accepted", None
