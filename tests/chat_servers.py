"""Scripted chat servers on loopback, which speak OpenAI's protocol and Gemini's.

A conftest takes the fixture with `chat_server = runpy.run_path(<this file>)["chat_server"]`. Then:

    chat_server.script("Hello.", chat_server.error(500), chat_server.judging(7))
    load_chat("openai:m", base_url=chat_server.url)      # or "gemini:m" with `gemini_url`

Each step answers one request, and the last answers all that follow. A step is a reply's text, one of the
server's own steps, or a function from the `Received` request to either.
"""

import base64
import io
import json
import math
import re
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import numpy as np
import pytest
from PIL import Image


class Raw(NamedTuple):
    status: int | None
    """None hangs up without a word."""
    body: object = ""
    headers: tuple = ()


class Received(NamedTuple):
    path: str
    headers: dict
    body: dict
    time_s: float

    @property
    def is_gemini(self):
        return "contents" in self.body

    @property
    def parts(self):
        """Every text and decoded picture, in order."""
        if self.is_gemini:
            parts = [part for message in self.body["contents"] for part in message["parts"]]
            return [it["text"] if "text" in it else _picture(it["inlineData"]["data"]) for it in parts]
        contents = [message["content"] for message in self.body["messages"]]
        parts = [part for it in contents for part in ([{"text": it}] if isinstance(it, str) else it)]
        return [
            it["text"] if "text" in it else _picture(it["image_url"]["url"].split(",")[1]) for it in parts
        ]

    @property
    def text(self):
        return "".join(part for part in self.parts if isinstance(part, str))

    @property
    def pictures(self):
        return [part for part in self.parts if not isinstance(part, str)]

    @property
    def principles(self):
        """The questions of a reasoning judge's prompt."""
        return re.findall(r'^\d+\. \(\w+\) "(.*)"$', self.text, re.MULTILINE)


def _picture(encoded):
    return np.asarray(Image.open(io.BytesIO(base64.urlsafe_b64decode(encoded))))


class ChatServer:
    def __init__(self):
        self.requests = []
        self.most_at_once = 0
        self._steps, self._at_once = ["Hello."], 0
        self._lock, self._stopped = threading.Lock(), threading.Event()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.answer = self._answer
        self.gemini_url = f"http://127.0.0.1:{self._http.server_port}"
        self.url = f"{self.gemini_url}/v1"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()

    def script(self, *steps):
        with self._lock:
            self._steps = list(steps)

    def stop(self):
        """Connections are refused from now on. The port stays bound, so that nothing else can take it."""
        if not self._stopped.is_set():
            self._stopped.set()
            self._http.shutdown()
            self._http.server_close()
            self._placeholder = socket.socket()
            self._placeholder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            self._placeholder.bind(self._http.server_address)

    def close(self):
        self.stop()
        self._placeholder.close()

    raw = Raw
    hang_up = Raw(None)

    def silence(self, request):
        self._stopped.wait()
        return self.hang_up

    @staticmethod
    def error(status, message="Something went wrong.", headers=None, **fields):
        return Raw(status, {"error": {"message": message, **fields}}, tuple((headers or {}).items()))

    @staticmethod
    def reply(text, cut_off=False, tokens=None, **message):
        """`tokens` are dicts of token to probability, the chosen token first. `message` is for OpenAI's."""

        def step(request):
            ranked = [[(token, math.log(p)) for token, p in place.items()] for place in tokens or []]
            if request.is_gemini:
                return Raw(200, _gemini_reply(text, cut_off, ranked))
            return Raw(200, _openai_reply(text, cut_off, ranked, message))

        return step

    @classmethod
    def yes(cls, probability):
        """An answer to a yes/no question, with log-probabilities."""
        odds = sorted({"Yes": probability, "No": 1 - probability}.items(), key=lambda it: -it[1])
        return cls.reply(odds[0][0], tokens=[dict(odds)])

    @staticmethod
    def judging(score, fail=()):
        """A well-formed verdict on whatever principles are asked. `fail` numbers those that fail, from 1."""

        def step(request):
            asked = enumerate(request.principles, 1)
            verdicts = [{"question": text, "score": int(number not in fail)} for number, text in asked]
            average = json.dumps({"average_score": sum(it["score"] for it in verdicts) / len(verdicts)})
            return f"It deserves {score}.\n{json.dumps(verdicts)}\n{average}\n<score>{score}</score>"

        return step

    def _answer(self, request):
        with self._lock:
            self.requests.append(request)
            step = self._steps.pop(0) if len(self._steps) > 1 else self._steps[0]
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        try:
            if not re.fullmatch(r"/v1/chat/completions|/v1\w*/models/[^/]+:generateContent", request.path):
                return Raw(404, {"detail": "Not Found"})
            while not isinstance(step, Raw):
                step = self.reply(step) if isinstance(step, str) else step(request)
            return step
        finally:
            with self._lock:
                self._at_once -= 1


def _openai_reply(text, cut_off, ranked, message):
    places = [[{"token": token, "logprob": logprob} for token, logprob in place] for place in ranked]
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": text, **message},
        "finish_reason": "length" if cut_off else "stop",
        "logprobs": {"content": [{**it[0], "top_logprobs": it} for it in places]} if places else None,
    }
    usage = {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120}
    return {"id": "1", "object": "chat.completion", "created": 0, "choices": [choice], "usage": usage}


def _gemini_reply(text, cut_off, ranked):
    candidate = {"finishReason": "MAX_TOKENS" if cut_off else "STOP"}
    if text:
        candidate["content"] = {"role": "model", "parts": [{"text": text}]}
    if places := [[{"token": token, "logProbability": value} for token, value in it] for it in ranked]:
        candidate["logprobsResult"] = {
            "chosenCandidates": [it[0] for it in places],
            "topCandidates": [{"candidates": it} for it in places],
        }
    usage = {"promptTokenCount": 100, "candidatesTokenCount": 15, "thoughtsTokenCount": 5}
    return {"candidates": [candidate], "usageMetadata": usage}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        status, reply, extra = self.server.answer(Received(self.path, headers, body, time.monotonic()))
        if status is None:
            return
        content = (reply if isinstance(reply, str) else json.dumps(reply)).encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/html" if isinstance(reply, str) else "application/json")
        for name, value in (("Content-Length", str(len(content))), *extra):
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def chat_server(monkeypatch, tmp_path):
    """A server, with none of the user's keys or addresses in the environment, and an empty reply cache.

    Only the replies move, to `chat_server.cache`, so models stay where they were downloaded.
    """
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    server = ChatServer()
    server.cache = tmp_path / "chat-cache"
    monkeypatch.setattr("veredit.llm.loading.cache_dir", lambda: server.cache)
    yield server
    server.close()
