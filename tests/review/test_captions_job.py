import runpy
from pathlib import Path

import pytest

from veredit.review.config import Config
from veredit.review.work import _chat
from veredit.studio import captions, items
from veredit.studio.errors import ConflictError, ForbiddenError, InvalidError

globals().update(runpy.run_path(str(Path(__file__).parents[1] / "pairs.py"))["FIXTURES"])
chat_server = runpy.run_path(str(Path(__file__).parents[1] / "chat_servers.py"))["chat_server"]


@pytest.fixture
def config(chat_server, monkeypatch):
    _chat.cache_clear()
    monkeypatch.setattr("veredit.llm.hosted.time.sleep", lambda _: None)
    return Config(vlm="openai:m", vlm_url=chat_server.url)


@pytest.fixture
def caption(project, admin, config, work):
    def do(among=None):
        captions.order(project, admin, config.vlm, among)
        (job,) = work()
        return job

    return do


@pytest.fixture
def accepted(admin, member, submit, review):
    author = member()

    def add(shade):
        review(admin, id := submit(author, shade=shade), "pass", "accept")
        return id

    return add


def shade_of(request):
    return int(request.pictures[0][20, 20, 0])


def describing(request):
    return f" A patch of\n{shade_of(request)}. "


def test_accepted_stills_get_a_caption_of_each_picture(accepted, add_edit, caption, chat_server, stored):
    accepted(7), add_edit("waiting")
    chat_server.script(describing)
    assert caption().result == {"written": 1, "failed": 0, "dropped": 0, "problem": None}
    written = stored()["pair-0"].captions.model_dump()
    assert written == {"source": "A patch of 120.", "result": "A patch of 7.", "model": "openai:m"}
    assert stored()["waiting"].captions is None
    assert not any("box" in it.text for it in chat_server.requests)


def test_captions_of_a_selection_outlast_a_rerun_with_the_same_result(add_edit, caption, stored):
    caption([add_edit("e", photo=1, shade=0)["id"]])
    stored()
    add_edit("e", photo=1, shade=0, score=2)
    assert stored()["e"].captions.result == "Hello."


@pytest.mark.parametrize("fault", ["empty", "marks", "cut off", "error"])
def test_a_failure_is_no_caption_and_a_rerun_does_only_the_rest(
    accepted, caption, chat_server, stored, fault
):
    accepted(1), accepted(2)
    bad = {"empty": " ", "marks": "...", "cut off": chat_server.reply("A patch of", cut_off=True)}
    chat_server.script(lambda it: bad.get(fault, chat_server.error(500)) if shade_of(it) == 2 else describing)
    result = caption().result
    assert (result["written"], result["failed"]) == (1, 1)
    assert result["problem"].startswith("1-source.png: ")
    assert stored()["pair-1"].captions is None
    chat_server.script(describing)
    chat_server.requests.clear()
    assert caption().result["written"] == 1
    assert [shade_of(it) for it in chat_server.requests] == [2]


def test_a_missing_picture_fails_alone(project, accepted, caption):
    accepted(1), accepted(2)
    project.folder.resolve("pairs/0-result.png").unlink()
    result = caption().result
    assert (result["written"], result["failed"], "is missing" in result["problem"]) == (1, 1, True)


def test_a_pair_that_changed_meanwhile_gets_none(project, member, submit, caption, chat_server):
    author = member()
    id = submit(author, "p")
    chat_server.script("A wall.", lambda _: submit(author, "p", shade=255) and "A black box.")
    assert caption([id]).result["dropped"] == 1
    assert items.get(project, id)["captions"] is None


def test_a_wrong_key_ends_the_job(accepted, caption, chat_server):
    accepted(1)
    chat_server.script(chat_server.error(401, "Bad key"))
    job = caption()
    assert (job.state, "key" in job.message) == ("failed", True)


def test_a_server_that_keeps_failing_ends_the_job(add_edit, caption, chat_server):
    ids = [add_edit()["id"] for _ in range(13)]
    chat_server.script(chat_server.error(500))
    job = caption(ids)
    assert (job.state, "12 failures in a row" in job.message) == ("failed", True)


def test_orders_that_cannot_be_met(project, admin, member, accepted):
    with pytest.raises(InvalidError, match="--vlm"):
        captions.order(project, admin, None)
    with pytest.raises(InvalidError, match="No accepted still"):
        captions.order(project, admin, "openai:m")
    accepted(1)
    with pytest.raises(ForbiddenError):
        captions.order(project, member("reviewer"), "openai:m")
    captions.order(project, admin, "openai:m")
    with pytest.raises(ConflictError, match="already"):
        captions.order(project, admin, "openai:m")
