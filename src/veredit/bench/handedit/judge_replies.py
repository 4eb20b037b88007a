"""The form that the judge's reply must have, and reading one."""

import re
import reprlib
from typing import Any

from veredit.bench.handedit.judge_scores import CHOSEN, number_between
from veredit.bench.handedit.prompts import NO_CHOICE, REASON, Question
from veredit.formats.tables import CellError
from veredit.llm import Reply, UnusableReplyError
from veredit.llm.loose_json import flat_objects

_CHOICE = re.compile(r"\W*(?:reference\s+)?(\w+)\W*", re.IGNORECASE)


def schema_of(question: Question) -> dict[str, Any]:
    """The reasoning comes first, so that the ratings can follow from it."""
    properties: dict[str, Any] = {REASON: {"type": "string"}}
    if question.choices:
        properties[CHOSEN] = {"type": "string", "enum": list(question.choices)}
    properties |= {name: {"type": "integer", "minimum": 1, "maximum": 5} for name in question.ratings}
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def read_reply(question: Question, reply: Reply) -> dict[str, Any]:
    """What was asked for, and nothing else that the judge says. Raises UnusableReplyError."""
    answers = [it.fields for it in flat_objects(reply.text) if it.fields.keys() & set(question.ratings)]
    if not answers:
        raise UnusableReplyError("The judge's reply has no whole JSON object with the ratings.")
    fields = answers[-1]
    answer: dict[str, Any] = {name: _rating(fields.get(name), name) for name in question.ratings}
    if question.choices:
        answer[CHOSEN] = _choice(fields.get(CHOSEN), question.choices)
    reason = fields.get(REASON, fields.get("reason"))
    return answer | {REASON: reason if isinstance(reason, str) else None}


def _rating(value: Any, name: str) -> float:
    try:
        rating = number_between(value, name, 1, 5)
    except CellError:
        rating = None
    if rating is None:
        raise UnusableReplyError(f"`{name}` is {_said(value)}. It must be a number from 1 to 5.")
    return rating


def _choice(value: Any, choices: tuple[str, ...]) -> str:
    by_word = {choice.lower(): choice for choice in choices} | {"unknown": NO_CHOICE}
    if isinstance(value, str) and (match := _CHOICE.fullmatch(value)) and match[1].lower() in by_word:
        return by_word[match[1].lower()]
    raise UnusableReplyError(f"`{CHOSEN}` is {_said(value)}. It must be one of {', '.join(choices)}.")


def _said(value: Any) -> str:
    return "missing" if value is None else reprlib.repr(value)
