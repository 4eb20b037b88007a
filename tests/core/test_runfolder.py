import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from veredit.core import journal
from veredit.core.errors import InputError, RunFolderError
from veredit.core.record import Record
from veredit.core.runfolder import RunFolder


def record(id, **fields):
    defaults = {"source": "a.png", "result": None, "instruction": "edit", "status": "failed"}
    return Record(id=id, **defaults | fields)


def ids_on_disk(folder):
    lines = (folder.path / "edits.jsonl").read_text("utf-8").splitlines()
    return [json.loads(line)["id"] for line in lines]


def contents(path):
    return {
        file.relative_to(path).as_posix(): file.read_bytes() for file in path.rglob("*") if file.is_file()
    }


@pytest.fixture
def folder(tmp_path):
    return RunFolder.create(tmp_path / "runs" / "out")


def test_a_folder_states_its_version_and_can_be_moved(tmp_path, folder):
    assert json.loads((folder.path / "veredit.json").read_text()) == {"format_version": 1}
    assert folder.records() == []
    (tmp_path / "my 写真.JPG").write_text("pixels")
    stored = record("a", source=folder.keep_source(tmp_path / "my 写真.JPG"), extra={"from": "another tool"})
    folder.add(stored)
    folder.path.rename(tmp_path / "moved")
    for moved in (RunFolder.open(tmp_path / "moved"), RunFolder.create(tmp_path / "moved")):
        assert moved.records() == [stored]
        assert moved.resolve(stored.source).read_text() == "pixels"
        assert moved.resolve(stored.source).name == "my 写真.JPG"
        assert moved.resolve(str(tmp_path / "outside.png")) == tmp_path / "outside.png"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("out", "mine", "in the way"),
        ("out/report.html", "mine", "in the way"),
        ("out/edits.jsonl", "mine", "in the way"),
        ("out/sources", "mine", "in the way"),
        ("out/veredit.json", '{"format_version": 2}', "Upgrade"),
        ("out/veredit.json", '{"theme": "dark"}', "does not state a format version"),
        ("out/veredit.json", "", "does not state a format version"),
    ],
)
def test_a_folder_that_cannot_be_used_is_refused_untouched(tmp_path, name, content, cause):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text(content)
    with pytest.raises(RunFolderError, match=cause):
        RunFolder.create(tmp_path / "out")
    assert contents(tmp_path) == {name: content.encode()}


def test_a_folder_below_a_file_is_refused(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(RunFolderError, match="Cannot write to"):
        RunFolder.create(tmp_path / "file" / "out")


def test_opening_creates_nothing(tmp_path):
    with pytest.raises(RunFolderError, match="not a run folder"):
        RunFolder.open(tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_an_ordinary_folder_keeps_all_that_it_had(tmp_path):
    (tmp_path / "edits" / "001").mkdir(parents=True)
    (tmp_path / "edits" / "001" / "result.png").write_text("mine")
    (tmp_path / "notes.txt").write_text("mine")
    before = contents(tmp_path)
    RunFolder.create(tmp_path)
    folder = RunFolder.open(tmp_path)
    with folder.staging("001") as staged:
        (staged / "result.png").write_text("new")
    assert folder.resolve(folder.item_path("001", "result.png")).read_text() == "new"
    assert before.items() <= contents(tmp_path).items()


def test_a_source_is_copied_once_for_each_content(tmp_path, folder):
    source = tmp_path / "a.png"
    source.write_text("first")
    first = folder.keep_source(source)
    assert not folder.resolve(first).samefile(source)
    assert folder.keep_source(source) == folder.keep_source(folder.resolve(first)) == first
    source.write_text("second")
    assert folder.resolve(folder.keep_source(source)).read_text() == "second"
    assert folder.resolve(first).read_text() == "first"
    with pytest.raises(InputError, match="cannot be read"):
        folder.keep_source(tmp_path / "gone.png")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow only Unicode names")
def test_a_name_that_is_not_unicode_can_be_recorded(tmp_path, folder):
    source = tmp_path / os.fsdecode(b"caf\xe9.png")
    source.write_text("pixels")
    folder.add(record("a", source=folder.keep_source(source), provenance={"input": str(source)}))
    assert folder.resolve(folder.records()[0].source).read_text() == "pixels"


def test_staged_files_replace_earlier_ones_together_or_not_at_all(folder):
    def stage(name, *, fail=False):
        with folder.staging("a") as staged:
            (staged / name).write_text(name)
            assert not folder.resolve(folder.item_path("a", name)).exists()
            if fail:
                raise KeyboardInterrupt

    stage("first")
    with pytest.raises(KeyboardInterrupt):
        stage("second", fail=True)
    assert contents(folder.path / "edits") == {"a/first": b"first"}
    stage("third")
    assert contents(folder.path / "edits") == {"a/third": b"third"}


def test_any_id_gets_a_folder_of_its_own(folder):
    ids = ["a", "A", "set/1", "set_1", "..", "", "nul", "写真", "x" * 300]
    for id in ids:
        with folder.staging(id) as staged:
            (staged / "id").write_text(id, "utf-8")
    assert [folder.resolve(folder.item_path(id, "id")).read_text("utf-8") for id in ids] == ids
    assert len({path.name.lower() for path in (folder.path / "edits").iterdir()}) == len(ids)


def test_a_record_replaces_its_namesake_in_place_whoever_wrote_it(folder):
    other = RunFolder.open(folder.path)
    for writer, id, reason in [
        (folder, "a", "1"),
        (other, "b", "2"),
        (folder, "c", "3"),
        (other, "a", "longer\nthan\u2028before"),
        (folder, "b", "5"),
        (other, "d", "6"),
        (folder, "d", "7"),
    ]:
        writer.add(record(id, reason=reason))
    assert ids_on_disk(folder) == ["a", "b", "c", "d"]
    assert [each.reason for each in other.records()] == ["longer\nthan\u2028before", "5", "3", "7"]


def test_another_programs_field_with_a_name_that_veredit_took_later_is_kept(folder):
    theirs = {"review": "looks fine", "category": 3, "description": "A cup"}
    folder.records_path.write_text(json.dumps(record("a").model_dump(mode="json") | theirs) + "\n")
    (read,) = folder.records()
    assert (read.review, read.category, read.description) == (None, None, "A cup")
    assert (read.own_review, read.own_category) == ("looks fine", 3)


def test_new_records_do_not_reread_the_old(folder, monkeypatch):
    parsed, parse = [], journal.parse_line
    monkeypatch.setattr(journal, "parse_line", lambda *arguments: parsed.append(1) or parse(*arguments))
    writers = folder, RunFolder.open(folder.path)
    for number in range(60):
        writers[number % 2].add(record(str(number)))
    assert 0 < len(parsed) <= 2 * 60


def test_processes_and_threads_lose_no_record(tmp_path, python):
    script = """
import sys
from pathlib import Path
from veredit.core.record import Record
from veredit.core.runfolder import RunFolder
print(flush=True), input()
folder = RunFolder.create(Path(sys.argv[1]))
for n in range(20):
    for id in (f"{sys.argv[2]}{n}", "shared"):
        folder.add(Record(id=id, source="a", result=None, instruction="x" * n, status="failed"))
"""
    workers = [python(script, tmp_path, name, stdin=-1, stdout=-1, bufsize=0) for name in "ab"]
    for worker in workers:
        worker.stdout.readline()
    for worker in workers:
        worker.stdin.write(b"\n")
    folder = RunFolder.create(tmp_path)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(folder.add, [record(f"c{n}") for n in range(20)]))
    assert [worker.wait() for worker in workers] == [0, 0]
    assert sorted(ids_on_disk(folder)) == sorted(["shared", *(f"{w}{n}" for w in "abc" for n in range(20))])


@pytest.mark.parametrize(("lost_bytes", "left"), [(1, ["a", "b"]), (30, ["a"])])
def test_a_torn_last_line_costs_no_other_record(folder, lost_bytes, left):
    folder.add(record("a"))
    folder.add(record("b"))
    path = folder.path / "edits.jsonl"
    path.write_bytes(path.read_bytes()[:-lost_bytes])
    assert [each.id for each in folder.records()] == left
    folder.add(record("c"))
    assert ids_on_disk(folder) == [*left, "c"]


def test_records_on_one_long_line_are_not_taken_for_a_torn_one(folder):
    (folder.path / "edits.jsonl").write_bytes(
        "".join(record(id).model_dump_json() + "\r" for id in "ab").encode()
    )
    with pytest.raises(RunFolderError, match="line feed"):
        folder.add(record("c"))


def test_records_saved_again_on_windows_are_read(folder):
    folder.add(record("a"))
    path = folder.path / "edits.jsonl"
    path.write_text(path.read_text() + "\n", encoding="utf-8-sig", newline="\r\n")
    folder.add(record("b"))
    assert folder.records() == [record("a"), record("b")]


@pytest.mark.parametrize(
    ("line", "cause"), [("{oops", "not one JSON value"), ('{"id": "b"}', "source: Field required")]
)
def test_a_damaged_line_is_named_and_left_alone(folder, line, cause):
    folder.add(record("a"))
    with (folder.path / "edits.jsonl").open("a") as file:
        file.write(line + "\n")
    before = contents(folder.path)
    for action in (folder.records, lambda: folder.add(record("c"))):
        with pytest.raises(RunFolderError, match=f"Line 2 of .*{cause}"):
            action()
    assert contents(folder.path) == before
