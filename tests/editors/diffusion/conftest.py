import functools
import runpy
from pathlib import Path

import pytest

from veredit.editors.diffusion.families import FAMILIES


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    shelf = runpy.run_path(str(Path(__file__).parents[2] / "tiny_pipelines.py"))["shelf"]
    yield from shelf(tmp_path_factory.mktemp("pipelines"))


@pytest.fixture
def watch(monkeypatch):
    """Gives a list that fills with the arguments of each call to a family's pipeline."""
    import diffusers

    def watch(family):
        kind, calls = getattr(diffusers, FAMILIES[family].pipeline), []
        call = kind.__call__

        @functools.wraps(call)
        def watched(self, **arguments):
            calls.append(arguments)
            return call(self, **arguments)

        monkeypatch.setattr(kind, "__call__", watched)
        return calls

    return watch
