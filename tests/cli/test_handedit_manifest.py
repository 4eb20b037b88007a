"""`veredit score handedit-manifest`. It opens no picture, so the files are empty."""

import json
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

from veredit import api
from veredit.cli.commands import app
from veredit.formats.handedit import Manifest, instruction_for

IDS = ["000001", "000002"]


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    touch(*(f"src/{id}.jpg" for id in IDS), *(f"pred/edit_{id}_v2.PNG" for id in IDS))


def touch(*names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).touch()


def run(flags=""):
    words = f"score handedit-manifest --src-root src --pred-root pred --out-manifest out/m.jsonl {flags}"
    return CliRunner().invoke(app, shlex.split(words), catch_exceptions=False)


def build(**options):
    return api.build_handedit_manifest("src", "pred", "out/m.jsonl", **options)


def written(column=None):
    records = [json.loads(line) for line in Path("out/m.jsonl").read_text().splitlines()]
    return [record[column] for record in records] if column else records


def said(done):
    return " ".join(done.stderr.split())


def saved(content):
    Path("given").write_text(content if isinstance(content, str) else json.dumps(content, indent=1))
    return "given"


def test_without_predictions_every_source_is_listed():
    done = CliRunner().invoke(app, ["score", "handedit-manifest", "--src-root", "src", "-o", "out/m.jsonl"])
    assert (done.exit_code, done.stderr, written("id"), written("pred_path")) == (0, "", IDS, ["", ""])


def test_an_official_command_line(tmp_path):
    roles = ["gt", "test_mask", "gt_mask", "human_mask", "robot_mask", "bg_mask", "object_mask"]
    touch(*(f"{role}/{id}.png" for role in roles for id in IDS), "a.png", "b c.png", "ma.png", "mb.png")
    done = run(
        " ".join(f"--{role.replace('_', '-')}-root {role}" for role in roles)
        + " --urdf-refs a.png 'b c.png' --target-name shadow --urdf-masks ma.png mb.png"
        + " --replacement-scope hand-only --dataset Mine --task swap --require-gt --require-roi"
    )
    assert (done.exit_code, done.stderr) == (0, "")
    assert done.stdout.startswith("2 records")
    assert written() == [
        {
            "id": id,
            "dataset": "Mine",
            "task": "swap",
            "replacement_scope": "hand-only",
            "target_name": "Shadow Hand",
            "instruction": instruction_for("hand-only", "Shadow Hand"),
            "src_path": str(tmp_path / f"src/{id}.jpg"),
            "pred_path": str(tmp_path / f"pred/edit_{id}_v2.PNG"),
            **{f"{role}_path": str(tmp_path / role / f"{id}.png") for role in roles},
            "urdf_ref_paths": [str(tmp_path / "a.png"), str(tmp_path / "b c.png")],
            "urdf_mask_paths": [str(tmp_path / "ma.png"), str(tmp_path / "mb.png")],
        }
        for id in IDS
    ]


@pytest.mark.parametrize(
    ("flags", "names"),
    [
        ("--urdf-ref-paths a.png b.png --urdf-mask-paths", ["a.png", "b.png"]),
        ("--urdf-refs=b.png --urdf-refs a.png", ["b.png", "a.png"]),
        ("--urdf-refs --gt-root '' --instruction-file '' --target-name ''", []),
    ],
)
def test_lists_and_empty_flags(monkeypatch, tmp_path, flags, names):
    touch("a.png", "b.png")
    assert run(flags).exit_code == 0
    monkeypatch.chdir("src")
    sample, _ = Manifest.open(tmp_path / "out/m.jsonl")
    assert sample.refs == tuple(tmp_path / name for name in names)
    assert (sample.dataset, sample.task, sample.scope, sample.gt) == (
        "HandEdit",
        "handedit",
        "hand-only",
        None,
    )


def test_the_track_is_the_robots_unless_it_is_given():
    build(target_name="panda+orca")
    assert written("replacement_scope") == ["hand-arm"] * 2
    build(target_name="orca", replacement_scope="Hand_Arm")
    assert written("replacement_scope") == ["hand-arm"] * 2


def test_everything_that_does_not_pair_up_is_reported(tmp_path):
    touch("src/000003.jpg", "pred/000009.png", "pred/cover.png", "gt/000001.png")
    touch("pred/._000001.png", "pred/000001.json", "pred/000001.mp4", "pred/old/000001.png")
    done = run("--gt-root gt --json")
    assert (done.exit_code, written("id")) == (0, IDS)
    report = json.loads(done.stdout)
    assert {name: value for name, value in report.items() if value} == {
        "manifest": str(tmp_path / "out/m.jsonl"),
        "records": 2,
        "without_prediction": ["000003"],
        "without_source": {"--pred-root": ["000009"]},
        "without_id": {"--pred-root": [str(tmp_path / "pred/cover.png")]},
        "lacking": {"--gt-root": ["000002"]},
    }
    for words in ("prediction: 000003", "--keep-missing", "has: 000009", "cover.png", "--gt-root: 000002"):
        assert words in said(done)


def test_sources_without_one_prediction_can_be_kept_as_missing():
    touch("src/000003.jpg", "pred/000002.png")
    build(keep_missing=True)
    assert [(it.id, bool(it.pred)) for it in Manifest.open("out/m.jsonl")] == [
        ("000001", True),
        ("000002", False),
        ("000003", False),
    ]


@pytest.mark.parametrize("second", ["src/000002.png", "pred/old/000002.png", "gt/0000029.png"])
def test_an_id_that_two_files_have_is_left_out_and_named(second):
    touch("gt/000001.png", "gt/000002.png", second)
    done = run("--recursive --gt-root gt")
    assert (done.exit_code, written("id")) == (1, ["000001"])
    assert "left out: 000002" in said(done)
    assert second in "".join(done.stderr.split())


def test_a_long_list_is_cut_short_in_words_and_whole_in_the_result():
    touch(*(f"src/1000{it:02}.png" for it in range(20)))
    built = build()
    assert len(built.gaps.without_prediction) == 20
    assert "100004 and 15 more" in built.notes[0]


def test_the_two_requirements():
    touch("gt/000002.png", "human/000001.png", "robot/000002.png")
    assert build(gt_root="gt", require_gt=True).gaps.filtered == {"--require-gt": ["000001"]}
    assert written("id") == ["000002"]
    assert build(human_mask_root="human", require_roi=True).gaps.filtered == {"--require-roi": ["000002"]}
    assert build(human_mask_root="human", robot_mask_root="robot", require_roi=True).count == 2


@pytest.mark.parametrize(("pattern", "ids"), [(r"0+(\d)(_v)?", ["1", "2"]), (r"\d{6}", IDS)])
def test_the_id_is_the_first_group_or_the_whole_match(pattern, ids):
    build(id_pattern=pattern)
    assert written("id") == ids


def test_links_and_videos_are_files_like_any_other():
    touch("clips/deep/000001.mp4", "blob")
    Path("clips/deep/up").symlink_to("..")
    Path("masks").mkdir()
    for id in IDS:
        Path(f"masks/{id}.png").symlink_to("../blob")
    assert build(gt_root="clips", human_mask_root="masks", recursive=True).exit_status == 0
    assert [Path(it).name for it in written("gt_path")] == ["000001.mp4", ""]
    assert [Path(it).name for it in written("human_mask_path")] == ["000001.png", "000002.png"]


@pytest.mark.parametrize(
    "content",
    [
        {"000001": "Swap, é"},
        {"000001.png": "Swap, é", "000002": None},
        {"000001": {"instruction": "Swap, é"}},
        [{"id": "000001", "instruction": "Swap, é"}],
        [{"file_name": "images/frame_000001.jpg", "instruction": "Swap, é"}],
        [{"path": "123456\\000001.jpg", "prompt": "Swap, é"}],
        {"items": [{"id": 1, "instruction": "Swap, é"}]},
        '{"id": "000001", "instruction": "Swap, é"}\n',
        "id;Instruction\n1;Swap, é\n",
    ],
)
def test_each_form_of_an_instruction_file(content):
    built = build(instruction_file=saved(content), default_instruction="Default")
    assert written("instruction") == ["Swap, é", "Default"]
    assert (built.gaps.lacking, built.gaps.without_source) == ({"--instruction-file": ["000002"]}, {})


def test_metadata_overrules_flags_under_any_alias_and_its_other_columns_are_kept(tmp_path):
    touch("a.png", "ma.png")
    Path("words.json").write_text(json.dumps(dict.fromkeys(IDS, "From the file")))
    first = {"scope": "handarm", "robot_name": "ur5 wuji", "urdf_ref_path": "w.png", "instruction": "Mine"}
    built = build(
        metadata_file=saved({"000001": first | {"dataset": "", "take": {"gain": 1.5}}, "2": 7, "9": {}}),
        instruction_file="words.json",
        dataset="Flag",
        replacement_scope="hand-only",
        target_name="leap",
        urdf_refs="a.png",
        urdf_masks=[Path("ma.png")],
    )
    one, two = Manifest.open(built.path)
    assert (one.scope, one.target, one.instruction, one.dataset) == ("hand-arm", "UR5 + Wuji", "Mine", "Flag")
    assert (one.refs, one.ref_masks, one.fields["take"]) == ((tmp_path / "w.png",), (None,), {"gain": 1.5})
    assert (two.target, two.instruction, two.fields["metadata"]) == ("Leap", "From the file", 7)
    assert two.ref_masks == (tmp_path / "ma.png",)
    assert built.gaps.without_source == {"--metadata-file": ["9"]}


def test_metadata_that_names_another_editors_prediction_is_reported():
    entries = {
        "000001": {"pred_path": "other/000001.png"},
        "000002": {"pred_path": "pred/edit_000002_v2.PNG"},
    }
    assert build(metadata_file=saved(entries)).gaps.overruled == {"--pred-root": ["000001"]}


@pytest.mark.parametrize(
    ("flags", "content", "message"),
    [
        ("--gt-root nowhere", "", "--gt-root: "),
        ("--gt-root given", "", "Not a directory"),
        ("--pred-root ''", "", "Give both folders"),
        ("--pred-root .", "", "or add --recursive"),
        ("--require-gt", "", "Ids that --require-gt left out: 000001, 000002"),
        ("--id-pattern '('", "", "no regular expression"),
        ("--id-pattern '(x+)'", "", "such as 000001.jpg"),
        ("--replacement-scope leg", "", "hand-only or hand-arm"),
        ("--urdf-refs nothing.png", "", "nothing.png is no file"),
        ("--urdf-masks given", "", "more files than --urdf-refs"),
        ("--metadata-file out/m.jsonl", "", "would overwrite"),
        ("--instruction-file nothing", "", "does not exist"),
        ("--instruction-file given", '{\n "000001": "a"\n "000002": "b"}', "not valid JSON (line 3"),
        ("--instruction-file given", {"000001": "a", "1": "b"}, 'two different entries for the id "000001"'),
        ("--instruction-file given", {"000001": ["a", "b"]}, "one piece of text"),
        ("--instruction-file given", [{"instruction": "a"}], "line 2: The entry has no `id`"),
        ("--metadata-file given", {"000002": {"gt_path": True}}, '"000002" cannot be made. `gt_path`'),
        ("--out-manifest src", "", "Cannot write"),
    ],
)
def test_an_unusable_call_says_why_and_keeps_the_earlier_manifest(flags, content, message):
    touch("out/m.jsonl", saved(content))
    Path("out/m.jsonl").write_text("earlier")
    done = run(flags)
    assert (done.exit_code, Path("out/m.jsonl").read_text()) == (2, "earlier")
    assert message in said(done)
