from pathlib import Path

import pytest

from veredit.bench.model import Case
from veredit.bench.predictions import find_predictions
from veredit.core.errors import VereditError
from veredit.core.record import Record
from veredit.core.runfolder import RunFolder


@pytest.fixture
def find(tmp_path):
    (tmp_path / "cat.jpg").write_text("cat")
    (tmp_path / "dog.jpg").write_text("dog")
    cases = [
        Case(id="007", source=tmp_path / "cat.jpg", instruction="Add a hat", aliases=("add/en/7",)),
        Case(id="v1.2", source=tmp_path / "dog.jpg", instruction="Add a hat"),
        Case(id="c", source=tmp_path / "dog.jpg", instruction="Add a bone"),
    ]
    return lambda given: find_predictions(given, cases)


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return folder


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (["007.png", "v1.2.JPG", "c.txt", "._c.png"], {"007": "007.png", "v1.2": "v1.2.JPG"}),
        (["deep/er/007.webp"], {"007": "deep/er/007.webp"}),
        (["007.png", "old/007.png"], {"007": "007.png"}),
        (["full/add/en/7.png", "full/add/cn/7.png"], {"007": "full/add/en/7.png"}),
        (["cat.png", "dog.png"], {"007": "cat.png"}),
        (["cat.png", "c.png"], {"c": "c.png"}),
        (["007_pred.png", "c-out.jpg", "0071.png"], {"007": "007_pred.png", "c": "c-out.jpg"}),
        (["007.png", "007_mask.png", "c_mask.png"], {"007": "007.png"}),
        (["c_x.png", "old/cases.jsonl", "old/benchmark-coie/007.png"], {"c": "c_x.png"}),
        (["007.png", "007.jpg", "c.png"], {"c": "c.png"}),
    ],
)
def test_pictures_are_matched_by_name_and_never_guessed(find, tmp_path, files, expected):
    found = find(folder := touch(tmp_path / "made", *files))
    assert found.predictions == {id: folder / name for id, name in expected.items()}
    assert found.failures.keys() == {"007", "v1.2", "c"} - expected.keys()


def test_accents_match_however_they_are_stored(tmp_path):
    case = Case(id="caf\u00e9", source=tmp_path / "source.png", instruction="")
    assert list(find_predictions(touch(tmp_path, "cafe\u0301.png"), [case]).predictions) == [case.id]


def test_a_link_to_a_parent_is_followed_once(find, tmp_path):
    (touch(tmp_path / "made", "c.png") / "again").symlink_to(tmp_path / "made")
    assert list(find(tmp_path / "made").predictions) == ["c"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.csv", "\ufeffID;Result\r\n007;a.png\r\nv1.2;gone.png\r\nc;\r\n"),
        (
            "list.jsonl",
            '{"id": "007", "pred_path": "a.png"}\n{"id": "v1.2", "pred_path": "gone.png"}\n{broken\n',
        ),
    ],
)
def test_a_table_names_them(find, tmp_path, name, text):
    (touch(tmp_path, "a.png") / name).write_text(text, encoding="utf-8")
    found = find(tmp_path / name)
    assert found.predictions == {"007": tmp_path / "a.png"}
    assert "gone.png does not exist" in found.failures["v1.2"]
    assert len(found.notes) == name.endswith(".jsonl")


def test_a_run_folder_is_matched_by_content_and_instruction(find, tmp_path):
    folder = RunFolder.create(touch(tmp_path / "run", "made.png"))
    source = folder.keep_source(tmp_path / "dog.jpg")
    folder.add(Record(id="x", source=source, result="made.png", instruction="Add a  bone", status="rejected"))
    folder.add(
        Record(id="y", source=source, result=None, instruction="Add a hat", status="failed", reason="No.")
    )
    found = find(folder.path)
    assert found.predictions == {"c": folder.path / "made.png"}
    assert found.failures["v1.2"] == "No."


@pytest.mark.parametrize(
    ("name", "message"),
    [("cat.jpg", "is one picture"), ("empty", r"as in 007\.png"), ("gone", "does not exist")],
)
def test_nothing_usable_is_an_error(find, tmp_path, name, message):
    Path(tmp_path, "empty").mkdir()
    with pytest.raises(VereditError, match=message):
        find(tmp_path / name)
