import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest


@pytest.fixture(scope="session")
def tabletop():
    return SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name("tabletop.py"))))
