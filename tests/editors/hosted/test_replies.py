"""A reply is bought once."""

import errno
import os
from dataclasses import replace

import numpy as np
import pytest

from veredit.editors.base import EditError, EditorSetupError
from veredit.editors.settings import Budget


def test_a_second_run_needs_no_server_and_no_budget(image_server, connect, vendor, task, tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (30, 40, 4), np.uint8)
    image_server.script(image_server.file(noise))
    first = connect(vendor, replies=tmp_path / "replies").edit(task)
    image_server.stop()
    second = connect(vendor, replies=tmp_path / "replies", budget=Budget(0)).edit(task)
    np.testing.assert_array_equal(second.rgb, first.rgb)
    assert second.provenance == {**first.provenance, "reused": True}
    assert (first.provenance["reused"], second.notes) == (False, first.notes)


def test_any_other_order_is_bought_anew(image_server, connect, task, small, tmp_path, budget):
    image_server.script(*[small] * 9)
    changes = [
        {},
        {"seed": 8},
        {"attempt": 1},
        {"rgb": task.rgb + 1},
        {"keeps": ("the lamp",)},
        {"mask": np.ones((48, 64), bool)},
        {"references": (task.rgb,)},
    ]
    for change in changes:
        connect("openai", replies=tmp_path).edit(replace(task, **change))
    connect("openai", "gpt-image-2", replies=tmp_path).edit(task)
    connect("openai", replies=tmp_path, extra={"quality": "low"}).edit(task)
    assert budget.spent == len(image_server.orders) == 9


def test_a_paid_reply_without_a_picture_is_kept_too(image_server, connect, task, tmp_path, budget):
    image_server.script(image_server.raw(200, {"candidates": [{"finishReason": "NO_IMAGE"}]}))
    for words in ("NO_IMAGE", "NO_IMAGE.* earlier run's: delete"):
        with pytest.raises(EditError, match=words):
            connect("gemini", replies=tmp_path).edit(task)
    assert budget.spent == 1


def test_a_fault_is_not_kept(image_server, connect, task, small, tmp_path):
    image_server.script(image_server.raw(200, "<html>Sign in to use this network."), small)
    with pytest.raises(EditError):
        connect("openai", replies=tmp_path).edit(task)
    assert connect("openai", replies=tmp_path).edit(task).rgb.min() == 200


@pytest.mark.parametrize("suffix", ["json", "png"])
def test_a_damaged_reply_is_replaced(image_server, connect, task, small, tmp_path, suffix):
    image_server.script(small, small)
    editor = connect("openai", replies=tmp_path)
    editor.edit(task)
    (path,) = tmp_path.glob(f"*.{suffix}")
    path.write_bytes(path.read_bytes()[:45])
    assert [editor.edit(task).provenance["reused"] for _ in range(2)] == [False, True]


def test_nothing_is_bought_that_has_nowhere_to_go(connect, task, tmp_path, budget):
    (tmp_path / "file").touch()
    with pytest.raises(EditorSetupError, match="cannot be kept in"):
        connect("openai", replies=tmp_path / "file").edit(task)
    assert budget.spent == 0


def test_a_full_disk_does_not_lose_the_picture(image_server, connect, task, small, tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr("os.fsync", full)
    image_server.script(small)
    draft = connect("openai", replies=tmp_path).edit(task)
    assert draft.rgb.min() == 200
    assert "could not be kept" in draft.notes[0]
    assert list(tmp_path.iterdir()) == []
