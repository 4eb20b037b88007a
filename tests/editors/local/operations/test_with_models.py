"""The editor and the verifier together, with their real models."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from skimage import data

from veredit import api
from veredit.editors.base import Task
from veredit.editors.local import LocalEditor
from veredit.verify.model import Edit
from veredit.vision.fill import fill


@pytest.fixture(scope="module")
def verifier(open_models):
    return api.verifier()


@pytest.fixture(scope="module")
def table():
    tabletop = runpy.run_path(str(Path(__file__).parents[3] / "verify" / "tabletop.py"))
    return tabletop["scene"](("cup", (90, 400), 120), ("cat", (256, 150), 180))


@pytest.mark.parametrize("instruction", ["move the cup to the right of the cat", "add another cup"])
def test_it_arranges_a_named_thing_and_covers_no_other(verifier, table, instruction):
    draft = LocalEditor(verifier.studies, fill).edit(Task(table, instruction))
    verdict = verifier.verify(Edit(table, draft.rgb, instruction)).verdict
    assert (verdict.status, verdict.reason) == ("accepted", None)
    assert not draft.mask[100:200, 190:320].any()


def test_the_background_goes_and_the_cup_keeps_its_coffee_and_its_saucer(verifier):
    photo, instruction = data.coffee(), "remove the background"
    draft = LocalEditor(verifier.studies, fill).edit(Task(photo, instruction))
    assert not draft.mask[60:330, 220:360].any()
    assert (draft.rgb[:, 520:] == 255).all()
    assert verifier.verify(Edit(photo, draft.rgb, instruction)).verdict.status == "accepted"


def test_what_is_to_be_kept_is_not_adjusted(verifier, table):
    draft = LocalEditor(verifier.studies, fill).edit(Task(table, "darken it", keeps=("the cat",)))
    assert not draft.mask[120:180, 220:290].any()
    assert np.all(draft.mask[:, 450:])
