"""`veredit score handedit`: its flags, its models and its judge."""

import json
import re
import shutil
from dataclasses import fields

import pytest
from typer.testing import CliRunner

from veredit import api
from veredit.bench.handedit import columns
from veredit.bench.handedit.settings import Settings
from veredit.cli.commands import app

NO_NETWORKS = ("--disable-lpips", "--disable-fid", "--shape-model", "none", "--clip-model", "none")


@pytest.fixture
def run(manifest, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def invoke(records, *flags):
        named = ["--manifest", str(manifest(*records)), "--experiment", "mine"]
        return CliRunner().invoke(
            app, ["score", "handedit", *named, *map(str, flags)], catch_exceptions=False
        )

    return invoke


@pytest.fixture
def written(tmp_path):
    def read():
        folder = tmp_path / "runs/mine/metrics"
        rows = [json.loads(line) for line in (folder / "per_sample.jsonl").read_text().splitlines()]
        return rows, json.loads((folder / "summary.json").read_text())["_meta"]

    return read


def test_every_official_flag_reaches_the_settings(run, sample, tmp_path):
    given = {
        "device": "cuda",
        "fid_roi_mode": "mask",
        "fid_batches": 3,
        "fid_max_items": 4,
        "fid_mode": "legacy",
        "roi_pad": 5,
        "roi_dilate_px": 6,
        "roi_dilate_ratio": 0.07,
        "contact_band_width_px": 8,
        "interaction_min_crop_size": 9,
        "shape_model": "some/dino",
        "clip_model": "some/clip",
        "id_clip_weight": 0.1,
        "id_lab_weight": 0.2,
        "lab_tau": 11.0,
        "lab_size": 12,
        "vlm_mode": "off",
        "vlm_offline_jsonl": "",
        "vlm_model": "judge",
        "vlm_sleep": 1.5,
        "vlm_cache_jsonl": "verdicts.jsonl",
    }
    flags = [it for name, value in given.items() for it in (f"--{name.replace('_', '-')}", value)]
    flags += ["--disable-fid", "--disable-embodied", "--vlm-api-key-path", "", "--vlm-base-url", ""]
    done = run([sample(0)], *flags, "--disable-lpips", "--output-dir", "out", "--log-level", "ERROR")
    assert (done.exit_code, done.output) == (0, "")
    settings = json.loads((tmp_path / "out/mine/metrics/summary.json").read_text())["_meta"]["settings"]
    assert settings.items() >= (given | {"disable_fid": True, "disable_embodied": True}).items()


def test_the_functions_options_are_the_settings():
    assert api.HandEditOptions.__annotations__.keys() == {it.name for it in fields(Settings)}


def test_it_prints_a_table_and_what_went_wrong(run, sample, written):
    done = run([sample(0), sample(1, pred_path="absent.png")], *NO_NETWORKS)
    assert done.exit_code == 1
    assert re.search(rf"Removal +{written()[0][0]['Removal']:.3f}", done.stdout)
    assert "Missing or unreadable predictions: 1 of 2" in done.stdout
    assert re.search(r"000001: Missing pred_path: \S*absent.png does not exist", done.stderr)
    assert json.loads(run([sample(0)], *NO_NETWORKS, "--json").stdout)["_meta"] == written()[1]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--roi-pad", "-1"], "--roi-pad is -1"),
        (["--lab-tau", "nan"], "--lab-tau is nan"),
        (["--id-clip-weight", "0", "--id-lab-weight", "0"], "both 0"),
        (["--vlm-mode", "merge"], "Give --vlm-offline-jsonl"),
        (["--vlm-mode", "merge", "--vlm-offline-jsonl", "absent.jsonl"], "absent.jsonl does not exist"),
        (["--vlm-mode", "online", "--vlm-api-key-path", "sk-secret"], "names no text file"),
        (["--manifest", "absent.jsonl"], "absent.jsonl does not exist"),
        (["--output-dir", "manifest-0.jsonl"], "Choose a writable folder"),
    ],
)
def test_an_unusable_call_is_explained(run, sample, flags, message):
    done = run([sample(0)], *NO_NETWORKS, *flags)
    assert done.exit_code == 2
    assert message in done.stderr
    assert "sk-secret" not in done.output


@pytest.mark.parametrize(
    ("flags", "has_lpips", "is_embodied"),
    [([], True, True), (["--disable-lpips"], False, True), (["--disable-embodied"], True, False)],
)
def test_what_is_disabled_stays_empty(run, sample, written, tiny, tmp_path, flags, has_lpips, is_embodied):
    run([sample(0)], *NO_NETWORKS[1:], "--lpips-weights", tiny.write_lpips(tmp_path / "weights"), *flags)
    (row,), meta = written()
    assert {row[name] is not None for name in columns.LPIPS} == {has_lpips}
    assert {row[name] is not None for name in columns.INTERACTION} == {has_lpips and is_embodied}
    assert {row[name] is not None for name in (*columns.REMOVAL, *columns.COMBINED)} == {is_embodied}
    assert [it["is_the_papers"] for it in meta["models"].values()] == [False] * has_lpips


def test_models_that_cannot_be_had_are_named_and_not_replaced(run, made, sample, written, tmp_path):
    views, folders = made.write_views(tmp_path), [tmp_path / "no-dino", tmp_path / "no-clip"]
    done = run([sample(0, **views), sample(1)], "--shape-model", folders[0], "--clip-model", folders[1])
    rows, meta = written()
    assert done.exit_code == 0
    assert (meta["models"], set(meta["unavailable_models"])) == ({}, {"LPIPS", "FID", "shape", "CLIP"})
    empty = (*columns.LPIPS, *columns.INTERACTION, *columns.SHAPE, *columns.CLIP)
    assert {row[name] for row in rows for name in empty} | {meta[name] for name in columns.FID} == {None}
    assert all(name in done.stdout for name in ("alexnet", "inception", "no-dino", "no-clip"))
    assert "Fidelity-ID is Fidelity-ID-lab alone" in done.stdout


def test_merged_verdicts_order_the_leaderboard(run, made, sample, written, tmp_path):
    verdicts = [{"id": "000000", "SC": 0.25, "PQ": 1.0}, {"id": "000001", "SC": 1.0, "PQ": 1.0}]
    path = made.write_manifest(tmp_path / "verdicts.jsonl", verdicts)
    records = [sample(number, dataset=name) for number, name in enumerate("abc")]
    done = run(records, *NO_NETWORKS, "--vlm-mode", "merge", "--vlm-offline-jsonl", path)
    rows, _ = written()
    assert [row["VLM"] for row in rows] == [0.5, 1.0, None]
    assert done.exit_code == 1
    assert "none for this id" in rows[2]["error"]
    for name, lines in ("csv", slice(1, 4)), ("md", slice(2, 5)):
        table = (tmp_path / f"runs/mine/metrics/leaderboard.{name}").read_text().splitlines()[lines]
        assert [line.lstrip("| ")[0] for line in table] == ["b", "a", "c"]


def rating(value):
    """A judge's reply that gives every rating in the question's form this value."""
    return lambda request: json.dumps(
        {"reasoning": "Because.", **dict.fromkeys(re.findall(r'"(\w+)": <number>', request.text), value)}
    )


@pytest.fixture
def online(chat_server, tmp_path):
    (tmp_path / "key.txt").write_text("sk-secret\n")
    judge = ["--vlm-model", "m", "--vlm-base-url", chat_server.url, "--vlm-api-key-path", "key.txt"]
    return [*NO_NETWORKS, "--vlm-mode", "online", "--vlm-sleep", 0, *judge]


def test_the_judge_is_asked_again_only_about_new_content(run, sample, written, chat_server, online, tmp_path):
    record = sample(0)
    chat_server.script(rating(4))
    run([record], *online)
    chat_server.script(rating(2))
    run([record], *online)
    assert (written()[0][0]["VLM"], len(chat_server.requests)) == (0.75, 2)
    shutil.copy(record["src_path"], record["pred_path"])
    run([record], *online)
    assert (written()[0][0]["VLM"], len(chat_server.requests)) == (0.25, 4)
    assert chat_server.requests[0].headers["authorization"] == "Bearer sk-secret"
    assert not any(b"sk-secret" in path.read_bytes() for path in tmp_path.glob("runs/mine/metrics/*"))


@pytest.mark.parametrize("status", [None, 401])
def test_a_judge_that_fails_gives_no_score_and_the_rest_goes_on(
    run, sample, written, chat_server, online, status
):
    chat_server.script(chat_server.error(status) if status else "I would rather not say.")
    done = run([sample(0)], *online)
    (row,), meta = written()
    assert done.exit_code == 1
    assert row["error"].startswith("No VLM score")
    assert row["VLM"] is None
    assert row["Removal"] > 0
    assert ("judge" in meta["unavailable_models"]) == bool(status)
