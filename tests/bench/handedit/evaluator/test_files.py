"""The five output files."""

import csv
import json
import statistics

import pytest

from veredit.core.errors import UsageError


def strictly(text):
    return json.loads(text, parse_constant=lambda name: pytest.fail(f"{name} is no JSON"))


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_the_files_have_the_official_names_and_figures(sample, score, tmp_path):
    records = [sample(number, dataset="ARCTIC" if number else "HOI4D") for number in range(4)]
    scores = score(*records, experiment="mine")
    names = {"per_sample.jsonl", "per_sample.csv", "summary.json", "leaderboard.csv", "leaderboard.md"}
    assert {path.name for path in (tmp_path / "runs/mine/metrics").iterdir()} == names
    summary = strictly(scores.files.summary.read_text())
    assert list(summary) == ["_meta", "ARCTIC/handedit", "HOI4D/handedit"]
    values = [float(row["Removal_pct"]) for row in read_csv(scores.files.per_sample_csv)[1:]]
    expected = {
        "dataset": "ARCTIC",
        "task": "handedit",
        "n": 3,
        "exp_name": "mine",
        "Full-FID": None,
        "Removal_pct_mean": statistics.mean(values),
        "Removal_pct_std": statistics.stdev(values),
        "Removal_pct_median": statistics.median(values),
    }
    assert {name: summary["ARCTIC/handedit"][name] for name in expected} == pytest.approx(expected)
    assert summary["HOI4D/handedit"]["Removal_std"] is None


def test_the_json_is_strict_whatever_the_values(made, sample, score):
    perfect = sample(0, pred_path=made.arrays(0)["gt_path"], extra=[float("nan"), float("inf")])
    files = score(perfect, sample(1, pred_path="absent.png"), disable_additions=False).files
    rows = [strictly(line) for line in files.per_sample_jsonl.read_text().splitlines()]
    assert [row["Full-PSNR"] for row in rows] == ["inf", None]
    assert strictly(files.summary.read_text())["HandEdit/handedit"]["Full-PSNR_median"] == 100


def test_users_words_stay_text(sample, score):
    record = sample(0, id="=1+1", dataset="@cmd|<b>", instruction='-2,"3"\n+4', **{"=note": "+SUM(A1)"})
    files = score(record).files
    (row,) = read_csv(files.per_sample_csv)
    assert [row[it] for it in ("id", "instruction", "'=note")] == ["'=1+1", '\'-2,"3"\n+4', "'+SUM(A1)"]
    assert read_csv(files.leaderboard_csv)[0]["dataset"] == "'@cmd|<b>"
    assert r"| @cmd\|\<b\> | handedit | 1 |" in files.leaderboard_md.read_text()
    assert strictly(files.per_sample_jsonl.read_text())["id"] == "=1+1"


def test_a_manifests_own_fields_are_kept_but_never_pass_for_scores(sample, score):
    scores = score(sample(0, seed=7, VLM=1.0, error="old", **{"Human-Gone": 1.0}))
    (row,) = scores.rows()
    assert (row["seed"], row["VLM"], row.get("Human-Gone"), row.get("error")) == (7, None, None, None)


def test_groups_whose_names_collide_stay_apart(sample, score):
    summary = score(sample(0, dataset="a/b", task="c"), sample(1, dataset="a", task="b/c")).summary
    assert sorted(group["dataset"] for name, group in summary.items() if name != "_meta") == ["a", "a/b"]


def test_each_track_has_its_own_figures(sample, score):
    arm = sample(1, replacement_scope="hand_arm", target_name="xarm_leap")
    scores = score(sample(0), arm)
    tracks = scores.summary["_meta"]["tracks"]
    assert {row["replacement_scope"]: row["Removal"] for row in scores.rows()} == {
        track: tracks[track]["Removal_mean"] for track in ("hand-only", "hand-arm")
    }


@pytest.mark.parametrize("experiment", ["", "..", "../beside", "/root", "C:\\runs", "a\nb"])
def test_an_experiment_stays_inside_the_output_folder(sample, score, experiment):
    with pytest.raises(UsageError, match="--output-dir"):
        score(sample(0), experiment=experiment)
