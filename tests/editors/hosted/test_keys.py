"""A key reaches its own service, and nothing else."""

import base64
import logging
import traceback

import pytest

from veredit.core.errors import VereditError
from veredit.editors.base import EditorSetupError


def shown(raised):
    return "".join(traceback.format_exception(raised.value))


def test_a_wrong_key_is_named_but_not_shown(connect, vendor, task, monkeypatch):
    key = "sk-wrong-9876543210"
    monkeypatch.setenv(f"{vendor.upper()}_API_KEY", key)
    with pytest.raises(EditorSetupError, match=f"did not accept the key.*{vendor.upper()}_API_KEY") as raised:
        connect(vendor).edit(task)
    assert key not in shown(raised)
    assert raised.value.__context__ is None


def test_a_server_that_echoes_the_key_everywhere(
    image_server, connect, vendor, task, small, tmp_path, caplog
):
    caplog.set_level(logging.DEBUG)
    key, raw, encoded = image_server.key, image_server.raw, base64.b64encode(small).decode()
    echo = {"x-request-id": key}
    failure = {"candidates": [{"content": {"parts": [{"text": key}]}}], "error": {"message": key}}
    success = {
        "data": [{"b64_json": encoded}],
        "usage": {key: key},
        "candidates": [{"content": {"parts": [{"inlineData": {"mimeType": "image/png", "data": encoded}}]}}],
        "responseId": key,
        "id": key,
        "polling_url": f"{image_server.root}/eu/get_result?id=0&key={key}",
    }
    image_server.script(
        image_server.error(500, key, echo), raw(200, key), raw(200, failure), raw(200, success, echo)
    )
    image_server.polls = [
        raw(200, {"status": "Ready", "result": {"sample": f"{image_server.root}/delivery?id=0"}})
    ]
    image_server.downloads = [raw(200, small + key.encode(), echo)]
    texts = []
    for attempt in range(3):
        with pytest.raises(VereditError) as raised:
            connect(vendor, replies=tmp_path / str(attempt)).edit(task)
        texts.append(shown(raised))
    texts.append(repr(connect(vendor, replies=tmp_path).edit(task)))
    texts += [it.read_text("latin-1") for it in tmp_path.rglob("*.*")]
    assert all("[key]" in it for it in (texts[0], texts[3], caplog.text))
    assert [it for it in (*texts, caplog.text) if key in it] == []


@pytest.mark.parametrize("vendor", ["gemini", "bfl"])
def test_a_redirect_does_not_carry_the_key_away(image_server, connect, vendor, task):
    elsewhere = image_server.root.replace("127.0.0.1", "localhost")
    image_server.script(image_server.raw(307, "", {"Location": f"{elsewhere}/elsewhere"}))
    with pytest.raises(VereditError, match="HTTP 307"):
        connect(vendor).edit(task)
    assert image_server.rejected == []


@pytest.mark.parametrize("url", ["http://me:{}@127.0.0.1/v1", "http://127.0.0.1/v1?key={}"])
def test_a_base_url_with_credentials_is_refused_unseen(connect, vendor, url):
    secret = "open-sesame"
    with pytest.raises(EditorSetupError, match="Put the key in") as raised:
        connect(vendor, base_url=url.format(secret))
    assert secret not in shown(raised)
