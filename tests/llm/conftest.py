import runpy
from pathlib import Path

import pytest

from veredit.llm import load_chat

chat_server = runpy.run_path(str(Path(__file__).parents[1] / "chat_servers.py"))["chat_server"]


@pytest.fixture
def connect(chat_server):
    def connect(vendor="openai", model="m", **options):
        url = chat_server.url if vendor == "openai" else chat_server.gemini_url
        return load_chat(f"{vendor}:{model}", **{"base_url": url, "backoff_s": 0.001, **options})

    return connect
