"""From graded answers to a score. Nothing here was fitted to people's ratings."""

import math
from collections.abc import Sequence
from dataclasses import replace

from scipy.special import expit

from veredit.verify.model import Answer, Evidence, Question, Verdict

USABLE = 5.0
"""Edit-R1's anchor for an edit that is only partly usable."""

UNKNOWN = 0.7
"""The grade of a request about which nothing could be measured."""

_BOUNDS = {True: (0.72, 1.0), None: (0.5, 0.85), False: (0.0, 0.45)}
_HARD_CAP = 4.0


def graded(passed: bool | None, log_odds: float) -> float:
    """A Follow grade: it rises with the evidence, within the bounds that the answer allows."""
    low, high = _BOUNDS[passed]
    return low + (high - low) * float(expit(log_odds))


def score(questions: Sequence[Question], answers: Sequence[Answer]) -> float:
    """Ten, times the Follow grade, times the grade of each Keep and Quality check.

    A request is as good as its weakest answer. The Follow grade lies midway between the requests' mean and
    their worst, so a long instruction is not marked down for its length, and more requests met is better.
    An edit that fails any check stays under `USABLE`.
    """
    requests: dict[int, float] = {}
    factors = []
    for question, answer in zip(questions, answers, strict=True):
        if question.kind == "follow" and question.subject is not None:
            grade = UNKNOWN if answer.grade is None else answer.grade
            requests[question.subject] = min(grade, requests.get(question.subject, 1.0))
        elif answer.grade is not None:
            factors.append(answer.grade)
    grades = list(requests.values()) or [1.0]
    total = 10 * midway(grades) * math.prod(factors)
    if any(answer.passed is False for answer in answers) and total > _HARD_CAP:
        return _HARD_CAP + (total - _HARD_CAP) * (USABLE - _HARD_CAP) / (10 - _HARD_CAP)
    return total


def midway(grades: Sequence[float]) -> float:
    """Between their mean and their worst."""
    return (sum(grades) / len(grades) + min(grades)) / 2


def cap(answers: Sequence[Answer]) -> float:
    """The most that any judge may give, for the worst failure that is beyond doubt."""
    grades = [answer.grade or 0.0 for answer in answers if answer.hard and answer.passed is False]
    return min(10 * min(grades), _HARD_CAP) if grades else 10.0


def capped(verdict: Verdict, evidence: Evidence) -> Verdict:
    """The verdict within the cap, and without a score that is no number from 0 to 10."""
    if verdict.score is not None and not 0 <= verdict.score <= 10:
        reason = f"The judge gave {verdict.score}, which is no score from 0 to 10. Use another judge."
        verdict = replace(verdict, status="unverified", score=None, reason=reason)
    if verdict.score is not None:
        verdict = replace(verdict, score=min(verdict.score, evidence.cap))
    causes = [answer.evidence for answer in evidence.answers if answer.hard and answer.passed is False]
    if causes and verdict.status != "rejected":
        return replace(verdict, status="rejected", reason=causes[0])
    return verdict
