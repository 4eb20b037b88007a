"""Which error each failure becomes, and that none makes the editor pay again by itself."""

import base64
import time
from email.utils import formatdate

import numpy as np
import pytest

from veredit.editors.base import EditError, EditorSetupError, FinalEditError, OutOfCallsError
from veredit.editors.settings import Budget


def fails(editor, task, kind, words):
    with pytest.raises(kind, match=words) as raised:
        editor.edit(task)
    assert raised.type is kind


def test_an_order_that_is_turned_away_is_sent_again(
    image_server, connect, vendor, task, small, budget, waits
):
    image_server.script(image_server.error(429, headers={"Retry-After": "7"}), image_server.error(503), small)
    assert connect(vendor).edit(task).rgb.min() == 200
    assert (len(image_server.orders), budget.spent) == (3, 1)
    assert waits == pytest.approx([7, 0], abs=0.01)


@pytest.mark.parametrize("form", ["milliseconds", "date", "zoneless date", "body", "nonsense"])
def test_retry_after_in_each_form(image_server, connect, task, small, waits, monkeypatch, form):
    headers = {
        "milliseconds": {"retry-after-ms": "30000", "Retry-After": "99"},
        "date": {"Retry-After": formatdate(time.time() + 32, usegmt=True)},
        "zoneless date": {"Retry-After": time.asctime(time.gmtime(time.time() + 32))},
        "nonsense": {"Retry-After": "soon"},
    }.get(form)
    details = [{"retryDelay": "30s"}] if form == "body" else []
    image_server.script(image_server.error(429, headers=headers, details=details), small)
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "JST-9")
        time.tzset()
        connect("gemini").edit(task)
    time.tzset()
    assert waits == pytest.approx([0 if form == "nonsense" else 30], abs=10)


def test_a_long_wait_is_obeyed_by_later_steps_too(image_server, connect, task, budget, waits):
    image_server.script(image_server.error(429, headers={"Retry-After": "3600"}))
    editor = connect("openai")
    for _ in range(2):
        fails(editor, task, FinalEditError, r"wait of 3\d\d\d s")
    assert (len(image_server.orders), budget.spent, waits) == (1, 1, [])


def test_the_next_try_waits_as_the_last_was_told(image_server, connect, task, small, waits):
    image_server.script(*[image_server.error(429, headers={"Retry-After": "100"})] * 3, small)
    editor = connect("openai")
    fails(editor, task, EditError, "HTTP 429")
    editor.edit(task)
    assert waits == pytest.approx([100] * 3, abs=20)


def test_what_may_have_been_billed_is_not_sent_again(image_server, connect, vendor, task, budget):
    cut_off = image_server.raw(200, "{", {"Content-Length": "999"})
    image_server.script(image_server.hang_up, cut_off, image_server.error(500), image_server.error(504))
    editor = connect(vendor)
    for kind, words in [(FinalEditError, "may have been billed")] * 2 + [(EditError, "HTTP 50")] * 2:
        fails(editor, task, kind, words)
    assert len(image_server.orders) == budget.spent == 4


def test_a_timeout_is_not_sent_again(image_server, connect, vendor, task):
    image_server.script(image_server.silence)
    fails(connect(vendor, timeout_s=0.3), task, FinalEditError, "no reply.* may have been billed")
    assert len(image_server.orders) <= 1


def test_a_server_that_is_not_there(image_server, connect, vendor, task, small, budget, waits):
    image_server.script(small)
    once_served = connect(vendor)
    once_served.edit(task)
    image_server.stop()
    fails(connect(vendor), task, EditorSetupError, "No server answers")
    assert (len(waits), budget.spent) == (2, 2)
    fails(once_served, task, EditError, "No server answers")


def test_the_cap_stops_an_order_before_it_is_sent(image_server, connect, vendor, task):
    fails(connect(vendor, budget=Budget(0)), task, OutOfCallsError, "--max-calls")
    assert image_server.orders == []


@pytest.mark.parametrize("name", ["openai:gpt-image-1", "gemini:gemini-0", "bfl:flux-0", "ark:dream-0"])
def test_an_unknown_model_ends_the_run(connect, task, name):
    fails(connect(*name.split(":")), task, EditorSetupError, "no editor named .* name a current model")


@pytest.mark.parametrize(
    ("vendor", "status", "error", "kind", "words"),
    [
        (
            "openai",
            400,
            {"code": "moderation_blocked", "message": "Unsafe."},
            FinalEditError,
            "refused.*Unsafe",
        ),
        ("openai", 429, {"code": "insufficient_quota"}, EditorSetupError, "no credit"),
        ("openai", 400, {"param": "model", "code": "invalid_value"}, EditorSetupError, "no editor named"),
        ("openai", 400, {"message": "Bad quality."}, FinalEditError, "rejected the request.*Bad quality"),
        ("openai", 200, {"message": "Upstream failed."}, EditError, "Upstream failed"),
        ("gemini", 400, {"message": "API key not valid."}, EditorSetupError, "GEMINI_API_KEY"),
        ("gemini", 429, {"message": "Quota exceeded, limit: 0"}, EditorSetupError, "no credit"),
        ("bfl", 402, {}, EditorSetupError, "no credit"),
        ("bfl", 422, {"message": "Bad steps."}, FinalEditError, "Bad steps"),
        ("ark", 403, {"code": "AccountOverdueError"}, EditorSetupError, "no credit"),
        ("ark", 400, {"code": "InputTextSensitiveContentDetected"}, FinalEditError, "refused.*InputText"),
        ("ark", 200, {"code": "OutputImageSensitiveContentDetected"}, FinalEditError, "refused.*OutputImage"),
    ],
)
def test_errors_in_the_vendors_words(image_server, connect, task, vendor, status, error, kind, words):
    image_server.script(image_server.raw(status, {"error": error}))
    fails(connect(vendor), task, kind, words)
    assert len(image_server.orders) == 1


def said(*parts, finish="STOP"):
    return {"candidates": [{"finishReason": finish, **({"content": {"parts": parts}} if parts else {})}]}


@pytest.mark.parametrize(
    ("vendor", "body", "kind", "words"),
    [
        ("gemini", {"promptFeedback": {"blockReason": "OTHER"}}, FinalEditError, "refused.*blocked: OTHER"),
        ("gemini", said(finish="IMAGE_SAFETY"), FinalEditError, "refused.*IMAGE_SAFETY"),
        ("gemini", said(finish="IMAGE_PROHIBITED_CONTENT"), FinalEditError, "refused"),
        ("gemini", said(finish="IMAGE_RECITATION"), FinalEditError, "refused"),
        ("gemini", said(finish="NO_IMAGE"), EditError, "NO_IMAGE"),
        ("gemini", said(finish="IMAGE_OTHER"), EditError, "IMAGE_OTHER"),
        ("gemini", said({"text": "Which hat?"}), EditError, "only said: Which hat"),
        ("gemini", {}, EditError, "empty reply"),
        ("gemini", "<html>", EditError, "cannot be read"),
        ("openai", {"created": 0}, EditError, "empty reply"),
        ("openai", {"data": [{"url": "/picture"}]}, FinalEditError, "response_format=b64_json"),
        ("openai", "<html>", EditError, "cannot be read"),
        ("ark", {"data": [{"error": {"code": "SensitiveContentDetected"}}]}, FinalEditError, "refused"),
        ("ark", {"data": [{"error": {"code": "InternalServiceError"}}]}, EditError, "InternalServiceError"),
        ("ark", {"data": []}, EditError, "empty reply"),
        ("ark", "<html>", EditError, "cannot be read"),
        ("bfl", {"id": "1"}, FinalEditError, "no polling URL. It may have been billed"),
    ],
)
def test_failures_that_arrive_as_http_200(image_server, connect, task, vendor, body, kind, words):
    image_server.script(image_server.raw(200, body))
    fails(connect(vendor), task, kind, words)
    assert len(image_server.orders) == 1


@pytest.mark.parametrize("vendor", ["openai", "gemini", "ark"])
def test_a_picture_that_is_cut_off(image_server, connect, vendor, task, small):
    image_server.script(small[:60])
    fails(connect(vendor), task, EditError, "60 bytes that are not a whole PNG")


def test_geminis_thoughts_are_not_its_answer(image_server, connect, task):
    files = (image_server.file(np.full((30, 40, 3), it, np.uint8)) for it in (1, 2))
    final, sketch = (
        {"inlineData": {"mimeType": "image/png", "data": base64.b64encode(it).decode()}} for it in files
    )
    sketch["thought"] = True
    image_server.script(*(image_server.raw(200, it) for it in (said(sketch, final, sketch), said(sketch))))
    assert connect("gemini").edit(task).rgb.max() == 1
    fails(connect("gemini"), task, EditError, "empty reply")
