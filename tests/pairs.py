"""Annotators' pairs for the tests of their review, which load this with `runpy`."""

from itertools import count

import numpy as np
import pytest

from veredit.core.images import write_mask, write_rgb
from veredit.core.record import Principle, Record
from veredit.studio import items
from veredit.studio.tiers import deciding


@pytest.fixture
def submit(project):
    """Submits a pair, or with the `key` of an earlier one submits that again. Gives its item's id."""
    numbers = count()

    def do(author, key=None, shade=0, **fields):
        number = next(numbers)
        names = {it: f"pairs/{number}-{it}.png" for it in ("source", "result", "mask")}
        source, mask = np.full((48, 64, 3), 120, np.uint8), np.zeros((48, 64), bool)
        mask[10:30, 10:40] = True
        write_rgb(project.folder.resolve(names["source"]), source)
        write_rgb(project.folder.resolve(names["result"]), np.where(mask[..., None], np.uint8(shade), source))
        write_mask(project.folder.resolve(names["mask"]), mask)
        defaults = {
            "source": names["source"],
            "result": names["result"],
            "masks": {"edit": names["mask"]},
            "instruction": f"Add a box, number {number}",
            "description": "A dark box on a grey wall",
            "category": "Add",
            "status": "unverified",
            "principles": [
                Principle(kind="keep", question="Is the rest kept?", passed=True, evidence="It is.")
            ],
        }
        with project.change(author, "pair.submit") as change:
            return items.submit_pair(change, Record(id=key or f"pair-{number}", **defaults | fields))

    return do


@pytest.fixture
def review(project):
    """Takes steps on a pair, each at its present version, and gives the last change."""

    def do(user, id, *steps, note="Because."):
        for step in steps:
            words = note if step in ("reject", "return") else ""
            change = deciding.decide(project, user, id, items.get(project, id)["version"], step, words)
        return change

    return do


FIXTURES = {"submit": submit, "review": review}
