import random

import pytest

from veredit.core.record import Record, Step
from veredit.stats import Entry, count, entry_of
from veredit.stats.figures import Flow
from veredit.stats.requests import requests_in
from veredit.stats.wording import share, shares
from veredit.stats.words import words_in


@pytest.mark.parametrize(
    ("instruction", "expected"),
    [
        ("Could you please add two red butterflies?", [("Add", "add", "butterfly")]),
        ("get rid of the people", [("Remove", "get rid of", "person")]),
        ("Take out the golf balls", [("Remove", "take out", "ball")]),
        ("remove the hot dogs", [("Remove", "remove", "hot dog")]),
        ("remove the glasses", [("Remove", "remove", "glasses")]),
        ("turn the cats into wolves", [("Replace", "turn", "cat", "wolf")]),
        ("put a lion in the place of the donkey", [("Replace", "put", "lion", "donkey")]),
        ("There should be a tree", [("Add", "add", "tree")]),
        ("The girl raises her hand", [("Action", "raise", "girl")]),
        ("The number of flowers increased from two to three.", [("Counting", "increase", "flower")]),
        ("The man changed from standing to sitting", [("Replace", "change", "man")]),
        ("increase the contrast", [("Replace", "increase", "contrast")]),
        ("brighten it", [("Replace", "brighten", "whole picture")]),
        ("add snow", [("Replace", "add", "snow")]),
        ("remove the tent and add a fire", [("Remove", "remove", "tent"), ("Add", "add", "fire")]),
        ("Replace the human hands with robot hands: Allegro Hand", [("Replace", "replace", "hand")]),
        (
            "Replace the human arms with robot arms and hands: UR5 + Shadow",
            [("Replace", "replace", "arm", "hand")],
        ),
    ],
)
def test_each_request_has_its_verb_and_its_objects_in_the_singular(instruction, expected):
    assert [(it.category, it.verb, *it.objects) for it in requests_in(instruction)] == expected


@pytest.mark.parametrize(
    "instruction", ["Quita el perro de la foto", "把猫变成狗", "asdf qwer", "", "\ud800"]
)
def test_words_that_are_not_understood_get_no_category(instruction):
    figures = count([Entry(instruction)])
    assert {name for name, edits in figures.full.categories.items() if edits} == {"Unknown"}
    assert (figures.inferred, figures.without_object, figures.full.flows) == (0, 1, [])


def test_the_clouds_words_are_plain_and_whole_in_any_script():
    assert words_in("Let's try removing 2 of the girl's <Flowers>") == {"try", "remove", "girl", "flower"}
    assert words_in("बिल्ली हटाओ, 猫!") == {"बिल्ली", "हटाओ", "猫"}


def test_a_small_data_set_by_hand():
    entries = [
        Entry("add a cat", "add", True, True, (499, 2000), "Unsplash"),
        Entry("add two cats and remove the cat", None, False, False, (600, 500), "Unsplash"),
        Entry("remove the dog", "Counting", True, None, (1200, 1200), "COCO"),
        Entry("turn the dog into a cat", "style", False, False, (1199, 4000)),
        Entry("remove the dog", "remove", is_inferred=True),
    ]
    figures = count(iter(entries))
    assert figures.full.categories == {
        "Add": 2,
        "Remove": 1,
        "Replace": 1,
        "Action": 0,
        "Counting": 1,
        "Relation": 0,
    }
    assert figures.core.categories == {
        "Add": 1,
        "Remove": 0,
        "Replace": 0,
        "Action": 0,
        "Counting": 1,
        "Relation": 0,
    }
    assert (figures.full.edits, figures.core.edits, figures.inferred) == (5, 2, 3)
    assert figures.masks == {"Needs a mask": 1, "Needs none": 2, "Not said": 2}
    assert list(figures.sources.items()) == [("Unsplash", 2), ("COCO", 1), ("Not said", 2)]
    assert list(figures.resolutions.values()) == [1, 1, 0, 0, 1, 1, 1]
    assert figures.objects == {"cat": 3, "dog": 3}
    assert figures.words == {"cat": 3, "dog": 3, "remove": 3, "add": 2, "turn": 1}
    assert figures.full.flows == [
        Flow("Add", "add", "cat", 2),
        Flow("Counting", "remove", "dog", 1),
        Flow("Remove", "remove", "cat", 1),
        Flow("Remove", "remove", "dog", 1),
        Flow("Replace", "turn", "dog", 1),
    ]
    assert figures.core.flows == [Flow("Add", "add", "cat", 1), Flow("Counting", "remove", "dog", 1)]


def test_only_the_commonest_are_kept_whatever_the_order_and_the_core_has_its_own():
    nouns = [f"z{first}{second}k" for first in "bcdfgh" for second in "bcdfghjklm"]
    entries = [
        Entry(f"add a {noun}", core=rank >= 55)
        for rank, noun in enumerate(nouns)
        for _ in range(30 - rank // 2)
    ]
    figures = count(entries)
    assert list(figures.objects) == nouns[:30]
    assert [flow.noun for flow in figures.full.flows] == nouns[:50]
    assert [flow.noun for flow in figures.core.flows] == nouns[55:]
    assert figures.full.requests == len(entries)
    assert repr(count(random.Random(0).sample(entries, len(entries)))) == repr(figures)


def test_a_source_is_one_however_it_is_spelt():
    names = ["caf\u00e9", "Caf\u00e9", "Caf\u00e9", "CAFE\u0301", "Cafe"]
    assert count(Entry("add a hat", source=it) for it in names).sources == {"Caf\u00e9": 4, "Cafe": 1}


def test_a_persons_category_comes_before_the_planners():
    steps = [Step(instruction="", editor="local", category="action")]
    record = Record(id="1", source="a", result="b", instruction="x", status="accepted", steps=steps)
    assert entry_of(record, None) == Entry("x", "action", is_inferred=True)
    given = {"category": "Add", "core": True, "needs_mask": False, "provenance": {"dataset": "egodex"}}
    assert entry_of(record.model_copy(update=given), (3, 2)) == Entry(
        "x", "Add", True, False, (3, 2), "egodex"
    )


def test_shares_leave_out_what_is_missing_and_never_round_to_all_or_nothing():
    assert list(shares({"Needs a mask": 1, "Needs none": 3, "Not said": 96}).values()) == [
        "25.0%",
        "75.0%",
        "",
    ]
    assert set(shares({"Needs a mask": 0, "Not said": 5}).values()) == {""}
    assert [share(it, 50_000) for it in (0, 1, 49_999, 50_000)] == ["0.0%", "<0.1%", ">99.9%", "100.0%"]
