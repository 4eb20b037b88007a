from pathlib import Path

import pytest

from veredit.bench.coie import gains
from veredit.bench.coie.coverage import Finding, shares
from veredit.bench.coie.sheet import sheet
from veredit.bench.embedding import clip_network
from veredit.bench.leaderboard import rank
from veredit.bench.model import Case, Entry, Scores
from veredit.core.errors import UsageError

CASES = [
    Case(id=str(n), source=Path("a.png"), instruction="", blocks=("all", f"{n} changes"), weight=n)
    for n in (2, 3, 4)
]


def entry(name, achieved, preserve, **more):
    values = {
        case.id: shares([Finding("", at < done, "") for at in range(case.weight)]) | {"Preserve L1": preserve}
        for case, done in zip(CASES, achieved, strict=True)
    }
    return Entry(
        name=name, predictions=dict.fromkeys(values, Path("b.png")), scores=Scores(values=values), **more
    )


@pytest.fixture(scope="module")
def board():
    entries = [
        entry("do nothing", (0, 0, 0), 0, is_baseline=True),
        entry("single pass", (0, 2, 2), 0.1),
        entry("chain", (2, 2, 1), 0.08),
        entry("masked", (2, 3, 4), 0, had_masks=True),
    ]
    return rank(sheet(clip_network("none", "cpu"), []), CASES, entries)


def test_coverage_is_all_achieved_over_all_requested(board):
    chain = next(row for row in board.blocks[0].tables[0].rows if row.editor == "chain")
    assert chain.figures["Coverage"].value == pytest.approx(5 / 9)


def test_a_change_that_was_not_checked_gives_no_coverage():
    found = [Finding("", it, "") for it in (True, True, False, None)]
    assert shares(found) == {"Coverage": None, "Confirmed": 0.5, "Unchecked": 0.25}


def test_gains_are_relative_and_reversed_for_preserve_l1(board):
    headings, *rows, papers = gains(board, "single pass")
    assert headings == ["Changes", "Editor", "CLIPSim ↑", "Coverage ↑", "Preserve L1 ↓", "Quality ↑"]
    assert [(*row[:2], *row[3:5]) for row in rows] == [
        ("2", "single pass", "0.000", "0.1000"),
        ("2", "chain", "1.000 (from 0)", "0.0800 (+20.0%)"),
        ("3", "single pass", "0.667", "0.1000"),
        ("3", "chain", "0.667 (+0.0%)", "0.0800 (+20.0%)"),
        ("4", "single pass", "0.500", "0.1000"),
        ("4", "chain", "0.250 (-50.0%)", "0.0800 (+20.0%)"),
        ("all", "single pass", "0.444", "0.1000"),
        ("all", "chain", "0.556 (+25.0%)", "0.0800 (+20.0%)"),
    ]
    assert {row[2] for row in rows} == {"\N{EN DASH}"}
    assert "other data" in papers[1]
    assert papers[2:] == ["+17.86%", "+85.45%", "+11.58%", "+4.93%"]


def test_an_unknown_baseline_lists_the_rows(board):
    with pytest.raises(UsageError, match=r"The rows are: .*single pass"):
        gains(board, "chains")


def test_a_row_with_failed_cases_says_so():
    entries = [Entry(name="broken", predictions={}, scores=Scores()), entry("chain", (2, 2, 1), 0.08)]
    table = gains(rank(sheet(clip_network("none", "cpu"), []), CASES, entries), "broken")
    assert [row[1] for row in table if row[0] == "all"] == ["broken (3 failed)", "chain"]
    cells = dict(zip(table[0], table[-2], strict=True))
    assert (cells["Coverage ↑"], cells["Preserve L1 ↓"]) == ("0.556 (from 0)", "0.0800")
