import json
import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from veredit.core.errors import InputError, UsageError
from veredit.formats.gedit import read_gedit
from veredit.formats.imgedit import read_imgedit
from veredit.formats.tasks import unpacked

data = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[1] / "benchmark_data.py")))


@pytest.fixture
def index(tmp_path):
    return data.write_imgedit(tmp_path) / "Benchmark" / "singleturn" / "singleturn.json"


@pytest.mark.parametrize("write", [data.write_arrow, data.write_parquet, data.write_table])
@pytest.mark.parametrize(("language", "first"), [("en", 0), ("cn", 1), ("ZH", 1)])
def test_gedit_gives_one_language_with_the_prepared_picture(write, language, first, tmp_path):
    rows = data.gedit_rows()
    tasks = read_gedit(write(tmp_path / "data", rows), language).tasks
    files = unpacked(tasks, tmp_path / "pictures")

    for task, row in zip(tasks, rows[first::2], strict=True):
        assert (task.id, task.kind, task.instruction) == (row["key"], row["task_type"], row["instruction"])
        assert task.is_in_intersection == row["Intersection_exist"]
        np.testing.assert_array_equal(Image.open(files(task.source)), row["input_image"])


def test_gedit_names_what_is_wrong(tmp_path):
    with pytest.raises(InputError, match="stepfun-ai/GEdit-Bench"):
        read_gedit(tmp_path)
    rows = data.gedit_rows()[::2]
    rows[1]["instruction_language"], rows[2]["task_type"] = "fr", None
    read = read_gedit(data.write_arrow(tmp_path, rows))
    assert [it.id for it in read.tasks] == ["key0", "key3"]
    assert [it.line for it in read.bad] == [2, 3]
    with pytest.raises(UsageError, match="Use en or cn"):
        read_gedit(tmp_path, "fr")
    with pytest.raises(InputError, match="no instruction in the language cn"):
        read_gedit(data.write_arrow(tmp_path, rows[:1]), "cn")


def test_arrow_splits_are_not_mixed_and_leftovers_of_map_are_ignored(tmp_path):
    train = data.write_gedit(tmp_path / "train")
    (train / "cache-1234.arrow").write_bytes(next(train.glob("data*.arrow")).read_bytes())
    assert len(read_gedit(tmp_path).tasks) == 4
    data.write_gedit(tmp_path / "test")
    with pytest.raises(InputError, match="the splits `test` and `train`"):
        read_gedit(tmp_path)


@pytest.mark.parametrize("levels_up", range(4))
def test_imgedit_is_found_from_any_level_of_its_archive(index, levels_up):
    tasks = read_imgedit([index, *index.parents][levels_up]).tasks
    assert [(it.id, it.kind) for it in tasks] == [
        (str(100 + n), it) for n, it in enumerate(data.IMGEDIT_TYPES)
    ]
    assert tasks[2].source == index.parent / "daily object" / "000000002.jpg"


def test_imgedit_as_its_repository_lays_it_out(index, tmp_path):
    entries = json.loads(index.read_text())
    entries["101"]["edit_type"] = "alter"
    index.unlink()
    index.parent.rename(tmp_path / "original_images")
    (tmp_path / "basic_edit.json").write_text(json.dumps(entries))

    tasks = read_imgedit(tmp_path).tasks
    assert tuple(it.kind for it in tasks) == data.IMGEDIT_TYPES
    assert all(it.source.is_file() for it in tasks)


def test_imgedit_as_shards(tmp_path):
    row = {"key": "7", "id": "a/1.jpg", "prompt": "Do it.", "edit_type": "add", "input_image": data.photo(0)}
    (task,) = read_imgedit(data.write_arrow(tmp_path, [row])).tasks
    assert task.id == "7"
    np.testing.assert_array_equal(Image.open(unpacked([task], tmp_path / "out")(task.source)), data.photo(0))


def test_imgedits_bad_entries_are_reported_and_the_rest_are_read(index):
    entries = json.loads(index.read_text())
    entries["100"]["edit_type"], entries["101"] = "paint", "a text"
    del entries["102"]["prompt"]
    index.write_text(json.dumps(entries))

    read = read_imgedit(index)
    assert len(read.tasks) == 6
    for bad, words in zip(read.bad, ["'paint', which has no rubric", "'101'", "`instruction`"], strict=True):
        assert words in bad.problem


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text.replace('"101"', '"100"'), "`100` is given twice"),
        (lambda text: text[: len(text) // 2], "cut off"),
    ],
)
def test_an_imgedit_index_that_is_damaged_is_refused(index, spoil, message):
    index.write_text(spoil(index.read_text()))
    with pytest.raises(InputError, match=message):
        read_imgedit(index)


def test_an_imgedit_folder_without_its_index_says_what_to_unpack(tmp_path):
    with pytest.raises(InputError, match=r"Unpack Benchmark\.tar"):
        read_imgedit(tmp_path)
