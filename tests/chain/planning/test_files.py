"""Plans written out, edited by a person, and read again."""

import json

import pytest

from veredit.chain.plan import PlannedStep
from veredit.chain.planning import plan_json, plan_text, read_plan
from veredit.core.errors import UsageError

TWO = [PlannedStep("remove the chair", "remove"), PlannedStep("make the café green", "replace")]


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "plan").write_bytes(text.encode(encoding))
        return read_plan(tmp_path / "plan")

    for name in ("mask.png", "a, b.png"):
        (tmp_path / name).touch()
    return read


@pytest.mark.parametrize("write", [plan_text, lambda steps: json.dumps(plan_json(steps), indent=2)])
def test_a_plan_survives_being_written_and_read(read, tmp_path, write):
    pictures = tmp_path / "mask.png", tmp_path / "a, b.png"
    steps = [
        PlannedStep('write "keep: [out]" on the sign', "replace", ("the lamp, lit", "her face")),
        PlannedStep("add this", "add", editor="openai:m", mask=pictures[0], references=pictures),
        PlannedStep("2.5 times larger: the cup", "replace"),
    ]
    assert read(write(steps)) == steps


def test_json_has_only_the_settings_that_are_set():
    assert plan_json(TWO[:1]) == [{"instruction": "remove the chair", "category": "remove", "keep": []}]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        '["remove the chair", "make the café green",]',
        '{"steps": ["remove the chair", {"Instruction": "make the café green", "mask": null}]}',
        '{"instruction": "remove the chair"}\n{"instruction": "make the café green", "category": "Replace"}',
        "remove the chair\r\n\r\nmake the café green\r\n",
        "My plan:\n1) remove the chair\n# not yet: add a rug\n  2) make the café green",
        "\x1b[32m1. remove the chair [remove]\x1b[0m\n2. make the café  [replace] green",
        "• remove the chair\n- make the café green",
    ],
)
def test_the_ways_to_write_a_plan(read, text, encoding):
    assert read(text, encoding) == TWO


def test_paths_are_relative_to_the_file(read, tmp_path):
    (step,) = read('[{"instruction": "add this", "mask": "mask.png", "references": "a, b.png"}]')
    assert (step.mask, step.references) == (tmp_path / "mask.png", (tmp_path / "a, b.png",))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "cannot be read.*empty"),
        ("[]", "has no steps"),
        ('[\n"add a hat",\n{"instrution": "add a rug"}]', "line 3.*Did you mean `instruction`"),
        ('[{"instruction": "add a hat", "category": "remov"}]', "no category.*Did you mean `remove`"),
        ('[{"category": "add"}]', "has no `instruction`"),
        ('[{"instruction": ["add a hat"]}]', "one piece of text"),
        ('[{"instruction": "add a hat", "keep": [3]}]', "`keep` is the number 3"),
        ('["add a hat",\n7]', "line 2: This is no step"),
        ('[{"instruction": "add a hat" "keep": []}]', "not valid JSON"),
        ('["add a hat", "add a rug"', "no closing"),
        ("['add a hat', 'add a rug']", "neither valid JSON nor a step"),
        ("instruction,category\nadd a hat,add", "line 1.*no header"),
        ("1. add a hat\n   kep: the lamp", "line 1.*Did you mean `keep`"),
        ("1. add a hat\n2. keep the lamp", "line 2.*asks for no change"),
        ("keep: the lamp\nadd a hat", "line 1.*belongs to no step"),
        ("add a hat\nmask: lost.png", "lost.png, which is no file"),
        ("add a hat\neditor: a\neditor: b", "line 3.*twice"),
    ],
)
def test_errors_name_the_line_and_the_cure(read, text, message):
    with pytest.raises(UsageError, match=message):
        read(text)


def test_a_missing_file(tmp_path):
    with pytest.raises(UsageError, match=r"lost\.json"):
        read_plan(tmp_path / "lost.json")
