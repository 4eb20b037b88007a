"""Wordings whose numbers and targets an editor acts on to the letter."""

import pytest

from veredit.language import definite, read


def change(instruction):
    (only,) = read(instruction).changes
    return only


@pytest.mark.parametrize(
    ("words", "which", "rank"),
    [
        ("the second cup from the left", "left", 2),
        ("the 3rd cup from the top", "top", 3),
        ("the first cup on the right", "right", 1),
    ],
)
def test_an_ordinal_counts_from_its_side(words, which, rank):
    target = change(f"remove {words}").target
    assert (target.phrase, target.which, target.rank) == ("cup", which, rank)
    assert change(f"remove {definite(target)}").target == target


@pytest.mark.parametrize(
    ("instruction", "copies"),
    [("duplicate the cup", 1), ("duplicate the cup twice", 2), ("make 3 copies of the cup", 3)],
)
def test_reads_how_many_copies(instruction, copies):
    assert (change(instruction).new.count, change(instruction).original.name) == (copies, "cup")


@pytest.mark.parametrize(
    ("instruction", "action", "target", "detail"),
    [
        ("keep only two of the apples", "count", "apple", 2),
        ("remove the background from the cat", "background", "background", None),
        ("make the background transparent", "background", "background", None),
        ("add bokeh", "adjust", "background", "sharpness"),
        ("make the sky bluer", "adjust", "sky", "tint"),
        ("make the cup a darker colour", "adjust", "cup", "brightness"),
    ],
)
def test_reads_everyday_requests(instruction, action, target, detail):
    it = change(instruction)
    assert (it.action, it.target.name, it.count or it.quality) == (action, target, detail)
