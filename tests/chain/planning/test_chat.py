"""The chat planner, through the vendors' SDKs and a server on loopback."""

import json

import pytest

from veredit.chain.plan import PlannedStep
from veredit.chain.planning import load_planner
from veredit.chain.planning.chat import RETRIES, prompt
from veredit.core.errors import UsageError

ASKED = "Please remove the chair, give her silver hair and glasses, and brighten it. Keep the lamp."
STEPS = ["Remove the chair", "Give her silver hair", "Add glasses to her", "Make the image brighter"]


@pytest.fixture
def plan(chat_server):
    return load_planner("openai:m", base_url=chat_server.url)


@pytest.mark.parametrize("vendor", ["openai", "gemini"])
def test_a_good_reply_becomes_steps_and_is_cached(chat_server, vendor):
    chat_server.script(f"Here [as asked]:\n```json\n{json.dumps(STEPS)}\n```")
    url = chat_server.url if vendor == "openai" else chat_server.gemini_url
    planner = load_planner(f"{vendor}:m", base_url=url)
    steps = planner(ASKED)
    assert [step.instruction for step in steps] == STEPS
    assert steps[2] == PlannedStep("Add glasses to her", "add", keep=("the lamp",))
    assert planner(ASKED) == steps
    (request,) = chat_server.requests
    assert request.parts[-1] == ASKED


def test_the_one_worked_example_passes_the_checks(chat_server, plan):
    _, asked, answer, _ = prompt(ASKED)
    chat_server.script(answer.parts[0])
    assert len(plan(asked.parts[0])) == 4


@pytest.mark.parametrize(
    ("reply", "complaint"),
    [
        ("1. Remove the chair", "no JSON list"),
        ("[]", "no JSON list"),
        ('["Remove the chair", "Give', "no JSON list"),
        ([*STEPS, " "], "not empty"),
        ([{"step": step} for step in STEPS], "must be a string"),
        ([*STEPS, "remove the chair."], "twice"),
        ([*STEPS, "Add a hat"], "speaks of 'hat'"),
        (STEPS[:2] + STEPS[3:], "No step speaks of 'glasses'"),
        (["Add a chair", *STEPS[1:]], "opposite"),
        ([*STEPS, "Keep the lamp"], "asks for no change"),
        ([*STEPS, "Remove the lamp"], "lamp, which is to be kept"),
        (["Remove the chair", "Give her hair", *STEPS[2:]], "No step speaks of 'silver'"),
        (["Remove the chair and give her silver hair", *STEPS[2:]], "more than one change"),
        (["Remove the chair", "Give her silver hair and glasses", STEPS[3]], "more than one change"),
    ],
)
def test_a_bad_reply_is_sent_back_with_the_complaint(chat_server, plan, reply, complaint):
    chat_server.script(reply if isinstance(reply, str) else json.dumps(reply), json.dumps(STEPS))
    assert [step.instruction for step in plan(ASKED)] == STEPS
    assert complaint in chat_server.requests[1].parts[-1]


def test_a_model_may_divide_what_the_rules_cannot(chat_server, plan):
    chat_server.script('["Quita el gato", "Pinta la pared de azul"]')
    assert len(plan("quita el gato y pinta la pared de azul")) == 2


def test_the_rules_never_stand_in_for_a_failed_model(chat_server, plan):
    chat_server.script("I see a room.")
    with pytest.raises(UsageError, match=r"openai:m gave no usable plan.*I see a room.*--planner rules"):
        plan(ASKED)
    assert len(chat_server.requests) == 1 + RETRIES


def test_an_empty_request_costs_no_call(chat_server, plan):
    with pytest.raises(UsageError, match="asks for no change"):
        plan("thank you")
    assert not chat_server.requests
