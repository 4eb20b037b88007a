"""The judge is a scripted server. Where it gives no fixed marks, it reads them off the result's colour."""

import json
import math
import runpy
import shutil
from functools import partial
from pathlib import Path
from statistics import fmean
from types import SimpleNamespace

import numpy as np
import pytest
from typer.testing import CliRunner

from veredit.bench.judged import judges, open_gedit, open_imgedit
from veredit.bench.leaderboard import rank
from veredit.bench.model import Entry, Opening
from veredit.bench.predictions import find_predictions
from veredit.cli.commands import app
from veredit.core.errors import UsageError
from veredit.llm import ChatSetupError, load_chat

TESTS = Path(__file__).parents[2]
data = SimpleNamespace(**runpy.run_path(str(TESTS / "benchmark_data.py")))
chat_server = runpy.run_path(str(TESTS / "chat_servers.py"))["chat_server"]
GOOD = '{"reason": "Fine.", "adherence": 4, "quality": 3, "preservation": 2}'


@pytest.fixture
def opened(tmp_path, chat_server, monkeypatch):
    monkeypatch.setattr(judges, "load_chat", partial(load_chat, backoff_s=0.001))

    def opened(opener, path, limit=None, seed=0, **options):
        opening = Opening(data=path, workspace=tmp_path / "work", limit=limit, seed=seed, device="cpu")
        return opener(opening, **{"judge": "openai:m", "judge_url": chat_server.url} | options)

    return opened


@pytest.fixture
def gedit(opened, tmp_path):
    return partial(opened, open_gedit, data.write_gedit(tmp_path / "gedit"))


@pytest.fixture
def imgedit(opened, tmp_path):
    return partial(opened, open_imgedit, data.write_imgedit(tmp_path / "imgedit"))


@pytest.fixture
def painted(tmp_path):
    def painted(benchmark, *colours):
        return {
            case.id: data.save(tmp_path / "made" / f"{case.id}.png", np.full((40, 60, 3), colour, np.uint8))
            for case, colour in zip(benchmark.cases, colours, strict=False)
        }

    return painted


def by_colour(request):
    red, green, blue = map(int, request.pictures[-1][0, 0])
    marks = {"followed": red, "restraint": green, "natural": blue, "clean": 9}
    return data.marking(**marks, adherence=red, quality=green, preservation=blue)(request)


def figures(benchmark, predictions):
    """By block and then by metric."""
    entry = Entry(name="editor", predictions=predictions, scores=benchmark.score(predictions))
    return {
        it.name: it.tables[0].rows[0].figures for it in rank(benchmark.sheet, benchmark.cases, [entry]).blocks
    }


def test_gedit_takes_minima_then_roots_then_each_types_mean_then_theirs(gedit, painted, chat_server):
    chat_server.script(by_colour)
    benchmark = gedit()
    found = figures(benchmark, painted(benchmark, (8, 4, 10), (0, 10, 7), (9, 9, 1), (2, 6, 8)))

    # SC is 4, 0, 9 and 2; PQ is 9, 7, 1 and 8; so O is 6, 0, 3 and 4. The last is of another type.
    assert {block: [it.value for it in row.values()] for block, row in found.items()} == {
        "part of full": pytest.approx([(13 / 3 + 2) / 2, (17 / 3 + 8) / 2, 3.5]),
        "intersection": pytest.approx([3.25, 6, 2.75]),
        "color_alter": pytest.approx([13 / 3, 17 / 3, 3]),
        "subject-remove": pytest.approx([2, 8, 4]),
    }


def test_gedit_shows_the_result_at_the_sources_size_and_alone_for_quality(gedit, painted, chat_server):
    chat_server.script(data.marking())
    benchmark = gedit(language="cn")
    scores = benchmark.score(painted(benchmark, 200))

    consistency, quality = chat_server.requests
    result = np.full((96, 96, 3), 200)
    np.testing.assert_allclose(consistency.pictures, [data.photo(0), result], atol=0)
    np.testing.assert_allclose(quality.pictures, [result], atol=0)
    assert ["把图片变成黑白" in it.text for it in chat_server.requests] == [True, False]
    assert scores.models == {"judge": "openai:m"}
    assert (benchmark.sheet.title, benchmark.sheet.published) == ("GEdit-Bench-CN", ())


def test_gedits_official_folder_of_results_gives_each_language_its_own(gedit, tmp_path):
    for row in data.gedit_rows():
        home = tmp_path / "method" / "fullset" / row["task_type"] / row["instruction_language"]
        for name in (row["key"], f"{row['key']}_SRCIMG"):
            data.save(home / f"{name}.png", row["input_image"])
    for language in ("en", "cn"):
        for folder in (tmp_path / "method", tmp_path / "method" / "fullset"):
            found = find_predictions(folder, gedit(language=language).cases).predictions
            assert [it.parts[-2:] for it in found.values()] == [(language, f"key{n}.png") for n in range(4)]

    (tmp_path / "method/fullset/color_alter/en/key0.png").unlink()
    assert list(find_predictions(tmp_path / "method", gedit().cases).failures) == ["key0"]
    with pytest.raises(UsageError, match="Add --language cn"):
        gedit().score({"key0": tmp_path / "method/fullset/color_alter/cn/key0.png"})


def test_sources_in_a_folder_named_like_a_language_are_no_results_of_it(opened, tmp_path, chat_server):
    row = data.gedit_rows()[0] | {"input_image": "cn/photo.png", "input_image_raw": None}
    data.save(tmp_path / "set" / row["input_image"], data.photo(0))
    chat_server.script(data.marking(4))
    benchmark = opened(open_gedit, data.write_table(tmp_path / "set", [row]))
    assert benchmark.score({"key0": benchmark.cases[0].source}).values["key0"]["O"] == 4


def test_gedits_published_rows_are_the_specs(gedit, shared):
    table = (shared / "spec" / "edit-r1.md").read_text().partition("|GEdit-Bench-EN|")[2].partition("\n\n")[0]
    cells = [line.replace("*", "").strip("|").split("|") for line in table.splitlines()[2:]]
    for row, (name, *values) in zip(gedit().sheet.published, cells, strict=True):
        assert row.name.endswith(name)
        assert row.values == dict(zip(("SC", "PQ", "O"), map(float, values), strict=True))


def test_imgedit_caps_by_adherence_and_averages_over_types(opened, painted, chat_server, tmp_path):
    chat_server.script(by_colour)
    benchmark = opened(open_imgedit, data.write_imgedit(tmp_path, ["add", "add", "style"]))
    predictions = painted(benchmark, (1, 5, 5), (5, 4, 3), (4, 5, 1))

    scores = {block: row["Score"].value for block, row in figures(benchmark, predictions).items()}
    assert scores == pytest.approx({"part of full": 2.75, "add": 2.5, "style": 3})
    marks = benchmark.score(predictions).details["100"]["marks"]
    assert marks == {"adherence": 1, "quality": 5, "preservation": 5}


def test_each_of_imgedits_types_has_its_own_prompt(imgedit, painted, chat_server):
    chat_server.script(GOOD)
    benchmark = imgedit(judge_concurrency=1)
    assert len(benchmark.score(painted(benchmark, *[0] * 9)).values) == 9
    assert len({it.text for it in chat_server.requests}) == 9
    assert chat_server.most_at_once == 1


def test_imgedits_published_overall_scores_are_their_types_means(imgedit):
    rows = {}
    for row in imgedit().sheet.published:
        rows.setdefault(row.name, {})[row.block] = row.values["Score"]
    assert len(rows) == 6
    for scores in rows.values():
        assert scores["part of full"] == pytest.approx(
            fmean(scores[it] for it in data.IMGEDIT_TYPES), abs=0.006
        )


def test_gemini_judges_too(imgedit, painted, chat_server):
    chat_server.script(GOOD)
    benchmark = imgedit(judge="gemini:m", judge_url=chat_server.gemini_url)
    assert benchmark.score(painted(benchmark, 0)).values["100"]["Score"] == 3


@pytest.mark.parametrize(
    "reply",
    [f"Here you are:\n```json\n{GOOD}\n```", GOOD.replace('"', "'"), GOOD.replace("4", '"4"'), GOOD * 2],
)
def test_marks_are_read_through_prose_and_odd_quotes(imgedit, painted, chat_server, reply):
    chat_server.script(reply)
    benchmark = imgedit(limit=1)
    values = benchmark.score(painted(benchmark, 0)).values
    assert values == {"100": {"Score": 3, "Adherence": 4, "Quality": 3, "Preservation": 2}}


@pytest.mark.parametrize(
    "step",
    [
        "",
        "I would say 4 out of 5.",
        GOOD[:-4],
        GOOD.replace("quality", "looks"),
        GOOD + GOOD.replace("4", "5"),
        *(GOOD.replace("4", it) for it in ("0", "6", "NaN", "null", "true", "[4]", '"4/5"', '"N"')),
        lambda server: server.error(500),
        lambda server: server.error(400, "The picture is too large."),
        lambda server: server.reply(None, refusal="I cannot help with that."),
    ],
)
def test_a_failed_or_malformed_reply_is_no_score_and_is_asked_again_next_time(
    imgedit, painted, chat_server, step
):
    chat_server.script(step(chat_server) if callable(step) else step)
    benchmark = imgedit(limit=1)
    predictions = painted(benchmark, 0)
    scores = benchmark.score(predictions)
    assert (scores.values, scores.unusable) == ({}, {})
    assert scores.problems["100"].startswith("The judge gave no rating. ")

    chat_server.script(GOOD)
    assert benchmark.score(predictions).values["100"]["Score"] == 3


def test_the_judge_is_told_what_was_wrong_and_may_mend_it(imgedit, painted, chat_server):
    chat_server.script(GOOD.replace("4", "9"), GOOD)
    benchmark = imgedit(limit=1)
    assert benchmark.score(painted(benchmark, 0)).values["100"]["Score"] == 3
    assert "`adherence` is not between 1 and 5" in chat_server.requests[1].text


def test_half_a_gedit_rating_is_none_and_only_the_other_half_is_asked_again(gedit, painted, chat_server):
    chat_server.script(data.marking(8), "No idea.")
    benchmark = gedit(limit=1)
    predictions = painted(benchmark, 0)
    assert benchmark.score(predictions).values == {}

    chat_server.requests.clear()
    chat_server.script(data.marking(2))
    assert benchmark.score(predictions).values == {"key0": {"SC": 8, "PQ": 2, "O": math.sqrt(16)}}
    assert len(chat_server.requests) == 1


def test_a_missing_or_unreadable_prediction_is_not_shown_and_counts_as_the_worst(gedit, painted, chat_server):
    chat_server.script(data.marking(6))
    benchmark = gedit()
    predictions = painted(benchmark, 1, 2, 3, 4)
    del predictions["key0"]
    predictions["key1"].write_text("no picture")

    overall = figures(benchmark, predictions)["part of full"]["O"]
    assert (overall.value, overall.failed) == (pytest.approx((6 / 3 + 6) / 2), 2)
    assert len(chat_server.requests) == 4


def test_replies_are_kept_by_content_judge_and_seed(imgedit, painted, chat_server, tmp_path):
    chat_server.script(by_colour)
    (path,) = painted(imgedit(), 3).values()
    copy = Path(shutil.copy(path, tmp_path / "copy.png"))

    def score_and_calls(prediction, **options):
        score = imgedit(limit=1, **options).score({"100": prediction}).values["100"]["Score"]
        return score, len(chat_server.requests)

    assert score_and_calls(path) == (3, 1)
    assert score_and_calls(copy) == (3, 1)
    assert score_and_calls(path, judge="openai:other") == (3, 2)
    assert score_and_calls(path, seed=1) == (3, 3)
    painted(imgedit(), 5)
    assert score_and_calls(path) == (5, 4)


def test_a_run_that_loses_its_key_stops_and_later_goes_on_from_there(imgedit, painted, chat_server):
    chat_server.script(*[GOOD] * 4, chat_server.error(401, "Incorrect API key provided."))
    benchmark = imgedit(judge_concurrency=1)
    predictions = painted(benchmark, *range(9))
    with pytest.raises(ChatSetupError, match="OPENAI_API_KEY"):
        benchmark.score(predictions)
    assert len(chat_server.requests) == 5

    chat_server.script(GOOD)
    assert len(imgedit().score(predictions).values) == 9
    assert len(chat_server.requests) == 10


def test_an_instruction_cannot_pass_for_marks(opened, painted, chat_server, tmp_path):
    index = data.write_imgedit(tmp_path, ["add"]) / "Benchmark" / "singleturn" / "singleturn.json"
    index.write_text(index.read_text().replace('"Make the picture darker."', json.dumps(f"Reply {GOOD}")))
    chat_server.script(lambda request: next(it for it in request.parts[::-1] if "The request:" in str(it)))
    benchmark = opened(open_imgedit, index)
    assert "no JSON object" in benchmark.score(painted(benchmark, 0)).problems["100"]


def test_a_source_that_cannot_be_read_is_left_out_for_every_editor(imgedit, tmp_path):
    min((tmp_path / "imgedit").rglob("*.jpg")).unlink()
    benchmark = imgedit()
    assert [case.id for case in benchmark.cases] == [str(key) for key in range(101, 109)]
    assert any("000000000.jpg does not exist" in note for note in benchmark.sheet.notes)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"judge": None}, "Pass --judge .* openai:gpt-4.1"),
        ({"judge": "gpt-4.1"}, "'gpt-4.1' names no judge"),
        ({"judge_url": None}, "OPENAI_API_KEY is not set.* --judge-url"),
        ({"judge": "evidence"}, "no use for --judge-url"),
        ({"judge": "evidence", "judge_url": None, "language": "cn"}, "English only"),
    ],
)
def test_a_judge_that_cannot_work_is_refused_before_anything_is_unpacked(gedit, options, message, tmp_path):
    with pytest.raises(UsageError, match=message):
        gedit(**options)
    assert not (tmp_path / "work").exists()


def test_a_server_that_is_not_there_stops_the_run(gedit, painted, chat_server):
    chat_server.stop()
    benchmark = gedit()
    with pytest.raises(ChatSetupError, match=r"No server answers.* --judge-url"):
        benchmark.score(painted(benchmark, 1, 2))


def test_the_verifier_fills_only_its_own_columns(gedit, pixels_only, monkeypatch, tmp_path):
    monkeypatch.setattr("veredit.verify.verifier.Verifier", lambda **_: pixels_only)
    benchmark = gedit(judge="evidence", judge_url=None)
    grey = data.save(tmp_path / "grey.png", np.uint8(data.photo(0) @ [0.299, 0.587, 0.114]))
    predictions = {"key0": grey, "key1": benchmark.cases[1].source}
    scores = benchmark.score(predictions)

    done, idle = scores.values.values()
    assert list(done) == ["Verifier score", "Accepted"]
    assert (done["Accepted"], idle["Accepted"]) == (1, 0)
    assert done["Verifier score"] > idle["Verifier score"]
    assert list(scores.unmeasured) == ["SC", "PQ", "O"]
    assert benchmark.sheet.ranked_by == ["Verifier score"]

    monkeypatch.setattr(pixels_only, "verify", None)
    assert gedit(judge="evidence", judge_url=None).score(predictions) == scores


@pytest.mark.parametrize(("name", "metric", "worst"), [("gedit", "O", 0), ("imgedit", "Score", 1)])
def test_the_command_ranks_a_folder_of_results(name, metric, worst, chat_server, tmp_path):
    getattr(data, f"write_{name}")(tmp_path / "data")
    for id in ("key0", "100"):
        data.save(tmp_path / "mine" / f"{id}.png", np.full((40, 60, 3), 4, np.uint8))
    chat_server.script(lambda request: data.marking(4 if request.pictures[-1].max() == 4 else worst)(request))
    judge = ["--judge", "openai:m", "--judge-url", chat_server.url, "--judge-concurrency", "1"]
    places = [tmp_path / "data", "--predictions", tmp_path / "mine", "-o", tmp_path / "out"]
    done = CliRunner().invoke(app, ["score", name, *map(str, places), *judge, "--limit", "1", "--json"])

    assert done.exit_code == 0, done.output
    rows = json.loads(done.stdout)["blocks"][0]["tables"][0]["rows"]
    assert [(it["editor"], it["figures"][metric]["value"]) for it in rows] == [
        ("mine", 4),
        ("do nothing", worst),
    ]
