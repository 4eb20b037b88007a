import numpy as np
import pytest

from veredit.core.images import write_mask, write_rgb
from veredit.core.record import Record
from veredit.core.runfolder import RunFolder


@pytest.fixture
def folder(tmp_path):
    return RunFolder.create(tmp_path / "out")


@pytest.fixture
def add(folder):
    """Adds a record of a source, with a copy of `result` as its result."""

    def add_record(source, result=None, **fields):
        id = str(len(folder.records()))
        with folder.staging(id) as staged:
            write_mask(staged / "edit.png", np.ones((4, 4), bool))
            (staged / "joints.json").write_text("[]")
            for width in (16, 32):
                write_rgb(staged / f"{width}.jpg", np.zeros((9, width, 3), np.uint8))
            if result:
                (staged / result.name).write_bytes(result.read_bytes())
        if result:
            fields = {
                "masks": {"edit": folder.item_path(id, "edit.png")},
                "trajectory": folder.item_path(id, "joints.json"),
                "stages": {"Hands": folder.item_path(id, "16.jpg"), "Robot": folder.item_path(id, "32.jpg")},
            } | fields
        defaults = {
            "source": folder.keep_source(source),
            "result": result and folder.item_path(id, result.name),
            "instruction": "Replace the hands",
            "status": "accepted" if result else "failed",
        }
        folder.add(Record(id=id, **defaults | fields))

    return add_record
