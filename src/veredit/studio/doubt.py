"""Which verdicts most need a person."""

from veredit.core.record import Record

_MOST_WITH_A_VERDICT = 0.95


def doubt(record: Record) -> float:
    """From 0 to 1: how weakly the record's own evidence supports its status.

    An edit without a verdict comes first. Then come accepted edits with a low score and rejected ones with a
    high score, more so where checks went unanswered, the judge's samples differ or frames are faulty.
    """
    if record.result is None:
        return 0
    if record.score is None or record.status not in ("accepted", "rejected"):
        return 1
    against = record.score / 10 if record.status == "rejected" else 1 - record.score / 10
    unchecked = sum(it.passed is None for it in record.principles) / max(1, len(record.principles))
    faulty = 0.0
    if record.status == "accepted" and record.frames and record.frames.tracked:
        faulty = 1 - record.frames.valid / record.frames.tracked
    return min(_MOST_WITH_A_VERDICT, against + unchecked / 4 + (record.spread or 0) / 10 + faulty)
