"""Reading the scores of `--vlm-offline-jsonl`."""

import json

import pytest

from veredit.bench.handedit.judge import read_offline
from veredit.core.errors import InputError

RATINGS = {
    "robotness": 5,
    "target_embodiment_match": 5,
    "interaction_preservation": 4,
    "scene_preservation": 5,
    "naturalness": 4,
    "artifact_absence": 2,
    "local_coherence": 3,
}
GOOD = [{"id": id, "SC": 1, "PQ": 0.25} for id in ("a", "b")]


@pytest.fixture
def read(tmp_path):
    def read(*lines):
        path = tmp_path / "scores"
        path.write_text("\n".join(it if isinstance(it, str) else json.dumps(it) for it in lines))
        return read_offline(path)

    return read


def totals(columns):
    return columns["VLM-SC"], columns["VLM-PQ"], columns["VLM"]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"SC": 0.1, "PQ": 0.2, "VLM": 0.3} | RATINGS, (0.1, 0.2, 0.3)),
        ({"SC": 0, "PQ": 1}, (0, 1, 0)),
        ({"VLM-SC": "1", "VLM-PQ": "0,25"}, (1, 0.25, 0.5)),
        ({"VLM": 0.7}, (None, None, 0.7)),
        (RATINGS, (0.75, 0.25, 0.4330127)),
        (RATINGS | {"target_choice_correct": False}, (0.5, 0.25, 0.3535534)),
        (RATINGS | {"chosen_reference": "B"}, (0.5, 0.25, 0.3535534)),
        (RATINGS | {"chosen_reference": "", "target_choice_correct": None}, (0.75, 0.25, 0.4330127)),
        (RATINGS | {"robotness": None}, (None, 0.25, None)),
    ],
)
def test_given_totals_are_kept_and_others_are_worked_out(read, fields, expected):
    assert totals(read({"id": "007"} | fields)["007"]) == pytest.approx(expected)


def test_ratings_beside_a_given_total_stay_as_they_are(read):
    columns = read({"id": 1, "SC": 0.75, "chosen_reference": "unknown"} | RATINGS)["1"]
    assert {name: columns[f"VLM-{name}"] for name in RATINGS} == RATINGS


def test_a_spreadsheet(read):
    assert totals(read("ID;VLM-SC;PQ", "001;1;0,25")["001"]) == (1, 0.25, 0.5)


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({"id": "x", "SC": 4}, "from 0 to 1"),
        ({"id": "x", "robotness": 0}, "from 1 to 5"),
        ({"id": "x", "VLM": "good"}, "plain number"),
        ({"id": "x", "VLM": 1, "target_choice_correct": "perhaps"}, "true or false"),
        ({"VLM": 1}, "no `id`"),
        ('{"id": "x", "VLM": 0.', "Line 3"),
    ],
)
def test_a_bad_line_is_named_and_is_no_score(read, capsys, bad, message):
    assert read(*GOOD, bad).keys() == {"a", "b"}
    assert message in " ".join(capsys.readouterr().err.split())


def test_an_id_may_come_again_but_not_with_other_scores(read, capsys):
    failed = [{"id": id, "judge_mode": "error", "error": "Timeout"} for id in ("a", "y")]
    assert read(*failed, *GOOD, *GOOD, {"id": "x", "VLM": 0}, {"id": "x", "VLM": 1}).keys() == {"a", "b"}
    assert "neither counts" in " ".join(capsys.readouterr().err.split())


@pytest.mark.parametrize(
    "lines", [[{"id": "a", "score": 1}], [{"id": id, "VLM": id} for id in (1, 7, 8)]], ids=["none", "0 to 10"]
)
def test_a_file_without_scores_or_on_another_scale_is_refused(read, lines):
    with pytest.raises(InputError, match="too few lines"):
        read(*lines)
