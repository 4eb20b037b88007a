import csv
import json
import math

import pytest

from veredit.bench.leaderboard import Leaderboard, charts, rank, write_leaderboard
from veredit.bench.model import Metric, Published
from veredit.core.errors import UsageError


def strict(text):
    return json.loads(text, parse_constant=pytest.fail)


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def write(make, tmp_path):
    def write_board(entries, count=1, sheet=None):
        board = rank(sheet or make.sheet(), make.cases(count), entries)
        return write_leaderboard(board, make.cases(count), entries, tmp_path / "out").parent

    return write_board


@pytest.fixture
def out(make, write):
    scores = {
        "details": {"0": {"reason": "=1+1 is *not* red", "parts": [math.nan]}},
        "models": {"judge": "tiny-judge"},
        "unmeasured": {"FID": "Give the weights."},
    }
    values = [1, math.inf, 7, 6, "missing", "unreadable", "unscored", "missing"]
    entries = [
        make.entry("a", values, scores, failures={"4": "Refused.", "7": "Refused."}),
        make.entry("nothing", [2, 3] * 4, is_baseline=True),
    ]
    paper = Published(name="Paper", block="all", values={"score": 9.5}, source="Table 1")
    return write(entries, 8, make.sheet(make.SCORE, make.FID, published=[paper]))


@pytest.mark.parametrize("suffix", ["html", "md", "csv", "json"])
def test_every_format_has_the_intervals_causes_models_and_sources(out, suffix):
    text = (out / f"leaderboard.{suffix}").read_text(encoding="utf-8")
    board = Leaderboard.model_validate(strict((out / "leaderboard.json").read_bytes()))
    low = board.blocks[0].tables[0].rows[0].figures["score"].interval[0]
    words = [
        "Refused.",
        "its prediction is cut short.",
        "gave no answer",
        "tiny-judge",
        "Give the weights.",
        "Table 1",
    ]
    assert [it for it in words if it not in text] == []
    assert (str(low) if suffix in ("csv", "json") else f"[{low:.2f}, ") in text
    assert "measured on other data" in text.lower()


def test_a_published_row_is_neither_ranked_nor_bold(out):
    ours, _, paper = read_csv(out / "leaderboard.csv")
    assert (ours["rank"], ours["missing"], float(ours["score own"])) == ("1", "2", 6)
    assert (paper["rank"], paper["score"], paper["score low"]) == ("", "9.5", "")
    markdown = (out / "leaderboard.md").read_text(encoding="utf-8")
    assert "| **3.43** [" in markdown
    assert "| Paper | 9.50 | Table 1 |" in markdown
    assert r"| 0 | 1.00 | =1+1 is \*not\* red |" in markdown


def test_a_failure_is_empty_in_the_samples(out):
    lines = [strict(line) for line in (out / "scores/a/per_sample.jsonl").read_bytes().splitlines()]
    assert [it["values"]["score"] for it in lines] == [1, 10, 7, 6, None, None, None, None]
    assert [it["status"] for it in lines[3:7]] == ["scored", "missing", "unreadable", "unscored"]
    assert (lines[1]["infinite"], lines[0]["details"]["parts"]) == (["score"], [None])
    row = read_csv(out / "scores/a/per_sample.csv")[4]
    assert (row["score"], row["error"]) == ("", "Refused.")


def test_any_name_gets_a_folder_of_its_own_and_stays_text(make, write):
    names = ["../up", "=cmd()", "A", "a", "CON", "nul.txt", "x" * 300, "模型", "b\udcff", "", "fine-1.5"]
    out = write([make.entry(name, [1]) for name in names])
    assert len({it.parent.name.lower() for it in out.glob("scores/*/per_sample.csv")}) == len(names)
    assert {it.name for it in out.glob("scores/*")} & set(names) == {"fine-1.5"}
    assert "'=cmd()" in [row["editor"] for row in read_csv(out / "leaderboard.csv")]


def test_an_earlier_boards_scores_go_and_the_users_files_stay(make, write):
    out = write([make.entry(name, [1]) for name in ("old", "noted", "kept")])
    (out / "scores/noted/notes.txt").touch()
    (out / "scores/mine").mkdir()
    (out / "scores/mine/per_sample.csv").touch()
    write([make.entry("kept", [2])])
    assert {it.relative_to(out / "scores").as_posix() for it in out.glob("scores/**/*")} == {
        *("kept", "kept/per_sample.csv", "kept/per_sample.jsonl"),
        *("noted", "noted/notes.txt", "mine", "mine/per_sample.csv"),
    }


def test_another_programs_leaderboard_is_not_overwritten(make, write):
    path = write([make.entry("a", [1])]) / "leaderboard.json"
    path.write_text('{"hand-only": []}')
    with pytest.raises(UsageError, match="is not Veredit's"):
        write([make.entry("a", [1])])
    assert path.read_text() == '{"hand-only": []}'


def test_a_picture_that_has_gone_does_not_stop_the_page(make, write):
    make.picture.unlink()
    assert "Cannot be read" in (write([make.entry("a", [1])]) / "leaderboard.html").read_text(
        encoding="utf-8"
    )


@pytest.mark.parametrize("count", [1, 2, 3, 14])
def test_better_lies_further_out_on_every_axis(make, count):
    metrics = [Metric(name=str(at), meaning="", worst=at % 2, best=1 - at % 2) for at in range(count)]
    entries = [
        make.entry(name, [{it.name: abs(it.worst - merit) for it in metrics}])
        for name, merit in (("good", 0.8), ("bad", 0.3))
    ]
    board = rank(make.sheet(*metrics), make.cases(1), entries)
    chart = charts.profile(board.blocks[0].tables[0], list(board.metrics.values()))
    assert (chart.is_radar, len(chart.axes) + chart.left_out) == (count >= 3, count)
    for axis, good, bad in zip(chart.axes, *(it.points for it in chart.traces), strict=True):
        assert math.dist(axis.start, good) > math.dist(axis.start, bad) + 100
