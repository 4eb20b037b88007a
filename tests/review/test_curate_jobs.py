import runpy
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from veredit.review.config import Config
from veredit.review.work import _chat
from veredit.studio import jobs
from veredit.studio.curation import finding, opinions

chat_server = runpy.run_path(str(Path(__file__).parents[1] / "chat_servers.py"))["chat_server"]


@pytest.fixture
def config(chat_server):
    _chat.cache_clear()
    return Config(vlm="openai:seer", vlm_url=chat_server.url)


@pytest.fixture
def importing(project, admin, tmp_path):
    (folder := tmp_path / "photos").mkdir()
    for shade in (10, 20, 30):
        Image.fromarray(np.full((40, 40, 3), shade, np.uint8)).save(folder / f"{shade}.png")
    jobs.add(project.db, admin, "import_photos", "chores", "photos", {"paths": [str(folder)]})


def verdicts(project):
    return [[opinions.of(project.db, id)[it] for it in opinions.QUESTIONS] for id in (1, 2, 3)]


@pytest.mark.usefixtures("importing")
def test_the_models_answers_flag_and_its_failures_do_not(project, admin, work, chat_server, monkeypatch):
    def answer(request):
        shade = round(request.pictures[0].mean(), -1)
        if shade == 30:
            return chat_server.error(400) if "watermark" in request.text else "A fine picture, I think."
        return chat_server.yes(0.9 if shade == 20 and "poor quality" in request.text else 0.1)

    monkeypatch.setattr(opinions, "BATCH", 2)
    chat_server.script(answer)
    assert [it.result.get("added") or it.result["asked"] for it in work()] == [3, 2, 1]
    assert verdicts(project) == [[0, 0, 0], [0, 1, 0], [None] * 3]
    assert ["model" in finding.photo(project, id)["flags"] for id in (1, 2, 3)] == [False, True, False]
    assert opinions.unchecked(project.db) == 1

    chat_server.script("No.")
    opinions.order_again(project, admin)
    opinions.order_again(project, admin)
    assert [it.result for it in work()] == [{"asked": 1}]
    assert verdicts(project) == [[0, 0, 0], [0, 1, 0], [0, 0, 0]]


@pytest.mark.usefixtures("importing")
@pytest.mark.parametrize("status", [401, None])
def test_a_model_that_cannot_answer_stops_the_job_and_checks_nothing(
    project, work, chat_server, monkeypatch, status
):
    monkeypatch.setattr(opinions, "BATCH", 2)
    chat_server.script(chat_server.error(status) if status else "Perhaps.")
    imported, asked = work()
    assert (imported.state, asked.state) == ("done", "failed")
    assert ("key" if status else "no usable answer") in asked.message
    assert (opinions.unchecked(project.db), finding.by_flag(project, "new")["model"]) == (3, 0)
