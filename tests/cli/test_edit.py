"""`veredit plan` and `veredit edit`, as a user runs them."""

import json
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from skimage import data

from veredit.core.images import read_mask, read_picture, write_rgb

image_server = runpy.run_path(str(Path(__file__).parents[1] / "image_servers.py"))["image_server"]

NO_MODELS = ("--detector", "none", "--matcher", "none")


@pytest.fixture
def veredit(tmp_path):
    write_rgb(tmp_path / "cup.png", data.coffee())

    def run(*arguments):
        command = [sys.executable, "-m", "veredit", *arguments]
        return subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)

    return run


@pytest.mark.parametrize("flags", [["--json"], []])
def test_a_shown_plan_can_be_changed_and_run(veredit, tmp_path, flags):
    shown = veredit("plan", "darken the picture, then mirror it", *flags).stdout
    (tmp_path / "plan").write_text(shown.replace("darken", "brighten"))
    done = veredit("edit", "cup.png", "--plan", "plan", "-o", "out", *NO_MODELS)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.splitlines()[1].split() == ["1.", "accepted", "brighten", "the", "picture", "(local)"]
    (result,) = tmp_path.glob("out/edits/*/result.png")
    gain = read_picture(result).rgb[:, ::-1].astype(int) - data.coffee()
    assert (gain.min() >= -2, gain.mean() > 8) == (True, True)


def test_a_hosted_editor_is_paid_once_and_its_key_is_stored_nowhere(veredit, tmp_path, image_server):
    def painted(picture, prompt):
        picture = (picture * (1, 0.95, 0.9)).astype(np.uint8)
        picture[100:220, 60:180] = (30, 200, 60)
        return picture

    image_server.edit = painted
    image_server.script(lambda order: image_server.file(order.pictures[0]))
    command = (
        "edit",
        "cup.png",
        "add a green note and mirror the picture",
        "-o",
        "out",
        "--json",
        *NO_MODELS,
    )
    command += ("--editor", "local", "--editor", "openai", "--base-url", image_server.url(), "--retries", "1")
    done = veredit(*command)
    (record,) = json.loads(done.stdout)
    assert [[it["editor"].partition(":")[0] for it in step["candidates"]] for step in record["steps"]] == [
        ["openai", "openai"],
        ["local"],
    ]
    step, out = record["steps"][0], tmp_path / "out"
    changed = (read_picture(out / step["result"]).rgb != data.coffee()).any(axis=2)
    assert 0.01 < changed.mean() < 0.05
    assert not changed[~read_mask(out / step["mask"], (600, 400))].any()
    assert (record["provenance"]["calls"], image_server.rejected) == (2, [])

    (again,) = json.loads(veredit(*command, "--max-calls", "0").stdout)
    assert (len(image_server.orders), again["id"]) == (2, record["id"])
    stored = b"".join(it.read_bytes() for it in out.rglob("*") if it.is_file())
    assert image_server.key.encode() not in stored + (done.stdout + done.stderr).encode()
    assert again["result"]


def test_an_editor_that_prints_and_exits_spoils_neither_the_json_nor_the_run(veredit, tmp_path):
    (tmp_path / "mine.py").write_text(
        "def edit(image, words):\n    print('loading')\n    raise SystemExit(0)\n"
    )
    done = veredit("edit", "cup.png", "add a hat", "--editor", "python:mine.py:edit", "-o", "out", "--json")
    (record,) = json.loads(done.stdout)
    assert (done.returncode, record["status"], "loading" in done.stderr) == (1, "failed", True)
