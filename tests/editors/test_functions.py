import io
import sys
from importlib.metadata import EntryPoint, EntryPoints

import numpy as np
import pytest
from PIL import Image

from veredit.core import plugins
from veredit.core.errors import UsageError
from veredit.editors import loading
from veredit.editors.base import EditError, Task
from veredit.editors.settings import EditorSettings
from veredit.embody.settings import Settings
from veredit.verify.grounding.eyes import Eyes
from veredit.verify.studies import Studies

RGB = np.arange(24 * 32 * 3, dtype=np.uint8).reshape(24, 32, 3)
TASK = Task(
    RGB, "add a hat", mask=RGB[..., 0] > 100, keeps=("the dog",), feedback=("Is there a hat? No.",), seed=7
)


def editor(choice, **extra):
    (made,) = loading.Workshop(EditorSettings(extra=extra), Settings(), Studies(Eyes())).editors(choice)
    return made


def png(image):
    image.save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()


@pytest.mark.parametrize(
    "returned",
    [
        lambda image: image,
        lambda image: image.convert("RGBA"),
        np.asarray,
        lambda image: np.asarray(image) / 255,
        lambda image: np.asarray(image, float),
        lambda image: np.asarray(image, np.uint16) * 257,
        png,
    ],
)
def test_takes_a_picture_in_any_usual_form(returned):
    assert np.array_equal(editor(lambda image, _: returned(image)).edit(TASK).rgb, RGB)


@pytest.mark.parametrize(
    "reply", [None, "missing.png", b"junk", np.zeros((3, 8, 8)), np.full((8, 8, 3), np.nan)]
)
def test_what_is_no_picture_fails_the_try(reply):
    with pytest.raises(EditError, match="gave no picture"):
        editor(lambda image, instruction: reply).edit(TASK)


def test_a_function_gets_what_it_names_and_otherwise_feedback_in_words():
    seen = []

    def plain(image, instruction):
        seen.append(instruction)
        return image

    def curious(image: np.ndarray, instruction, *, feedback, mask, seed, strength):
        seen.append((instruction, feedback, np.array_equal(mask > 0, TASK.mask), seed, strength))
        image[:] = 0
        return image

    editor(plain).edit(TASK)
    editor(curious, strength=2).edit(TASK)
    assert all(words in seen[0] for words in ("add a hat", "the dog", "Is there a hat? No."))
    assert seen[1] == ("add a hat", ["Is there a hat? No."], True, 7, 2)
    assert RGB.any()


def test_loads_from_a_file_a_module_and_an_entry_point(tmp_path, monkeypatch):
    (tmp_path / "flipping.py").write_text(
        "def flip(image, instruction):\n    return image.transpose(0)\n"
        "def make(argument, settings):\n    return {'flip': flip}[argument]\n"
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.path", [*sys.path])
    offered = EntryPoints([EntryPoint("mine", "flipping:make", "veredit.editors")])
    monkeypatch.setattr(plugins, "entry_points", lambda group: offered.select(group=group))
    for name in (f"python:{tmp_path}/flipping.py:flip", "python:flipping:flip", "mine:flip"):
        assert editor(name).name == name
        assert np.array_equal(editor(name).edit(TASK).rgb, RGB[:, ::-1])


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ("python:", "names no function"),
        ("python:missing.py:edit", "does not exist"),
        ("python:no_such_module:edit", "cannot be imported"),
        ("python:json:edit", "nothing called 'edit'"),
        (lambda image: image, "must take a picture, an instruction"),
        (lambda image, instruction, strength: image, "strength"),
        (Image.Image, "is a class"),
    ],
)
def test_says_what_is_wrong_with_a_function_before_calling_it(choice, message):
    with pytest.raises(UsageError, match=message):
        editor(choice)
