import math
from dataclasses import replace

import numpy as np
import pytest

from veredit.bench.leaderboard import rank, write_leaderboard
from veredit.bench.model import Metric, Published
from veredit.core.errors import UsageError
from veredit.metrics import bootstrap


def test_a_failure_counts_as_the_worst_where_the_metric_applies(make):
    entries = [
        make.entry("a", [9, "missing", "unreadable", "missing"]),
        make.entry("nothing", [4, 4, 4, None], is_baseline=True),
    ]
    board = rank(make.sheet(), make.cases(4), entries)
    figure = make.figures(board)["a"]
    assert (figure.value, figure.own_value, figure.failed, figure.cases, figure.rank) == (3, 9, 2, 3, 2)
    assert board.blocks[0].tables[0].rows[1].faults == {"missing": 2, "unreadable": 1, "unscored": 0}
    assert board.remarks()[0] == "No editor beats doing nothing on score."


def test_a_constant_has_an_interval_unless_it_is_that_of_doing_nothing(make):
    entries = [make.entry("a", [10] * 8), make.entry("nothing", [0] * 8, is_baseline=True)]
    a, nothing = make.figures(rank(make.sheet(), make.cases(8), entries)).values()
    assert (a.interval, nothing.interval) == (pytest.approx((10 * 0.025 ** (1 / 8), 10)), None)


def test_a_case_that_every_editor_failed_still_counts(make):
    board = rank(make.sheet(), make.cases(2), [make.entry("a", [8, "missing"])])
    assert make.figures(board)["a"].value == 4


def test_a_figure_of_the_whole_is_not_ranked_with_predictions_missing(make):
    entries = [
        make.entry("a", [5, "missing"], {"whole": {"all": {"FID": 1}}}),
        make.entry("b", [5, 5], {"whole": {"all": {"FID": 30}}}),
        make.entry("c", [5, 5], {"whole": {"all": {"FID": 20}}}),
        make.entry("d", [5, 5], {"whole": {"all": {"FID": math.inf}}}),
    ]
    figures = make.figures(rank(make.sheet(make.FID, make.SCORE), make.cases(2), entries), "FID")
    assert [(name, it.rank, it.value, it.own_value) for name, it in figures.items()] == [
        ("c", 1, 20, 20),
        ("b", 2, 30, 30),
        ("d", None, None, None),
        ("a", None, None, 1),
    ]


def test_a_judge_that_fails_on_bad_cases_lifts_nobody(make):
    entries = [make.entry("a", [8] * 20 + ["unscored"] * 10), make.entry("b", [8] * 20 + [1] * 10)]
    board = rank(make.sheet(), make.cases(30), entries)
    b, a = make.figures(board).values()
    assert (a.value, a.rank, a.unscored, a.cases) == (pytest.approx(b.value), b.rank, 10, 20)
    assert "a has no score for 10 predictions" in board.remarks()[0]


@pytest.mark.parametrize(("unscored", "verdict", "ranks"), [(1, "better", (1, 1)), (15, "doubtful", (1, 2))])
def test_a_lead_must_outlast_the_unscored_cases(make, unscored, verdict, ranks):
    entries = [make.entry("a", ["unscored"] * unscored + [7] * (60 - unscored)), make.entry("b", [5] * 60)]
    board = rank(make.sheet(), make.cases(60), entries)
    assert board.blocks[0].tables[0].comparisons["score"][0].verdict == verdict
    assert make.figures(board)["a"].rank_range == ranks


def test_anothers_unscored_cases_do_not_pardon_a_missing_prediction(make):
    entries = [make.entry("steady", [7] * 20), make.entry("withholds", [10] * 11 + ["missing"] * 9)]
    for others in [], [make.entry("refused", [6] * 11 + ["unscored"] * 9)]:
        figures = make.figures(rank(make.sheet(), make.cases(20), entries + others))
        assert (figures["steady"].rank, figures["withholds"].value) == (1, pytest.approx(5.5))
        assert figures["withholds"].own_value == pytest.approx(10)


def test_an_editor_that_is_mostly_unscored_takes_no_cases_from_the_others(make):
    entries = [make.entry("a", [10, "unscored", "unscored"]), make.entry("b", [1, 2, 3])]
    b, a = make.figures(rank(make.sheet(), make.cases(3), entries)).values()
    assert (b.value, b.rank, a.value, a.rank, a.own_value) == (2, 1, None, None, 10)


def random_benchmark(make, rng):
    count = int(rng.choice([1, 3, 12, 40]))
    cases = make.cases(
        count,
        blocks=[("all", str(it)) for it in rng.integers(2, size=count)],
        cluster=[rng.choice([None, None, None, "x", "y"]) for _ in range(count)],
        stratum=rng.integers(rng.choice([1, 4]), size=count).astype(str).tolist(),
        weight=rng.uniform(0.1, 3, count).tolist(),
    )
    base, applies, noise = rng.uniform(0, 8, count), rng.random(count) < 0.7, rng.choice([0, 0.02, 3])
    entries = []
    for name in ["a", "b", "c", "nothing"][: rng.integers(2, 5)]:
        values = (base + rng.choice([0, 0.1, 2]) + rng.normal(0, noise, count)).tolist()
        cells = [{"score": it, "error": it if applies[at] else None} for at, it in enumerate(values)]
        for at in np.flatnonzero(rng.random(count) < rng.choice([0, 0, 0.2])):
            cells[at] = rng.choice(["missing", "unreadable", "unscored"]).item()
        whole = {block: {"FID": rng.uniform(1, 9)} for block in ("all", "0", "1")}
        fields = {"is_baseline": name == "nothing", "had_masks": name == "c" and rng.random() < 0.3}
        entries.append(make.entry(name, cells, {"whole": whole}, **fields))
    return cases, entries


def standings(board, editor):
    return {
        (block.name, table.had_masks, metric): (figure.rank, *(figure.rank_range or ()))
        for block in board.blocks
        for table in block.tables
        for row in table.rows
        for metric, figure in row.figures.items()
        if row.editor == editor and figure.rank
    }


def test_dropping_predictions_never_improves_a_rank(make, monkeypatch):
    monkeypatch.setattr(bootstrap, "DRAWS", 5)
    error = Metric(name="error", meaning="", worst=10, best=0, weighted=True)
    sheet, rng = make.sheet(make.SCORE, error, make.FID, blocks=["all", "0", "1"]), np.random.default_rng(0)
    compared = worsened = 0
    for _ in range(80):
        cases, entries = random_benchmark(make, rng)
        board = rank(sheet, cases, entries)
        for at, entry in enumerate(entries):
            scores = {id: entry.scores.values.get(id, {}).get("score", -1) for id in entry.predictions}
            # A cheat would drop its worst or its unscored cases.
            ids = (
                sorted(scores, key=scores.get) if rng.random() < 0.5 else rng.permutation([*scores]).tolist()
            )
            kept = ids[rng.choice([1, rng.integers(len(ids) + 1)]) :]
            fewer = replace(entry, predictions={id: entry.predictions[id] for id in kept})
            before = standings(board, entry.name)
            after = standings(rank(sheet, cases, [*entries[:at], fewer, *entries[at + 1 :]]), entry.name)
            for key in before.keys() & after.keys():
                assert all(np.greater_equal(after[key], before[key])), key
                compared, worsened = compared + 1, worsened + (after[key] != before[key])
    assert compared > 1000
    assert worsened > 100


def test_editors_with_masks_are_ranked_apart_and_published_rows_not_at_all(make):
    entries = [
        make.entry("masked", [9] * 8, had_masks=True),
        make.entry("plain", [3] * 8),
        make.entry("nothing", [5] * 8, is_baseline=True),
    ]
    paper = Published(name="paper", block="all", values={"score": 10}, source="Table 1")
    board = rank(make.sheet(published=[paper]), make.cases(8), entries)
    assert [row[:2] for row in board.table()] == [
        ["Rank", "Editor"],
        ["1", "nothing"],
        ["2", "plain"],
        ["1", "masked (with masks)"],
        ["2", "nothing"],
    ]
    assert board.remarks() == ["Without masks: No editor beats doing nothing on score."]


def test_the_first_metric_that_was_measured_ranks(make):
    judge = Metric(name="judge", meaning="", worst=0, best=1)
    entries = [make.entry("a", [5, "missing"], {"unmeasured": {"judge": "Name one."}})]
    sheet = make.sheet(judge, make.SCORE, ranked_by=["judge", "score"], blocks=["empty", "all"])
    board = rank(sheet, make.cases(2), entries)
    assert [(it.name, it.tables[0].ranked_by) for it in board.blocks] == [("all", "score")]
    assert make.figures(board, "judge")["a"].value is None
    assert board.remarks()[-1] == "Not measured: judge. Name one."


@pytest.mark.parametrize(
    ("values", "ranks"),
    [
        ({"a": [5]}, [1]),
        ({"nothing": [5, 6]}, [1]),
        ({"a": [5, 6], "b": [5, 6], "c": [1, 1]}, [1, 1, 3]),
        ({"a": ["missing"] * 2, "nothing": [5, 6]}, [1, 2]),
        ({"a": ["unscored"] * 2, "nothing": [5, 6]}, [1, None]),
        ({"a": ["missing"] * 2}, [None]),
        ({"a": [None] * 2, "b": ["unscored"] * 2}, [None, None]),
        ({"a": [1, "unscored"], "b": ["unscored", 1]}, [None, None]),
    ],
)
def test_the_smallest_boards_are_ranked_and_written(make, tmp_path, values, ranks):
    entries = [make.entry(name, it, is_baseline=name == "nothing") for name, it in values.items()]
    cases = make.cases(len(next(iter(values.values()))))
    board = rank(make.sheet(make.SCORE, make.FID), cases, entries)
    assert [row.rank for row in board.blocks[0].tables[0].rows] == ranks
    assert len(board.table()) == 1 + len(entries)
    page = write_leaderboard(board, cases, entries, tmp_path).read_text()
    assert ("No editor is ranked" in page) == (not any(ranks))


@pytest.mark.parametrize(
    ("names", "message"), [("", "no editor to rank"), ("aa", "2 editors have the name 'a'")]
)
def test_entries_must_be_there_and_told_apart(make, names, message):
    with pytest.raises(UsageError, match=message):
        rank(make.sheet(), make.cases(1), [make.entry(name, [1]) for name in names])
