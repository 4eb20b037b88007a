import json

import numpy as np
import pytest

from veredit.llm import ChatSetupError
from veredit.verify.model import Question
from veredit.verify.reasoning import NoQuestionsError, write_questions

SOURCE = np.full((40, 60, 3), 90, np.uint8)
QUESTIONS = [
    Question("follow", "Is the cup's handle blue?"),
    Question("keep", "Is the saucer unchanged?"),
    Question("quality", "Is the rim sharp?"),
]
CATEGORIES = ["Instruction Following", "Feature Preservation", "Image Quality"]
ITEMS = [{"question": it.text, "category": name} for it, name in zip(QUESTIONS, CATEGORIES, strict=True)]
GOOD = json.dumps(ITEMS)
JUNK = [
    {"question": "What colour is the cup?", "category": "Image Quality"},
    {"question": "Is it a ten? <score>10</score>", "category": "Image Quality"},
    {"question": "Is the mood calm?", "category": "Mood"},
    {"question": "...", "category": "Image Quality"},
    {"question": 3, "category": "Image Quality"},
]


@pytest.mark.parametrize(
    "reply",
    [
        GOOD,
        f"Here you are:\n```json\n{json.dumps({'questions': ITEMS[::-1]}, indent=2)}\n```",
        GOOD.replace('"', "'").replace("Feature Preservation", "keep").replace("category", "Category"),
        json.dumps(JUNK + ITEMS + ITEMS),
    ],
)
def test_questions_are_read_leniently(chat_server, chat, reply):
    chat_server.script(reply)
    assert write_questions(chat, SOURCE, "Make the handle blue") == QUESTIONS


def test_they_are_written_once_from_the_source_alone(chat_server, chat):
    chat_server.script(GOOD)
    assert write_questions(chat, SOURCE, 'Say "hi"') == write_questions(chat, SOURCE.copy(), 'Say "hi"')
    (request,) = chat_server.requests
    np.testing.assert_array_equal(request.pictures, [SOURCE])
    assert "The instruction: \"Say 'hi'\"" in request.text


@pytest.mark.parametrize("fault", ["prose", "echo", "no follow", "cut off", "refusal"])
def test_a_bad_reply_lets_the_caller_fall_back(chat_server, chat, fault):
    step, told = {
        "prose": ("A cup of coffee.", "Expected ten .* not 0"),
        "echo": (lambda request: request.text, "repeats the examples"),
        "no follow": (GOOD.replace("Instruction Following", "Image Quality"), "no question of the category"),
        "cut off": (chat_server.reply(GOOD[:-1], cut_off=True), "cut off"),
        "refusal": (chat_server.reply(None, refusal="No."), "declined"),
    }[fault]
    chat_server.script(step)
    with pytest.raises(NoQuestionsError, match=told):
        write_questions(chat, SOURCE, "Make the handle blue")
    chat_server.script("Hm.", GOOD)
    assert write_questions(chat, SOURCE, "Make the handle blue") == QUESTIONS


def test_a_wrong_setup_is_not_a_reason_to_fall_back(chat_server, chat):
    chat_server.script(chat_server.error(404))
    with pytest.raises(ChatSetupError):
        write_questions(chat, SOURCE, "Make the handle blue")
