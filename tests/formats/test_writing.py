import csv

import pytest

from veredit.core.errors import UsageError
from veredit.formats.tables.writing import markdown_text, write_csv


def written(tmp_path, *cells):
    write_csv(tmp_path / "table.csv", ["=heading"], [cells])
    with (tmp_path / "table.csv").open(newline="", encoding="utf-8") as file:
        heading, row = csv.reader(file)
    assert heading == ["'=heading"]
    return row


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "\r=1", "  =1", "\uff1d1"])
def test_text_that_begins_like_a_formula_stays_text(tmp_path, text):
    assert written(tmp_path, text) == [f"'{text}"]


def test_numbers_stay_numbers_and_gaps_stay_empty(tmp_path):
    cells = (-0.5, -3, None, float("nan"), ["a", "é"], 'a, "b"\nc')
    assert written(tmp_path, *cells) == ["-0.5", "-3", "", "", '["a", "é"]', 'a, "b"\nc']


def test_a_table_that_cannot_be_written_says_where(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(UsageError, match=r"Cannot write .*table\.csv"):
        write_csv(tmp_path / "file" / "table.csv", [], [])


def test_markdown_shows_words_as_they_are():
    assert markdown_text("a|b\n<i> _c_ snake_case [d](e)") == r"a\|b \<i\> \_c\_ snake_case \[d\](e)"
