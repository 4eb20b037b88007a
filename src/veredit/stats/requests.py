"""The verb, the objects and the category of each request in an instruction."""

import re
from dataclasses import dataclass
from functools import lru_cache

from veredit import language
from veredit.chain.planning.categories import category_of_change
from veredit.language import Action, Change, Thing, nouns, verbs
from veredit.language.openers import gist, order_end, plain_form
from veredit.language.patterns import listed, opening, within
from veredit.language.things import read_thing
from veredit.language.words import COPULAS, DETERMINER, FOREIGN, MODALS
from veredit.stats.words import REMEMBERED, SMALL_WORDS

_VERB_OF_ACTION: dict[Action, str] = {
    "add": "add", "remove": "remove", "replace": "replace", "recolour": "recolour", "move": "move",
    "resize": "resize", "adjust": "adjust", "text": "write",
}  # fmt: skip
_WHOLE_NAMES = listed("""
    hot_dog teddy_bear ice_cream traffic_light fire_hydrant stuffed_animal palm_tree trash_can
    remote_control parking_meter light_bulb hot_air_balloon polka_dot""")
"""Names of which the last word alone would mislead."""
_HELPERS = COPULAS | MODALS | {"has", "have", "had"}
_NO_NOUNS = (SMALL_WORDS | {*verbs.FROM_PARTICIPLE}) - nouns.ING_NOUNS - {"can"}
_ALL = "whole picture"
_LONGEST_PHRASE = 8


@dataclass(frozen=True, slots=True)
class Request:
    category: str | None
    """None where the words were not understood."""
    verb: str
    objects: tuple[str, ...]
    """What is to change or to appear, in the singular. The verb's own comes first."""


@lru_cache(REMEMBERED)
def requests_in(instruction: str) -> tuple[Request, ...]:
    """In the order in which they are to be carried out.

    >>> [(it.verb, it.objects) for it in requests_in("Take out the golf balls, and turn the cat into a dog")]
    [('take out', ('ball',)), ('turn', ('cat', 'dog'))]
    """
    return tuple(map(_request, language.read(instruction).changes))


def _request(change: Change) -> Request:
    words = gist(change.text)
    is_unsure = change.action == "other"
    verb, phrase = ("", "") if is_unsure and FOREIGN.intersection(words.split()) else _verb_and_phrase(words)
    objects = tuple(dict.fromkeys(filter(None, _objects(change, verb, phrase))))
    category = category_of_change(change).capitalize() if not is_unsure or verb or objects else None
    return Request(category, verb or _VERB_OF_ACTION.get(change.action, "change"), objects)


def _objects(change: Change, verb: str, phrase: str) -> list[str]:
    named = [_noun(thing) for thing in (change.target, change.new) if thing]
    if change.action == "background":
        return ["background", *named]
    if named:
        return named[::-1] if verb in verbs.ADD | verbs.PUT else named  # "put a lion in the donkey's place"
    if change.quality and change.quality in phrase:
        return [change.quality]
    if change.action == "text":
        return ["text"]
    if change.action == "restyle" and verb in verbs.ADD | verbs.REMOVE:
        return [_first_noun(phrase) or _ALL]  # "add snow"
    if change.whole_picture or change.action in ("adjust", "reframe", "restyle"):
        return [_ALL]
    return [_first_noun(phrase)] if change.action == "other" else []


def _verb_and_phrase(words: str) -> tuple[str, str]:
    """An order's verb and what follows it, or a statement's verb and its subject. Either may be empty."""
    if end := order_end(words):
        return words[:end], words[end:].strip()
    if not opening(rf"{DETERMINER} |(?:he|she|they) ", words):
        return "", ""
    parts = words.split()
    helper = next((index for index, word in enumerate(parts) if word in _HELPERS), 0)
    for index in range(helper + 1, len(parts)):
        word, is_after_an_article = parts[index], opening(f"{DETERMINER}$", parts[index - 1])
        plain = verbs.FROM_THIRD_PERSON.get(word) or verbs.FROM_PAST.get(word) or plain_form(word)
        is_a_verb = plain in verbs.DOINGS | verbs.ORDERS if plain != word else word in verbs.SURE_DOINGS
        if is_a_verb and plain not in _HELPERS and not is_after_an_article:
            return plain, " ".join(parts[: helper or index])
    return "", " ".join(parts[:helper])


def _first_noun(phrase: str) -> str:
    """That of the longest start of the words that names a thing."""
    parts = phrase.split()[:_LONGEST_PHRASE]
    things = (read_thing(" ".join(parts[:end])) for end in range(len(parts), 0, -1))
    return next(filter(None, map(_noun, filter(None, things))), "")


def _noun(thing: Thing) -> str:
    """A golf ball counts as a ball. Empty for what is no noun."""
    name = re.split("[:,]", thing.name)[0]
    whole = next((it for it in _WHOLE_NAMES if name.endswith(it)), None)
    noun = whole or nouns.singular(nouns.head(name))
    return noun if within(r"^[^\W\d_][\w -]*$", noun) and noun not in _NO_NOUNS else ""
