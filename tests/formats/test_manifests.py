import json
from pathlib import Path

import pytest

from veredit.core.errors import InputError
from veredit.formats.manifests import BadLine, Entry, read_manifest


@pytest.fixture
def read(tmp_path):
    def read(*lines):
        path = tmp_path / "manifest"
        path.write_text("\n".join(line if isinstance(line, str) else json.dumps(line) for line in lines))
        return read_manifest(path)

    return read


def edit(**fields):
    return {"source": "a.png", "result": "b.png", "instruction": "add a hat"} | fields


def test_paths_start_from_the_file(read, tmp_path):
    entries = read("Input Image;Edited;Prompt;Mask", r"in\a.png;~/b.png;add a hat;/masks/m.png", "a;b;c;N/A")
    assert entries == [
        Entry(2, None, tmp_path / "in/a.png", Path.home() / "b.png", "add a hat", Path("/masks/m.png")),
        Entry(3, None, tmp_path / "a", tmp_path / "b", "c"),
    ]


def test_ids_stay_as_written(read):
    decimal = json.dumps(edit(id=0.5)).replace("0.5", "1.10")
    entries = read(edit(id="007"), edit(id=12), edit(id=0), decimal, edit(id="NA"), edit(), edit(id=""))
    assert [entry.id for entry in entries] == ["007", "12", "0", "1.10", "NA", None, None]


def test_a_repeated_id_names_the_first_line_and_cannot_replace_it(read):
    first, _, again = read(edit(id=7), edit(id=8), edit(id="7"))
    assert isinstance(first, Entry)
    assert (again.line, again.id) == (3, None)
    assert '"7" is already used on line 1' in again.problem


def test_a_bad_line_keeps_what_is_known(read, tmp_path):
    bad, good = read(edit(id="x", result=None), edit())
    assert bad == BadLine(1, "The line has no `result`. Fill it in.", "x", tmp_path / "a.png", "add a hat")
    assert isinstance(good, Entry)


def test_an_empty_result_is_not_replaced_by_the_reference(read):
    _, empty = read("source,target,result,instruction", "a.png,t.png,b.png,x", "a.png,t.png,,x")
    assert "no `result`" in empty.problem


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"source": "images\new.png"}, "backslash"),
        ({"source": "https://127.0.0.1/a.png"}, "an address"),
        ({"result": ["a.png", "b.png"]}, "one piece of text"),
        ({"instruction": "  "}, "no `instruction`"),
        ({"mask": "a red one"}, "end of the instruction"),
    ],
)
def test_a_wrong_cell_is_explained(read, fields, message):
    assert message in read(edit(), edit(**fields))[1].problem


def test_a_missing_column_lists_those_that_are_there(read):
    with pytest.raises(InputError, match=r"no column `result`\. It has `source`, `x` and `instruction`"):
        read("source,x,instruction", "a,b,c")


def test_the_rated_edits_read_as_they_are(shared):
    entries = read_manifest(shared / "data/rated-edits/edits.jsonl")
    assert len(entries) == 290
    assert all(entry.source.is_file() and entry.result.is_file() for entry in entries)
    assert sum(entry.mask is not None for entry in entries) == 51
