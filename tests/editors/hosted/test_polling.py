"""A task at Black Forest Labs is ordered once, however its collection goes."""

import pytest

from veredit.editors.base import EditError, FinalEditError
from veredit.editors.hosted.polling import may_hold_key


def test_polls_and_downloads_outlast_passing_faults(image_server, connect, task, small, waits):
    raw = image_server.raw
    image_server.script(small)
    image_server.polls = [
        *(raw(200, {"status": it}) for it in ("Pending", "Reasoning", "Generating", "Upscaling")),
        *[raw(503, {"status": "Pending"})] * 10,
        raw(429, "", {"Retry-After": "9"}),
        raw(502, "<html>"),
        image_server.hang_up,
    ]
    image_server.downloads = [raw(500), raw(200, small[:50]), image_server.hang_up]
    assert connect("bfl").edit(task).rgb.min() == 200
    assert (len(image_server.orders), len(waits), max(waits)) == (1, 20, 9)


@pytest.mark.parametrize(
    ("code", "status", "kind"),
    [
        (200, "Request Moderated", FinalEditError),
        (200, "Content Moderated", FinalEditError),
        (503, "Error", EditError),
        (404, "Task not found", EditError),
    ],
)
def test_a_task_that_ends_without_a_picture(image_server, connect, task, small, code, status, kind):
    image_server.script(small)
    image_server.polls = [image_server.raw(code, {"status": status, "details": {"why": "Violence"}})]
    with pytest.raises(kind, match=f"{status}.*Violence") as raised:
        connect("bfl").edit(task)
    assert (raised.type, len(image_server.gets)) == (kind, 1)


@pytest.mark.parametrize("trouble", ["deadline", "polls", "downloads"])
def test_a_later_run_collects_what_this_one_could_not(
    image_server, connect, task, budget, tmp_path, waits, trouble
):
    if trouble == "deadline":
        image_server.polls = [image_server.raw(200, {"status": "Pending"}, {"Retry-After": "601"})]
    else:
        setattr(image_server, trouble, [image_server.raw(500)] * 10)
    with pytest.raises(FinalEditError, match="request-1 is paid for"):
        connect("bfl", replies=tmp_path).edit(task)
    draft = connect("bfl", replies=tmp_path).edit(task)
    assert (draft.provenance["request_id"], draft.provenance["reused"]) == ("request-1", True)
    assert len(image_server.orders) == budget.spent == 1


def test_a_task_that_never_ends_meets_the_deadline(image_server, connect, task, small, monkeypatch):
    clock = [0.0]
    monkeypatch.setattr("time.monotonic", lambda: clock[0])
    monkeypatch.setattr("time.sleep", lambda _: clock.insert(0, clock[0] + 250))
    image_server.script(small)
    image_server.polls = [image_server.raw(200, {"status": "Pending"})] * 50
    with pytest.raises(FinalEditError, match="not ready within 600 s"):
        connect("bfl").edit(task)
    assert len(image_server.gets) == 4


def test_an_interrupted_wait_is_taken_up_again(image_server, connect, task, tmp_path, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr("time.sleep", interrupt)
    image_server.polls = [image_server.raw(200, {"status": "Pending"})]
    with pytest.raises(KeyboardInterrupt):
        connect("bfl", replies=tmp_path).edit(task)
    assert connect("bfl", replies=tmp_path).edit(task).rgb.min() == 90
    assert len(image_server.orders) == 1


@pytest.mark.parametrize(("host", "gets_key"), [("127.0.0.1", True), ("localhost", False)])
def test_the_key_goes_only_to_the_base_urls_host(image_server, connect, task, small, host, gets_key):
    image_server.polling_root = image_server.root.replace("127.0.0.1", host)
    image_server.script(small)
    connect("bfl").edit(task)
    assert ["x-key" in headers for _, headers in image_server.gets] == [gets_key, False]


@pytest.mark.parametrize(
    ("url", "trusted"),
    [
        ("https://api.eu2.bfl.ai/v1/get_result", True),
        ("https://gateway.example/result", True),
        ("http://gateway.example/result", False),
        ("http://api.bfl.ai/", False),
        ("https://notbfl.ai/", False),
        ("https://api.bfl.ai.example/", False),
        ("https://api.bfl.ai@other.example/", False),
    ],
)
def test_which_addresses_may_hold_the_key(url, trusted):
    assert may_hold_key(url, "https://gateway.example") is trusted
