import runpy
import time
from pathlib import Path

import numpy as np
import pytest

from veredit.editors.base import Task
from veredit.editors.hosted import VENDORS, load_hosted
from veredit.editors.settings import Budget, EditorSettings
from veredit.llm.hosted import Patience

image_server = runpy.run_path(str(Path(__file__).parents[2] / "image_servers.py"))["image_server"]


@pytest.fixture(params=VENDORS)
def vendor(request):
    return request.param


@pytest.fixture
def budget():
    return Budget()


@pytest.fixture
def connect(image_server, budget):
    def connect(vendor, model="", timeout_s=600, **settings):
        settings = EditorSettings(**{"budget": budget, **settings})
        return load_hosted(vendor, model, settings, Patience(timeout_s, tries=3, backoff_s=0.001))

    return connect


@pytest.fixture
def task():
    return Task(np.full((48, 64, 3), 90, np.uint8), "Add a hat.", seed=7)


@pytest.fixture
def small(image_server):
    """A reply's file that is quick to send."""
    return image_server.file(np.full((30, 40, 3), 200, np.uint8))


@pytest.fixture
def waits(monkeypatch):
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    return waits
