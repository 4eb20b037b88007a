"""Judging for models too small to reason: the probability of a yes, for each question left unmeasured.

Small models lean toward yes or no whatever they see. So each question is also asked of the unedited source,
for which the truth is known: it follows no instruction, and it keeps everything.
"""

import math
from collections.abc import Mapping

from veredit.core.arrays import Rgb
from veredit.llm import Chat, ChatError, Message, Reply, user
from veredit.verify.model import Evidence, Kind, Question
from veredit.verify.reasoning.merging import Opinion, View
from veredit.verify.reasoning.pictures import fitted
from veredit.verify.reasoning.quoting import defused, quoted

_SUREST = 0.98
"""Beyond this, differences between probabilities are noise."""
_TOO_ABSTRACT = ("confined", "single", "natural")
"""Checks whose questions name nothing to look at. A small model says no to them whatever it sees."""
_MARGIN = 0.5
"""How far the log-odds must move from the unedited source's to count as a change."""


def question_messages(source: Rgb, result: Rgb, question: Question, instruction: str) -> list[Message]:
    # A Follow question says what was asked, and the instruction beside it only invites a yes.
    asked = "" if question.kind == "follow" else f"The editor was asked: {quoted(instruction)}\n"
    ending = f"\n{asked}Question about the edited picture: {quoted(question.text)}\nAnswer yes or no."
    return [user("The original picture:", source, "\nThe edited picture:", result, ending)]


def yes_no_opinion(chat: Chat, evidence: Evidence, *, picture_px: int) -> Opinion:
    edit = evidence.edit
    source, result = fitted(edit.source, picture_px), fitted(edit.result, picture_px)
    replies: list[Reply] = []

    def yes(question: Question, shown: Rgb) -> float:
        replies.append(reply := chat.yes_no(question_messages(source, shown, question, edit.instruction)))
        if reply.yes_probability is None:
            raise ChatError(
                f"{chat.name} said neither yes nor no, but '{defused(reply.text[:60])}'. "
                "Use another model, or try --judge-mode reasoning."
            )
        return reply.yes_probability

    views, beliefs, failure = {}, {}, None
    try:
        for at, (question, answer) in enumerate(zip(evidence.questions, evidence.answers, strict=True)):
            if answer.passed is None and question.check not in _TOO_ABSTRACT:
                views[at], beliefs[at] = _weigh(question.kind, yes(question, result), yes(question, source))
    except ChatError as error:
        failure = f"The judge gave no verdict. {error}"
    provenance = {
        "replies": [it.text for it in replies],
        "from_logits": all(it.from_logits for it in replies),
    }
    if failure:
        return Opinion(None, replies, provenance, failure=failure)
    return Opinion(_score(evidence, beliefs), replies, provenance, views)


def _weigh(kind: Kind, of_result: float, of_source: float) -> tuple[View, float]:
    """The view, and a belief from 0 to 1. The answer and its shift from the source's must agree to decide."""
    answer = _log_odds(of_result)
    shift = answer - _log_odds(of_source) + (-_MARGIN if kind == "follow" else _MARGIN)
    view = View(
        answer > 0 if (answer > 0) == (shift > 0) else None,
        f"{of_result:.0%} yes, against {of_source:.0%} for the unedited source",
        {"judge_yes_probability": of_result, "judge_yes_probability_unedited": of_source},
    )
    return view, 1 / (1 + math.exp(-(answer + shift) / 2))


def _log_odds(probability: float) -> float:
    bounded = min(max(probability, 1 - _SUREST), _SUREST)
    return math.log(bounded / (1 - bounded))


def _score(evidence: Evidence, beliefs: Mapping[int, float]) -> float:
    """The measured score, times the geometric mean of the weakest Follow belief and the weakest other one.

    The weakest, since a mean would let many easy questions hide the one that failed.
    """
    follow = [belief for at, belief in beliefs.items() if evidence.questions[at].kind == "follow"]
    others = [belief for at, belief in beliefs.items() if evidence.questions[at].kind != "follow"]
    return evidence.score * math.sqrt(min(follow, default=1.0) * min(others, default=1.0))
