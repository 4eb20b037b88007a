import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from skimage import data

from veredit.chain.pasting import paste_back
from veredit.editors.base import Task
from veredit.verify.grounding.eyes import Eyes
from veredit.verify.studies import Studies
from veredit.vision.restoring import load_restorer


@pytest.fixture(scope="session")
def drifting():
    """The benchmark's editor, which knows nothing of the paste."""
    return SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[3] / "benchmarks" / "drifting.py")))


@pytest.fixture(scope="session")
def photo():
    rgb = data.chelsea()
    rgb.flags.writeable = False
    return rgb


@pytest.fixture(scope="session")
def paste(drifting):
    """Drifts an edit and pastes it back, with no model unless `studies` has them."""
    blind = Studies(Eyes("none", "none", "none"))

    def paste(source, edited, instruction, drift=None, studies=blind, **task):
        reply = (drift or drifting.Drift())(edited)
        pasted = paste_back(Task(source, instruction, **task), reply, studies, load_restorer("classical"))
        assert pasted.rgb.shape == source.shape
        assert np.array_equal(pasted.rgb[~pasted.mask], source[~pasted.mask])
        return pasted

    return paste
