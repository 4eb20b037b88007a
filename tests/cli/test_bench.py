"""`veredit bench` and `veredit score`, as a user types them."""

import json
import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from veredit.cli.commands import app

TESTS = Path(__file__).parents[1]
data = SimpleNamespace(**runpy.run_path(str(TESTS / "benchmark_data.py")))
chat_server = runpy.run_path(str(TESTS / "chat_servers.py"))["chat_server"]
image_server = runpy.run_path(str(TESTS / "image_servers.py"))["image_server"]

NO_MODELS = ("--clip-model", "none", "--dino-model", "none")
GREYS = {"grey": 128, "white": 255}
EDITORS = """
def paint(image, instruction, grey=0):
    print("painting")
    return image.point(lambda _: grey)
"""


@pytest.fixture
def veredit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data.write_humanedit(tmp_path / "shards", 3)
    (tmp_path / "mine.py").write_text(EDITORS)
    return lambda *arguments: CliRunner().invoke(app, list(map(str, arguments)))


def values(done, metric):
    rows = json.loads(done.stdout)["blocks"][0]["tables"][0]["rows"]
    return {row["editor"]: row["figures"][metric]["value"] for row in rows}


def test_an_option_goes_to_the_editor_that_it_names(veredit):
    editors = [f"--editor={name}=python:mine.py:paint" for name in ("grey", "white")]
    options = ("--option", "grey=128", "--option", "white=grey=255")
    done = veredit("bench", "humanedit", "shards", "-o", "out", *editors, *options, *NO_MODELS, "--json")
    assert done.exit_code == 0, done.output
    truths = [data.edited(data.photo(it)) / 255 for it in range(3)]
    expected = {name: sum(abs(it - grey / 255).mean() for it in truths) / 3 for name, grey in GREYS.items()}
    assert {name: values(done, "L1")[name] for name in GREYS} == pytest.approx(expected)


def test_score_prints_the_ranks_and_says_what_is_missing(veredit, tmp_path):
    for number in range(2):
        data.save(tmp_path / "lr=3" / f"photo{number}.png", data.edited(data.photo(number)))
    done = veredit("score", "humanedit", "shards", "--predictions", "lr=3", *NO_MODELS)
    assert done.exit_code == 1
    lines = done.stdout.splitlines()
    assert lines[2].split()[2:4] == ["lr=3", "0.3333"]
    assert "lr=3, 1 missing, such as photo2: No prediction is named after it." in lines
    assert lines[-1] == f"Leaderboard: {tmp_path / 'runs' / 'humanedit' / 'leaderboard.html'}"


def test_hosted_editors_and_judges_are_paid_once(veredit, tmp_path, chat_server, image_server):
    data.write_imgedit(tmp_path / "imgedit", ["add", "style"])
    image_server.edit = lambda picture, _: picture // 2
    chat_server.script(data.marking(4))
    command = ("bench", "imgedit", "imgedit", "-o", "out", "--editor", "bfl", "--editor", "ark", "--json")
    command += ("--editor-url", f"ark={image_server.url('ark')}")
    command += ("--judge", "openai:judge", "--judge-url", chat_server.url)
    first = veredit(*command)
    assert first.exit_code == 0, first.output
    assert values(first, "Score") == {"ark": 4, "bfl": 4, "do nothing": 4}
    assert [it.vendor for it in image_server.orders] == ["bfl", "bfl", "ark", "ark"]
    chat_server.stop()
    image_server.stop()
    assert veredit(*command).stdout == first.stdout
    stored = b"".join(it.read_bytes() for it in (tmp_path / "out").rglob("*") if it.is_file())
    assert image_server.key.encode() not in stored


def test_a_judges_wrong_key_shows_before_an_editor_is_paid(veredit, tmp_path, chat_server, image_server):
    data.write_imgedit(tmp_path / "imgedit", ["add"])
    chat_server.script(chat_server.error(401, "Incorrect API key provided."))
    judge = ("--judge", "openai:judge", "--judge-url", chat_server.url)
    done = veredit("bench", "imgedit", "imgedit", "-o", "out", "--editor", "bfl", *judge)
    assert (done.exit_code, image_server.orders) == (2, [])
    assert not (tmp_path / "out" / "leaderboard.html").exists()


def test_advice_names_this_commands_own_flag(veredit, image_server):
    image_server.script(image_server.error(404, "The model does not exist."))
    done = veredit("bench", "humanedit", "shards", "-o", "out", "--editor", "ark", *NO_MODELS)
    assert (done.exit_code, "Check --editor-url" in done.output) == (2, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("humanedti shards", "Did you mean humanedit?"),
        ("shards", "neither a benchmark nor a run folder"),
        ("humanedit shards --editor local --option steps=3", "has a use for --option"),
        ("humanedit shards --editor local --lora local=mine", "local has no use for --lora"),
        ("humanedit shards --editor bfl --editor ark --editor-url http://127.0.0.1:1", "both keys"),
        ("humanedit shards --predictions a/x --predictions b/x", "Two rows would be called"),
        ("humanedit shards --disable-lpips", "--disable-lpips is no option of humanedit"),
    ],
)
def test_an_unusable_call_ends_with_2(veredit, arguments, message):
    done = veredit("bench", *arguments.split(), "-o", "out")
    assert done.exit_code == 2
    assert message in " ".join(done.output.split())
