"""The loop, through the public function, with a scripted editor and a judge that knows the truth."""

import shutil

import numpy as np
import pytest
from PIL import Image

from veredit import api
from veredit.core.errors import UsageError
from veredit.core.images import read_mask, read_picture, write_mask
from veredit.core.runfolder import RunFolder
from veredit.editors.base import Draft, EditorSetupError, FinalEditError
from veredit.verify.model import Verdict

ALL = ["red", "green", "blue"]


def statuses(things):
    return [it.status for it in things]


def test_each_step_builds_on_the_last_and_nothing_else_changes(stickers):
    record = stickers.run()
    assert (record.status, statuses(record.steps)) == ("accepted", ["accepted"] * 3)
    assert [stickers.shown(step) for step in record.steps] == [ALL[:1], ALL[:2], ALL]
    assert [step.category for step in record.steps] == ["add"] * 3
    edited = read_mask(stickers.out / record.masks["edit"], (384, 256))
    assert np.array_equal(stickers.read(record.result)[~edited], stickers.source[~edited])
    assert edited.mean() < 0.25
    assert RunFolder.open(stickers.out).records() == [record]
    assert (stickers.last.exit_status, record.provenance["calls"]) == (0, 3)


def test_a_failed_try_is_repeated_with_what_it_failed(stickers):
    stickers.script = {"green": ["nothing", "wrong", RuntimeError("busy")]}
    record = stickers.run()
    tries = record.steps[1].candidates
    assert (record.status, stickers.shown(record)) == ("accepted", ALL)
    assert statuses(tries) == ["failed", "rejected", "failed", "accepted"]
    assert [(it.round, it.chosen) for it in tries] == [(0, False), (1, False), (2, False), (3, True)]
    assert "Nothing" in tries[1].feedback[0]
    assert "green sticker" in tries[2].feedback[0]
    assert "busy" in tries[2].reason
    assert [bool(it.picture and (stickers.out / it.picture).is_file()) for it in tries] == [1, 1, 0, 1]
    assert [feedback for _, feedback, _ in stickers.calls[1:5]] == [it.feedback for it in tries]
    assert len({seed for *_, seed in stickers.calls}) == 6


def test_the_best_of_the_candidates_is_kept(stickers):
    stickers.script = {"red": ["ugly", "right", "wrong"]}
    record = stickers.run("add a red sticker", candidates=3)
    assert [(it.round, it.chosen) for it in record.steps[0].candidates] == [(0, False), (0, True), (0, False)]
    assert (record.status, record.score, stickers.shown(record)) == ("accepted", 9, ["red"])


def test_a_failed_step_costs_neither_the_earlier_nor_the_later_ones(stickers):
    stickers.script = {"green": ["wrong"] * 2}
    record = stickers.run(retries=1)
    assert (record.status, stickers.shown(record), stickers.last.exit_status) == (
        "rejected",
        ["red", "blue"],
        1,
    )
    assert (record.steps[1].result, len(record.steps[1].candidates)) == (None, 2)
    assert np.array_equal(stickers.read(record.result)[150:210, 40:110], stickers.source[150:210, 40:110])
    assert record.reason.startswith("Step 2 (add a green sticker) was not done")


def test_a_step_that_is_done_but_ugly_stays_and_rejects_the_chain(stickers):
    stickers.script = {"green": ["wrong", "ugly"]}
    record = stickers.run(retries=1)
    assert (record.status, stickers.shown(record)) == ("rejected", ALL)
    assert "Step 2 (add a green sticker) has a fault" in record.reason


def test_a_lone_rejected_edit_is_there_to_be_looked_at(stickers):
    stickers.script = {"red": ["wrong"]}
    record = stickers.run("add a red sticker", retries=0)
    assert record.status == "rejected"
    assert tuple(stickers.read(record.result)[60, 60]) == pytest.approx((250, 250, 0), abs=8)


@pytest.mark.parametrize("verify", [True, False])
def test_an_unchanged_picture_is_never_a_result(stickers, verify):
    stickers.script = {"red": ["nothing"] * 4}
    record = stickers.run("add a red sticker", verify=verify)
    assert (record.status, record.result, record.score, stickers.last.exit_status) == (
        "failed",
        None,
        None,
        1,
    )
    assert len(stickers.calls) == (4 if verify else 1)


def test_a_later_step_that_undoes_an_earlier_one_is_found_and_named(stickers):
    stickers.script = {"blue": ["cover red"]}
    record = stickers.run(paste=False)
    assert statuses(record.steps) == ["accepted"] * 3
    assert record.status == "rejected"
    assert "Step 1 did it, but step 3 undid it." in record.reason


def test_a_step_about_what_was_not_added_is_skipped(stickers):
    stickers.script = {"red": [FinalEditError("Refused.")]}
    record = stickers.run("add a red sticker and then make it bigger")
    assert len(stickers.calls) == 1
    assert "since step 1 did not add the sticker" in record.steps[1].reason


def test_without_verifying_nothing_is_retried_or_scored(stickers):
    stickers.script = {"green": ["wrong"]}
    record = stickers.run(verify=False)
    assert (record.status, record.score, stickers.shown(record)) == ("unverified", None, ["red", "blue"])
    assert (len(stickers.calls), stickers.last.exit_status) == (3, 0)


def test_a_single_pass_is_one_call_with_the_whole_instruction(stickers):
    record = stickers.run(single_pass=True)
    assert [instruction for instruction, *_ in stickers.calls] == [record.instruction]
    assert (len(record.steps), record.status, stickers.shown(record)) == (1, "accepted", ALL)


@pytest.mark.parametrize(("restore", "restorer"), [(True, "classical"), (False, None)])
def test_the_record_names_the_restorer_of_a_degraded_reply(stickers, restore, restorer):
    def small(image: np.ndarray, instruction):
        return Image.fromarray(stickers.editor(image, instruction, [], 0)).reduce(2)

    record = stickers.run("add a red sticker", editor=small, restore=restore, restorer="classical")
    assert (record.steps[0].restorer, stickers.shown(record)) == (restorer, ["red"])
    assert stickers.run("add a red sticker", restorer="classical").steps[0].restorer is None


def test_the_cap_on_calls_holds_over_all_inputs(stickers, tmp_path):
    (tmp_path / "in").mkdir()
    for name in ("a.png", "b.png"):
        shutil.copy(stickers.photo, tmp_path / "in" / name)
    stickers.run(input=tmp_path / "in", max_calls=4)
    first, second = stickers.last.records
    assert (len(stickers.calls), stickers.shown(first), stickers.shown(second)) == (4, ALL, ["red"])
    assert "--max-calls" in second.reason


@pytest.mark.parametrize("error", [KeyboardInterrupt(), EditorSetupError("No credit.")])
def test_what_ends_the_run_keeps_the_finished_steps_but_replaces_no_better_result(stickers, error):
    def cut_short():
        stickers.script = {"blue": [error]}
        with pytest.raises(type(error)):
            stickers.run()
        (record,) = RunFolder.open(stickers.out).records()
        return record

    partial = cut_short()
    assert (partial.status, partial.score, stickers.shown(partial)) == ("rejected", None, ["red", "green"])
    assert (stickers.out / "report.html").is_file()
    whole = stickers.run()
    assert (cut_short(), stickers.shown(whole)) == (whole, ALL)


def test_a_repeat_that_gets_less_done_keeps_the_earlier_result(stickers):
    whole = stickers.run()
    assert stickers.run(max_calls=1).status == "failed"
    assert (RunFolder.open(stickers.out).records(), stickers.shown(whole)) == ([whole], ALL)


def test_a_step_goes_to_the_first_editor_that_can_and_then_to_the_next(stickers):
    class OnlyRed:
        name = "only-red"

        def declines(self, task):
            return None if "red" in task.instruction or "green" in task.instruction else "Not that colour."

        def edit(self, task):
            if "green" in task.instruction:
                raise FinalEditError("Out of green.")
            return Draft(stickers.editor(task.rgb.copy(), task.instruction, [], 0))

    record = stickers.run(editor=["local", OnlyRed(), stickers.editor])
    own = record.steps[2].editor
    assert [[it.editor for it in step.candidates] for step in record.steps] == [
        ["only-red"],
        ["only-red", own],
        [own],
    ]
    assert stickers.shown(record) == ALL


def test_what_no_editor_can_do_names_one_that_can(stickers):
    record = stickers.run("make it snow", editor="local")
    assert (record.status, record.result, stickers.last.exit_status) == ("failed", None, 2)
    assert "--editor" in record.reason
    assert "robot" not in record.reason


def test_an_edited_plan_is_what_runs_and_what_is_recorded(stickers, tmp_path):
    mask = np.zeros((256, 384), bool)
    mask[100:160, 260:295] = True
    write_mask(tmp_path / "half.png", mask)
    (tmp_path / "plan.json").write_text(
        '[{"instruction": "add a blue sticker", "mask": "half.png"}, "add a red sticker"]'
    )
    record = stickers.run("add a green sticker", plan=tmp_path / "plan.json", verify=False)
    assert record.instruction == "Add a blue sticker. Add a red sticker."
    changed = (stickers.read(record.steps[0].result) != stickers.source).any(axis=2)
    assert changed[mask].mean() > 0.7
    assert not changed[~mask].any()


def test_the_id_follows_the_input_and_the_settings(stickers):
    ids = [stickers.run("add a red sticker", **it).id for it in ({}, {}, {"seed": 1}, {"retries": 0})]
    assert ids[0] == ids[1]
    assert len(set(ids)) == 3


def test_transparency_stays_unless_something_is_drawn_there(stickers):
    alpha = np.full((256, 384), 255, np.uint8)
    alpha[:, :60], alpha[:, 60:64] = 0, 128
    Image.fromarray(np.dstack([stickers.source, alpha])).save(stickers.photo)
    darker = read_picture(stickers.out / stickers.run("darken it", editor="local", verify=False).result)
    assert np.array_equal(darker.alpha, alpha)
    assert darker.rgb[:, 64:].mean() < stickers.source[:, 64:].mean() - 5
    drawn = read_picture(stickers.out / stickers.run("add a red sticker").result)
    assert (drawn.alpha[60, 45], drawn.alpha[200, 45], stickers.has(drawn.rgb, "red")) == (255, 0, True)


def test_a_bad_input_fails_alone(stickers, tmp_path):
    (tmp_path / "bad.jpg").write_bytes(b"no picture")
    stickers.run("add a red sticker", input=tmp_path)
    assert (statuses(stickers.last.records), stickers.last.exit_status) == (["failed", "accepted"], 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"editor": "opnai:x"}, "Did you mean openai:MODEL"),
        ({"editor": 3}, "no name, function or Editor"),
        ({"candidates": 0}, "1 candidate or more"),
        ({"candidates": 2, "verify": False}, "Nothing could choose"),
        ({"retries": -1}, "0 or more"),
        ({"max_calls": -1}, "0 or more"),
        ({"plan": []}, "plan is empty"),
        ({"references": "missing.png"}, "reference cannot be used"),
        ({"loras": "style"}, "--lora is for a diffusers editor"),
        ({"background": __file__}, "--reference"),
        ({"base_url": "http://127.0.0.1:9"}, "0 are named"),
        ({"base_url": "http://127.0.0.1:9", "editor": "gemini", "judge": "openai:x"}, "2 are named"),
    ],
)
def test_an_unusable_call_does_nothing(stickers, options, message):
    with pytest.raises(UsageError, match=message):
        stickers.run(**options)
    assert not stickers.calls
    assert not stickers.out.exists()


def test_a_misspelt_option_is_not_ignored(stickers):
    with pytest.raises(TypeError, match="retrys"):
        api.edit(stickers.photo, "add a hat", out=stickers.out, retrys=1)


@pytest.mark.parametrize(
    ("scores", "chosen"), [([8], 0), ([6, 5.5], 0), ([6, 6.5], 1), ([3, 4, 6], 2), ([3, 4.5, 4, 2], 1)]
)
def test_a_doubtful_unverified_result_is_compared_with_more(stickers, scores, chosen):
    left = iter(scores)

    def judge(evidence):
        return Verdict("unverified", next(left), [], "Who knows.")

    judge.concurrency = 1
    verifier = api.verifier(judge, detector="none", matcher="none", segmenter="none")
    tries = stickers.run("add a red sticker", judge=verifier).steps[0].candidates
    assert [(it.score, it.chosen) for it in tries] == [(it, at == chosen) for at, it in enumerate(scores)]


def test_a_reply_that_is_another_picture_is_rejected_and_shown(stickers, pixels_only):
    noise = np.random.default_rng(0).integers(256, size=(128, 128, 3), dtype=np.uint8)
    record = stickers.run("add a hat", editor=lambda image, _: noise, judge=pixels_only, retries=0)
    assert (record.status, stickers.read(record.result).shape) == ("rejected", stickers.source.shape)
    assert "taken as it came" in record.steps[0].notes[0]


def test_an_interruption_between_candidates_keeps_the_good_one(stickers):
    stickers.script = {"green": ["right", "right", KeyboardInterrupt()]}
    with pytest.raises(KeyboardInterrupt):
        stickers.run(candidates=3)
    (record,) = RunFolder.open(stickers.out).records()
    assert (statuses(record.steps), stickers.shown(record)) == (["accepted", "accepted", "failed"], ALL[:2])
