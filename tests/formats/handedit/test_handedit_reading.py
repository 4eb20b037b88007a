import json
from pathlib import Path

import pytest

from veredit.core.errors import InputError
from veredit.formats.handedit import BadLine, Manifest, Sample, instruction_for, write_manifest


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def line(id="1", **fields):
    return {"id": id, "src_path": "s.png", "pred_path": "p.png"} | fields


def opened(*lines, path="m.jsonl"):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text("\n".join(it if isinstance(it, str) else json.dumps(it) for it in lines))
    return Manifest.open(path)


def read(*lines, **where):
    return list(opened(*lines, **where))


def touch(*names):
    for name in names:
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).touch()
    return tuple(Path(name).absolute() for name in names)


def test_the_least_record(tmp_path):
    assert read(line("007")) == [
        Sample(
            line=1,
            id="007",
            dataset="HandEdit",
            task="handedit",
            instruction=instruction_for(None, None),
            src=tmp_path / "s.png",
            pred=tmp_path / "p.png",
            fields=line("007"),
        )
    ]


@pytest.mark.parametrize(
    ("column", "role"),
    [
        *((f"{it}_path", it) for it in ("gt", "gt_mask", "test_mask", "bg_mask", "object_mask")),
        *((f"{it}_path", it) for it in ("human_mask", "robot_mask")),
        ("pred_mask_path", "test_mask"),
        ("contact_mask_path", "object_mask"),
        ("roi_mask_path", None),
    ],
)
def test_each_column_fills_its_field_alone(tmp_path, column, role):
    [sample] = read(line(**{column: "x.png"}))
    assert [name for name, it in vars(sample).items() if it == tmp_path / "x.png"] == [role] * bool(role)


def test_an_empty_column_gives_way_to_its_alias_and_a_filled_one_does_not():
    aliases = {"pred_mask_path": "alias.png", "scope": "Hand_Arm", "robot_name": "ur5 wuji"}
    empty, filled = read(
        line("1", test_mask_path="", replacement_scope=None, target_name="", gt_path="", **aliases),
        line("2", test_mask_path="own.png", replacement_scope="hand", target_name="leap", **aliases),
    )
    assert (empty.test_mask.name, empty.scope, empty.target) == ("alias.png", "hand-arm", "UR5 + Wuji")
    assert (filled.test_mask.name, filled.scope, filled.target) == ("own.png", "hand-only", "Leap")
    assert empty.gt is None


@pytest.mark.parametrize("ending", ["paths", "path"])
@pytest.mark.parametrize(
    ("value", "names"),
    [
        (["a.png", "b.png"], ["a.png", "b.png"]),
        ('["a.png", "b.png"]', ["a.png", "b.png"]),
        ("['a.png', 'b.png']", ["a.png", "b.png"]),
        ("a.png; b.png", ["a.png", "b.png"]),
        ("a.png", ["a.png"]),
        ("front, left.png", ["front, left.png"]),
        ("[old] a.png", ["[old] a.png"]),
        ([], []),
        ("[]", []),
        ("", []),
    ],
)
def test_views_in_each_form(ending, value, names):
    [sample] = read(line(**{f"urdf_ref_{ending}": value, f"urdf_mask_{ending}": value}))
    assert [it.name for it in sample.refs] == [it.name for it in sample.ref_masks] == names


def test_masks_stay_with_their_views(tmp_path):
    [sample] = read(line(urdf_ref_paths=["a.png", "b.png", "c.png"], urdf_mask_paths=["", "m.png"]))
    assert sample.ref_masks == (None, tmp_path / "m.png", None)


def test_views_are_borrowed_from_records_of_the_same_track_and_robot_anywhere_in_the_file():
    a, b, mask, _ = touch("a.png", "b.png", "m.png", "leap.png")
    manifest = opened(
        line("borrower", target_name="shadow"),
        line("1", target_name="Shadow Hand", urdf_ref_paths=["a.png", "gone.png"], urdf_mask_path="m.png"),
        line("2", target_name="shadow_hand", scope="hand", urdf_ref_paths=["b.png", "a.png"]),
        line("other track", target_name="shadow", scope="hand-arm"),
        line("other robot", target_name="wuji"),
        line("nameless lender", urdf_ref_path="leap.png"),
        line("nameless"),
    )
    samples = {it.id: it for it in manifest}
    borrower = samples["borrower"]
    assert (borrower.refs, borrower.ref_masks) == ((a, b), (mask, None))
    assert borrower.written_refs == ("a.png", "b.png")
    assert samples["2"].refs == (b, a)
    assert [samples[id].refs for id in ("other track", "other robot", "nameless")] == [(), (), ()]
    assert manifest.views == {("hand-only", "Shadow Hand"): ((a, mask), (b, None))}


def test_only_a_record_without_an_instruction_gets_the_template():
    own, default, described = read(
        line("1", target_name="leap", instruction="=do it"),
        line("2", target_name="xarm+leap", instruction=" "),
        line("3", target_name="leap", target_description="Four bricks."),
    )
    assert own.instruction == "=do it"
    assert default.instruction == instruction_for("hand-arm", "xArm + Leap")
    assert "Four bricks" in described.instruction


def test_a_repeated_id_is_a_bad_line_that_cannot_replace_the_first_or_lend_views():
    touch("a.png")
    manifest = opened(
        line(7, target_name="leap"), line("8"), line("7", target_name="leap", urdf_ref_path="a.png")
    )
    first, _, again = manifest
    assert (first.id, first.refs, again.line, again.id, len(manifest)) == ("7", (), 3, None, 3)
    assert '"7" is on line 1' in again.problem


@pytest.mark.parametrize(
    ("bad", "message", "id"),
    [
        ('{"id": "x", "src_path": "s.pn', "cut off", None),
        ("{'id': 'x'}", "double quotes", None),
        ('{"id": "x", "src_path": "data\\src.png"}', "backslash", None),
        ('{"id": "x", "id": "y"}', "given twice", None),
        ("42", "not a JSON object", None),
        (line(""), "no `id`", None),
        (line("x", src_path=""), "no `src_path`", "x"),
        (line("x", gt_path=["a.png", "b.png"]), "one piece of text", "x"),
        (line("x", pred_path="https://127.0.0.1/a.png"), "an address", "x"),
        (line("x", fingertips_px=[[1, 2, 3]]), "[[x, y]", "x"),
        (line("x", fingertips_px=[1, 2]), "[[x, y]", "x"),
    ],
)
@pytest.mark.parametrize("others", [1, 3], ids=["short file", "streamed file"])
def test_a_bad_line_is_explained_and_the_others_are_read(bad, message, id, others):
    found, *rest = read("", bad, *(line(str(it)) for it in range(others)))
    assert (type(found), found.line, found.id) == (BadLine, 2, id)
    assert message in found.problem
    assert [(it.line, it.id) for it in rest] == [(it + 3, str(it)) for it in range(others)]


def test_a_record_without_a_prediction_is_a_sample_so_that_it_counts_as_missing():
    [sample] = read({"id": "1", "src_path": "s.png"})
    assert sample.pred is None


def test_the_added_columns():
    video, other = read(line("1", clip=3, frame="12", fingertips_px="[[1, 2.5]]"), line("2", frame="f.png"))
    assert (video.clip, video.frame, video.fingertips) == ("3", 12, ((1, 2.5),))
    assert other.frame is None


RECORDS = [line(id, instruction="Café, please", urdf_ref_paths=["a.png", "b.png"]) for id in ("001", "002")]
LINES = "".join(json.dumps(it, ensure_ascii=False) + "\n" for it in RECORDS)
SHEET = "Results\n\nID;Src Path;Pred Path;Instruction;URDF Ref Paths\n" + "".join(
    f"{id};s.png;p.png;Café, please;a.png|b.png\n" for id in ("001", "002")
)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (LINES, "utf-8-sig"),
        (LINES, "utf-16"),
        (LINES, "cp1252"),
        (LINES.replace("\n", "\r\n\r\n"), "utf-8"),
        (LINES.replace("\n", "\r"), "utf-8"),
        (LINES.replace("\n", ",\n"), "utf-8"),
        (LINES.replace("\n", ""), "utf-8"),
        (f"# mine\n{LINES}", "utf-8"),
        (f"```json\n{LINES}```\n", "utf-8"),
        (json.dumps(RECORDS, indent=2), "utf-8"),
        (json.dumps({"samples": RECORDS}), "utf-8"),
        ("\n".join(json.dumps(it, indent=2) for it in RECORDS), "utf-8"),
        (SHEET, "utf-8-sig"),
        (SHEET.replace(";", "\t"), "utf-16"),
    ],
    ids=lambda it: it if len(it) < 10 else "",
)
def test_files_as_people_save_them(text, encoding):
    Path("m").write_bytes(text.encode(encoding))
    assert [(it.id, it.pred.name, it.instruction, len(it.refs)) for it in Manifest.open("m")] == [
        (id, "p.png", "Café, please", 2) for id in ("001", "002")
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "does not exist"),
        (b"", "is empty"),
        (b"[]", "Add a line"),
        (b"\x89PNG\r\n\x1a\n\x00", "not a text file"),
        (b'{"id": "1", "source": "s.png"}', "Line 1: The line has no `src_path`"),
    ],
)
def test_a_file_without_a_sample_is_refused(content, message):
    if content is not None:
        Path("m").write_bytes(content)
    with pytest.raises(InputError, match=message):
        Manifest.open("m")


@pytest.mark.parametrize(
    ("files", "start", "is_told"),
    [
        ([], "", False),
        (["s.png", "sub/s.png"], "", False),
        (["sub/s.png", "sub/p.png"], "sub", False),
        (["s.png", "sub/p.png"], "", True),
    ],
)
def test_paths_start_at_the_working_directory_unless_the_files_lie_beside_the_manifest(
    tmp_path, capsys, files, start, is_told
):
    touch(*files)
    [sample] = read(line(), path="sub/m.jsonl")
    assert {sample.src.parent, sample.pred.parent} == {tmp_path / start}
    assert ("absolute" in capsys.readouterr().err) == is_told


def test_writing_is_whole_or_not_at_all():
    assert write_manifest("m.jsonl", [line(src_path=Path("é.png"), instruction="a\u2028b")]) == 1
    with pytest.raises(TypeError):
        write_manifest("m.jsonl", [line("2"), line("3", frame=object())])
    [sample] = Manifest.open("m.jsonl")
    assert (sample.id, sample.src.name, sample.instruction) == ("1", "é.png", "a\u2028b")
