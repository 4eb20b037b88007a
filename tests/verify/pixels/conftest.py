import functools
import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest
from skimage import data

from veredit.verify.pixels import SourcePixels


@functools.cache
def _source(name):
    return SourcePixels(getattr(data, name)())


@pytest.fixture(scope="session")
def spoil():
    return SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name("spoiling.py"))))


@pytest.fixture(params=["astronaut", "coffee"])
def source(request):
    return _source(request.param)


@pytest.fixture
def astronaut():
    return _source("astronaut")
