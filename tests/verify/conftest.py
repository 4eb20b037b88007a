import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

from veredit import api


@pytest.fixture(scope="session")
def tabletop():
    return SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name("tabletop.py"))))


@pytest.fixture(scope="session")
def pixels_only():
    return api.verifier(detector="none", matcher="none", segmenter="none")
