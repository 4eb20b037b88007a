import doctest
from collections import Counter
from functools import cache
from itertools import combinations

import pytest

from veredit import language
from veredit.bench.coie.instructions import Request, draw
from veredit.chain.planning import load_planner
from veredit.formats.faces import BY_NAME, TRAITS, attributes

REQUESTS = [draw(TRAITS, 2 + seed % 3, str(seed)) for seed in range(600)]


@cache
def meaning(instruction):
    (change,) = language.read(instruction).changes
    return change.action, change.target and change.target.name, change.new and change.new.name, change.colour


def test_the_rule_planner_splits_an_instruction_into_exactly_its_changes():
    plan = load_planner("rules")
    assert {step for it in REQUESTS[:150] for step in it.steps} == {
        words for it in TRAITS for words in it.wordings
    }
    for request in REQUESTS[:150]:
        steps = [it.instruction for it in plan(request.instruction)]
        assert [it.lower().rstrip(".") for it in steps] == list(request.steps), request.instruction
        assert list(map(meaning, steps)) == list(map(meaning, request.steps)), request.instruction


def test_a_seed_gives_the_same_instruction_whatever_the_order_of_the_traits():
    assert [draw(TRAITS[::-1], 2 + seed % 3, str(seed)) for seed in range(30)] == REQUESTS[:30]
    assert len({it.instruction for it in REQUESTS}) > 550


def test_no_change_hides_or_undoes_another():
    clashes = [("sunglasses", "eyes"), ("older", "hair"), ("feminine", "beard"), ("younger", "beard")]
    for seed, request in enumerate(REQUESTS):
        assert len({it.attribute for it in request.traits}) == 2 + seed % 3
        names = {name for it in request.traits for name in (it.name, it.attribute)}
        assert not any(names >= set(pair) for pair in clashes)
    assert not any(first.goes_with(second) for first, second in combinations(TRAITS[1:3], 2))


def test_an_attribute_with_many_values_is_no_likelier():
    counts = Counter(it.attribute for request in REQUESTS for it in request.traits)
    assert counts["hair"] < 1.2 * counts["anime"]


def test_there_is_no_instruction_where_the_traits_clash():
    assert draw([BY_NAME["sunglasses"], BY_NAME["blue eyes"]], 2, "") is None
    assert draw([BY_NAME["red hair"], BY_NAME["blue hair"]], 2, "") is None


@pytest.mark.parametrize(
    ("labels", "asked", "not_asked"),
    [
        (set(), ["smile", "eyeglasses"], ["serious", "no glasses", "no beard", "feminine", "masculine"]),
        ({"Smiling", "Eyeglasses"}, ["serious", "no glasses"], ["smile", "eyeglasses", "sunglasses"]),
        ({"Male", "Beard", "Bald"}, ["feminine", "no beard"], ["masculine", "full beard", "red hair"]),
        ({"Blond_Hair", "Old"}, ["grey hair", "younger"], ["blond hair", "older"]),
    ],
)
def test_a_face_is_not_asked_for_what_it_has(labels, asked, not_asked):
    assert [name for name in asked + not_asked if BY_NAME[name].suits(labels)] == asked


def test_the_caption_names_every_change():
    traits = tuple(BY_NAME[it] for it in ("anime", "smile", "blue hair"))
    request = Request(traits, tuple(it.wordings[0] for it in traits))
    assert request.caption == "an anime drawing of a smiling person with blue hair"
    assert doctest.testmod(attributes) == (0, 1)
